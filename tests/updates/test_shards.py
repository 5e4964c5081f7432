"""Shards on all cores and on a Dask cluster."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, nullcontext

import pytest
from distributed import Client
from hypothesis import given
from hypothesis import strategies as st

from tests.neo4j_server import free_port
from tests.repositories import write
from tracegraph import Project, TracegraphError, shards
from tracegraph.graph_schema import TABLES
from tracegraph.loaders import cached
from tracegraph.progress import shown_on


@given(st.lists(st.integers(0, 50)), st.integers(1, 100))
def test_shards_keep_every_item_in_order_and_stay_near_their_size(sizes, most):
    parts = shards.shards_of(sizes, most, lambda size: size)
    assert [size for part in parts for size in part] == sizes
    assert all(sum(part[:-1]) <= most for part in parts)


def test_local_workers_import_nothing_from_the_working_folder(tmp_path):
    trap = "open('ran', 'w').close()\n"
    write(tmp_path, {"joblib/__init__.py": trap, "multiprocessing/__init__.py": trap, "pickle.py": trap})
    script = "from tracegraph.shards import map_shards; print(list(map_shards(abs, [-1, -2, -3])))"
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert (done.stdout, (tmp_path / "ran").exists()) == ("[1, 2, 3]\n", False)


# On a busy machine, a worker could otherwise do most of the shards before the test gets to kill it.
SHORT_LIVED = """
import os
from distributed import WorkerPlugin

async def dask_setup(worker):
    class Dying(WorkerPlugin):
        def transition(self, *_, **__):
            if worker.state.executed_count >= 3:
                os._exit(1)

    await worker.plugin_add(Dying(), catch_errors=False)
"""


@contextmanager
def dask(folder, *arguments):
    """A process with a working folder and a cache of its own."""
    folder.mkdir()
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    environment = os.environ | {"TRACEGRAPH_CACHE": str(folder), "TMPDIR": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_cluster_that_loses_a_worker_gives_the_local_graph(shop, embedded_shop, tmp_path, monkeypatch):
    port, hidden = free_port(), tmp_path / "hidden"
    address = f"tcp://127.0.0.1:{port}"
    monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cached, "_CHARACTERS_PER_SHARD", 50)

    @contextmanager
    def parsing():
        """The repository is gone meanwhile, and by the first shard so is a worker."""
        shop.path.rename(hidden)
        try:
            yield lambda steps: workers[0].kill()
        finally:
            hidden.rename(shop.path)

    with ExitStack() as stack:
        stack.enter_context(dask(tmp_path / "scheduler", "scheduler", "--port", str(port)))
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        project = stack.enter_context(Project(tmp_path / "graph", embedded_shop[1]))
        with pytest.raises(TracegraphError, match="has no workers"):
            project.build(shop.path, cluster=address)
        options = ("worker", address, "--no-nanny", "--nthreads", "1")
        preload = write(tmp_path, {"short_lived.py": SHORT_LIVED}) / "short_lived.py"
        more = {"one": ("--preload", str(preload)), "other": ()}
        workers = [stack.enter_context(dask(tmp_path / name, *options, *more[name])) for name in more]
        client.wait_for_workers(2, timeout=60)
        with shown_on(lambda title, _: parsing() if title == "Parsing code" else nullcontext(lambda steps: None)):
            project.build(shop.path, issues=shop.issues, cluster=address)
        [tasks] = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
        assert tasks > 20
        with Project(*embedded_shop) as local:
            for name in TABLES:
                assert project.tables()[name].equals(local.tables()[name]), name


def test_an_address_where_nothing_answers_says_so(repository, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_CONNECTION_SECONDS", 0.2)
    for address in (f"tcp://127.0.0.1:{free_port()}", "nonsense://"):
        with Project(tmp_path / "graph") as project, pytest.raises(TracegraphError, match="No Dask scheduler"):
            project.build(repository.path, cluster=address)
