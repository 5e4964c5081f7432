"""One Ladybug query in a process of its own.

Ladybug's time limit does not interrupt a single long expression, and its buffer pool does not bound a long list.
A process can be held to both limits, and its crash is not the server's.
"""

import pickle
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tracegraph.errors import TracegraphError
from tracegraph.store import ladybug
from tracegraph.store.cypher import Rows
from tracegraph.store.guard import Limits

_SPARE_MEMORY = 1 << 31


def query(path: Path, cypher: str, parameters: Mapping[str, Any], limits: Limits) -> Rows:
    # -P keeps the working folder, which is somebody's repository, off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    request = pickle.dumps((path, cypher, dict(parameters), limits))
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=limits.seconds, check=True)
    except subprocess.TimeoutExpired as error:
        raise limits.overrun() from error
    except subprocess.CalledProcessError as error:
        raise TracegraphError("The query needs more memory than it may have. Narrow it, or add a LIMIT.") from error
    answer: Rows | Exception = pickle.loads(done.stdout)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _answer(path: Path, cypher: str, parameters: dict[str, Any], limits: Limits) -> Rows | Exception:
    try:
        reader = ladybug.Reader(path)
        if sys.platform == "linux":
            import resource

            # The sixth figure is the data already mapped, in pages: mostly the buffer pool.
            most = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize() + _SPARE_MEMORY
            held, hard = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(
                resource.RLIMIT_DATA, (most if held == resource.RLIM_INFINITY else min(most, held), hard)
            )
        return reader.query(cypher, parameters, limits.rows)
    except (TracegraphError, OSError) as error:
        return error


if __name__ == "__main__":
    pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
