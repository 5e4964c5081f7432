"""Which graph and which project a call is about."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tracegraph.errors import TracegraphError
from tracegraph.progress import stage
from tracegraph.project.summary import Summary
from tracegraph.settings import GRAPH_FOLDER, Settings, find_root, read_settings
from tracegraph.store import Drafted, open_store

if TYPE_CHECKING:
    from tracegraph.graph import Graph
    from tracegraph.jobs.runs import Draft

_log = logging.getLogger(__name__)


class Workspace:
    def __init__(self, graph: str | Path | None = None, name: str | None = None) -> None:
        self._root = find_root(Path.cwd())
        self._name = name
        self._last_built: str | None = None
        self._store = open_store(graph or os.environ.get("TRACEGRAPH_GRAPH") or self._root / GRAPH_FOLDER)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def tables(self) -> Graph:
        """The project as Polars tables, by label or relationship."""
        return self._store.read(self._existing_name())

    def _write(
        self,
        steps: Callable[[Draft], None],
        repository: Path | None = None,
        then: Callable[[Summary, str, Graph], None] | None = None,
    ) -> Summary:
        """`then` gets the summary, and the revision and graph that this write left, before another job can begin."""
        from tracegraph.jobs.runs import Draft

        name, settings = self._name_and_settings(repository)
        with self._store.turn(name):
            revision, held = self._store.revision(name), self._store.read(name)
            draft = Draft(held, settings, partial(self._store.expect, name))
            steps(draft)
            draft.decide()
            with stage("Saving the graph"):
                graph = self._store.replace(name, list(draft.layers.values()), Drafted(held, draft.graph))
                # People go on deciding meanwhile, and this write must not have the last word with an older layer.
                while draft.decide():
                    graph = self._store.replace(name, list(draft.layers.values()))
            self._last_built = name
            now = self._store.revision(name)
            summary = Summary.of(name, graph, draft.layers.values(), changed=now != revision)
            if then:
                then(summary, now, graph)
        return summary

    def _name_and_settings(self, repository: Path | None) -> tuple[str, Settings]:
        """For a write. Another repository's own settings, if it has any, go before those of the working folder."""
        settings = read_settings(self._root)
        if repository is None:
            return self._usual_name(writing=True), settings
        top = _top_of(repository)
        own = read_settings(top)
        settings = own if top != self._root and own != Settings(top) else settings
        return self._name or settings.project or self._awaiting_repository() or top.name.removesuffix(".git"), settings

    def _usual_name(self, writing: bool = False) -> str:
        """Without a repository to go by: the working folder's project, or else the graph's only one."""
        if name := self._name or self._last_built or read_settings(self._root).project:
            return name
        held = self._store.projects()
        # A checkout must not write into somebody else's project just because a server holds no other.
        if not held or self._root.name in held or (writing and self._store.shared and self._in_checkout()):
            return self._root.name
        if len(held) > 1:
            raise TracegraphError(f"The graph holds {', '.join(held)}. Choose one with --project.")
        return held[0]

    def _existing_name(self) -> str:
        name, held = self._usual_name(), self._store.projects()
        if name not in held:
            advice = f"It holds {', '.join(held)}." if held else "Run `tracegraph build` first."
            raise TracegraphError(f"The graph in {self._store.location} has no project {name}. {advice}")
        if self._store.unfinished(name):
            _log.warning("Project %s is incomplete: a write is under way, or was cut off. `build` finishes it.", name)
        return name

    def _usual_repository(self) -> Path:
        """The checkout that we are in, unless the project is known to have been built from elsewhere."""
        held = self._store.projects()
        name = self._name or self._last_built or read_settings(self._root).project
        elsewhere = name in held and name != self._root.name and name != read_settings(self._root).project
        if elsewhere or (held and not name and not self._in_checkout() and not self._store.shared):
            remembered = self._remembered(self._usual_name(), "code")
            if remembered and (elsewhere or Path(remembered).is_dir()):
                return Path(remembered)
        return self._root

    def _awaiting_repository(self) -> str | None:
        """The project that `ingest` began here before any repository gave it a name."""
        name = self._last_built or self._root.name
        begun = name in self._store.projects() and not any(self._remembered(name, kind) for kind in ("code", "history"))
        return name if begun else None

    def _remembered(self, name: str, layer: str) -> str | None:
        cypher = "MATCH (n:Layer {project: $project, id: $id}) RETURN n.source AS source"
        return next((row["source"] for row in self._store.query(cypher, {"project": name, "id": layer})), None)

    def _in_checkout(self) -> bool:
        return (self._root / ".git").exists()


def _top_of(repository: Path) -> Path:
    from tracegraph.loaders.files import Folder

    return Folder(repository).base
