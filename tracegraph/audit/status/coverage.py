"""The coverage report: requirements without code or tests, and code without requirements."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.traces import Link, Traces, counts
from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref, in_natural_order
from tracegraph.graph_schema import TRUSTED
from tracegraph.store import Rows

COLUMNS = ("label", "id", "title", "status", "gaps", "implemented", "verified", "links", "predicted", "reason")
_DONE = re.compile(r"fixed|done|completed?|resolved|implemented|merged|delivered|", re.IGNORECASE)
_PLACEHOLDERS = ("__init__.py", "package-info.java", "module-info.java")


@dataclass(frozen=True)
class Coverage:
    """One artifact's coverage. `lacks` names the rules it breaks, and `others` pairs each link with its far end."""

    artifact: Ref
    lacks: list[str]
    others: list[tuple[Ref, Link]] = field(default_factory=list)
    implemented: str | None = None
    verified: str | None = None


def coverage_rows(snapshot: Snapshot, traces: Traces, of: str | None = None) -> Rows:
    graph = snapshot.graph
    of = of or ("issues" if not graph.count("Requirement") and graph.count("Issue") else "requirements")
    if of not in ("requirements", "issues"):
        raise TracegraphError(f"There is no coverage of {of}. Use requirements or issues.")
    if not graph.count("Issue" if of == "issues" else "Requirement"):
        raise TracegraphError(f"Project {snapshot.name} has no {of}. Add them with `tracegraph build --{of} FILE`.")
    if of == "issues":
        found = list(_issues_and_commits(snapshot, traces))
    else:
        found = [*_requirements(snapshot, traces), *_files(snapshot, traces)]
    return Rows(COLUMNS, (_row(snapshot, each) for each in found))


def requirements_in_order(snapshot: Snapshot) -> list[Ref]:
    rows = snapshot.artifacts.of("Requirement")
    ordered = sorted(rows, key=lambda name: (rows[name]["level"] or 0, in_natural_order(name)))
    return [Ref.of("Requirement", name) for name in ordered]


def _requirements(snapshot: Snapshot, traces: Traces) -> Iterator[Coverage]:
    requirements = requirements_in_order(snapshot)
    top = snapshot.artifacts[requirements[0]]["level"]
    for each in requirements:
        links, is_test = [(link["to"], link) for link in traces.down[each]], traces.is_test(each)
        has_parent = any(counts(link) and link["source_label"] == "Requirement" for link in traces.up[each])
        implemented, verified = (
            (None, traces.result(each)) if is_test else (traces.implemented(each), traces.verified(each))
        )
        breaks = {
            "unimplemented": implemented in ("no", "partly"),
            "unverified": verified in ("no test", "not run"),
            "failing": verified == "failed",
            "untraced": not has_parent and (is_test or snapshot.artifacts[each]["level"] != top),
        }
        yield Coverage(each, [rule for rule, broken in breaks.items() if broken], links, implemented, verified)


def _files(snapshot: Snapshot, traces: Traces) -> Iterator[Coverage]:
    """Yield the coverage of each file.

    A link to a definition or a package counts for its files. So does a test result that names a requirement.
    """
    artifacts, by_file = snapshot.artifacts, defaultdict[Ref, list[tuple[Ref, Link]]](list)
    named_by = defaultdict(list)
    files = [Ref.of("CodeElement", path) for path in snapshot.graph.select("CodeElement", "id", kind="file")["id"]]
    requirements = requirements_in_order(snapshot)
    artifacts.load(link["to"] for each in requirements for link in traces.down[each])
    for requirement in requirements:
        for link in (link for link in traces.down[requirement] if link["target_label"] == "CodeElement"):
            for file in artifacts.files_under(link["to"]):
                by_file[file].append((requirement, link))
        for result in traces.results[requirement]:
            named_by[result].append((requirement, {"origin": "declared", "kind": "verifies"}))
    empty = _empty_files(snapshot.graph, [file.id for file in files])
    for file in files:
        links = by_file[file] + [link for result in traces.results[file] for link in named_by[result]]
        is_empty = file.id in empty
        if links or not is_empty:
            lacks = [] if is_empty or any(counts(link) for _, link in links) else ["untraced"]
            yield Coverage(file, lacks, links, verified=traces.result(file) if traces.is_test(file) else None)


def _empty_files(graph: Graph, paths: list[str]) -> set[str]:
    """Return the files without definitions that are blank or only mark a package. No other file's text is read."""
    holders = graph.select("CONTAINS", "source", source=paths)["source"]
    files = graph.select("CodeElement", "id", "name", "text", id=set(paths) - set(holders))
    return {path for path, name, text in files.iter_rows() if name in _PLACEHOLDERS or not text.strip()}


def _issues_and_commits(snapshot: Snapshot, traces: Traces) -> Iterator[Coverage]:
    """Yield the coverage of the issues that were closed as done, and of the commits that are not merges."""
    closed = snapshot.graph.select("Issue", "id", "closed_at", "resolution").filter(
        pl.col("closed_at").is_not_null() | (pl.col("resolution") != "")
    )
    for name, resolution in closed.sort("closed_at", "id").select("id", "resolution").iter_rows():
        if _DONE.fullmatch(resolution or ""):
            links = [
                (link["to"], link) for link in traces.down[Ref.of("Issue", name)] if link["target_label"] == "Commit"
            ]
            is_done = any(counts(link) for _, link in links)
            yield Coverage(
                Ref.of("Issue", name), [] if is_done else ["unimplemented"], links, "yes" if is_done else "no"
            )
    for sha in (
        snapshot.graph.select("Commit", "id", "parents", "committed_at")
        .filter(pl.col("parents").list.len() < 2)
        .sort("committed_at", "id")["id"]
    ):
        links = [(link["from"], link) for link in traces.up[Ref.of("Commit", sha)]]
        yield Coverage(Ref.of("Commit", sha), [] if any(counts(link) for _, link in links) else ["untraced"], links)


def _row(snapshot: Snapshot, coverage: Coverage) -> list[object]:
    artifact = coverage.artifact
    reasons = {rule: snapshot.exemptions.reason(rule, artifact) for rule in coverage.lacks}
    gaps = [rule for rule, reason in reasons.items() if reason is None]
    predicted = (end for end, link in coverage.others if link["origin"] not in TRUSTED and link["kind"] != "references")
    return [
        artifact.label,
        artifact.id,
        "" if artifact.label == "CodeElement" else snapshot.artifacts.title(artifact),
        "gap" if gaps else "exempt" if reasons else "covered",
        gaps,
        coverage.implemented,
        coverage.verified,
        _ids(end for end, link in coverage.others if counts(link)),
        _ids(predicted),
        " ".join(dict.fromkeys(filter(None, reasons.values()))) or None,
    ]


def _ids(artifacts: Iterable[Ref]) -> list[str]:
    return sorted({each.id for each in artifacts}, key=in_natural_order)
