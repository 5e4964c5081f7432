"""Turns the names by which a source declares links into edges."""

import re
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from tracegraph.graph import ENDS, Graph
from tracegraph.graph.attributes import attributes_in
from tracegraph.graph.direction import directed
from tracegraph.graph.names import LINKABLE, Names, is_one
from tracegraph.graph.refs import Ref, ref_column
from tracegraph.identifiers import spaced
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.links.revisions import Revisions

_COLUMNS = {
    **dict.fromkeys([*ENDS, "kind", "role", "evidence", "covers_as", "needs"], pl.String),
    "ordered": pl.Boolean,
}
_VERIFIES = re.compile(r"(?i)\b(([uis]|unit)?test(s|ed|ing|case)?\b|verif|validat)")
NAMED_PROSE = "Sections and texts that have an id, but are no requirement"
"""The text of a record with this cause is the id. A link to it is not broken."""
HEADINGS = "Headings and items that are not normative"
EXTERNAL_NEEDS = "External needs"
INACTIVE = "Inactive items"
"""A link to an item with this cause is broken, since the item was withdrawn."""
OUTDATED = "to an outdated revision"


def kind_of(role: str) -> str | None:
    """Return `verifies` if a source's word for a link to code says so. Otherwise the code's path decides."""
    return "verifies" if _VERIFIES.search(spaced(role)) else None


def stem_of(name: str) -> str:
    """Return what related ids share: `Sw.` of `Sw.Brake`, or `req` of `req12`. A plain word has nothing."""
    found = re.match(r"\w*?(?:[._~-]|(?<=\D)(?=\d))", name)
    return found[0] if found else ""


class DeclaredLinks:
    """This collects declared links, and records each name that fits no artifact or several."""

    def __init__(self, graph: Graph) -> None:
        self.names = Names(graph)
        self.skipped = Skipped()
        self.stands_for: dict[str, list[str]] = {}
        """OpenFastTrace lets a marker have an id. A link to it is one to the ids that the marker covers."""
        self._graph = graph
        self._rows: list[tuple[object, ...]] = []

    def find(
        self,
        where: str,
        written: str,
        place: Place,
        labels: Sequence[str] = LINKABLE,
        prefix: str = "",
        about: Ref | None = None,
    ) -> list[Ref]:
        """Return the artifact that a name means. If it is unknown or ambiguous, record that and return none."""
        found = self.names.find(written, labels, prefix)
        if is_one(found):
            return found
        if not found and "Requirement" in labels:
            if others := self._by_mid.get(written) or self._behind(written, prefix):
                return others
            if present := self.revisions.of(written):
                text = f"{written} (the present revision is {', '.join(each.id for each in present)})"
                self.skipped.lost(f"Links in {where} {OUTDATED}", text, place, about or present[0])
                return []
            if re.match(r"https?://", written):
                self.skipped.guess(f"Links in {where} to a web page", written, place, about)
                return []
            if written in self._prose:
                self.skipped.excluded(f"Links in {where} to a section or a text", written, place, about)
                return []
        fault = "a name that fits several artifacts" if found else "an id that the graph lacks"
        self.skipped.lost(f"Links in {where} to {fault}", written, place, about)
        return []

    def type_towards(self, written: str, kind: str) -> str:
        """Return the type as which an item covers a name. One that covers a tag meets the needs of that tag alone."""
        is_tag = written in self.stands_for and not self.names.find(written, ["Requirement"])
        return f"{kind} of {written}" if is_tag else kind

    @cached_property
    def revisions(self) -> Revisions:
        return Revisions(self._graph.select("Requirement", "id")["id"])

    @cached_property
    def stems(self) -> set[str]:
        return {stem_of(each.rpartition(":")[2]) for each in self._graph.select("Requirement", "id")["id"]}

    @cached_property
    def has_unnumbered_ids(self) -> bool:
        return not self._graph.select("Requirement", "id")["id"].str.contains(r"\d").all()

    @cached_property
    def _by_mid(self) -> dict[str, list[Ref]]:
        """A StrictDoc document may link its nodes by their machine identifiers in place of their UIDs."""
        rows = self._graph.select("Requirement", "id", "attributes").iter_rows()
        return {mid: [Ref.of("Requirement", each)] for each, held in rows if (mid := attributes_in(held).get("MID"))}

    @cached_property
    def _prose(self) -> set[str]:
        """These are the ids of what a source has, but not as a requirement. A row's record starts with its id."""
        texts = self._graph.select("Unread", "text", cause=[NAMED_PROSE, HEADINGS, EXTERNAL_NEEDS])["text"]
        return {text.partition(" | ")[0] for text in texts}

    def _behind(self, written: str, prefix: str) -> list[Ref]:
        names = list(self.stands_for.get(written, ()))
        for name in names:
            names += [each for each in self.stands_for.get(name, ()) if each not in names]
        found = (self.names.find(name, ["Requirement"], prefix) for name in names)
        return [each for some in found if is_one(some) for each in some]

    def add(
        self,
        sources: Sequence[Ref],
        targets: Sequence[Ref],
        evidence: str,
        kind: str | None = None,
        ordered: bool = False,
        role: str = "",
        covers_as: str = "",
        needs: Sequence[str] = (),
    ) -> None:
        """Link each source to each target. `ordered` means that the sources are the parents, whatever their levels."""
        self._rows += [
            (a.label, a.id, b.label, b.id, kind, role or None, evidence, covers_as or None, need or None, ordered)
            for a in sources
            for b in targets
            if a != b
            for need in needs or [""]
        ]

    def traces(self) -> pl.DataFrame:
        """Return the links as TRACES rows, one for each pair of artifacts."""
        table = pl.DataFrame(self._rows, schema=_COLUMNS, orient="row")
        parts = [directed(table.filter(ordered=o), self._graph, turn_requirements=not o) for o in (True, False)]
        ends = [ref_column("source"), ref_column("target")]
        # Two peers that name each other have one link.
        pair = pl.struct(low=pl.min_horizontal(ends), high=pl.max_horizontal(ends))
        typed = pl.concat(parts).drop_nulls("covers_as").group_by("source", "target_label", "target")
        types = typed.agg(pl.col("covers_as", "needs").drop_nulls().unique().sort())
        return (
            pl.concat(parts)
            .sort(pl.col("kind") == "references", ~pl.col("ordered"), pl.col("role").is_null(), *ENDS, "evidence")
            .filter(pair.is_first_distinct())
            .select(*ENDS, "kind", "role", pl.concat_list("evidence"), origin=pl.lit("declared"), score=1.0)
            .join(types, on=["source", "target_label", "target"], how="left", maintain_order="left")
        )
