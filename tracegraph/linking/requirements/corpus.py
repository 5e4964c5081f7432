"""Prepares two sets of artifacts once, so that any source can be compared with any target."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.preprocessing import normalize

from tracegraph.identifiers import spaced
from tracegraph.linking.requirements.artifact_sets import ArtifactSet
from tracegraph.linking.requirements.neighbours import similar
from tracegraph.linking.vsm import Floats, Matrix, Positions, Space, centred
from tracegraph.linking.words import trigrams, words

Encode = Callable[[Sequence[str]], Floats]
# Stems are cut to this length, which serves as stemming in languages other than English.
_STEM = 6


class RequirementCorpus:
    """The sources and targets to be linked. An artifact is identified by its row in its set."""

    def __init__(self, sources: ArtifactSet, targets: ArtifactSet, encode: Encode) -> None:
        self.sources, self.targets = sources, targets
        self._encode = encode

    @cached_property
    def words(self) -> Space:
        sources, targets = self.sources.artifacts, self.targets.artifacts
        space = Space(
            {
                "source": _bags(sources["text"]),
                "title": _bags(sources["name"]),
                "target": _bags(targets["name"] + " " + targets["text"] + " " + targets["history"]),
                "name": _bags(targets["name"]),
                "part": _bags(self.targets.parts["text"]),
            },
            weighed_by=("source", "target"),
        )
        space.counts["outline"] = part_matrix(self.targets) @ space.counts["part"]
        return space

    @cached_property
    def phrases(self) -> Space:
        sides = {"source": self.sources, "target": self.targets}
        bags = {name: _bags(side.artifacts["text"]) for name, side in sides.items()}
        return Space({name: (map(" ".join, pairwise(bag)) for bag in each) for name, each in bags.items()})

    @cached_property
    def letters(self) -> Space:
        outlines = self.targets.parts.group_by("row", maintain_order=True).agg(pl.col("text").str.join(" "))["text"]
        views = {"source": self.sources.artifacts["text"], "target": outlines}
        return Space({name: (trigrams(spaced(text[:5000])) for text in texts) for name, texts in views.items()})

    @cached_property
    def part_vectors(self) -> tuple[Floats, Floats]:
        """Return the vectors of the sources' parts and of the targets' parts, each centred on its own mean."""
        texts = [spaced(text) for side in (self.sources, self.targets) for text in side.parts["text"]]
        ours, theirs = np.split(self._encode(texts), [self.sources.parts.height])
        return centred(ours), centred(theirs)

    @cached_property
    def vectors(self) -> tuple[Floats, Floats]:
        ours, theirs = self.part_vectors
        return normalize(part_matrix(self.sources) @ ours), normalize(part_matrix(self.targets) @ theirs)

    @cached_property
    def tfidf(self) -> dict[str, Matrix]:
        return {view: self.words.tfidf(counts) for view, counts in self.words.counts.items()}

    @cached_property
    def alike_targets(self) -> Matrix:
        return self.similar("target", 4)

    def shared_words(self, source: int, target: int) -> list[str]:
        """Return the source's words that the target shares, those that add most to their cosine first."""
        products = self.tfidf["source"][source].multiply(self.tfidf["target"][target])
        stems = self.words.terms[products.indices[np.argsort(-products.data, kind="stable")]]
        written = re.findall(r"[^\W\d_]+", spaced(self.sources.artifacts["text"][source]).lower())
        spellings = {stem[:_STEM]: word for word in reversed(written) for stem in words(word)}
        return [spellings[stem] for stem in stems if stem in spellings]

    def similar(self, side: str, count: int, among: Positions | None = None) -> Matrix:
        """Return each artifact's similarity to its `count` nearest neighbours. `side` is "source" or "target"."""
        return similar(self.tfidf[side], self.vectors[side == "target"], count, among)


def part_matrix(side: ArtifactSet) -> Matrix:
    """Return a matrix with a row per artifact and a column per part, which is 1 where the artifact has the part."""
    rows = side.parts["row"].to_numpy()
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, np.arange(len(rows)))))


def first_parts(side: ArtifactSet) -> Positions:
    """Return the row of each artifact's first part, followed by the number of parts."""
    return np.searchsorted(side.parts["row"].to_numpy(), np.arange(len(side) + 1))


def _bags(texts: pl.Series) -> Iterator[list[str]]:
    return ([word[:_STEM] for word in words(text)] for text in texts)
