"""Predicts and explains requirement links, from two sets of artifacts and the links that are already known."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit

from tracegraph.linking.reasons import strongest_reasons
from tracegraph.linking.requirements import features, votes
from tracegraph.linking.requirements.corpus import RequirementCorpus, first_parts
from tracegraph.linking.requirements.decision import above_best_cut
from tracegraph.linking.requirements.ranker import RequirementRanker
from tracegraph.linking.requirements.refinement import refinement
from tracegraph.linking.trees import Trees
from tracegraph.linking.vsm import all_products

KNOWN_COLUMNS = {"source": pl.Int64, "target": pl.Int64, "label": pl.Boolean}
_METHODS_NAMED = 3
_LEAST_EVIDENCE = 0.15


@dataclass(frozen=True)
class RequirementLinking:
    """The undecided candidate `pairs`, each with a `score` and whether it is `linked`, and the `trees` used."""

    pairs: pl.DataFrame
    trees: Trees


class RequirementLinker:
    """Compares the texts once, and can then score the pairs again whenever more links become known."""

    def __init__(self, corpus: RequirementCorpus, ranker: RequirementRanker) -> None:
        self.corpus, self._ranker = corpus, ranker
        self._table = features.feature_table(corpus)
        self._first_parts = first_parts(corpus.targets)
        self._cold = ranker.cold_logits(corpus, self._table)

    def link(self, known: pl.DataFrame, hints: pl.DataFrame | None = None) -> RequirementLinking:
        """Score the undecided pairs. `known` has KNOWN_COLUMNS: `label` is true for a link, false for a rejection.

        `hints` has `source`, `target`, `chance` and `reason`. It is evidence from elsewhere, treated as independent.
        """
        pairs, own = self._scored(known).filter(decided=False), refinement(self._scored, known)
        # The project's own trees skip a source that has links and no rejection, as they were trained on no such row.
        applies = pairs.select((pl.col("source_links") == 0) | (pl.col("source_decided") > 0)).to_series().to_numpy()
        scores = expit(pairs["logit"].to_numpy() + own.logits(pairs) * applies)
        trees = self._ranker.cold + (self._ranker.warm if known.height else Trees()) + own
        pairs = _with_hints(pairs.with_columns(score=scores), hints, known)
        return RequirementLinking(pairs.with_columns(linked=above_best_cut(pairs["score"].to_numpy())), trees)

    def reasons(self, linking: RequirementLinking, pairs: pl.DataFrame) -> list[list[str]]:
        """Return the sentences that explain each of `pairs`, which are rows of `linking.pairs`."""
        general = strongest_reasons(linking.trees, pairs, features.REASONS | votes.REASONS).to_list()
        rows = pairs.select("source", "target", "package", "named", "reason").iter_rows()
        reasons = []
        for (source, target, package, named, hint), rest in zip(rows, general, strict=True):
            component = package and f"The text {'names' if named else 'refers back to'} the component in {package}."
            particular = (component, hint, self._methods(source, target), self._shared_words(source, target))
            reasons.append([*filter(None, particular), *rest])
        return reasons

    def _scored(self, known: pl.DataFrame) -> pl.DataFrame:
        table = votes.with_cold(votes.vote_table(self.corpus, self._table, known), self._cold)
        return table.with_columns(logit=self._ranker.logits(table))

    def _shared_words(self, source: int, target: int) -> str | None:
        words = self.corpus.shared_words(source, target)[:5]
        return f"Words in both: {', '.join(words)}." if words else None

    def _methods(self, source: int, target: int) -> str | None:
        """Return a sentence that names the file's functions that best match the requirement, in words and meaning."""
        corpus = self.corpus
        start, end = self._first_parts[target : target + 2]
        if corpus.targets.label != "CodeElement" or end - start < 2:
            return None
        words = all_products(corpus.tfidf["source"][source], corpus.tfidf["part"][start + 1 : end])[0]
        matches = (words + corpus.part_vectors[1][start + 1 : end] @ corpus.vectors[0][source]) / 2
        least = max(_LEAST_EVIDENCE, 0.7 * matches.max())
        best = [int(start + 1 + each) for each in np.argsort(-matches)[:_METHODS_NAMED] if matches[each] >= least]
        return (
            f"In this file, the requirement best matches {', '.join(corpus.targets.parts['name'].gather(best))}."
            if best
            else None
        )


def _with_hints(pairs: pl.DataFrame, hints: pl.DataFrame | None, known: pl.DataFrame) -> pl.DataFrame:
    if hints is None:
        return pairs.with_columns(reason=pl.lit(None, pl.String))
    ends = ["source", "target"]
    joined = pairs.join(hints.join(known, on=ends, how="anti"), on=ends, how="full", coalesce=True).sort(ends)
    return joined.with_columns(score=1 - (1 - pl.col("score").fill_null(0)) * (1 - pl.col("chance").fill_null(0)))
