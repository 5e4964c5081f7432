"""Evaluates requirement links: with none known, for new sources, for held-out pairs, and in a simulated review."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

from tracegraph.embeddings.text import text_vectors
from tracegraph.errors import TracegraphError
from tracegraph.evaluation.metrics import at_best_threshold, at_decisions, per_query
from tracegraph.evaluation.options import Options, check_among
from tracegraph.evaluation.report import FoldResult, Report
from tracegraph.evaluation.requirement_data import RequirementData
from tracegraph.linking.folds import folds_by
from tracegraph.linking.requirements.corpus import RequirementCorpus
from tracegraph.linking.requirements.linker import KNOWN_COLUMNS, RequirementLinker
from tracegraph.linking.requirements.ranker import RequirementRanker
from tracegraph.linking.vsm import paired_products
from tracegraph.progress import track

Method = Callable[[pl.DataFrame], pl.DataFrame]
"""A `Method` takes the known pairs, and returns `source`, `target`, `score` and `linked` for the undecided ones."""
Split = tuple[pl.DataFrame, pl.DataFrame]
"""A `Split` holds the known pairs and the tested pairs, each with its `label`."""

PAIR = ["source", "target"]
_NOTHING = pl.DataFrame(schema=KNOWN_COLUMNS)
_MOST_PAIRS = 20_000_000
_FOUND = 0.9


def cold(pairs: pl.DataFrame, seed: int) -> Iterator[Split]:
    yield _NOTHING, pairs


def new_source(pairs: pl.DataFrame, seed: int) -> Iterator[Split]:
    for fold in folds_by(pairs["source"].to_numpy(), 5, seed):
        yield pairs.filter(~fold, label=True), pairs.filter(fold)


def few_sources(pairs: pl.DataFrame, seed: int) -> Iterator[Split]:
    """Yield five splits, in each of which the links of three random sources are known."""
    sources = pairs.filter("label")["source"].unique().sort()
    for turn in range(5):
        given = pl.col("source").is_in(sources.sample(min(3, len(sources) // 2), seed=5 * seed + turn).implode())
        yield pairs.filter(given, label=True), pairs.filter(~given)


def by_pair(pairs: pl.DataFrame, seed: int) -> Iterator[Split]:
    """Yield ten folds. Each tests a tenth of the links and a tenth of the other pairs."""
    shuffled = pairs.sample(fraction=1, shuffle=True, seed=seed).with_columns(
        fold=pl.int_range(pl.len()).over("label") % 10
    )
    for fold in range(10):
        known, tested = (
            shuffled.filter((pl.col("fold") == fold) == held).drop("fold").sort(PAIR) for held in (False, True)
        )
        yield known, tested


SPLITS = {"cold": cold, "new-source": new_source, "few-sources": few_sources, "pairs": by_pair}


def evaluate_requirement_links(data: RequirementData, options: Options) -> Report:
    protocol = options.protocol or "cold"
    check_among([protocol], [*SPLITS, "review"], "protocol for requirements")
    if len(data.sources) * len(data.targets) > _MOST_PAIRS:
        raise TracegraphError(f"{data.name} has over {_MOST_PAIRS:,} pairs. Evaluate a part of it.")
    corpus = RequirementCorpus(data.sources, data.targets, partial(text_vectors, encoder=options.encoder))
    ranker = RequirementRanker.blind_to(data.name, data.sources)
    methods = methods_for(RequirementLinker(corpus, ranker), all_pairs(data))
    check_among(options.methods, methods, "method for requirements")
    usual = ("ranker", "vsm") if protocol == "cold" else methods
    chosen = {name: methods[name] for name in options.methods or usual}
    return Report(data.name, protocol, list(ranker.trained_on), results_of(data, chosen, protocol, options), data.notes)


def all_pairs(data: RequirementData) -> pl.DataFrame:
    sources, targets = (
        pl.select(pl.int_range(len(side)).alias(name))
        for name, side in zip(PAIR, (data.sources, data.targets), strict=True)
    )
    pairs = sources.join(targets, how="cross").join(data.links.with_columns(label=True), on=PAIR, how="left")
    return pairs.with_columns(pl.col("label").fill_null(False)).sort(PAIR)


def methods_for(linker: RequirementLinker, pairs: pl.DataFrame) -> dict[str, Method]:
    """Return the methods by name. The `vsm` baseline links each source to its best target."""
    tfidf = linker.corpus.tfidf
    cosines = paired_products(tfidf["source"], tfidf["target"], *(pairs[end].to_numpy() for end in PAIR))
    best = pl.col("score").rank("ordinal", descending=True).over("source") == 1
    baseline = pairs.select(*PAIR, score=cosines.astype(float)).with_columns(linked=best)
    return {
        "ranker": lambda known: linker.link(known).pairs,
        "cold": lambda known: linker.link(_NOTHING).pairs,
        "vsm": lambda known: baseline,
    }


def results_of(
    data: RequirementData, methods: dict[str, Method], protocol: str, options: Options
) -> dict[str, list[FoldResult]]:
    pairs = all_pairs(data)
    drawn = SPLITS.get(protocol, cold)(pairs, options.seed)
    splits = [(known, tested) for known, tested in drawn if tested["label"].any()][: options.folds]
    results = {
        name: [_judged(data, number, method, *split) for number, split in enumerate(track(splits, f"Scoring {name}"))]
        for name, method in methods.items()
    }
    if protocol == "review":
        counts = {name: _decisions_needed(method, pairs) for name, method in methods.items()}
        for name, [result] in results.items():
            result.metrics.clear()
            result.metrics["decisions"] = counts[name]
            result.metrics.update({"against_vsm": counts[name] / counts["vsm"]} if "vsm" in counts else {})
    return results


def _judged(
    data: RequirementData, number: int, method: Method, known: pl.DataFrame, tested: pl.DataFrame
) -> FoldResult:
    rows = method(known).select(*PAIR, "score", "linked").join(tested, on=PAIR, maintain_order="left")
    rows, links = rows.with_columns(query="source", right="label"), tested.filter("label")
    queries = per_query(rows, links.group_by(query="source").agg(links=pl.len()))
    metrics = (
        at_decisions(rows["right"].to_numpy(), rows["linked"].to_numpy(), links.height)
        | queries.select("map", "map@3", "p@1", "mrr").mean().row(0, named=True)
        | {"f1_at_best_threshold": at_best_threshold(rows, links.height)["f1"]}
    )
    ids = {
        f"{end}_id": pl.lit(side.artifacts["id"]).gather(pl.col(end))
        for end, side in zip(PAIR, (data.sources, data.targets), strict=True)
    }
    parts = {"train": known.filter("label"), "test": links}
    labels = pl.concat(
        each.select(fold=pl.repeat(number, pl.len()), **ids, part=pl.repeat(part, pl.len()))
        for part, each in parts.items()
    )
    return FoldResult(
        metrics, rows.with_columns(fold=number, **ids), rows, links.height, queries["map"].to_numpy(), labels
    )


def _decisions_needed(method: Method, pairs: pl.DataFrame) -> int:
    """Count the decisions that a simulated reviewer needs to find 90% of the links.

    The reviewer is always right, takes the best undecided pairs first, and relinks after each further 10% of decisions.
    """
    known, wanted = _NOTHING, np.ceil(_FOUND * int(pairs["label"].sum()))
    while known["label"].sum() < wanted:
        queue = pairs.join(known, on=PAIR, how="anti").join(method(known).select(*PAIR, "score"), on=PAIR, how="left")
        queue = queue.sort(-pl.col("score").fill_null(-1), "label", *PAIR).drop("score")
        known = pl.concat([known, queue.head(max(10, known.height // 10))])
    return int(np.searchsorted(known["label"].cum_sum().to_numpy(), wanted)) + 1
