"""Derives salience labels by heuristics, from where authors put a text, so that nobody has to label them.

Each heuristic returns a feature table with a `label`. It leaves out texts that never name what they are about.
"""

import re

import polars as pl

from tracegraph.graph import Graph
from tracegraph.jobs.link_commits import known_links
from tracegraph.jobs.link_mentions import salience_table
from tracegraph.linking.mentions import CodeIndex, find_mentions
from tracegraph.loaders.docs.html import read_html

_DIRECTIVE = re.compile(r"^`[\w.]+(\([^`\n]*\))?`$", re.MULTILINE)
_IS_TYPE = pl.col("kind").is_in(["class", "interface"])
_LONG_COMMENT = _IS_TYPE & (pl.col("doc").str.len_chars() >= 300)


def from_doc_comments(graph: Graph, index: CodeIndex) -> pl.DataFrame:
    """Label a type as salient in its own doc comment.

    Similarity to that comment would leak the label, and is hidden.
    """
    types = graph["CodeElement"].filter(_LONG_COMMENT)
    texts = ["\n\n".join(section.text for section in read_html(doc).sections) for doc in types["doc"]]
    table = salience_table(graph, index, types.select("id", title=pl.lit(""), text=pl.Series(texts)))
    hidden = pl.selectors.starts_with("doccos")
    return _labelled(table, types.select(source="id", target="id")).with_columns(hidden * None).filter(type=0)


def from_directives(graph: Graph, index: CodeIndex) -> pl.DataFrame:
    """Label as salient what a section's API directives define. The directives are removed from the text."""
    docs = graph["Doc"]
    directives = ["\n".join(found[0] for found in _DIRECTIVE.finditer(text)) for text in docs["text"]]
    defined = find_mentions(index, directives, docs["path"].to_list())
    about = pl.DataFrame(
        {"source": docs["id"].gather(defined["text"]), "target": graph["CodeElement"]["id"].gather(defined["element"])}
    )
    rest = docs.with_columns(text=pl.Series([_DIRECTIVE.sub("", text) for text in docs["text"]]))
    return _labelled(salience_table(graph, index, rest), about)


def from_fixes(graph: Graph, index: CodeIndex) -> pl.DataFrame:
    """Label as salient the functions that an issue's fix changed, and the types in the files that it changed."""
    types = graph["CodeElement"].filter(_IS_TYPE).select("id", target="path")
    changed = (
        known_links(graph)
        .select("source", commit="target")
        .join(graph["CHANGES"].select("target", commit="source"), on="commit")
        .join(types, on="target", how="left")
        .select("source", target=pl.coalesce("id", "target"))
    )
    return _labelled(salience_table(graph, index, graph["Issue"]), changed)


def authors_labels(graph: Graph) -> dict[str, pl.DataFrame]:
    index = CodeIndex(graph["CodeElement"], graph.code_relationships)
    commented = graph["CodeElement"].filter(_LONG_COMMENT)
    heuristics = {
        "comments": (from_doc_comments, commented),
        "directives": (from_directives, graph["Doc"]),
        "fixes": (from_fixes, graph["Issue"]),
    }
    return {name: heuristic(graph, index) for name, (heuristic, texts) in heuristics.items() if texts.height}


def _labelled(table: pl.DataFrame, about: pl.DataFrame) -> pl.DataFrame:
    marked = about.unique().with_columns(label=True)
    table = table.join(marked, on=["source", "target"], how="left", maintain_order="left")
    return table.with_columns(pl.col("label").fill_null(False)).filter(pl.col("label").any().over("source"))
