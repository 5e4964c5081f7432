"""Searches artifacts by words. Each must begin a word of the artifact, or a part of a camelCase or snake_case name.

An artifact's score does not depend on other artifacts. So `matching` can fetch only those that hold the words, and an
index of those ranks them as an index of the whole graph would.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.errors import TracegraphError
from tracegraph.explore.nodes import Nodes
from tracegraph.graph import Graph, Words, conformed, table_of
from tracegraph.graph_schema import ARTIFACT_LABELS
from tracegraph.identifiers import POLARS_BOUNDARIES
from tracegraph.store import Rows

COLUMNS = ("label", "id", "name", "about", "kind", "excerpt")
_TITLED = {"id": 3.0, "title": 3.0, "text": 1.0}
_WEIGHTS = {
    "Issue": _TITLED,
    "Commit": {"id": 2.5, "title": 2.8, "text": 1.0},
    "Requirement": _TITLED,
    "Doc": {"id": 1.5, "title": 3.0, "text": 1.0},
    "CodeElement": {"id": 1.2, "name": 3.0, "qualified_name": 1.5, "doc": 1.0},
    "TestResult": {"id": 2.0, "message": 1.0},
    "Setting": {"id": 3.0, "default_value": 0.5},
}
_ALSO_SHOWN = {
    "Issue": ["type"],
    "Requirement": ["type"],
    "Doc": ["path"],
    "CodeElement": ["kind", "path", "start_line", "end_line"],
    "TestResult": ["status"],
    "Setting": ["kind", "path"],
}
_KIND_BONUS = {"class": 0.1, "interface": 0.1, "file": -0.3, "package": -0.3, "method": -0.4, "field": -0.7}
_PREFIX_ONLY = 0.7
_EXACT_NAME_BONUS = 3.0
_RERANKED = 200
_LONGEST_QUERY = 500
# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = rf"[{_UNSPACED}]|[\p{{L}}\p{{N}}\p{{M}}--[{_UNSPACED}]]+"


class Index:
    """An inverted index of the words in the artifacts' names and texts."""

    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        fields = pl.concat(
            table.lazy().select(
                number=pl.int_range(pl.len(), dtype=pl.Int32) + nodes.first[label],
                text=pl.col(field),
                weight=pl.lit(weight, pl.Float32),
            )
            for label, table in nodes.tables.items()
            for field, weight in _WEIGHTS[label].items()
        )
        words = pl.col("text").str.extract_all(_WORD).list.unique()
        written = fields.with_columns(words).explode("text").drop_nulls().collect()
        spellings = written.select(pl.col("text").unique()).with_columns(word=_with_parts(pl.col("text")))
        spellings = spellings.explode("word").with_columns(place=pl.col("word").rank("dense"))
        postings = written.join(spellings.drop("word"), on="text").select("place", "number", "weight").sort("place")
        self._words: list[str] = spellings["word"].unique().sort().to_list()
        self._starts = np.searchsorted(postings["place"].to_numpy(), np.arange(1, len(self._words) + 2))
        self._numbers, self._weights = postings["number"].to_numpy(), postings["weight"].to_numpy()
        is_code = pl.col("label") == "CodeElement"
        bonus = pl.when(is_code).then(pl.col("kind").replace_strict(_KIND_BONUS, default=0.0)).otherwise(0.2)
        length = pl.when(is_code | (pl.col("label") == "Doc")).then("name").otherwise("about").str.len_chars()
        self._prior = nodes.table.select(bonus - 0.2 * length.log1p()).to_series().to_numpy().copy()
        # When two elements have the same name, the longer one is more often the one that is wanted.
        code = nodes.tables["CodeElement"]
        lines = (code["end_line"] - code["start_line"]).fill_null(0).to_numpy()
        self._prior[nodes.first["CodeElement"] :][: code.height] += 0.05 * np.log1p(lines)
        self._names = nodes.table.select(pl.col("id", "name").str.to_lowercase())

    def search(self, text: str, labels: Sequence[str] = (), limit: int = 20) -> Rows:
        """Return the artifacts that hold every word of `text`, the best match first."""
        words, wanted = _words_of(text), text.strip().lower()
        if not words:
            return Rows(COLUMNS)
        scores = self._scores_of_all(words, labels)
        found = np.flatnonzero(scores)
        is_exact = (self._names["id"] == wanted) | (self._names["name"] == wanted)
        totals = (scores + self._prior + _EXACT_NAME_BONUS * is_exact.to_numpy())[found]
        if len(found) > (most := max(_RERANKED, limit + 1)):
            kept = totals >= np.partition(totals, -most)[-most]
            found, totals = found[kept], totals[kept]
        best = np.argsort(-totals, kind="stable")[:most]
        rows = self._nodes.table[found[best]].drop("key").rows()
        bonuses = [_phrase_bonus(wanted, name.lower(), about.lower()) for _, _, name, about, _ in rows]
        order = np.argsort(-totals[best] - bonuses, kind="stable")
        pattern = re.compile("|".join(re.escape(whole) for whole, *_ in words), re.IGNORECASE)
        ranked = ((*rows[each], self._excerpt(found[best[each]], rows[each][0], pattern)) for each in order)
        return Rows(COLUMNS, ranked, limit)

    def _scores_of_all(self, words: Sequence[Sequence[str]], labels: Sequence[str]) -> NDArray[np.float32]:
        """Return each artifact's sum of weights, or 0 if it lacks a word. A compound word may match by its parts."""
        scores = np.zeros(len(self._nodes), np.float32)
        for label in _checked(labels):
            scores[self._nodes.first[label] :][: self._nodes.tables[label].height] = 1
        for whole, *parts in words:
            word = self._scores(whole)
            if parts:
                word = np.maximum(word, 0.9 * np.min([self._scores(part) for part in parts], axis=0))
            scores = (scores + word) * ((scores > 0) & (word > 0))
        return scores

    def _scores(self, word: str) -> NDArray[np.float32]:
        """Return each artifact's weight for a word. A single character matches only a whole word, never a prefix."""
        first, after = bisect_left(self._words, word), bisect_left(self._words, word + "\0")
        last = bisect_left(self._words, word + "\U0010ffff") if len(word) > 1 else after
        scores = np.zeros(len(self._nodes), np.float32)
        for start, end, share in ((first, after, 1.0), (after, last, _PREFIX_ONLY)):
            part = slice(self._starts[start], self._starts[end])
            np.maximum.at(scores, self._numbers[part], self._weights[part] * np.float32(share))
        return scores

    def _excerpt(self, number: int, label: str, pattern: re.Pattern[str]) -> str:
        *_, prose = _WEIGHTS[label]
        text = self._nodes.tables[label].get_column(prose)[int(number) - self._nodes.first[label]] or ""
        found = pattern.search(text)
        start = text.rfind(" ", 0, max(0, found.start() - 50)) + 1 if found else 0
        start = max(start, found.start() - 80) if found else 0
        return "…" * (start > 0) + " ".join(text[start : start + 200].split()) + "…" * (start + 200 < len(text))


