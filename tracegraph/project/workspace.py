"""Which graph and which project a call is about."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from tracegraph.errors import TracegraphError
from tracegraph.git import in_checkout, top_of
from tracegraph.loaders.confinement import check_not_checked_in
from tracegraph.settings import (
    FILE_NAME,
    GRAPH_FOLDER,
    Settings,
    find_root,
    project_setting,
    read_settings,
    settings_folder,
)
from tracegraph.store import open_store

if TYPE_CHECKING:
    from tracegraph.graph import Graph
    from tracegraph.project.identity import StoredProject

Answer = TypeVar("Answer")
_log = logging.getLogger(__name__)


class Workspace:
    def __init__(
        self, graph: str | Path | None = None, name: str | None = None, *, allow_outside: Sequence[str | Path] = ()
    ) -> None:
        self._root = find_root(Path.cwd())
        self._allowed = [Path(each) for each in ([allow_outside] if isinstance(allow_outside, str) else allow_outside)]
        self._name = name
        self._last_built: str | None = None
        graph = graph or os.environ.get("TRACEGRAPH_GRAPH")
        self._is_vouched_for = bool(graph)
        self._store = open_store(graph or self._root / GRAPH_FOLDER)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def tables(self) -> Graph:
        """Read the whole project as Polars tables, by label or relationship."""
        return self._reading(lambda _, graph: graph.in_memory())

    def _reading(self, answer: Callable[[str, Graph], Answer]) -> Answer:
        """Answer from the project's graph, and again if a build has changed it under the reader, as it can on Neo4j."""
        while True:
            with self._opened(name := self._existing_name()) as graph:
                try:
                    result = answer(name, graph)
                except Exception:
                    if not graph.stored.was_rebuilt():
                        raise
                else:
                    if not graph.stored.was_rebuilt():
                        return result

    @contextmanager
    def _opened(self, name: str) -> Iterator[Graph]:
        """Read a project's graph. A server that left its files to the garbage collector would run out of them."""
        graph = self._store.read(name)
        with closing(graph.stored):
            yield graph

    def _check_origin(self) -> None:
        """Refuse a checked-in graph that the user did not name, before a build or a verdict relies on it."""
        if not self._is_vouched_for:
            check_not_checked_in(self._root)
        self._is_vouched_for = True

    def _name_and_settings(self, repository: Path | None) -> tuple[str, Settings]:
        """Choose a write's project and settings. Those nearest to what is built go before the working folder's."""
        top, home = self._place_of(repository)
        settings = read_settings(home if (home / FILE_NAME).is_file() else self._root).seen_from(top)
        if repository is None:
            return self._usual_name(writing=True), settings
        if name := self._name or settings.project or self._awaiting_repository():
            return name, settings
        name = self._name_at(top, home)
        if name in self._store.projects() and not Path(self._store.location).is_relative_to(top):
            self._stored(name).check_same_repository(top)
        return name, settings

    def _place_of(self, path: Path | None) -> tuple[Path, Path]:
        """Return the top of the repository that a path is in, and the folder whose settings govern the path."""
        # Questions must work without git, as on a machine that only has the graph.
        if path is None and ((self._root / ".git").exists() or not in_checkout(self._root)):
            return self._root, self._root
        path = path or self._root
        if not path.exists():
            raise TracegraphError(f"{path} does not exist. Check the path.")
        path = path.resolve()
        top = top_of(path)
        return top, settings_folder(path, top)

    def _name_at(self, top: Path, home: Path) -> str:
        """Name a folder's project after the folder, unless the graph has it under the folder's earlier name."""
        name = usual_name(top, home)
        held = [] if name in self._store.projects() else self._projects_at(top, home)
        unnamed = [each.name for each in held if not each.has_chosen_name]
        return unnamed[0] if len(unnamed) == 1 else name

    def _chosen(self, name: str, settings: Settings, repository: Path | None) -> str:
        """Return the name if the user chose it, and otherwise nothing."""
        is_chosen = name in (self._name, settings.project) and name != usual_name(*self._place_of(repository))
        return name if is_chosen else ""

    def _predecessor(self, name: str, repository: Path | None) -> Graph | None:
        """Return the folder's project as it was before the `project` setting gave it a new name."""
        if self._name or name in self._store.projects():
            return None
        held = self._projects_at(*self._place_of(repository))
        return held[0].graph if len(held) == 1 else None

    def _usual_name(self, writing: bool = False) -> str:
        """Choose the project when no repository is named: the working folder's, or else the graph's only one."""
        if name := self._name or self._last_built or project_setting(self._root):
            return name
        held = self._store.projects()
        if len(held) == 1 and not self._store.shared:
            return held[0]
        name = self._name_at(*self._place_of(None))
        # A checkout must not write into somebody else's project just because a server holds no other.
        if not held or name in held or (writing and self._store.shared and in_checkout(self._root)):
            return name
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
        """Return the checkout that we are in, unless the project was built from another repository."""
        held, own = self._store.projects(), project_setting(self._root)
        name = self._name or self._last_built or own
        if own and name == own:
            return self._root
        elsewhere = name in held and name != usual_name(*self._place_of(None))
        if elsewhere or (held and not name and not in_checkout(self._root) and not self._store.shared):
            project = self._stored(self._usual_name())
            remembered = project.graph.sources.get("code")
            top, home = self._place_of(None)
            if project.repository != top and (project.shares_history(top) or project.is_at(top, home)):
                return top / project.code_folder
            if remembered and (elsewhere or Path(remembered).is_dir()):
                return Path(remembered)
        return self._root

    def _awaiting_repository(self) -> str | None:
        """Return the project that `ingest` began here before any repository gave it a name."""
        name = self._last_built or usual_name(*self._place_of(None))
        return name if name in self._store.projects() and not self._stored(name).repository else None

    def _stored(self, name: str) -> StoredProject:
        from tracegraph.project.identity import StoredProject

        return StoredProject(self._store, name)

    def _projects_at(self, top: Path, home: Path) -> list[StoredProject]:
        from tracegraph.project.identity import projects_at

        return projects_at(self._store, top, home)


def usual_name(top: Path, home: Path) -> str:
    """Name a project after its repository, and after its folder too if it has settings in a folder of its own."""
    return "-".join([top.name.removesuffix(".git"), *(home.relative_to(top).parts if home.is_relative_to(top) else ())])
