"""Scores the paragraphs of the docs against a text, with Okapi BM25.

`linking.vsm` has the same measure, but needs libraries that the slim install lacks.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from tracegraph.graph.refs import Ref
from tracegraph.linking.words import words

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
_WEAK_MATCH = 2


class Paragraph(NamedTuple):
    section: Ref
    text: str


class Paragraphs:
    """The paragraphs of some sections, each read together with its heading and its file's name."""

    def __init__(self, sections: Iterable[tuple[Ref, str, str]]) -> None:
        """Take each section's reference, heading and text."""
        bags = {
            Paragraph(section, part): Counter(words(f"{PurePosixPath(section.path).stem} {title} {part}"))
            for section, title, text in sections
            for part in text.split("\n\n")
        }
        self._sections = len({each.section for each in bags})
        usual_length = max(sum(bag.total() for bag in bags.values()), 1) / max(len(bags), 1)
        self._holding: dict[str, list[tuple[Paragraph, float]]] = defaultdict(list)
        for paragraph, bag in bags.items():
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * bag.total() / usual_length)
            for word, count in bag.items():
                self._holding[word].append((paragraph, count * (_SATURATION + 1) / (count + damping)))

    def scores(self, text: str) -> dict[Paragraph, float]:
        """Return a score below 1 for each paragraph that shares a word with the text.

        The best score is near 1 only if several rare words match, so a message such as "Update the code" counts little.
        """
        scores: dict[Paragraph, float] = defaultdict(float)
        for word, count in Counter(words(text)).items():
            holding = self._holding.get(word, [])
            sections = len({paragraph.section for paragraph, _ in holding})
            rarity = math.log((self._sections + 1) / (sections + 0.5), self._sections + 1) if holding else 0
            for paragraph, frequency in holding:
                scores[paragraph] += frequency * rarity * (1 + math.log(count))
        scale = max(scores.values(), default=0) + _WEAK_MATCH
        return {paragraph: score / scale for paragraph, score in scores.items()}
