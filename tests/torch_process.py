"""One process that runs the torch code of many tests, each of which would wait five seconds for torch's import.

It runs the real functions. The product's own worker process is used in tests/embeddings and by every subprocess.
"""

from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import get_context

from tracegraph.embeddings.worker import started

_POOL = ProcessPoolExecutor(1, get_context("spawn"))


def _results(generator, arguments):
    module, _, function = generator.partition(":")
    return list(getattr(import_module(module), function)(*arguments))


@contextmanager
def started_warm(generator, *arguments):
    if not generator.startswith("tracegraph.embeddings."):
        with started(generator, *arguments) as results:
            yield results
        return
    future = _POOL.submit(_results, generator, arguments)
    yield (item for results in [future] for item in results.result())
