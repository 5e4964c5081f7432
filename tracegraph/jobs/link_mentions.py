"""Mentions of code, and the salient links among them.

The salience model takes a second to import, which an update that finds no mention is spared.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from tracegraph.graph import ENDS, Graph, Layer, edges
from tracegraph.jobs.known import verdicts
from tracegraph.jobs.relink_mentions import KINDS, LAYER
from tracegraph.linking.mentions import CodeIndex, find_mentions, whole_texts
from tracegraph.loaders.collector import without_collector
from tracegraph.progress import track


def salience_table(graph: Graph, index: CodeIndex, artifacts: pl.DataFrame, label: str | None = None) -> pl.DataFrame:
    """`source` and `target` ids with the salience features, for each element that each artifact names.

    With a `label`, the graph's other artifacts of it count too in how rare a mention is.
    """
    texts = whole_texts(artifacts)
    mentions = find_mentions(index, texts, artifacts["path"].to_list() if "path" in artifacts.columns else None)
    if mentions.is_empty():
        return pl.DataFrame()
    from tracegraph.linking.salience import Setting, feature_table

    setting = Setting(texts, mentions, graph["CodeElement"], graph.code_relationships)
    if label and artifacts.height < graph[label].height:
        others = graph["MENTIONS"].filter(~pl.col("source").is_in(artifacts["id"].implode()), source_label=label)
        setting = replace(
            setting, other_texts=graph[label].height - len(texts), named_elsewhere=Counter(others["target"])
        )
    table = feature_table(setting)
    return table.with_columns(
        source=artifacts["id"].gather(table["text"]),
        target=graph["CodeElement"]["id"].gather(table["element"]),
    )


@without_collector()
def mention_layer(graph: Graph, texts: Mapping[str, pl.DataFrame] | None = None) -> Layer:
    """For all the graph's texts, or only for those in `texts`, by label."""
    texts = texts or {label: graph[label] for label in KINDS}
    index = CodeIndex(graph["CodeElement"], graph.code_relationships)
    parts = [
        edges(label, "CodeElement", table)
        for label in track([label for label in KINDS if texts[label].height and index.named], "Finding mentions")
        if (table := salience_table(graph, index, texts[label], label)).height
    ]
    if not parts:
        return Layer(LAYER)
    from tracegraph.linking.salience import SalienceModel

    table = pl.concat(parts).with_columns(kind=pl.col("source_label").replace_strict(KINDS))
    labelled = table.drop_nulls("kind").join(verdicts(graph).drop("kind"), on=ENDS, maintain_order="left")
    model = SalienceModel.load().refined(labelled)
    table = table.with_columns(salience=model.scores(table).round(4))
    salient = table.drop_nulls("kind").filter(pl.col("salience") >= model.threshold)
    links = salient.with_columns(origin=pl.lit("salient"), score="salience", evidence=model.reasons(salient))
    source = f"the salience model (trained on {', '.join(model.trained_on)})"
    return Layer(LAYER, {"MENTIONS": table, "TRACES": links}, source=source)
