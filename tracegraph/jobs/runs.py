"""The commands that write, each as a sequence of jobs on a draft of the graph.

The jobs that learn are imported when they run, so that an `ingest` does not wait for their libraries.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tracegraph import build_state
from tracegraph.build_state import READER, this_machine
from tracegraph.decisions import layer as decisions
from tracegraph.decisions.decided_graph import decision_layers
from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph, Layer
from tracegraph.jobs import ingest, link_commits, link_mentions, repositories
from tracegraph.jobs.choosing import Chosen, Named, choose_sources
from tracegraph.jobs.masking import without_secrets
from tracegraph.loaders.code import load_code
from tracegraph.loaders.confinement import check_setting
from tracegraph.loaders.files import Folder, portable
from tracegraph.loaders.history import load_history
from tracegraph.loaders.location import locate, state_of
from tracegraph.loaders.sources import REPOSITORIES, Source, layers_of, levels_in, remembered, repository_in
from tracegraph.settings import FILE_NAME, Settings


class Draft:
    """A graph, and the layers that have changed it. The store gets them all at once, or none."""

    def __init__(
        self,
        graph: Graph,
        settings: Settings,
        expect: Callable[[Graph], None] = lambda graph: None,
        *,
        name: str = "",
        allowed: Sequence[Path] = (),
        earlier: Graph | None = None,
    ) -> None:
        """`expect` is given the graph as soon as only its mentions and links are still to change.

        `name` is the project's if the user chose it. `allowed` are the places outside the repository that the settings
        may name. `earlier` is the same project under another name, whose sources a new one takes over.
        """
        self._expect, self._name, self._allowed = expect, name, allowed
        self.graph = self._stored = graph
        self._remembering = earlier or graph
        self._state = state_of(graph)
        self.layers: dict[str, Layer] = {}
        self.settings = settings

    def sources(self, path: Path, named: Named) -> Chosen:
        return choose_sources(named, self.settings, self._remembering, Folder(path).base, self._allowed)

    def forget(self) -> None:
        """Begin again from nothing but the memory of the sources."""
        vectors = {label: self.graph[label].clear() for label in ("Issue", "Commit", "CodeElement")}
        names = self.graph.layer_names
        self.put([Layer("no vectors", vectors=vectors), *map(Layer, sorted(names))])
        self._note(linked=None, placed=0)

    def build(self, path: Path, named: Named) -> None:
        folder = Folder(path, self.settings.exclude)
        if not folder.path.is_dir():
            raise TracegraphError(f"{path} is a file. Give the folder of a repository.")
        chosen = self.sources(path, named)
        base, columns, sources = folder.base, self.settings.columns, chosen.by_kind
        others = repositories.other_folders(sources[REPOSITORIES], base, self.settings.exclude)
        loaded = {
            "issues": [ingest.issue_layer(source, base, self.graph, columns) for source in sources["issues"]],
            "requirements": [
                ingest.requirement_layer(source, base, level, columns)
                for level, source in enumerate(sources["requirements"], 1)
            ],
            "tests": [ingest.result_layer(source, base) for source in sources["tests"]],
            "docs": ingest.doc_layers(sources["docs"], base, folder.path, self.settings.exclude),
        }
        history = Layer("history", notes=[f"{path} is not a git checkout, so there are no commits."])
        history = self._history(base) if folder.repository else history
        loaded[REPOSITORIES] = repositories.other_layers(base, others, self._trusted, history)
        dropped = [each for kind, kept in loaded.items() for each in ingest.dropped_layers(self._stored, kind, kept)]
        texts = [*(each for layers in loaded.values() for each in layers), history]
        self.put([*map(without_secrets, texts), load_code(folder, others), *dropped])
        self._remember(
            base,
            code_folder=portable(folder.path, base),
            settings=self.settings.build_inputs(),
            from_settings=chosen.from_settings,
            overridden=chosen.overridden,
        )
        links = [ingest.link_layer(source, base, self.graph, columns) for source in sources["links"]]
        self._derive([*links, *ingest.dropped_layers(self._stored, "links", links)])

    def ingest(self, kind: str, written: str | Path) -> None:
        source, repository = Source.named(kind, written), self._repository
        columns, exclude = self.settings.columns, self.settings.exclude
        if kind == "code":
            folder, others = Folder(source.path, exclude), remembered(self.graph, REPOSITORIES, repository)
            self.put([load_code(folder, repositories.other_folders(others, folder.base, exclude))])
            self._remember(folder.base, code_folder=portable(folder.path, folder.base))
        elif kind == "history":
            self._put_source(self._history(source.path))
        elif kind == "issues":
            self._put_source(ingest.issue_layer(source, repository, self.graph, columns), source)
        elif kind == "requirements":
            levels = levels_in(self.graph)
            level = levels.get(source.layer_name(repository)) or levels.get(source.layer_name(None))
            level = level or max(levels.values(), default=0) + 1
            self._put_source(ingest.requirement_layer(source, repository, level, columns), source)
        elif kind == "tests":
            self._put_source(ingest.result_layer(source, repository), source)
        elif kind == "links":
            self._put_source(ingest.link_layer(source, repository, self.graph, columns), source)
        else:
            others = [each for each in remembered(self.graph, "docs", repository) if each.path != source.path]
            searched = self.graph.sources.get("docs")
            search = repository / searched if repository and searched else None
            docs = ingest.doc_layers([source, *others], repository, search, exclude)
            self.put([*map(Layer, layers_of(self.graph, "docs")), *map(without_secrets, docs)])
        # A table of links may name what has only now arrived.
        for each in remembered(self.graph, "links", repository) if kind != "links" else ():
            self._put_source(ingest.link_layer(each, self._repository, self.graph, columns), each)
        # The other sources were read under the earlier settings, and stay out of date if those have changed.
        earlier = self._state.settings
        self._remember(self._repository, settings=self.settings.build_inputs() if earlier is None else earlier)
        self._derive([])
        if self.graph.differing(self._stored):
            self._note(linked=None)

    def embed_texts(self, encoder: str | None) -> None:
        """The encoder is the one that is named, else that of the settings, else the graph's own."""
        from tracegraph.jobs.embed import encoder_of, text_layers

        if encoder is None and (encoder := self.settings.encoder_location) and Path(encoder).expanduser().exists():
            check_setting(Path(encoder).expanduser(), self.settings.folder, self._allowed)
        if encoder is None and encoder_of(self.graph) != encoder_of(self._stored):
            encoder = encoder_of(self._stored)
        self.put(text_layers(self.graph, encoder))

    def embed_code(self, meanwhile: Callable[[], list[Layer]] = list) -> None:
        from tracegraph.jobs.embed import code_layers, placed_after

        placed = placed_after(self.graph, self._state.placed)
        with code_layers(self.graph, train=placed == 0) as vectors:
            self.put([*meanwhile(), *vectors()])
        self._note(placed=placed)
        self._expect(self.graph)

    def link(self, twins: str = "vsm", share: float | None = None) -> None:
        """After `embed_texts`. Only the mentions must wait for the code vectors."""
        self.embed_code(meanwhile=lambda: [link_commits.commit_link_layer(self.graph, twins, share)])
        self.put([link_mentions.mention_layer(self.graph)])
        self._note(linked=self._grounds(), twins=twins, share=share)
        self._link_requirements()

    def relink(self) -> None:
        """Like the last `link`, for what differs from the stored graph, if that was linked on the same grounds."""
        twins, share = self._state.twins, self._state.share
        if self._state.linked != self._grounds():
            self.link(twins, share)
            return
        self.embed_code()
        before, graph = self._stored, self.graph
        if graph.differing(before):
            self.put([*link_commits.relinked(before, graph, twins, share), *link_mentions.relinked(before, graph)])
            self._link_requirements()

    def decide(self) -> bool:
        """Bring in the decisions that were made since the draft last had them, and say whether there were any."""
        held = self.graph.digests.get(decisions.LAYER)
        layers = [each for each in decision_layers(self.graph, self.settings.folder) if each.digest != held]
        self.put(layers)
        return bool(layers)

    def put(self, layers: Iterable[Layer]) -> None:
        latest = {layer.name: layer for layer in layers}
        if latest:
            self.graph = self.graph.replacing(list(latest.values()))
            self.layers |= latest

    @property
    def _repository(self) -> Path | None:
        """Where the project's own repository is now, if the graph has one."""
        recorded = repository_in(self.graph)
        location = locate(self.graph, self.settings.folder) if recorded else None
        return location.top if location else recorded

    def _remember(self, top: Path | None, **changes: Any) -> None:
        folder = portable(self.settings.folder, top) if top and (self.settings.folder / FILE_NAME).is_file() else None
        name = self._name if self._state.name is None else self._state.name
        self._note(name=name, machine=this_machine(), settings_folder=folder, **changes)

    def _note(self, **changes: Any) -> None:
        """The first release kept `linked` as a layer, which goes."""
        self._state = replace(self._state, **changes)
        if self.graph.sources.get(build_state.LAYER) != self._state.stored():
            self.put([Layer(build_state.LAYER, source=self._state.stored()), Layer("linked")])

    @property
    def _trusted(self) -> Graph:
        """The graph if this release read its history, whose commits then need not be read again."""
        return self.graph if self.graph.digests.get("history") == _reading() else Graph()

    def _history(self, path: Path) -> Layer:
        layer = load_history(path, known=self._trusted["Commit"].filter(layer="history"))
        return replace(layer, digest=_reading())

    def _derive(self, links: Sequence[Layer]) -> None:
        graph = self.graph
        decided = decision_layers(graph, self.settings.folder)
        self.put(
            [*links, *ingest.derived_layers(graph), repositories.declared_layer(graph, self._repository), *decided]
        )

    def _link_requirements(self) -> None:
        """After the commits' links, which it reads."""
        if self.graph["Requirement"].height:
            from tracegraph.jobs.link_requirements import requirement_link_layer

            self.put([requirement_link_layer(self.graph)])

    def _grounds(self) -> str:
        """When any of these changes, every learned link may."""
        from tracegraph.jobs.embed import encoder_of

        grounds = (_reading(), encoder_of(self.graph), self.graph.digests.get(decisions.LAYER))
        return " ".join(filter(None, grounds))

    def _put_source(self, layer: Layer, source: Source | None = None) -> None:
        """A source that came before its repository did is known by its full path, and that layer goes."""
        self.put([*([Layer(source.layer_name(None))] if source else ()), without_secrets(layer)])


def _reading() -> str:
    """Names the way in which sources are read."""
    return f"{version('tracegraph')} reader {READER}"
