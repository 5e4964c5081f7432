"""Finds what makes the trace itself unsound: broken links, what was lost in reading, and requirements without text."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl

from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.needs import Needs
from tracegraph.cells import shortened
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref
from tracegraph.loaders.links.declared import OUTDATED
from tracegraph.loaders.links.markers import DEAD_MARKERS
from tracegraph.loaders.links.revisions import Revisions
from tracegraph.loaders.requirements.verbs import MODAL

BROKEN, UNREAD, EMPTY = "broken-link", "unread", "empty"
_OF_THE_TRACE = r"^(stated$|(requirements|links|tests):)"
_BROKEN_LINKS = {
    "an id that the graph lacks": "Nothing has this id. Mend the link, or load the source that defines it.",
    "a name that fits several artifacts": "Several artifacts have this name. Write it in full.",
    OUTDATED: "The link names another revision. Check that it still holds, and then name the present one.",
    "that no source file holds": "No source file holds this keyword. Mend it.",
    "objects that their file lacks": "An end of this relation is missing. Load the file that has it.",
}
_LONGEST_SUBJECT = 100
_MOST_ALIKE = 5
"""More guesses of one cause in one file make a single note."""


class Fault(NamedTuple):
    """A finding with the requirements whose status it concerns, and the reason if it is exempt."""

    finding: Finding
    requirements: list[Ref]
    exemption: str | None


def faults_in(snapshot: Snapshot, needs: Mapping[Ref, Needs]) -> list[Fault]:
    def fault(finding: Finding, concerned: list[Ref]) -> Fault:
        concerned = [each for each in dict.fromkeys(concerned) if each in needs]
        file = [Ref.of("CodeElement", finding.place[0])] if finding.place else []
        return Fault(finding, concerned, snapshot.exemptions.reason(finding.rule, *file, *concerned))

    return [fault(*each) for each in (*_records(snapshot.graph, needs), *_without_text(snapshot.graph, needs))]


def _records(graph: Graph, needs: Mapping[Ref, Needs]) -> Iterator[tuple[Finding, list[Ref]]]:
    """A loss in a source of requirements, links or results fails. One in code or coverage is a note, as a guess is."""
    columns = ("id", "kind", "cause", "text", "about", "path", "line")
    table = graph.select("Unread", *columns, "layer", kind=["lost", "guess"])
    if table.is_empty():
        return
    is_of_the_trace, is_lost = pl.col("layer").str.contains(_OF_THE_TRACE), pl.col("kind") == "lost"
    # A tracker's export is rarely whole, and a pass of an unknown test proves and disproves nothing.
    passes = graph.select("TestResult", "id", status="passed")["id"].implode()
    about = pl.col("about").fill_null("")
    is_idle = about.str.starts_with("Issue:") | (~is_lost & about.str.strip_prefix("TestResult:").is_in(passes))
    table = table.filter(~is_idle, is_of_the_trace | (is_lost & pl.col("layer").str.contains("^(code$|coverage:)")))
    if table.is_empty():
        return
    rows = graph.select("Requirement", "path", "place", "line", "id")
    at = rows.filter(pl.struct("path", "line").is_unique()).rows_by_key(["path", "line"], unique=True)
    revisions, seen = Revisions(rows["id"]), Counter[tuple[str, ...]]()
    table = table.sort("path", "line", "id").select(
        *columns, fails=is_of_the_trace & is_lost, alike=pl.len().over("kind", "cause", "path")
    )
    for key, _, cause, text, named, path, line, fails, alike in table.iter_rows():
        concerned = [Ref(named)] if named else []
        concerned += [Ref.of("Requirement", at[path, line][-1])] if fails and (path, line) in at else []
        concerned += revisions.of(text.partition(" ")[0]) if cause.endswith(OUTDATED) else []
        advice = next((advice for ending, advice in _BROKEN_LINKS.items() if cause.endswith(ending)), None)
        if advice and (owner := needs.get(Ref(named or ""))) and owner.excuse and "markers" not in cause:
            continue  # A withdrawn requirement may well name others that are gone.
        subject, place = shortened(" ".join(text.split()), _LONGEST_SUBJECT), (path, line) if path else None
        file = PurePosixPath(path).name if PurePosixPath(path or "").is_absolute() else path or ""
        rule = BROKEN if advice else UNREAD
        seen[same := (rule, subject, file) if fails else (cause, file)] += 1
        if fails:
            # The file and the count keep a baseline from excusing the same fault in another place.
            state = f"{file} {seen[same]}" if seen[same] > 1 else file
            message = advice or f"This was lost in reading ({cause[0].lower()}{cause[1:]}). Mend the source."
            yield Finding(rule, subject, message, None, state, place), concerned
        elif alike <= _MOST_ALIKE or cause == DEAD_MARKERS:
            yield Finding(UNREAD, subject, f"{cause}.", None, file, place, True, f"{subject} ({key})"), concerned
        elif seen[same] == 1:
            message = f"{cause}. `tracegraph unread` lists the {alike:,} in this file."
            yield Finding(UNREAD, subject, message, None, file, place, True, f"{cause} in {file}"), concerned


def _without_text(graph: Graph, needs: Mapping[Ref, Needs]) -> Iterator[tuple[Finding, list[Ref]]]:
    """A title does for a text if it is worded as a requirement, if it heads others, or if its like have no more.

    OpenFastTrace accepts an item that has only a title, and one that only forwards another's needs has neither.
    """
    table = graph.select("Requirement", "id", "title", "text", "type", "layer", "part_of", "attributes")
    title, text = (
        pl.col(each).fill_null("").str.contains(r"(?i)^\W*((tb[dcs]|todo)\W*)?$").not_() for each in ("title", "text")
    )
    wholes = pl.col("part_of").drop_nulls().implode()
    table = table.with_columns(has_title=title, is_usual=text.mean().over("layer", "type") > 0.5).filter(
        ~text, ~pl.col("id").is_in(wholes), ~pl.col("attributes").list.contains("Forwards: true").fill_null(False)
    )
    for name, words, has_title, is_usual in table.select("id", "title", "has_title", "is_usual").iter_rows():
        own = needs[requirement := Ref.of("Requirement", name)]
        if not own.excuse and not (has_title and (own.is_exact or not is_usual or MODAL.search(words))):
            yield Finding(EMPTY, name, "It has no text.", requirement), [requirement]
