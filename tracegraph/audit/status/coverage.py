"""The coverage report: requirements without code or tests, and code without requirements."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.statuses import Status, Statuses, judged
from tracegraph.audit.status.traces import Link, Traces
from tracegraph.audit.status.verdicts import listed
from tracegraph.errors import TracegraphError
from tracegraph.graph.refs import Ref, in_natural_order
from tracegraph.graph_schema import TRUSTED
from tracegraph.store import Rows

COLUMNS = (
    *("label", "id", "title", "status", "gaps", "implemented", "verified", "links", "predicted", "reason"),
    *("needs", "reasons"),
)
_DONE = re.compile(r"fixed|done|completed?|resolved|implemented|merged|delivered|", re.IGNORECASE)
_UNTRACED = "No requirement leads to {}."
Row = list[object]


def coverage_rows(snapshot: Snapshot, of: str | None = None) -> Rows:
    graph = snapshot.graph
    of = of or ("issues" if not graph.count("Requirement") and graph.count("Issue") else "requirements")
    if of not in ("requirements", "functions", "issues"):
        raise TracegraphError(f"There is no coverage of {of}. Use requirements, functions or issues.")
    source = "issues" if of == "issues" else "requirements"
    if not graph.count("Issue" if of == "issues" else "Requirement"):
        raise TracegraphError(
            f"Project {snapshot.name} has no {source}. Add them with `tracegraph build --{source} FILE`."
        )
    if of == "issues":
        return Rows(COLUMNS, _issues_and_commits(snapshot, Traces(graph)))
    statuses = snapshot.once(Statuses)
    if of == "functions":
        return Rows(COLUMNS, _functions(snapshot, statuses))
    return Rows(COLUMNS, [*_requirements(snapshot, statuses), *_files(snapshot, statuses)])


def _requirements(snapshot: Snapshot, statuses: Statuses) -> Iterator[Row]:
    titles = dict(snapshot.graph.select("Requirement", "id", "title").iter_rows())
    for each in statuses.in_order():
        links = statuses.traces.down[each]
        linked, predicted = ([link.target for link in links if test(link)] for test in (_counts, _is_predicted))
        yield _row(each, titles[each.id], statuses.of(each), linked, predicted, statuses.needs[each].words)


def _files(snapshot: Snapshot, statuses: Statuses) -> Iterator[Row]:
    way_back, traces, predicted = statuses.way_back, statuses.traces, defaultdict(list)
    for link in (link for each in statuses.needs for link in traces.down[each] if _is_predicted(link)):
        for each in snapshot.artifacts.files_under(link.target) if link.label == "CodeElement" else ():
            predicted[each].append(link.source)
    for path, file in way_back.files.items():
        code = Ref.of("CodeElement", path)
        untraced = [
            each for each in file.untraced if not snapshot.exemptions.reason("untraced", Ref.of(code.label, each))
        ]
        excuses = (snapshot.exemptions.reason("untraced", Ref.of(code.label, each)) for each in file.untraced)
        names = listed([each.partition("::")[2] or "it" for each in untraced])
        breaches = [("untraced", _UNTRACED.format(names))] * bool(untraced)
        status = judged(snapshot, code, breaches, file.excuse or next(filter(None, excuses), None))
        if traces.is_test(code) and not file.excuse:
            status = status._replace(verified=snapshot.evidence.of(code).status)
        yield _row(code, "", status, way_back.requirements_in(path), predicted[code])


def _functions(snapshot: Snapshot, statuses: Statuses) -> Iterator[Row]:
    way_back = statuses.way_back
    for name in (each for file in way_back.files.values() for each in file.functions):
        code, user = Ref.of("CodeElement", name), way_back.traced.get(name)
        status = judged(snapshot, code, [] if user else [("untraced", _UNTRACED.format("it"))])
        if not (linked := way_back.requirements_of(name)) and user:
            status = status._replace(reasons=[f"It serves {user}, which is traced."])
        yield _row(code, "", status, linked, (link.source for link in statuses.traces.up[code] if _is_predicted(link)))


def _issues_and_commits(snapshot: Snapshot, traces: Traces) -> Iterator[Row]:
    """Yield the coverage of the issues that were closed as done, and of the commits that are not merges."""
    closed = snapshot.graph.select("Issue", "id", "title", "closed_at", "resolution").filter(
        pl.col("closed_at").is_not_null() | (pl.col("resolution") != "")
    )
    for name, title, _, resolution in closed.sort("closed_at", "id").iter_rows():
        if _DONE.fullmatch(resolution or ""):
            issue = Ref.of("Issue", name)
            links = [link for link in traces.down[issue] if link.label == "Commit"]
            linked, predicted = ([link.target for link in links if test(link)] for test in (_counts, _is_predicted))
            status = judged(snapshot, issue, [] if linked else [("unimplemented", "No commit fixes it.")])
            yield _row(issue, title, status._replace(implemented="yes" if linked else "no"), linked, predicted)
    commits = snapshot.graph.select("Commit", "id", "title", "parents", "committed_at")
    for sha, title, *_ in commits.filter(pl.col("parents").list.len() < 2).sort("committed_at", "id").iter_rows():
        links = traces.up[commit := Ref.of("Commit", sha)]
        linked, predicted = ([link.source for link in links if test(link)] for test in (_counts, _is_predicted))
        status = judged(snapshot, commit, [] if linked else [("untraced", "It fixes no issue.")])
        yield _row(commit, title, status, linked, predicted)


def _counts(link: Link) -> bool:
    return link.counts


def _is_predicted(link: Link) -> bool:
    return link.origin not in TRUSTED and link.kind != "references"


def _row(
    artifact: Ref,
    title: str | None,
    status: Status,
    linked: Iterable[Ref],
    predicted: Iterable[Ref],
    needs: Sequence[str] = (),
) -> Row:
    return [
        *(artifact.label, artifact.id, title or "", status.word, status.gaps, status.implemented, status.verified),
        *(_ids(linked), _ids(predicted), status.exemption, list(needs), status.reasons),
    ]


def _ids(artifacts: Iterable[Ref]) -> list[str]:
    return sorted({each.id for each in artifacts}, key=in_natural_order)
