"""Runs every protocol for requirements on each data set.

python benchmarks/requirement_quality.py DATA CODE SET ... [--protocol NAME ...]
"""

import argparse
from pathlib import Path

import numpy as np

from tracegraph.embeddings.text import text_vectors
from tracegraph.evaluation import Options, Report
from tracegraph.evaluation.datasets import Dataset
from tracegraph.evaluation.requirement_data import load_requirement_data
from tracegraph.evaluation.requirement_links import all_pairs, methods_for, results_of
from tracegraph.linking.requirements.corpus import RequirementCorpus
from tracegraph.linking.requirements.linker import RequirementLinker
from tracegraph.linking.requirements.ranker import RequirementRanker

ROWS = {
    "cold": {
        "ranker": ("f1", "precision", "recall", "f1_at_best_threshold", "map"),
        "vsm": ("f1_at_best_threshold", "map"),
    },
    "few-sources": {"ranker": ("f1", "map"), "cold": ("f1", "map")},
    "new-source": {"ranker": ("f1", "map")},
    "pairs": {"ranker": ("f1",)},
    "review": {"ranker": ("decisions", "against_vsm"), "vsm": ("decisions",)},
}


def figures(dataset, protocols):
    data = load_requirement_data(dataset)
    linker = RequirementLinker(
        RequirementCorpus(data.sources, data.targets, text_vectors), RequirementRanker.blind_to(data.name, data.sources)
    )
    methods = methods_for(linker, all_pairs(data))
    for protocol in protocols:
        results = results_of(data, {name: methods[name] for name in ROWS[protocol]}, protocol, Options())
        for method, names in ROWS[protocol].items():
            metrics = Report(data.name, protocol, [], {method: results[method]}).metrics
            yield from ((f"{protocol}: {method} {name}", metrics[name]) for name in names)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("code", type=Path)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--protocol", nargs="+", choices=ROWS, default=list(ROWS))
    arguments = parser.parse_args()
    datasets = (Dataset(arguments.data / "requirements" / name, arguments.code) for name in arguments.sets)
    columns = [dict(figures(dataset, arguments.protocol)) for dataset in datasets]
    print("| |", " | ".join(arguments.sets), "| mean |")
    for row in columns[0]:
        values = [column[row] for column in columns]
        print(f"| {row} |", " | ".join(f"{value:.3f}" for value in (*values, np.mean(values))), "|")
