"""Runs a pure function over shards of its input, on all local cores or on a Dask cluster."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from tracegraph.errors import TracegraphError, first_line

T = TypeVar("T")
Result = TypeVar("Result")

_clustered: ContextVar[bool] = ContextVar("clustered", default=False)
_CONNECTION_SECONDS = 10
# An idle worker holds hundreds of megabytes, which the next stage may need. Starting another takes half a second.
_IDLE_SECONDS = 3


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Send the shards of every job in the block to the Dask scheduler at `address`, or with None run them locally."""
    if address is None:
        yield
        return
    from importlib.metadata import version

    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise TracegraphError("A cluster needs Dask. Install it with `pip install 'tracegraph[cluster]'`.") from error
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS)
    except (OSError, ValueError) as error:
        raise TracegraphError(
            f"No Dask scheduler answers at {address} ({first_line(error)}). Start one, or correct the address."
        ) from error
    token = _clustered.set(True)
    try:
        with client:
            _check_workers(client.run(version, "tracegraph", on_error="return"), version("tracegraph"), address)
            yield
    except (KilledWorker, CancelledError) as error:
        raise TracegraphError(f"The cluster at {address} gave up ({first_line(error)}). See its logs.") from error
    finally:
        _clustered.reset(token)


def _check_workers(versions: Mapping[str, object], ours: str, address: str) -> None:
    if not versions:
        raise TracegraphError(f"The cluster at {address} has no workers. Run `dask worker {address}`.")
    if others := [worker for worker, theirs in versions.items() if theirs != ours]:
        raise TracegraphError(f"The Dask worker at {others[0]} lacks Tracegraph {ours}. Install it there.")


def clustered() -> bool:
    """Return whether shards go to a cluster. Work that already fills the local cores is worth splitting only then."""
    return _clustered.get()


def map_shards(function: Callable[[T], Result], shards: Sequence[T], local: bool = False) -> Iterator[Result]:
    """Yield the result of `function` for each shard, in order.

    The function must be importable. Unless `local` is set it may run on another machine, so it must not read our files.
    """
    remote = clustered() and not local
    if len(shards) < 2 and not remote:
        yield from map(function, shards)
        return
    from joblib import Parallel, delayed, parallel_config

    # loky replaces a worker that has grown by 300 MB, as one that loads the encoder may, and no shard is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given to the executor")
    options = {"backend": "dask"} if remote else {"backend": "loky", "idle_worker_timeout": _IDLE_SECONDS}
    with parallel_config(**options):
        run = Parallel(n_jobs=-1, batch_size=1, return_as="generator")
    try:
        with _safe_import_path():
            # joblib would scatter a large argument, and Dask cannot bring that back when its worker dies.
            yield from run(delayed(partial(function, shard))() for shard in shards)
    except BrokenExecutor as error:
        raise TracegraphError("A worker process died, most likely for lack of memory. Try again with more.") from error


def shards_of(items: Sequence[T], most: int, size: Callable[[T], int] = lambda item: 1) -> list[list[T]]:
    """Split items into runs of neighbours that have even sizes, each of roughly `most` or less."""
    total = sum(map(size, items))
    shards: list[list[T]] = [[] for _ in range(total // most + 1)]
    done = 0
    for item in items:
        shards[done * len(shards) // (total + 1)].append(item)
        done += size(item)
    return [shard for shard in shards if shard]


@contextmanager
def _safe_import_path() -> Iterator[None]:
    """Keep workers, which start as `python -m`, from importing code out of the user's repository."""
    added = not os.environ.get("PYTHONSAFEPATH")
    if added:
        os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if added:
            os.environ.pop("PYTHONSAFEPATH", None)
