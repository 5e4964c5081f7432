"""The docs gate for a whole project: the claims that were true at some earlier commit and are false today."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import polars as pl

from tracegraph.audit.drift.claims import Claim, Clue, Fault
from tracegraph.audit.drift.claims.deprecations import are_deprecated
from tracegraph.audit.drift.claims.values import slots_by_value
from tracegraph.audit.drift.code.checkout import Checkout, source_of
from tracegraph.audit.drift.code.sources import CONSTRUCTORS
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.mentions import Wanted
from tracegraph.audit.drift.history import History, Step, uncommitted_steps
from tracegraph.audit.drift.verdicts import Drift, Verdict, claims_in, drift_from, pages_of, stands
from tracegraph.audit.snapshot import Snapshot
from tracegraph.errors import TracegraphError
from tracegraph.git.revisions import commits_in, contents
from tracegraph.identifiers import is_compound
from tracegraph.loaders.code.elements import Contract, Element
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.docs import FORMATS
from tracegraph.loaders.dropped import HEADER, KEY, REPLACED, differing_lines, dropped, replaced
from tracegraph.loaders.files import suffix_of
from tracegraph.loaders.history import diff_table
from tracegraph.loaders.history.diffs import read_diffs
from tracegraph.paths import is_product_file

_FROM_DIFF = ("id", "paths", "old_names", "new_names", "definitions", "dropped")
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
    today = Version(checkout := Checkout(location.top, location.code, snapshot.settings.exclude, code))
    pages = pages_of(checkout, (each for each in paths if suffix_of(each) in FORMATS))
    words = set[str]().union(*(page.words for page in pages))
    flags = [each.replace("-", "") for page in pages for each in re.findall(r"--(?:no-)?(\w[\w-]*)", page.text)]
    history = _history(snapshot, today, words, flags)
    literals = ((trace, number) for trace, some in history.traces.items() if trace[:1] == REPLACED for number in some)
    slots = slots_by_value((trace, history.todays_paths[number]) for trace, number in literals)
    names = _wanted(words, history, today, code)
    claims = [each for page in pages for each in claims_in(page, checkout, names, history.traces, slots)]
    doubted = {claim: clue for claim in claims if (clue := claim.doubt(today))}
    history.prefetch(doubted.values())
    verdicts = (each for claim, clue in doubted.items() for each in _verdict(claim, clue, history, today))
    return drift_from(verdicts, snapshot.exemptions, pages, len(claims))


def _wanted(words: set[str], history: History, today: Version, code: "_GraphCode") -> Wanted:
    """A name can be false only if it once lost a definition, or if it is deprecated, private or called."""
    traces = history.traces
    warning = (each for word in ("eprecat", "EPRECAT", "Obsolete") for each in today.checkout.holding_part(word))
    sources = (source for path in warning if (source := today.source(path)) and source.language.parser)
    deprecated = {
        each.name.partition(".")[0]
        for source in sources
        for each in (source.file, *source.definitions)
        if each.name.partition(".")[0] in words and are_deprecated([each])
    }
    hidden = {each for each in words & code.private if HEADER + each in traces}
    parameters = {each for each in words if KEY + each in traces}
    return Wanted((words & traces.keys()) | deprecated | hidden, words & code.paths.keys(), parameters)


def _verdict(claim: Claim, clue: Clue, history: History, today: Version) -> Iterator[Verdict]:
    for step, then in history.versions(clue):
        if fault := claim.fault(then, today):
            # Any long history has removed a namesake of an example's variable or of another library's code.
            if stands(claim, fault) and (
                not fault.is_guessed or history.had(claim.page, _spelling(claim, fault), step)
            ):
                yield Verdict(claim.page, fault, step.commit)
            return


def _spelling(claim: Claim, fault: Fault) -> str:
    """Return a pattern for a fault's words. An ordinary word must be marked as code in the way that it is today."""
    text, words = claim.page.text, claim.page.text[fault.start : fault.end]
    is_plain = words.isalpha() and not is_compound(words)
    after = text[fault.end : fault.end + 1]
    return rf"(?<!\w){re.escape(words + after * (is_plain and after in '(`'))}" + r"(?!\w)" * (not is_plain)


