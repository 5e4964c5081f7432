"""A real Neo4j, from Maven's jars, on loopback."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import neo4j
import platformdirs
import pytest
from filelock import FileLock

VERSION = "5.26.30"
PASSWORD = "tracegraph-tests"
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tracegraph</groupId><artifactId>neo4j-for-tests</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>
  </dependencies>
</project>"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _jars():
    folder = platformdirs.user_cache_path("tracegraph-tests") / f"neo4j-{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "complete").exists():
            (folder / "pom.xml").write_text(POM)
            goal = ["dependency:copy-dependencies", "-DoutputDirectory=lib", "-DincludeScope=runtime"]
            subprocess.run(["mvn", "--quiet", "--batch-mode", *goal], cwd=folder, check=True)
            (folder / "complete").touch()
    return str(folder / "lib" / "*")


@contextmanager
def running_neo4j(home):
    with restartable_neo4j(home) as (url, _):
        yield url


@contextmanager
def shared_neo4j(home):
    """The first process to ask starts the server, and keeps it until the others have finished with it."""
    home.mkdir(exist_ok=True)
    address, user = home / "url", FileLock(home / f"user-{os.getpid()}")
    with ExitStack() as stack:
        with FileLock(home / "starting"):
            if not address.exists():
                address.write_text(stack.enter_context(running_neo4j(home / f"server-{os.getpid()}")))
                stack.callback(_retire, home)
            stack.enter_context(user)
        yield address.read_text()


def _retire(home):
    with FileLock(home / "starting"):
        for user in home.glob("user-*"):
            with FileLock(user):
                pass
        (home / "url").unlink()


@contextmanager
def restartable_neo4j(home):
    """Its URL, and a function that kills it and starts it again."""
    if not (shutil.which("java") and shutil.which("mvn")):
        reason = "Neo4j needs Java 17 and Maven, or a server in TRACEGRAPH_TEST_NEO4J"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    address = f"127.0.0.1:{free_port()}"
    settings = {
        "server.default_listen_address": "127.0.0.1",
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": address,
        "server.bolt.advertised_address": address,
        "server.http.enabled": "false",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        "dbms.security.auth_max_failed_attempts": "0",
        # These save time that a small, brief database would spend on room for its logs and on planning queries again.
        "db.tx_log.preallocate": "false",
        "dbms.cypher.min_replan_interval": "1h",
        "server.memory.query_cache.per_db_cache_num_entries": "10000",
        "internal.cypher.use_parameter_size": "false",
    }
    (home / "conf").mkdir(parents=True)
    (home / "conf" / "neo4j.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    environment = os.environ | {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")}
    opens = [f"--add-opens=java.base/{each}=ALL-UNNAMED" for each in ("java.nio", "java.io", "sun.nio.ch")]
    # A server that lives for minutes would spend more on optimising and verifying its code than it gains.
    brief = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+UnlockDiagnosticVMOptions"]
    brief += ["-XX:-BytecodeVerificationRemote", "-XX:ReservedCodeCacheSize=200m"]
    java = ["java", "-Xms1500m", "-Xmx1500m", *brief, *opens, "-cp", _jars()]
    admin = [*java, "org.neo4j.cli.AdminTool", "dbms", "set-initial-password", PASSWORD]
    subprocess.run(admin, env=environment, check=True, capture_output=True)
    start = [
        *java,
        "org.neo4j.server.CommunityEntryPoint",
        f"--home-dir={home}",
        f"--config-dir={home / 'conf'}",
    ]
    servers = []

    def stop():
        for server in servers:
            server.kill()
            server.wait()

    def restart():
        stop()
        servers.append(subprocess.Popen(start, env=environment, stdout=subprocess.DEVNULL))
        _wait_for(f"neo4j://{address}", servers[-1], home)

    try:
        restart()
        yield f"neo4j://{address}", restart
    finally:
        stop()


def _wait_for(url, server, home):
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        try:
            with neo4j.GraphDatabase.driver(url, auth=("neo4j", PASSWORD)) as driver:
                driver.verify_connectivity()
                return
        except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError):
            time.sleep(0.3)
    pytest.fail(f"Neo4j did not start; see {home / 'logs' / 'neo4j.log'}")


if __name__ == "__main__":
    _jars()
