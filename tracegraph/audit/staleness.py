"""Finds the sources that changed since the graph was built, because a check of an old graph could pass by mistake.

Each source is listed and read as a build would read it, so the answer depends on no file's time and on no cache.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.git.revisions import commit_named, count_commits, history_digest, is_ancestor, messages_in
from tracegraph.graph import Graph, Layer, conformed
from tracegraph.graph.refs import Ref
from tracegraph.graph.state import BuildState
from tracegraph.jobs import ingest, repositories
from tracegraph.jobs.masking import without_secrets
from tracegraph.loaders.code.layer import file_texts
from tracegraph.loaders.files import Folder
from tracegraph.loaders.location import Location
from tracegraph.loaders.sources import REPOSITORIES, Source, head_in, layers_of, other_repositories, remembered
from tracegraph.settings import FILE_NAME, SOURCE_KINDS, Settings

HISTORY = "the git history"


def changed_since_build(graph: Graph, location: Location, settings: Settings) -> list[str]:
    """Return the files that changed. If none did, return the git history if it changed in a way that matters."""
    top = location.top
    changed = {*_settings(graph, top, settings), *_sources(graph, top)}
    for what, find in (("the code", _code), ("the docs", _docs)):
        changed.update(_or_all(what, partial(find, graph, location, settings)))
    return sorted(changed) or _or_all(HISTORY, lambda: [HISTORY] * _history_differs(graph, top))


def _or_all(what: str, find: Callable[[], Iterable[str]]) -> list[str]:
    """Return what `find` finds. If it fails, count all of `what` as changed; the next build reports the error."""
    try:
        return list(find())
    except TracegraphError:
        return [what]


def _settings(graph: Graph, top: Path, settings: Settings) -> list[str]:
    state = BuildState.of(graph)
    kinds = (kind for kind in SOURCE_KINDS if kind not in state.overridden)
    named = [(kind, each) for kind in kinds for each in getattr(settings, kind)]

    def lacking() -> Iterator[str]:
        for kind, each in named:
            source = Source.named(kind, each, settings.folder)
            if not graph.sources.keys() & {source.layer_name(top), source.layer_name(None)}:
                yield FILE_NAME

    return [FILE_NAME] if state.settings not in (None, settings.build_inputs()) else _or_all(FILE_NAME, lacking)


def _sources(graph: Graph, top: Path) -> Iterator[str]:
    """Yield the changed requirements, links, test results, coverage and issues. A live tracker is not asked."""
    digests = graph.digests
    for kind in ("requirements", "links", "tests", "coverage", "issues"):
        for layer in layers_of(graph, kind):
            try:
                is_same = ingest.digest_of(Source.named(kind, graph.sources[layer], top)) == digests[layer]
            except TracegraphError:
                is_same = False
            if not is_same:
                yield graph.sources[layer]


def _code(graph: Graph, location: Location, settings: Settings) -> list[str]:
    """The digest says quickly that no byte has changed. Only the texts can say which files matter, if any."""
    if "code" not in graph.sources:
        return []
    folder, others = Folder(location.code, settings.exclude), _others(graph, location, settings)
    files = ingest.source_files(folder, others, graph, settings.patterns)
    if files.digest() == graph.digests["code"]:
        return []
    # A tag in a document is a comment, which the document's text in the graph lacks.
    tagged = graph.select("TRACES", "target", "covers_as", target_label="Doc").drop_nulls()["target"]
    changed = [path for path, _ in file_texts(graph).items() ^ files.texts(graph).items()]
    return changed or sorted({Ref.of("Doc", each).path for each in tagged})


def _docs(graph: Graph, location: Location, settings: Settings) -> list[str]:
    top = location.top
    search = top / graph.sources["docs"] if "docs" in graph.sources else None
    inputs = ingest.doc_inputs(remembered(graph, "docs", top), top, search, settings.exclude)
    others = _others(graph, location, settings).items()
    if not others and all(each.is_in(graph) for each in inputs):
        return []
    layers = [each.read() for each in inputs]
    layers += [without_secrets(Layer(name, {"Doc": repositories.docs_of(folder, name)})) for name, folder in others]
    tables = [graph["Doc"], graph["Doc"].clear(), *(layer.tables["Doc"] for layer in layers)]
    held, *now = (conformed("Doc", table).drop("layer") for table in tables)
    return [path for *_, path in set(held.iter_rows()) ^ set(pl.concat(now).iter_rows())]


def _others(graph: Graph, location: Location, settings: Settings) -> dict[str, Folder]:
    return repositories.other_folders(remembered(graph, REPOSITORIES, location.top), location.top, settings.exclude)


def _history_differs(graph: Graph, top: Path) -> bool:
    """Return whether git's history differs from the graph's in a way that can change a report.

    New commits matter only if one names an issue, because the reports read everything else about them from git.
    """
    if any(
        commit_named(top / path, "HEAD") != head
        for layer, (_, path) in other_repositories(graph).items()
        if (head := head_in(graph, layer))
    ):
        return True
    if "history" not in graph.sources or not (top / ".git").exists():
        return False
    built, now = head_in(graph), commit_named(top, "HEAD")
    if built is None or now is None:
        return built != now
    if built == now and graph.digests["history"] == history_digest(top):
        return False
    if not is_ancestor(top, built, now):
        return True
    # A shallow clone may have been deepened.
    if count_commits(top, built) > graph.select("Commit", "id", layer="history").height:
        return True
    messages = messages_in(top, f"{built}..{now}")
    numbers = list(set(re.findall(r"\d+", messages)))
    keys = graph.select("Issue", "tracker_key")["tracker_key"].str.extract(r"(\d+)\D*$")
    return bool(messages) and (keys.has_nulls() or bool(keys.is_in(numbers).any()))
