"""The docs gate for a whole project: the claims that were true at some earlier commit and are false today."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import polars as pl

from tracegraph.audit.drift.claims import Claim, Clue
from tracegraph.audit.drift.claims.values import slots_by_value
from tracegraph.audit.drift.code.checkout import Checkout
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.history import History, Step, uncommitted_steps
from tracegraph.audit.drift.verdicts import Drift, Verdict, claims_in, drift_from, pages_of, stands
from tracegraph.audit.snapshot import Snapshot
from tracegraph.errors import TracegraphError
from tracegraph.git.revisions import commits_in, contents
from tracegraph.loaders.code.elements import Contract, Element
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.docs import FORMATS
from tracegraph.loaders.dropped import REPLACED, dropped
from tracegraph.loaders.files import suffix_of
from tracegraph.loaders.formats.text import raw_words
from tracegraph.loaders.history import diff_table
from tracegraph.loaders.history.diffs import read_diffs
from tracegraph.paths import is_product_file

_FROM_DIFF = ("id", "paths", "old_names", "new_names", "dropped")
_OF_ELEMENT = ("kind", "name", "qualified_name", "path", "id", "start_line", "end_line", "doc")
_OF_CONTRACT = ("signature", "parameters", "visibility", "value", "traits")


@without_collector()
def whole_drift(snapshot: Snapshot) -> Drift:
    """The graph saves reading the history's patches and parsing today's code. It decides nothing."""
    location, paths = snapshot.location, snapshot.graph.select("Doc", "path")["path"].drop_nulls().unique()
    if location is None or not snapshot.history.head or paths.is_empty():
        return Drift()
    if snapshot.history.is_incomplete:
        raise TracegraphError(
            "The clone lacks its history, without which no outdated doc can be found. "
            "Clone it without --depth and --filter (on GitHub, fetch-depth: 0), and build again."
        )
    code = _GraphCode(snapshot)
    today = Version(checkout := Checkout(location.top, location.code, snapshot.settings.exclude, code.elements))
    pages = pages_of(checkout, (each for each in paths if suffix_of(each) in FORMATS))
    words = {word.decode() for page in pages for word in set(raw_words(page.text.encode()))}
    history = _history(snapshot, today, words)
    replaced = ((trace, number) for trace, some in history.traces.items() if trace[:1] == REPLACED for number in some)
    slots = slots_by_value((trace, history.todays_paths[number]) for trace, number in replaced)
    names = words & (history.traces.keys() | code.names)
    claims = [each for page in pages for each in claims_in(page, checkout, names, history.traces, slots)]
    doubted = {claim: clue for claim in claims if (clue := claim.doubt(today))}
    history.prefetch(doubted.values())
    verdicts = (each for claim, clue in doubted.items() for each in _verdict(claim, clue, history, today))
    return drift_from(verdicts, snapshot.exemptions, pages, len(claims))


def _verdict(claim: Claim, clue: Clue, history: History, today: Version) -> Iterator[Verdict]:
    for step, then in history.versions(clue):
        if fault := claim.fault(then, today):
            words = claim.page.text[fault.start : fault.end]
            # Any long history has removed a namesake of an example's variable or of another library's code.
            if stands(claim, fault) and (not fault.is_guessed or history.had(claim.page, words, step)):
                yield Verdict(claim.page, fault, step.commit)
            return


def _history(snapshot: Snapshot, today: Version, words: set[str]) -> History:
    """Commits that are newer than the graph, and edits that are not committed, are read from git."""
    top, head = today.checkout.top, snapshot.history.head or ""
    order = pl.DataFrame({"id": commits_in(top, head, merges=False)}, schema={"id": pl.String})
    known = snapshot.stored.select("Commit", *_FROM_DIFF, layer="history").drop_nulls("dropped")
    if missing := order.join(known, on="id", how="anti")["id"].to_list():
        known = pl.concat([known, diff_table(read_diffs(top, missing)).select(_FROM_DIFF)])
    commits = order.join(known, on="id", maintain_order="left")
    steps = uncommitted_steps(today)
    traces = _uncommitted_traces(steps, today)
    for commit, paths, old_names, new_names in commits.drop("dropped").iter_rows():
        renames = dict(zip(old_names, new_names, strict=True))
        origins = {new: old for old, new in renames.items()}
        steps += [Step(commit, origins.get(each, each), "" if renames.get(each) == "" else each) for each in paths]
    numbers = pl.DataFrame(
        [[each[0] for each in steps], [each[1] for each in steps]], {"id": pl.String, "path": pl.String}
    )
    parts = pl.col("dropped").str.extract_groups(r"(?s)^(?<path>.*)\t(?<trace>.*)$")
    entries = commits.select("id", "dropped").explode("dropped").select("id", parts).unnest("dropped")
    entries = entries.join(numbers.with_row_index("number"), on=["id", "path"]).select(
        "number", pl.col("trace").str.split(" ")
    )
    is_wanted = pl.col("trace").is_in(sorted(words)) | pl.col("trace").str.contains(r"\W|_|[a-z][A-Z]")
    for trace, some in entries.explode("trace").filter(is_wanted).group_by("trace").agg("number").iter_rows():
        traces[trace] += some
    return History(today, steps, traces)


def _uncommitted_traces(steps: list[Step], today: Version) -> dict[str, list[int]]:
    traces, checkout = defaultdict(list), today.checkout
    read = {number: step for number, step in enumerate(steps) if is_product_file(step.old_path)}
    olds = contents(checkout.top, [f"HEAD:{each.old_path}" for each in read.values()])
    for (number, step), old in zip(read.items(), olds, strict=True):
        sides = (each.decode(errors="replace") for each in (old, checkout.content(step.path) if step.path else b""))
        for trace in dropped([(next(sides), next(sides))]):
            traces[trace].append(number)
    return traces


class _GraphCode:
    """Today's definitions, as the graph has them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._table = snapshot.graph.select("CodeElement", *_OF_ELEMENT, *_OF_CONTRACT).filter(
            pl.col("kind") != "package"
        )
        self._is_current = snapshot.is_read_by_this_release and not snapshot.stale
        self.names = set(self._table["name"].str.replace(r"\.pyi?$|[?!]$", ""))

    def elements(self, path: str) -> list[Element] | None:
        if not self._is_current or path not in self._ranges:
            return None
        elements = []
        for *plain, signature, parameters, visibility, value, traits in self._sorted.slice(
            *self._ranges[path]
        ).iter_rows():
            listed = None if parameters is None else tuple(parameters)
            contract = Contract(signature, listed, visibility, value, traits=tuple(traits or ()))
            elements.append(element := Element(*plain))
            element.doc, element.contract = element.doc or "", contract
        return elements

    @cached_property
    def _sorted(self) -> pl.DataFrame:
        return self._table.sort("path", pl.col("kind") != "file", "start_line", maintain_order=True)

    @cached_property
    def _ranges(self) -> dict[str, tuple[int, int]]:
        ranges = self._sorted.with_row_index().group_by("path").agg(pl.col("index").min(), pl.len())
        return {path: (start, length) for path, start, length in ranges.iter_rows()}
