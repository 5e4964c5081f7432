"""Keeps the served project's graph in memory, and reloads it when a build or a decision changes it."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from tracegraph.errors import TracegraphError
from tracegraph.explore.browsing import GraphView
from tracegraph.project import Project

# A small graph loads in this time, so the request after a build sees it. A large one loads in the background.
_RELOAD_WAIT_SECONDS = 1.5


class Unavailable(TracegraphError):
    """There is no graph yet, or its store does not answer."""


class ServedProject:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.name = ""
        self.revision: str | None = None
        """The revision of the graph that is in memory."""
        self._view: GraphView | None = None
        self._loader = ThreadPoolExecutor(1)
        self._loading: tuple[Future[GraphView], float] | None = None
        self._lock = threading.Lock()

    def stored_revision(self) -> str:
        try:
            self.name = self.name or self.project.pin()
            return self.project.revision()
        except TracegraphError as error:
            raise Unavailable(error) from error

    def view(self) -> GraphView:
        """Return the newest graph that is loaded. If the store has a newer revision, start to load that."""
        revision = self.stored_revision()
        with self._lock:
            if self._view and revision == self.revision:
                return self._view
            if not self._loading or self._loading[0].done():
                self._loading = self._loader.submit(self._load, revision), time.monotonic() + _RELOAD_WAIT_SECONDS
            loading, deadline = self._loading
        if self._view and not wait([loading], max(0, deadline - time.monotonic())).done:
            return self._view
        return loading.result()

    def _load(self, revision: str) -> GraphView:
        view = self.project.atlas(self._view)
        view.prepare()
        with self._lock:
            self._view, self.revision = view, revision
        return view