def matching(graph: Graph, text: str, labels: Sequence[str]) -> Nodes:
    """Read the artifacts whose text holds every word somewhere."""
    parts = {part for word in _words_of(text) for part in word[1:] or word}
    tables = {label: table_of(label) for label in ARTIFACT_LABELS}
    for label in _checked(labels) if parts else ():
        columns = [*_WEIGHTS[label], *_ALSO_SHOWN.get(label, ())]
        tables[label] = conformed(label, graph.select(label, *columns, holding=Words(list(_WEIGHTS[label]), parts)))
    return Nodes(tables)


def _with_parts(word: pl.Expr) -> pl.Expr:
    """Return a word and its parts in lower case: `NIOServer` gives nioserver, nio and server."""
    split = word
    for boundary in POLARS_BOUNDARIES:
        split = split.str.replace_all(boundary, "$1 $2")
    return pl.when(split == word).then(word).otherwise(word + " " + split).str.to_lowercase().str.split(" ")


def _words_of(text: str) -> list[list[str]]:
    if len(text) > _LONGEST_QUERY:
        raise TracegraphError(f"A search is at most {_LONGEST_QUERY} characters long. Give a few words.")
    words = pl.Series([text.encode(errors="replace").decode()]).str.extract_all(_WORD)[0]
    found: list[list[str]] = words.to_frame("word").select(_with_parts(pl.col("word"))).to_series().to_list()
    return found


def _checked(labels: Sequence[str]) -> Sequence[str]:
    for label in labels:
        if label not in ARTIFACT_LABELS:
            raise TracegraphError(f"{label} is no label. Use one of {', '.join(ARTIFACT_LABELS)}.")
    return labels or ARTIFACT_LABELS


def _phrase_bonus(wanted: str, name: str, about: str) -> float:
    """Return the bonus for an artifact whose name or summary holds the search exactly as it was typed."""
    if name.endswith((f"-{wanted}", f"#{wanted}")):
        return _EXACT_NAME_BONUS
    if name.endswith(f".{wanted}"):
        return 0.8
    return 0.5 if wanted in name or wanted in about else 0.0
