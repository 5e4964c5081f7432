"""Batches the decisions that arrive in separate requests, so that several share one write of the graph."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tracegraph.audit.snapshot import Snapshot
from tracegraph.decisions.review import Review
from tracegraph.errors import TracegraphError
from tracegraph.project import Project

_IDLE_SECONDS = 20


class SharedReview:
    """One review that all requests share. Each decision goes to the decisions file at once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock = threading.Lock()
        self._session = ExitStack()
        self._review: Review[Snapshot] | None = None
        self._timer = threading.Timer(0, self._save_when_idle)

    @contextmanager
    def reviewing(self, sources: str | None = None) -> Iterator[Review[Snapshot]]:
        """Lend the review to one request. The graph is written at the next `save`, or once decisions stop coming.

        `sources` is the digest of what the person was shown. A graph that has others is refused, since a confirmation
        would sign code that nobody saw.
        """
        with self._lock:
            self._timer.cancel()
            try:
                if self._review and sources not in (None, self._review.snapshot.sources_digest):
                    self._review = None
                    self._session.close()
                self._review = self._review or self._session.enter_context(self._project.reviewing())
                if sources not in (None, self._review.snapshot.sources_digest):
                    raise TracegraphError("A build has read other sources since this link was shown. Load it again.")
                yield self._review
            finally:
                self._timer = threading.Timer(_IDLE_SECONDS, self._save_when_idle)
                self._timer.daemon = True
                self._timer.start()

    def save(self) -> None:
        with self._lock:
            self._timer.cancel()
            self._review = None
            self._session.close()

    def _save_when_idle(self) -> None:
        try:
            self.save()
        except TracegraphError as error:
            logging.getLogger(__name__).error("%s", error)
