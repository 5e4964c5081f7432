"""Finds the definitions that differ between the code that a test ran on and the code in the graph."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from tracegraph.audit.evidence.hashes import Hashes, hashes_of, text_digest
from tracegraph.audit.evidence.stamps import Stamp
from tracegraph.errors import TracegraphError
from tracegraph.git.revisions import changed_paths, contents
from tracegraph.graph import Graph
from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.formats.text import decoded

_NAME = re.compile(r"(\w+)(\(.*\))?(#\d+)?$")


@dataclass(eq=False)
class Changes:
    """`parts` says of each element whose own code differs how it does, as the end of a sentence.

    `emptied` are the classes and files that lost a definition, with its name.
    """

    parts: dict[str, str] = field(default_factory=dict)
    emptied: dict[str, str] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not self.parts and not self.emptied


class Code:
    """The code in a graph. `source` returns a file's text with its secrets unmasked."""

    def __init__(self, graph: Graph, source: Callable[[str], str], top: Path) -> None:
        self._graph, self._source, self._top = graph, source, top

    def since_stamp(self, stamp: Stamp) -> Changes:
        differing = {path for path, digest in self._digests.items() if stamp.texts.get(path) != digest}
        gone = {path for path in stamp.hashes.keys() - self._paths if is_code(path) and not (self._top / path).exists()}
        return self._compared({path: stamp.hashes.get(path, {}) for path in differing | gone})

    def since_commit(self, folder: Path, prefix: str, commit: str) -> Changes:
        """Compare with a commit of the repository in `folder`, whose paths have `prefix` in the graph."""
        names = sorted(
            name
            for name in changed_paths(folder, commit)
            if prefix + name in self._paths or (is_code(name) and not (folder / name).exists())
        )
        blobs = zip(names, contents(folder, [f"{commit}:{name}" for name in names]), strict=True)
        texts = {prefix + name: _text(blob, name) for name, blob in blobs}
        before = hashes_of({path: text for path, text in texts.items() if text}, self._top / "tested")
        return self._compared({path: before.get(path, {}) for path in texts})

    def _compared(self, before: Mapping[str, Hashes]) -> Changes:
        """A definition that only moved to another file has not changed."""
        after = hashes_of({path: self._source(path) for path in before.keys() & self._paths}, self._top)
        old, new = ({(path, *pair) for path, each in one.items() for pair in each.items()} for one in (before, after))
        left = {(name, digest) for path, name, digest in old if name not in after.get(path, ())}
        arrived = {(name, digest) for path, name, digest in new if name not in before[path]}
        changes, removed = Changes(), dict[str, set[str]]()
        for path, name, digest in sorted(new - old):
            if name in before[path]:
                changes.parts[path + name] = "changed"
            elif (name, digest) not in left:
                changes.parts[path + name] = "was added"
        for path, name, digest in sorted(old - new):
            if name not in after.get(path, ()) and (name, digest) not in arrived and (word := _NAME.search(name)):
                changes.emptied[path] = changes.emptied[(path + name[: word.start()]).rstrip(".:")] = word[1]
                removed.setdefault(word[1], set()).add(path)
        changes.parts = self._naming(removed) | changes.parts
        return changes

    def _naming(self, removed: Mapping[str, Collection[str]]) -> dict[str, str]:
        """Return the elements that still name a removed definition, to which no edge can lead any more.

        Where other definitions have the same name, only the file that lost it is searched.
        """
        if not removed:
            return {}
        elements = self._graph.select("CodeElement", "id", "kind", "name", "path", "start_line", "end_line")
        still = set(elements.filter(pl.col("name").is_in(list(removed)), pl.col("kind") != "prototype")["name"])
        lines = (
            self._texts.filter(pl.col("text").str.contains_any(list(removed)))
            .select(path="id", name=pl.col("text").str.split("\n"))
            .with_columns(line=pl.int_ranges(1, pl.col("name").list.len() + 1))
            .explode("name", "line")
            .with_columns(pl.col("name").str.replace(r"(^\s*[#*]\s|//|/\*|\s#\s).*", "").str.extract_all(r"\w+"))
            .explode("name")
            .filter(pl.col("name").is_in(list(removed)))
        )
        wanted = [name not in still or path in removed[name] for path, name in lines.select("path", "name").iter_rows()]
        holders = lines.filter(pl.Series(wanted, dtype=pl.Boolean)).join(elements.drop("name"), on="path")
        holders = holders.filter(pl.col("line").is_between("start_line", "end_line"))
        innermost = holders.sort(pl.col("end_line") - pl.col("start_line"), pl.col("kind") == "file", "id", "name")
        found = innermost.unique(["path", "line"], keep="first", maintain_order=True).select("id", "name")
        return {each: f"names {name}, which was removed" for each, name in found.iter_rows()}

    @cached_property
    def _paths(self) -> set[str]:
        return set(self._graph.select("CodeElement", "id", kind="file")["id"].to_list())

    @cached_property
    def _texts(self) -> pl.DataFrame:
        return self._graph.select("CodeElement", "id", "text", kind="file").fill_null("")

    @cached_property
    def _digests(self) -> dict[str, str]:
        return {path: text_digest(text) for path, text in self._texts.iter_rows()}


def _text(blob: bytes, name: str) -> str:
    try:
        return decoded(blob, name)
    except TracegraphError:
        return ""
