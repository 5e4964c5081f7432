"""Prepares texts and their mentions once for all salience features."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from tracegraph.linking.mentions import Place
from tracegraph.linking.mentions.scanning import segments
from tracegraph.linking.words import words

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|(?=\n\n)|\Z)", re.DOTALL)
_QUALIFIER = re.compile(r"\b(?:[a-z_]\w*\.)+(?=[A-Z])")


class Sentence(NamedTuple):
    """A sentence's span and its stems. `words` has a space around each stem, so that a phrase can be searched for."""

    start: int
    end: int
    words: str


@dataclass(frozen=True)
class SalienceCorpus:
    """Texts, their mentions as `find_mentions` gives them, and the code. A text's first line is its heading.

    The code needs only the elements that are named, the edges into those, and the edges to their members.
    """

    texts: Sequence[str]
    mentions: pl.DataFrame
    elements: pl.DataFrame
    relationships: Mapping[str, pl.DataFrame]
    other_elements: int = 0
    """How many more elements the code graph has, none of which the texts name."""
    other_texts: int = 0
    """This counts the project's other texts. `named_elsewhere` says how many of them name each element's id."""
    named_elsewhere: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Return a row per text and element, with lists of its mentions' `start`, `end`, `place` and `alone`.

        A mention is not `alone` where it only qualifies a member, as `Type` does in `Type.member`.
        """
        alone = pl.col("element") == pl.col("element").last().over("text", "start")
        mentions = self.mentions.with_columns(alone=alone)
        return mentions.group_by("text", "element").agg("start", "end", "place", "alone").sort("text", "element")

    @cached_property
    def prose_mentions(self) -> list[tuple[str, list[tuple[int, int]]]]:
        """Return each pair's text, and the spans outside code blocks where the text names the element."""
        return [
            (self.texts[text], [(a, b) for a, b, place in zip(*mentions, strict=True) if place != Place.CODE_BLOCK])
            for text, *mentions in self.pairs.select("text", "start", "end", "place").iter_rows()
        ]

    @cached_property
    def sentences(self) -> list[list[Sentence]]:
        """Return the sentences of each text's prose. A text without mentions gets none."""
        naming = set(self.pairs["text"])
        return [_sentences(text) if number in naming else [] for number, text in enumerate(self.texts)]

    @cached_property
    def naming_sentences(self) -> list[list[int]]:
        """Return, for each pair, the sentences that name the element, as code or in words like "shape drawables"."""
        found = []
        for text, name in zip(self.pairs["text"], self.of_element("name"), strict=True):
            phrase = f" {' '.join(words(name))} "
            found.append([number for number, each in enumerate(self.sentences[text]) if phrase in each.words])
        return found

    def of_element(self, column: str) -> pl.Series:
        return self.elements[column].gather(self.pairs["element"])


@dataclass(frozen=True)
class SalienceFeature:
    """One feature, with the `reason` that users see when it raises a score.

    `relative` adds `NAME_share`, the value's share of its sum over the text, and `NAME_lead`, its ratio to the largest.
    """

    name: str
    compute: Callable[[SalienceCorpus], pl.Expr | pl.Series]
    reason: str
    direction: int = 1
    relative: bool = False


def _sentences(text: str) -> list[Sentence]:
    prose = "".join(
        "\n" * (end - start) if place is Place.CODE_BLOCK else text[start:end] for start, end, place in segments(text)
    )
    return [Sentence(*m.span(), f" {' '.join(words(_QUALIFIER.sub('', m[0])))} ") for m in _SENTENCE.finditer(prose)]
