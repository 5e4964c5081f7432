"""The docs gate for a whole project: the claims that were true at some earlier commit and are false today."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import polars as pl

from tracegraph.audit.drift.claims import Claim, Clue, Fault
from tracegraph.audit.drift.claims.deprecations import SIGNS_OF_DEPRECATION, are_deprecated
from tracegraph.audit.drift.claims.values import slots_by_value
from tracegraph.audit.drift.claims.warned import warnings_in
from tracegraph.audit.drift.code.checkout import Checkout, source_of
from tracegraph.audit.drift.code.known import GraphCode
from tracegraph.audit.drift.code.questions import Question
from tracegraph.audit.drift.code.sources import CONSTRUCTORS
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.blocks import Kind
from tracegraph.audit.drift.docs.mentions import Wanted
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.audit.drift.history import History, Step, edits_read, uncommitted_steps
from tracegraph.audit.drift.lapses import lapsed
from tracegraph.audit.drift.remembered import Remembered, digest_of
from tracegraph.audit.drift.shelves import Shelves
from tracegraph.audit.drift.verdicts import Drift, Verdict, claims_in, drift_from, pages_of, stands
from tracegraph.audit.snapshot import Snapshot
from tracegraph.errors import TracegraphError
from tracegraph.git.revisions import commits_in, contents, history_digest
from tracegraph.graph.state import BuildState
from tracegraph.identifiers import is_compound
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.dropped import HEADER, KEY, REPLACED, differing_lines, dropped, replaced
from tracegraph.loaders.history import diff_table
from tracegraph.loaders.history.diffs import read_diffs
from tracegraph.paths import is_product_file
from tracegraph.progress import track
from tracegraph.versions.memory import open_memory

_FROM_DIFF = ("id", "paths", "old_names", "new_names", "definitions", "dropped")


@without_collector()
def whole_drift(snapshot: Snapshot) -> Drift:
    """The graph saves reading the history's patches and parsing today's code. It decides nothing."""
    location, head, settings = snapshot.location, snapshot.history.head, snapshot.settings
    if location is None or not head or not snapshot.graph.count("Doc"):
        return Drift()
    if snapshot.history.is_incomplete:
        raise TracegraphError(
            "The clone lacks its history, without which no outdated doc can be found. "
            "Clone it without --depth and --filter (on GitHub, fetch-depth: 0), and build again."
        )
    code, shelves = GraphCode(snapshot), Shelves(snapshot)
    today = Version(checkout := Checkout(location.top, location.code, settings.exclude, code))
    steps = uncommitted_steps(today)
    conditions = (settings.exclude, sorted(checkout.package_words), BuildState.of(snapshot.stored).reader)
    files = [*shelves.inside, *(each for each in checkout.paths if each.endswith(".gitignore"))]
    state = (
        (history_digest(location.top), steps, sorted(checkout.tracked), sorted(checkout.repository_names)),
        ([(each, checkout.digest(each)) for each in files], shelves.outside),
    )
    with open_memory(settings) as memory:
        remembered = Remembered(memory, checkout, conditions, state)
        if (verdicts := remembered.everything()) is None:
            pages = [*pages_of(checkout, shelves.inside), *shelves.outside_pages()]
            history, claims = _claims(snapshot, pages, steps, today, code)
            remembered.save(verdicts := _verdicts(claims, history, checkout, remembered))
    drift = drift_from(verdicts, snapshot.exemptions, lapsed(verdicts, snapshot, checkout))
    drift.unseen = [*shelves.unseen, *_read_in_part(snapshot, location.top)]
    return drift


def _read_in_part(snapshot: Snapshot, top: Path) -> list[str]:
    """Name the source files that are too large for all their versions to be compared with the docs."""
    files = snapshot.stored.select("CodeElement", "id", kind="file")["id"]
    counts = snapshot.stored.select("CHANGES", "target", target=files)["target"].value_counts().sort("target")
    limits = ((path, count, edits_read(top / path)) for path, count in counts.iter_rows() if is_product_file(path))
    return [
        f"{path} is so large that the docs were compared with only the latest {most:,} of its {count:,} edits."
        for path, count, most in limits
        if count > most
    ]


def _claims(
    snapshot: Snapshot, pages: list[Page], steps: list[Step], today: Version, code: GraphCode
) -> tuple[History, list[Claim]]:
    words = set[str]().union(*(page.words for page in pages))
    flags = [each.replace("-", "") for page in pages for each in re.findall(r"--(?:no-)?(\w[\w-]*)", page.text)]
    flags += [each.replace("-", "") for page in pages for each in re.findall(r"\b[a-z]++(?:-[a-z]++)++", page.text)]
    history = _history(snapshot, today, list(steps), words, flags)
    literals = ((trace, number) for trace, some in history.traces.items() if trace[:1] == REPLACED for number in some)
    slots = slots_by_value((trace, history.todays_paths[number]) for trace, number in literals)
    names = _wanted(words, history, today, code)
    warnings = list(warnings_in(filter(None, map(today.source, sorted(today.checkout.holding_part(" deprecated"))))))
    return history, [
        each for page in pages for each in claims_in(page, today.checkout, names, history.traces, slots, warnings)
    ]


def _verdicts(claims: list[Claim], history: History, checkout: Checkout, remembered: Remembered) -> list[Verdict]:
    """A page's claims on one subject are judged, and kept, together.

    Each such group has a `Version` of its own, so that no answer reaches it without its question being noted.
    """
    groups, found, doubted = defaultdict(list), dict[int, Verdict](), []
    for number, claim in enumerate(claims):
        groups[claim.page, claim.subject].append(number)
    digest_of_page = cache(lambda page: digest_of(page.identity))
    for (page, _), numbers in track(list(groups.items()), "Comparing the docs with the code"):
        some = [claims[each] for each in numbers]
        name = digest_of((digest_of_page(page), [(type(each).__name__, each.identity) for each in some]))
        if (piece := remembered.of_piece(name)) is not None:
            found |= {numbers[place]: verdict for place, verdict in piece}
            continue
        today, asked = Version(checkout), set[Question]()
        with checkout.questions.noting(asked):
            clues = {place: clue for place, claim in enumerate(some) if (clue := claim.doubt(today))}
        doubted.append((name, numbers, today, asked, clues))
    history.prefetch(clue for *_, clues in doubted for clue in clues.values())
    for name, numbers, today, asked, clues in track(doubted, "Comparing the docs with earlier code"):
        with checkout.questions.noting(asked):
            judged = ((place, _verdict(claims[numbers[place]], clue, history, today)) for place, clue in clues.items())
            piece = [(place, verdict) for place, verdict in judged if verdict]
        remembered.add(name, piece, asked)
        found |= {numbers[place]: verdict for place, verdict in piece}
    return [found[each] for each in sorted(found)]


def _wanted(words: set[str], history: History, today: Version, code: GraphCode) -> Wanted:
    """A name can be false only if it once lost a definition, or if it is deprecated, private or called."""
    traces = history.traces
    warning = (each for word in SIGNS_OF_DEPRECATION for each in today.checkout.holding_part(word))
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


def _verdict(claim: Claim, clue: Clue, history: History, today: Version) -> Verdict | None:
    for step, then in history.versions(clue, today):
        if fault := claim.fault(then, today):
            is_sure = stands(claim, fault) and (not fault.is_guessed or _was_meant(claim, fault, history, step))
            return Verdict.of(claim.page, fault, step.commit) if is_sure else None
    return None


def _was_meant(claim: Claim, fault: Fault, history: History, step: Step) -> bool:
    """Any long history has removed a namesake of an example's variable or of another library's code.

    A doc from elsewhere has no history here, so its words must be such as only code has.
    """
    page = claim.page
    if page.is_a_file:
        return history.had(page, _spelling(claim, fault), step)
    is_marked = claim.block.kind is Kind.SAMPLE or page.code_span(claim.block, fault.start)
    return bool(is_marked) and is_compound(page.text[fault.start : fault.end].replace("-", "_"))


def _spelling(claim: Claim, fault: Fault) -> str:
    """Return a pattern for a fault's words. An ordinary word must be marked as code in the way that it is today."""
    text, words = claim.page.text, claim.page.text[fault.start : fault.end]
    is_plain = words.isalpha() and not is_compound(words)
    after = text[fault.end : fault.end + 1]
    return rf"(?<!\w){re.escape(words + after * (is_plain and after in '(`'))}" + r"(?!\w)" * (not is_plain)


def _history(snapshot: Snapshot, today: Version, steps: list[Step], words: set[str], flags: list[str]) -> History:
    """Commits that are newer than the graph, and edits that are not committed, are read from git."""
    top, head = today.checkout.top, snapshot.history.head or ""
    order = pl.DataFrame({"id": commits_in(top, head, merges=False)}, schema={"id": pl.String})
    known = snapshot.stored.select("Commit", *_FROM_DIFF, layer="history").drop_nulls("dropped")
    if missing := order.join(known, on="id", how="anti")["id"].to_list():
        known = pl.concat([known, diff_table(read_diffs(top, missing)).select(_FROM_DIFF)])
    commits = order.join(known, on="id", maintain_order="left")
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
    return History(today.checkout, head, steps, traces)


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
