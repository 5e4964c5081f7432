"""Locks between the processes that share an embedded graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tracegraph.progress import stage


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock file, which the system frees when its holder dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        lock.acquire(timeout=0.2)
    except Timeout:
        with stage("Waiting for another run"):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