def _history(snapshot: Snapshot, today: Version, words: set[str], flags: list[str]) -> History:
    """Commits that are newer than the graph, and edits that are not committed, are read from git."""
    top, head = today.checkout.top, snapshot.history.head or ""
    order = pl.DataFrame({"id": commits_in(top, head, merges=False)}, schema={"id": pl.String})
    known = snapshot.stored.select("Commit", *_FROM_DIFF, layer="history").drop_nulls("dropped")
    if missing := order.join(known, on="id", how="anti")["id"].to_list():
        known = pl.concat([known, diff_table(read_diffs(top, missing)).select(_FROM_DIFF)])
    commits = order.join(known, on="id", maintain_order="left")
    steps = uncommitted_steps(today)
    traces = _uncommitted_traces(steps, today)
    for commit, paths, old_names, new_names in commits.drop("dropped", "definitions").iter_rows():
        renames = dict(zip(old_names, new_names, strict=True))
        origins = {new: old for old, new in renames.items()}
        steps += [Step(commit, origins.get(each, each), "" if renames.get(each) == "" else each) for each in paths]
    columns = dict.fromkeys(("id", "old_path", "path"), pl.String)
    numbers = pl.DataFrame([[each[at] for each in steps] for at in range(3)], columns, orient="col").with_row_index(
        "number"
    )
    entries = _split(commits, "dropped", r"\t(?<trace>.*)").with_columns(pl.col("trace").str.split(" "))
    entries = entries.join(numbers, left_on=["id", "path"], right_on=["id", "old_path"]).select("number", "trace")
    # A header of several lines can change without the line that has its name.
    changed = _split(commits, "definitions", r"::(?:[^(]*\.)?(?<trace>\w+)[^/]*").join(numbers, on=["id", "path"])
    found = pl.concat([entries.explode("trace"), changed.select("number", trace=HEADER + pl.col("trace"))])
    name = pl.col("trace").str.strip_prefix(HEADER).str.strip_prefix(KEY)
    is_wanted = (
        name.is_in([*words, *CONSTRUCTORS])
        | name.str.contains(r"\W")
        | name.str.to_lowercase().str.replace_all("_", "").is_in(flags)
    )
    for trace, some in found.filter(is_wanted).group_by("trace").agg("number").iter_rows():
        traces[trace] += some
    return History(today, steps, traces)


def _split(commits: pl.DataFrame, column: str, after_path: str) -> pl.DataFrame:
    """Return a row with `id`, `path` and `trace` for each entry of a list that starts with a path."""
    parts = pl.col(column).str.extract_groups(f"(?s)^(?<path>.*?){after_path}$")
    return commits.select("id", column).explode(column).select("id", parts).unnest(column).drop_nulls()


def _uncommitted_traces(steps: list[Step], today: Version) -> dict[str, list[int]]:
    traces, top = defaultdict(list), today.checkout.top
    read = {number: step for number, step in enumerate(steps) if is_product_file(step.old_path)}
    olds = contents(top, [f"HEAD:{each.old_path}" for each in read.values()])
    for (number, step), content in zip(read.items(), olds, strict=True):
        old, new = source_of(step.old_path, content), today.source(step.path)
        before, after = (each.text if each else "" for each in (old, new))
        for trace in dropped(step.old_path, *differing_lines(before, after)) | replaced(before, after):
            traces[trace].append(number)
    return traces


class _GraphCode:
    """Today's definitions, as the graph has them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._table = snapshot.graph.select("CodeElement", *_OF_ELEMENT, *_OF_CONTRACT).filter(
            pl.col("kind") != "package"
        )
        self._is_current = snapshot.is_read_by_this_release and not snapshot.stale
        named = self._table.group_by(pl.col("name").str.strip_chars_end("?!")).agg(pl.col("path").unique().sort())
        self.paths: dict[str, list[str]] = dict(named.iter_rows())
        """The files that define each name."""
        self.private = set(self._table.filter(visibility="private")["name"])

    def has(self, path: str) -> bool:
        return self._is_current and path in self._ranges

    def elements(self, path: str) -> list[Element] | None:
        if not self.has(path):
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
