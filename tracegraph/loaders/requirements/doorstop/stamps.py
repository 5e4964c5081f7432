"""Doorstop's stamps: the hashes by which an item says which text of its parent, and of itself, somebody reviewed."""

import re
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from tracegraph.errors import TracegraphError
from tracegraph.loaders.formats.yaml_text import yaml_mapping

_STAMPED_LINK = re.compile(r"^[ \t]*- +([\w.-]+): *['\"]?([\w=-]{32,44})['\"]?\s*$", re.MULTILINE)
_REVIEWED = re.compile(r"^reviewed: *['\"]?([\w=-]{32,44})", re.MULTILINE)
_STANDARD_KEYS = frozenset("active derived header level links normative ref references reviewed text".split())


class Stamps(NamedTuple):
    """`links` has the stamp of each parent by its name, and `own` is the stamp that a link to the item must have.

    `own` is empty where Doorstop's settings may add attributes to it, whose types our reading of YAML does not keep.
    """

    links: dict[str, str]
    reviewed: str
    own: str


def stamps_in(content: bytes, path: Path) -> Stamps:
    """Return the stamps of an item's file. Those of a file in another format are empty."""
    text = content.decode(errors="replace")
    if "\nnormative:" not in text and "\nlinks:" not in text:
        return Stamps({}, "", "")
    reviewed = _REVIEWED.search(text)
    own = _own_stamp(text, path) if path.suffix.lower() != ".md" else ""
    return Stamps(dict(_STAMPED_LINK.findall(text)), reviewed[1] if reviewed else "", own)


def _own_stamp(text: str, path: Path) -> str:
    """Follow `Item.stamp` of Doorstop 3, which hashes the UID, the text and the references."""
    try:
        values = yaml_mapping(text, path)
    except TracegraphError:
        return ""
    if values.keys() - _STANDARD_KEYS or values.get("references"):
        return ""
    lines = str(values.get("text", "")).strip("\n").split("\n")
    hashed = path.stem + "\n".join(map(str.rstrip, lines)) + str(values.get("ref", "")).strip()
    return urlsafe_b64encode(sha256(hashed.encode(errors="replace")).digest()).decode()
