import os
import uuid

import neo4j
import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.neo4j_server import PASSWORD, shared_neo4j
from tests.repositories import Repository, Shop
from tests.torch_process import started_warm
from tracegraph import Project
from tracegraph.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
RUN = f"test-{uuid.uuid4().hex[:8]}"


def pytest_collection_modifyitems(items):
    """The loaders' many short files run last, so that parallel processes end together."""
    items.sort(key=lambda item: item.nodeid.startswith(("tests/sources/", "tests/loaders/")))


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_files(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRACEGRAPH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("TRACEGRAPH_GRAPH", raising=False)
        patch.chdir(tmp_path_factory.mktemp("working"))
        for module in ("code", "worker"):
            patch.setattr(f"tracegraph.embeddings.{module}.started", started_warm)
        yield


@pytest.fixture(scope="session")
def neo4j_url(tmp_path_factory):
    if url := os.environ.get("TRACEGRAPH_TEST_NEO4J"):
        yield url
        with _driver(url) as driver:
            driver.execute_query("MATCH (n) WHERE n.project STARTS WITH $run DETACH DELETE n", run=RUN)
        return
    with shared_neo4j(_run_folder(tmp_path_factory) / "neo4j") as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_USERNAME", "neo4j")
        patch.setenv("NEO4J_PASSWORD", PASSWORD)
        yield url


def _run_folder(tmp_path_factory):
    """The folder that all processes of a parallel run share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


def _driver(url):
    return neo4j.GraphDatabase.driver(
        url, auth=(os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"])
    )


@pytest.fixture
def driver(neo4j_url):
    """Another user of the same server."""
    with _driver(neo4j_url) as driver:
        yield driver


@pytest.fixture
def name():
    """A project name that no other test uses."""
    return f"{RUN}-{uuid.uuid4().hex[:8]}"


@pytest.fixture(params=["embedded", "neo4j"])
def location(request, tmp_path):
    return request.getfixturevalue("neo4j_url") if request.param == "neo4j" else str(tmp_path / "graph")


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("shop"))


def _built(shop, location):
    with Project(location, RUN) as project:
        project.build(shop.path, issues=shop.issues)
    return location, RUN


@pytest.fixture(scope="session")
def embedded_shop(shop, tmp_path_factory):
    return _built(shop, str(tmp_path_factory.mktemp("built") / "graph"))


@pytest.fixture(scope="session")
def neo4j_shop(shop, neo4j_url):
    return _built(shop, neo4j_url)


@pytest.fixture(params=["embedded_shop", "neo4j_shop"])
def built(request):
    """The location and name of the shop's graph, on each store."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def run():
    """The command line. It must exit with `status`, and never with a traceback."""

    def invoke(*arguments, graph=None, status=0):
        target = ["--graph", graph[0], "--project", graph[1]] if graph else []
        result = CliRunner().invoke(main, [*target, *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
