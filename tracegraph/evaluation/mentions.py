"""Evaluates mentions: given the span where a text names something, the resolver must find the right element."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.evaluation.datasets import Dataset
from tracegraph.evaluation.metrics import at_decisions
from tracegraph.evaluation.options import Options
from tracegraph.evaluation.report import FoldResult, Report
from tracegraph.graph import Graph
from tracegraph.linking.mentions import CodeIndex, Place, find_mentions
from tracegraph.linking.mentions.index import Entry, in_order
from tracegraph.linking.mentions.scanning import segments
from tracegraph.loaders.docs.posts import Post, json_posts
from tracegraph.loaders.formats.tables import read_csv

Label = dict[str, Any]
_FIELDS = {
    name: (name,) for name in ("document_id", "element", "start", "end", "status", "in_code_block", "target_hidden")
}
# Each span is marked with its own private-use character, so that it can be found after conversion from HTML.
_FIRST_MARK = 0xF0000
_MARK = re.compile("[\U000f0000-\U000ffffd]")


def evaluate_mentions(dataset: Dataset, graph: Graph, options: Options) -> Report:
    posts = list(json_posts(dataset.folder / "documents.jsonl"))
    labels = _tested(dataset, {post.id: post.thread for post in posts}, options.validation)
    if not any(labels[post.id] for post in posts):
        raise TracegraphError(f"{dataset.folder / 'labels.csv'} has no span to test in a post of documents.jsonl.")
    index = CodeIndex(graph["CodeElement"], graph.code_relationships)
    texts, offsets = zip(*(_marked(post, labels[post.id]) for post in posts), strict=True)
    mentions = find_mentions(index, texts, [post.id.partition("#")[0] for post in posts]).partition_by(
        "text", as_dict=True
    )
    rows = []
    for number, post in enumerate(posts):
        found = mentions[number,].select("element", "start", "end").rows() if (number,) in mentions else []
        for label, offset in zip(labels[post.id], offsets[number], strict=True):
            name = re.findall(r"\w+", post.body[int(label["start"]) : int(label["end"])].partition("(")[0])[-1:]
            name = [index.aliases.get(each, each) for each in name]
            here = [
                index.entries[e] for e, start, end in found if start <= offset < end and [index.entries[e].name] == name
            ]
            wanted = tuple(label["element"].strip(".").split(".")) if label["element"] else ()
            right = bool(here and wanted) and _means(index, wanted, here[-1])
            rows.append(
                (
                    0,
                    f"{post.id}@{label['start']}",
                    here[-1].id if here else None,
                    float(bool(here)),
                    bool(here),
                    right,
                    bool(wanted),
                )
            )
    table = pl.DataFrame(
        rows,
        schema=["fold", "source_id", "target_id", "score", "linked", "right", "is_link"],
        orient="row",
        infer_schema_length=None,
    )
    links = int(table["is_link"].sum())
    metrics = at_decisions(table["right"].to_numpy(), table["linked"].to_numpy(), links)
    correct = np.asarray(table.select(pl.col("right") | ~(pl.col("linked") | pl.col("is_link"))).to_series(), float)
    tested = table.select("fold", "source_id", "target_id", part=pl.lit("test"))
    result = FoldResult(
        metrics | {"accuracy": correct.mean()}, table.filter("linked"), table.filter("linked"), links, correct, tested
    )
    return Report(dataset.name, "spans", [], {"resolver": [result]})


def _tested(dataset: Dataset, groups: dict[str, str], validation: bool) -> dict[str, list[Label]]:
    """Return each document's labels to test: the spans in prose whose target the text does not spell out.

    Release notes are kept for validation. In a data set without them, validation uses a third of the documents.
    """
    labels = defaultdict(list)
    has_notes = "news" in groups.values()
    for place, label in read_csv(dataset.folder / "labels.csv", _FIELDS, ["document_id", "element", "start", "end"]):
        document = label["document_id"]
        for_validation = groups.get(document) == "news" if has_notes else zlib.crc32(document.encode()) % 3 == 0
        wanted = for_validation if validation else not (has_notes and for_validation)
        known = label.get("status", "linked").startswith(("linked", "none"))
        if wanted and known and label.get("in_code_block") != "1" and label.get("target_hidden") != "0":
            if not (label["start"].isdecimal() and label["end"].isdecimal()):
                raise TracegraphError(f"{place}: 'start' and 'end' must be offsets in the post's body.")
            labels[document].append(label)
    return labels


def _marked(post: Post, labels: Sequence[Label]) -> tuple[str, list[int]]:
    """Return the post's text with each labelled span marked as code, and each span's new offset (-1 if lost)."""
    body = post.body
    for number, label in sorted(enumerate(labels), key=lambda each: -int(each[1]["start"])):
        body = body[: int(label["start"])] + chr(_FIRST_MARK + number) + body[int(label["start"]) :]
    text = f"{post.title}\n\n{post._replace(body=body).text}"
    spans = [
        re.sub(r"[\w.#]*[\U000f0000-\U000ffffd]+[\w.#]*\w(\([^()`\n]*\))?", r"`\g<0>`", text[start:end])
        if place is Place.PROSE
        else text[start:end]
        for start, end, place in segments(text)
    ]
    offsets = [-1] * len(labels)
    for earlier, mark in enumerate(_MARK.finditer("".join(spans))):
        offsets[ord(mark[0]) - _FIRST_MARK] = mark.start() - earlier
    return _MARK.sub("", "".join(spans)), offsets


def _means(index: CodeIndex, label: tuple[str, ...], entry: Entry) -> bool:
    """Tell whether a label names this element.

    A label may be a re-export's name, which skips modules, or may name a member by a class that inherits it.
    """
    owners = (
        [each for each in index.named.get(label[-2], []) if in_order(label[:-1], each.parts)] if len(label) > 1 else []
    )
    return (entry.name == label[-1] and in_order(label, entry.parts)) or any(
        entry in index.member(owner, label[-1]) for owner in owners
    )
