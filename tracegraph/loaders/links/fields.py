"""Declares the links in the `links` field of requirements and issues. Each is a role and a name."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.names import LINKABLE, is_one, prefix_of
from tracegraph.graph.refs import Ref
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.links.code_targets import CodeTargets
from tracegraph.loaders.links.declared import DeclaredLinks, kind_of
from tracegraph.loaders.links.named import Link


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


def add_field_links(declared: DeclaredLinks, graph: Graph, repository: Path | None = None) -> None:
    code = CodeTargets(declared, graph, repository)
    for owner, place, links in _owners(graph):
        for stored in links:
            link = Link.parse(stored)
            link = link if link.role in _ROLES and link.name else Link("related", stored)
            role, other = _ROLES[link.role], named_by(declared, code, owner, place, link.role, link.name)
            above, below = (other, [owner]) if role.is_above else ([owner], other)
            evidence = role.evidence.format(owner.id, link.name)
            is_code = any(each.label == "CodeElement" for each in other)
            kind = role.kind or (kind_of(link.relation) if is_code else None)
            covers_tag = link.role == "parent" and link.name in declared.stands_for
            own_type = declared.type_towards(link.name, owner.id.rpartition(":")[2].partition("~")[0]) * covers_tag
            declared.add(above, below, evidence, kind, role.is_above is not None, link.relation, own_type)


def _owners(graph: Graph) -> Iterator[tuple[Ref, Place, list[str]]]:
    requirements = graph.select("Requirement", "id", "links", "path", "line", "place")
    for row in requirements.filter(pl.col("links").list.len() > 0).iter_rows(named=True):
        yield Ref.of("Requirement", row["id"]), Place.stored_in(row), row["links"]
    issues = graph.select("Issue", "id", "links", "layer")
    for each, links, layer in issues.filter(pl.col("links").list.len() > 0).iter_rows():
        yield Ref.of("Issue", each), Place((layer or "").partition(":")[2], part=f"issue {each}"), links


def named_by(
    declared: DeclaredLinks, code: CodeTargets, owner: Ref, place: Place, role: str, written: str
) -> list[Ref]:
    """Return what a name in one of the owner's fields means."""
    label, prefix = owner.label, prefix_of(owner.id)
    if role == "keyword":
        return code.holding(written, place, owner)
    if role == "mention":
        # Any hash can look like a commit's, so one that fits no commit is not reported as a broken link.
        found = declared.names.find(written, ["Commit"])
        return found if len(found) == 1 else []
    labels: Sequence[str] = LINKABLE if role in ("child", "linked", "fix") else ("Requirement", "Issue")
    if written.isdecimal() and label == "Issue":
        written = f"#{written}"
    elif written.isdecimal() or declared.names.find(written, [label], prefix):
        labels = [label]
    may_be_code = label == "Requirement" and "CodeElement" in labels
    if may_be_code and not is_one(declared.names.find(written, labels, prefix)):
        targets = code.named(written, place, owner)
        return declared.find("requirements", written, place, labels, prefix, owner) if targets is None else targets
    return declared.find(f"{label.lower()}s", written, place, labels, prefix, owner)
