"""What has changed since the graph was built. A report on an old graph would pass what it should not."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph
from tracegraph.jobs.artifacts import Artifacts
from tracegraph.jobs.ingest import digest_of
from tracegraph.jobs.sources import Source, other_repositories
from tracegraph.loaders.files import Folder
from tracegraph.loaders.past import Past
from tracegraph.loaders.revisions import changed_paths
from tracegraph.loaders.text import decoded
from tracegraph.loaders.versions import label_for, versions_of
from tracegraph.settings import Settings


def changed_since_build(artifacts: Artifacts, past: Past, settings: Settings) -> list[str]:
    changed = changed_paths(past.folder, past.head) if past.head else set()
    return sorted(
        {
            *_code(artifacts.graph, past, changed, settings),
            *_docs(artifacts, past, changed),
            *_sources(artifacts.graph, past.folder),
        }
    )


def _code(graph: Graph, past: Past, changed: set[str], settings: Settings) -> Iterator[str]:
    texts = dict(graph["CodeElement"].filter(kind="file").select("id", "text").iter_rows())
    for path, text in texts.items():
        if (file := past.working_file(path)) is None:
            # Otherwise it belongs to another of the project's repositories.
            yield from [path] if path in changed or not (past.head or other_repositories(graph)) else []
        elif (content := past.content(file)).replace(b"\r\n", b"\n") != text.encode() and _text_of(content) != text:
            yield path
    new = {path for path in changed - texts.keys() if label_for(path) == "CodeElement"}
    if new and graph.sources.get("code") == graph.sources.get("history"):
        folder = Folder(past.folder, settings.exclude)
        yield from (
            name for name in folder.names(lambda path: str(path) in new) if folder.read_source(name) is not None
        )


def _docs(artifacts: Artifacts, past: Past, changed: set[str]) -> Iterator[str]:
    for path in changed:
        if held := artifacts.versions_in("Doc", path):
            now = versions_of("Doc", path, past.content(past.working_file(path)))
            if {key: each.hash for key, each in held.items()} != {key: each.hash for key, each in now.items()}:
                yield path


def _sources(graph: Graph, home: Path) -> Iterator[str]:
    """One that is not here, as test reports often are not, has not changed."""
    for name, written, digest in graph["Layer"].select("id", "source", "digest").iter_rows():
        if (kind := name.partition(":")[0]) in ("requirements", "links", "tests"):
            with suppress(TracegraphError):
                if digest_of(Source.named(kind, written, home)) != digest:
                    yield written


def _text_of(content: bytes) -> str | None:
    try:
        return decoded(content, "")
    except TracegraphError:
        return None
