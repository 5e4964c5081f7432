"""The project that a server answers for, while builds and decisions change it."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from tracegraph.errors import TracegraphError
from tracegraph.explore.browsing import GraphView
from tracegraph.project import Project

# A small graph loads within this, so the request after a build sees it. A large one goes on loading behind.
_PATIENCE = 1.5


class Unavailable(TracegraphError):
    """There is no graph yet, or its store does not answer."""


class Live:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.name = ""
        self.revision: str | None = None
        """That of the atlas being served."""
        self._atlas: GraphView | None = None
        self._loader = ThreadPoolExecutor(1)
        self._loading: tuple[Future[GraphView], float] | None = None
        self._lock = threading.Lock()

    def stored_revision(self) -> str:
        try:
            self.name = self.name or self.project.pin()
            return self.project.revision()
        except TracegraphError as error:
            raise Unavailable(error) from error

    def atlas(self) -> GraphView:
        """The newest that is loaded. A newer revision in the store starts to load."""
        revision = self.stored_revision()
        with self._lock:
            if self._atlas and revision == self.revision:
                return self._atlas
            if not self._loading or self._loading[0].done():
                self._loading = self._loader.submit(self._load, revision), time.monotonic() + _PATIENCE
            loading, deadline = self._loading
        if self._atlas and not wait([loading], max(0, deadline - time.monotonic())).done:
            return self._atlas
        return loading.result()

    def _load(self, revision: str) -> GraphView:
        atlas = self.project.atlas(self._atlas)
        atlas.prepare()
        with self._lock:
            self._atlas, self.revision = atlas, revision
        return atlas
