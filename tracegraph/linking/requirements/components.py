"""Finds the folders that a text names as components, as an architecture document does."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum

import polars as pl

from tracegraph.linking.requirements.artifact_sets import ArtifactSet

_TOKEN = re.compile(r"[^\W_]+")
_KIND = re.compile(r"(component|service|module|layer|package|subsystem|provider|tier)s?", re.IGNORECASE)
_PRONOUN = re.compile(r"\s*([\w ]{1,12}, )?(it|its|this (component|service|module|layer))\b", re.IGNORECASE)
_DEMAND = re.compile(r"\b(shall|must)\b", re.IGNORECASE)
_LONGEST_NAME = 3
_LONGEST_SENTENCE = 600
# A folder that holds nearly all the code is the product, not a part of it.
_LARGEST_SHARE = 0.6
_ARCHITECTURE_SHARE = 0.15
_TEXTS_PER_EXTRA_MENTION = 250
_COLUMNS = {"source": pl.Int64, "target": pl.Int64, "package": pl.String, "named": pl.Boolean, "whole": pl.Boolean}


class Spelling(IntEnum):
    """How strongly the spelling of a folder's name suggests that a component is meant."""

    PLAIN = 0
    """The name is an ordinary word, as in "billing"."""
    MARKED = 1
    """The name is capitalised or called a component, as in "Billing" or "the billing service"."""
    CALLED = 2
    """The name is both capitalised and called a component, as in "the Billing service"."""


def component_table(sources: ArtifactSet, targets: ArtifactSet) -> pl.DataFrame:
    """Pair each `source` with every `target` in a `package` that the source names as a component.

    `named` is false where a sentence only refers back to the previous one's component, as with "it". `whole` tells
    whether the text describes the whole component. It does not if it says "shall" or "must", since only some files will
    meet that demand, or if it is longer than a few sentences.
    """
    files, texts = _files_by_folder_name(targets), sources.artifacts["text"].to_list()
    found = [_named_in(text, files) for text in texts]
    components = _components(found)
    rows, subject = [], list[str]()
    for source, (text, names) in enumerate(zip(texts, found, strict=True)):
        named = [name for name, spelling in names.items() if spelling > Spelling.PLAIN and name in components]
        meant = subject if _PRONOUN.match(text) else []
        subject = meant or named[:1]
        whole = len(text) <= _LONGEST_SENTENCE and not _DEMAND.search(text)
        rows += [(source, *file, name in named, whole) for name in dict.fromkeys(named + meant) for file in files[name]]
    return pl.DataFrame(rows, schema=_COLUMNS, orient="row").unique(
        ["source", "target"], keep="first", maintain_order=True
    )


def _components(found: Sequence[Mapping[str, Spelling]]) -> set[str]:
    """Return the folder names that the texts call a component, as in "the Billing service".

    If many texts name such components, a name that two texts capitalise counts too. Among thousands of texts almost any
    word is called a service once, so the number of texts needed grows with the document.
    """
    least = len(found) // _TEXTS_PER_EXTRA_MENTION
    counts = Counter(name for names in found for name, spelling in names.items() if spelling is Spelling.CALLED)
    called = {name for name, count in counts.items() if count > least}
    marked = [[name for name, spelling in names.items() if spelling > Spelling.PLAIN] for names in found]
    if sum(bool(called.intersection(names)) for names in marked) < _ARCHITECTURE_SHARE * len(found):
        return called
    return called | {name for name, count in Counter(n for names in marked for n in names).items() if count > least + 1}


def _files_by_folder_name(targets: ArtifactSet) -> dict[str, list[tuple[int, str]]]:
    files = defaultdict(list)
    for row, folder in enumerate(targets.artifacts["folder"]):
        for name, package in dict(reversed(list(_folder_names(folder)))).items():
            files[name].append((row, package))
    return {name: some for name, some in files.items() if len(name) > 1 and len(some) <= _LARGEST_SHARE * len(targets)}


def _folder_names(folder: str) -> Iterator[tuple[str, str]]:
    """Yield each name and path of a folder and its parents. `org.shop.billing` and `shop-billing` are `billing` too."""
    parts = folder.split("/")
    for depth, part in enumerate(parts, 1):
        for name in (part, re.split(r"[.-]", part)[-1]):
            yield "".join(_TOKEN.findall(name)).lower(), "/".join(parts[:depth])


def _named_in(text: str, names: Mapping[str, object]) -> dict[str, Spelling]:
    """Return the `names` that a text contains, in the order of the text. Of names that overlap, the longest wins."""
    tokens, found, start = _TOKEN.findall(text), dict[str, Spelling](), 0
    while start < len(tokens):
        for end in range(min(start + _LONGEST_NAME, len(tokens)), start, -1):
            if (name := "".join(tokens[start:end]).lower()) in names:
                called = end < len(tokens) and bool(_KIND.fullmatch(tokens[end]))
                found[name] = max(found.get(name, Spelling.PLAIN), Spelling(called + tokens[start][0].isupper()))
                break
        start = end
    return found
