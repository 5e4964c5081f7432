"""Declares the links in the `links` field of requirements and issues. Each is a role and a name."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.names import LINKABLE, prefix_of
from tracegraph.graph.refs import Ref
from tracegraph.loaders.links.declared import DeclaredLinks


class _Role(NamedTuple):
    evidence: str
    kind: str | None = None
    is_above: bool | None = None


_ROLES = {
    "parent": _Role("{} names {} as its parent.", is_above=True),
    "child": _Role("{} names {} as its child.", is_above=False),
    "linked": _Role("{} is linked to {} in its source."),
    "keyword": _Role("{} names the keyword {}."),
    "related": _Role("{} is related to {} in its source.", "references"),
    "mention": _Role("A comment on {} names {}.", "references"),
    "fix": _Role("The tracker says that {} was fixed by {}.", is_above=False),
    "closes": _Role("{} says that it closes {}.", is_above=True),
}


def add_field_links(declared: DeclaredLinks, graph: Graph) -> None:
    for label in ("Requirement", "Issue"):
        for each, links in graph.select(label, "id", "links").drop_nulls().iter_rows():
            for link in links:
                name, _, written = link.partition(" ")
                if name not in _ROLES or not written:
                    name, written = "related", link
                role, own = _ROLES[name], [Ref.of(label, each)]
                other = _named(declared, graph, own[0], name, written)
                above, below = (other, own) if role.is_above else (own, other)
                declared.add(above, below, role.evidence.format(each, written), role.kind, role.is_above is not None)


def _named(declared: DeclaredLinks, graph: Graph, owner: Ref, role: str, written: str) -> list[Ref]:
    label, prefix = owner.label, prefix_of(owner.id)
    if role == "keyword":
        return _files_with(declared, graph, written)
    if role == "mention":
        # Any hash can look like a commit's, so one that fits no commit is not reported as a broken link.
        found = declared.names.find(written, ["Commit"])
        return found if len(found) == 1 else []
    labels: Sequence[str] = LINKABLE if role in ("child", "linked", "fix") else ("Requirement", "Issue")
    if written.isdecimal() and label == "Issue":
        written = f"#{written}"
    elif written.isdecimal() or declared.names.find(written, [label], prefix):
        labels = [label]
    return declared.find(f"{label.lower()}s", written, labels, prefix)


def _files_with(declared: DeclaredLinks, graph: Graph, keyword: str) -> list[Ref]:
    """Return the files with that name, or else those that contain that word, as Doorstop does for a `ref`."""
    files = graph.select("CodeElement", "id", "name", "text", kind="file")
    word = rf"(^|\W){pl.escape_regex(keyword)}(\W|$)"
    found = list(files.filter(name=keyword)["id"]) or list(files.filter(pl.col("text").str.contains(word))["id"])
    if not found:
        declared.skipped.add("Keywords of requirements that no source file holds", keyword)
    return [Ref.of("CodeElement", each) for each in found]
