"""Prints the issue-to-commit figures of docs/benchmarks.md as Markdown tables.

    python benchmarks/link_quality.py DATA CODE [paper] [paper-paths] [history] [missing] [tracers]

DATA holds the labelled sets, and CODE a clone of each repository that they name, under its own name.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tracegraph.evaluation import evaluate

PAPER_SETS = ("flask", "pgcli", "keras")
TRACKER_SETS = ("pgcli", "zookeeper", "activemq", "alloy", "secp256k1")
DECISIONS = ("p@1", "mrr", "precision", "issues_rightly_linked", "unfixed_linked")
TABLES: dict[str, tuple[Sequence[str], Sequence[str], dict[str, Any]]] = {
    "paper": (
        PAPER_SETS,
        ("f1", "f2", "map@3", "map@3_eq14", "share"),
        {"protocol": "paper", "methods": ("ranker", "one-to-one", "shipped", "vsm")},
    ),
    "paper-paths": (PAPER_SETS, ("f1", "f2", "map@3"), {"protocol": "paper-paths", "methods": ("ranker",)}),
    "history": (TRACKER_SETS, DECISIONS, {"protocol": "history", "methods": ("ranker", "shipped", "vsm", "encoder")}),
    "missing": (TRACKER_SETS[1:], (*DECISIONS, "p@1_unstated"), {"protocol": "missing"}),
    "tracers": (
        PAPER_SETS,
        ("f1", "map@3"),
        {"methods": ("tbert", "tracenn"), "twins": ("vsm", "lstm", "random"), "shares": (0, 0.2, 1.1), "folds": 1},
    ),
}


def print_table(data: Path, code: Path, sets: Sequence[str], metrics: Sequence[str], options: dict[str, Any]) -> None:
    print(f"\n| set | cases | method | {' | '.join(metrics)} | p |\n|{'---|' * (len(metrics) + 4)}")
    for name in sets:
        report = evaluate(data / "issue-commit" / name, code=code, **options).to_json()
        for method, figures in report["methods"].items():
            cells = [_cell(figures["metrics"].get(each), figures["spread"].get(each)) for each in metrics]
            row = [name, str(report["test_cases"]), method, *cells, _cell(figures.get("p_value"))]
            print(f"| {' | '.join(row)} |", flush=True)


def _cell(value: float | None, spread: float | None = None) -> str:
    return "" if value is None else f"{value:.3f}" + (f" ±{spread:.3f}" if spread else "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("code", type=Path)
    parser.add_argument("tables", nargs="*", help="all, if none is named")
    arguments = parser.parse_args()
    for table in arguments.tables or TABLES:
        print_table(arguments.data, arguments.code, *TABLES[table])
