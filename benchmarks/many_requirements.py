"""Measures the time saved and the links lost when a large project's requirements are not compared with every file.

    python benchmarks/many_requirements.py GRAPH

No labelled set is that large. So a built graph's issues stand for requirements, and the files that their declared
fixes changed for the right links. The ranker sees no history.
"""

import sys
import time
from unittest.mock import patch

import polars as pl

from tracegraph import Project
from tracegraph.embeddings.text import text_vectors
from tracegraph.linking import shortlist
from tracegraph.linking.requirements import batches
from tracegraph.linking.requirements.artifact_sets import file_set, requirement_set
from tracegraph.linking.requirements.corpus import RequirementCorpus
from tracegraph.linking.requirements.linker import KNOWN_COLUMNS, RequirementLinker
from tracegraph.linking.requirements.ranker import RequirementRanker

graph = Project(sys.argv[1]).tables()
files, no_history = graph["CodeElement"].filter(kind="file"), pl.DataFrame(schema={"id": str, "history": str})
sources = requirement_set(graph["Issue"].select("id", "title", pl.col("text").str.head(200)))
targets = file_set(files, graph["CodeElement"], graph.code_relationships, no_history)
small = graph["Commit"].filter(pl.col("paths").list.len() < 8).select(target="id", path="current_paths")
fixes = graph["TRACES"].filter(origin="declared", kind="fixes").join(small, on="target").explode("path")
truth = fixes.select(source=sources.rows(fixes["source"]), target=targets.rows(fixes["path"]), right=True)
truth = truth.drop_nulls().unique()

print(f"{len(sources):,} by {len(targets):,}, with {truth.height:,} links\n\n| compared | seconds | MRR | F1 |")
for name, most in (("all", sys.maxsize), ("shortlisted", shortlist.MOST_COMPARED)):
    corpus = RequirementCorpus(sources, targets, text_vectors)
    _, start = corpus.vectors, time.perf_counter()
    with patch.multiple(batches, MOST_COMPARED=most, MOST_PAIRS=0), patch.object(shortlist, "MOST_COMPARED", most):
        pairs = RequirementLinker(corpus, RequirementRanker.shipped()).link(pl.DataFrame(schema=KNOWN_COLUMNS)).pairs
    seconds, pairs = time.perf_counter() - start, pairs.join(truth, on="source", how="semi")
    place = pl.col("score").rank("ordinal", descending=True).over("source")
    right = pairs.with_columns(place=place).join(truth, on=["source", "target"])
    mrr = (1 / right.group_by("source").agg(pl.col("place").min())["place"]).sum() / truth["source"].n_unique()
    f1 = 2 * right["linked"].sum() / (pairs["linked"].sum() + truth.height)
    print(f"| {name} | {seconds:.0f} | {mrr:.3f} | {f1:.3f} |", flush=True)
