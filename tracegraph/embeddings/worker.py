"""Runs torch code in a process of its own.

On macOS, torch and LightGBM crash when they share a process (pytorch issue 191933). `multiprocessing` is not used
because it imports the caller's main module again, which breaks a plain script that uses the API.
"""

import importlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from tracegraph.errors import TracegraphError


def in_worker(generator: str, *arguments: object) -> Iterator[Any]:
    """Run the generator function named `module:function` in a new process, and yield its items as they come."""
    with started(generator, *arguments) as results:
        yield from results


@contextmanager
def started(generator: str, *arguments: object) -> Iterator[Iterator[Any]]:
    """Start a generator as `in_worker` does. It runs during the `with` block, and is killed when the block ends."""
    # -P keeps the working folder, which may be any repository, off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as worker,
    ):
        assert worker.stdin
        try:
            with suppress(BrokenPipeError), worker.stdin:
                pickle.dump((generator, arguments), worker.stdin)
            yield _results(worker, log)
        finally:
            worker.kill()


def _results(worker: subprocess.Popen[bytes], log: IO[bytes]) -> Iterator[Any]:
    assert worker.stdout
    while worker.stdout.peek(1):  # type: ignore[attr-defined]
        item = pickle.load(worker.stdout)
        if isinstance(item, TracegraphError):
            raise item
        yield item
    if worker.wait():
        log.seek(0)
        last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise TracegraphError(f"A worker process ended with status {worker.returncode}: {last_words}")


def _serve() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    generator, arguments = pickle.load(sys.stdin.buffer)
    module, _, function = generator.partition(":")
    try:
        for item in getattr(importlib.import_module(module), function)(*arguments):
            pickle.dump(item, results)
            results.flush()
    except TracegraphError as error:
        pickle.dump(error, results)
        results.flush()
    # Tearing torch down takes a second, and nothing here needs it.
    os._exit(0)


if __name__ == "__main__":
    _serve()
