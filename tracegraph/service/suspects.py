"""Finds the suspect links for the browser, once for each revision of the graph."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import cast

from tracegraph.embeddings.worker import in_worker
from tracegraph.project import Project
from tracegraph.service import answers
from tracegraph.service.answers import Table
from tracegraph.service.served import ServedProject


class Suspects:
    """The suspect links of the latest revision.

    Finding them parses old versions of files, which takes half a minute in a large project. So it runs in a process of
    its own, where it does not hold up other requests.
    """

    def __init__(self, served: ServedProject) -> None:
        self._served = served
        self._waiter = ThreadPoolExecutor(1)
        self._latest: tuple[str, Future[Table]] | None = None

    def of(self, revision: str) -> Future[Table]:
        known, answer = self._latest or (None, None)
        if answer is None or known != revision or (answer.done() and answer.exception()):
            answer = self._waiter.submit(self._find)
            self._latest = revision, answer
        return answer

    def _find(self) -> Table:
        [table] = in_worker(f"{__name__}:suspect_table", self._served.project.location, self._served.name)
        return cast(Table, table)


def suspect_table(graph: str, name: str) -> Iterator[Table]:
    """Yield a project's suspect links as one table. This runs in the worker process."""
    with Project(graph, name) as project:
        yield answers.table(project.suspect())
