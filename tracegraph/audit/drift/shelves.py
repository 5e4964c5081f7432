"""Sorts the graph's docs by where they lie, since only those in the repository can be read line by line."""

from collections import defaultdict
from functools import cached_property

from tracegraph.audit.drift.docs.pages import Page
from tracegraph.audit.drift.verdicts import is_current
from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.graph.refs import Ref
from tracegraph.loaders.docs import FORMATS
from tracegraph.loaders.files import suffix_of
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.loaders.sources import other_repositories


class Shelves:
    def __init__(self, snapshot: Snapshot) -> None:
        self._graph = graph = snapshot.graph
        self.inside: list[str] = []
        """These are the paths of the docs in the repository."""
        self._foreign, self._outside = list[str](), list[str]()
        others = other_repositories(graph)
        files = graph.select("Doc", "layer", "path").drop_nulls().unique().sort("layer", "path")
        for layer, paths in files.group_by("layer", maintain_order=True).all().rows():
            # The files of a source outside the repository, or in a nested one, are named from another top.
            folder = "" if layer in ("docs", "docs:.") else f"{layer.removeprefix('docs:')}/"
            if layer in others:
                self._foreign += paths
            elif all(suffix_of(each) in FORMATS and f"{each}/".startswith(folder) for each in paths):
                self.inside += paths
            else:
                self._outside.append(layer)
        self.inside.sort()

    @property
    def unseen(self) -> list[str]:
        """Such docs speak of their own repository's code, whose history the gate does not read."""
        return [f"{each}." for each in skip_note("Docs of other repositories, which were not checked", self._foreign)]

    @cached_property
    def outside(self) -> list[tuple[str, list[tuple[str, str, str]]]]:
        """Each document or thread of posts from elsewhere, with the id, the title and the text of its sections."""
        found = defaultdict(list)
        for layer in self._outside:
            for path, name, title, text in self._graph.select("Doc", "path", "id", "title", "text", layer=layer).rows():
                if is_current(path or "") and not is_record(Ref.of("Doc", name)):
                    found[f"{layer} {path}"].append((name, title or "", text or ""))
        return list(found.items())

    def outside_pages(self) -> list[Page]:
        return [Page.of_sections(name, sections) for name, sections in self.outside]
