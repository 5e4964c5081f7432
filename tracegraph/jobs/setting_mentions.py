"""The mentions of settings in docs, issues and requirements. Rules find them, so they are facts and have no score."""

from hashlib import sha256

import polars as pl

from tracegraph.graph import Graph, Layer, edges
from tracegraph.graph.changes import changed_rows
from tracegraph.graph.state import reader_name
from tracegraph.linking.mentions import whole_texts
from tracegraph.linking.mentions.settings import settings_named

LAYER = "setting mentions"
_LABELS = ("Doc", "Issue", "Requirement")


def setting_mention_layer(before: Graph, graph: Graph) -> Layer:
    """Search the texts that changed since `before`, or all of them if the settings changed too."""
    kinds = dict(graph.select("Setting", "id", "kind").iter_rows())
    if not kinds:
        return Layer(LAYER)
    digest = sha256(repr((reader_name(), sorted(kinds.items()))).encode()).hexdigest()
    is_same, parts = before.digests.get(LAYER) == digest, []
    for label in _LABELS:
        texts = changed_rows(before, graph, label) if is_same else graph.select(label, "id", "title", "text")
        pairs = {
            (source, mention.name)
            for source, text in zip(texts["id"], whole_texts(texts), strict=True)
            for mention in settings_named(text, kinds)
        }
        found = pl.DataFrame(sorted(pairs), dict.fromkeys(("source", "target"), pl.String), orient="row")
        parts.append(edges(label, "Setting", found))
        if is_same:
            held = before.select("MENTIONS", *parts[-1].columns, source_label=label, target_label="Setting")
            parts.append(held.filter(~pl.col("source").is_in(texts["id"].implode())))
    return Layer(LAYER, {"MENTIONS": pl.concat(parts)}, source="the names of settings", digest=digest)
