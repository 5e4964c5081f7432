"""Measures the service's figures in docs/benchmarks.md. It needs the `dev` extra, and Chromium.

    python benchmarks/service.py GRAPH [--clients 8] [--seconds 20]

Each client sends its next request as soon as it has an answer. Searches are the beginnings of titles and names, as
they stand while somebody types. Half of the neighbourhoods are those of the 100 nodes with the most edges.
"""

import argparse
import os
import random
import re
import secrets
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

import tracegraph
from tracegraph.graph_schema import RELATIONSHIPS

TOKEN = secrets.token_hex(16)


def workload(location: str) -> dict[str, list[str]]:
    """Return the addresses to request, by kind. The first neighbourhood is the largest hub's."""
    with tracegraph.Project(location) as project:
        graph = project.tables()
    chance = random.Random(0)
    ends = pl.concat(
        graph[name].select(key=pl.format("{}:{}", f"{end}_label", end))
        for name in RELATIONSHIPS
        for end in ("source", "target")
    )
    degrees = ends["key"].value_counts().sort("count", "key", descending=True)
    print(f"{degrees.height:,} nodes, {ends.height // 2:,} edges, the largest hub with {degrees['count'][0]:,}")
    nodes = [*degrees["key"].head(100)] * 5 + chance.choices(degrees["key"].to_list(), k=500)
    phrases = chance.choices(graph["Issue"]["title"].to_list(), k=500)
    phrases += chance.choices(graph["CodeElement"]["name"].to_list(), k=500)
    return {
        "search": [f"search?{urlencode({'q': each[: chance.randint(2, 30)]})}" for each in phrases],
        "neighbourhood": [f"neighbourhood?{urlencode({'id': each})}" for each in nodes],
        "status, which does no work": ["status"],
    }


def client(
    port: int, addresses: dict[str, list[str]], stop: threading.Event, seed: int
) -> list[tuple[str, float, int]]:
    chance, answers = random.Random(seed), []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        while not stop.is_set():
            start = time.perf_counter()
            [kind] = chance.choices(list(addresses), [len(each) + 50 for each in addresses.values()])
            connection.request(
                "GET", f"/api/{chance.choice(addresses[kind])}", headers={"authorization": f"Bearer {TOKEN}"}
            )
            response = connection.getresponse()
            response.read()
            answers.append((kind, 1000 * (time.perf_counter() - start), response.status))
    return answers


@contextmanager
def load(port: int, addresses: dict[str, list[str]], clients: int) -> Iterator[list[tuple[str, float, int]]]:
    """Run the clients during the `with` block.

    Afterwards the list holds each answer's kind, milliseconds and status.
    """
    answers, stop = [], threading.Event()
    with ThreadPoolExecutor(clients) as pool:
        runs = [pool.submit(client, port, addresses, stop, seed) for seed in range(clients)]
        try:
            yield answers
        finally:
            stop.set()
    answers += [answer for run in runs for answer in run.result()]


def first_view(port: int, address: str, mark: str) -> str:
    """Time a page from the start of navigation to the frame after it is drawn, each time with an empty cache."""
    painted = "() => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        times = []
        for _ in range(5):
            with browser.new_page() as page:
                page.goto(
                    f"http://127.0.0.1:{port}/{address}{'&' if '?' in address else '?'}token={TOKEN}",
                    wait_until="commit",
                )
                page.wait_for_function("mark => document.querySelector(mark)", arg=mark)
                times.append(page.evaluate(painted))
    return f"median {np.median(times):.0f} ms, worst of five {max(times):.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    addresses, start = workload(options.graph), time.perf_counter()
    command = [sys.executable, "-m", "tracegraph", "--graph", options.graph, "serve", "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"TRACEGRAPH_TOKEN": TOKEN}
    ) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
            print(f"Started in {time.perf_counter() - start:.1f} s")
            with load(port, addresses, options.clients) as answers:
                time.sleep(options.seconds)
            for kind in addresses:
                times = [took for each, took, _ in answers if each == kind]
                errors = sum(status != 200 for each, _, status in answers if each == kind)
                median, high = np.percentile(times, [50, 95])
                print(f"{kind}: {len(times):,} requests, {errors} errors, median {median:.0f} ms, p95 {high:.0f} ms")
            hub = addresses["neighbourhood"][0].replace("neighbourhood", "graph", 1)
            # The overview comes last, because it sets off the search for suspect links.
            for name, *view in (("largest hub", hub, "[data-nodes]"), ("overview", "", ".tiles")):
                print(f"First view, {name}: {first_view(port, *view)}")
                with load(port, addresses, options.clients):
                    print(f"  while the clients run: {first_view(port, *view)}")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
