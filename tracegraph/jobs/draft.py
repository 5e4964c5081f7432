"""The commands that write, each as a sequence of jobs on a draft of the graph.

A job runs only if what it reads has changed, and is imported only when it runs.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tracegraph.decisions import layer as decisions
from tracegraph.decisions.decided_graph import decision_layers
from tracegraph.errors import TracegraphError
from tracegraph.git import repository_of
from tracegraph.graph import Graph, Layer
from tracegraph.graph.state import READER, BuildState, this_machine
from tracegraph.graph_schema import ARTIFACT_LABELS, RELATIONSHIPS, UNFINISHED
from tracegraph.jobs import ingest, repositories
from tracegraph.jobs.choosing import Named, choose_sources
from tracegraph.jobs.inputs import Input
from tracegraph.loaders.confinement import check_setting
from tracegraph.loaders.files import Folder, portable
from tracegraph.loaders.location import locate
from tracegraph.loaders.sources import REPOSITORIES, Source, layers_of, levels_in, remembered, repository_in
from tracegraph.settings import FILE_NAME, Settings

# These are quick to read, and a file of requirements may include others that its digest does not cover.
_ALWAYS_READ = ("requirements", "tests")


class Draft:
    """A graph that jobs replace layers in. The store then gets all of those layers at once, or none."""

    def __init__(
        self,
        graph: Graph,
        settings: Settings,
        *,
        name: str = "",
        allowed: Sequence[Path] = (),
        earlier: Graph | None = None,
    ) -> None:
        """`name` is the project's if the user chose it. `allowed` are the places outside the repository that the
        settings may name. `earlier` is the same project under another name, whose sources a new one takes over.
        """
        self._name, self._allowed = name, allowed
        self.graph = self._before = self._stored = graph
        self._remembering = earlier or graph
        self._state = BuildState.of(graph)
        self._notes: dict[str, Sequence[str]] = {}
        self.settings = settings
        self.is_unfinished = UNFINISHED in graph.sources

    @property
    def notes(self) -> list[str]:
        """What the jobs skipped, and why."""
        return [note for notes in self._notes.values() for note in notes]

    def forget(self) -> None:
        """Begin again from nothing but the memory of the sources."""
        self.put(map(Layer, sorted(self.graph.layer_names)))
        self._note(reader=None, linked=None, placed=0)
        self._before = self.graph

    def build(self, path: Path, named: Named) -> None:
        exclude, columns = self.settings.exclude, self.settings.columns
        folder = Folder(path, exclude)
        if not folder.path.is_dir():
            raise TracegraphError(f"{path} is a file. Give the folder of a repository.")
        base, is_current = folder.base, self._is_current
        chosen = choose_sources(named, self.settings, self._remembering, base, self._allowed)
        sources = chosen.by_kind
        others = repositories.other_folders(sources[REPOSITORIES], base, exclude)
        levels = enumerate(sources["requirements"], 1)
        inputs = {
            "issues": [ingest.issue_input(each, base, self.graph, columns) for each in sources["issues"]],
            "requirements": [ingest.requirement_input(each, base, level, columns) for level, each in levels],
            "tests": [ingest.result_input(each, base) for each in sources["tests"]],
            "docs": ingest.doc_inputs(sources["docs"], base, folder.path, exclude),
            REPOSITORIES: repositories.history_inputs(folder, others, self._known),
            "code": [ingest.code_input(folder, others, self.graph if is_current else Graph())],
        }
        no_history = Layer("history", notes=[f"{path} is not a git checkout, so there are no commits."])
        self.put([*self._changed(inputs, is_current), *([] if folder.repository else [no_history])])
        self._remember(
            base,
            reader=_reader(),
            code_folder=portable(folder.path, base),
            settings=self.settings.build_inputs(),
            from_settings=chosen.from_settings,
            overridden=chosen.overridden,
        )
        is_current = is_current and not self.graph.differs(self._before, *ARTIFACT_LABELS)
        links = [ingest.link_input(each, base, self.graph, columns) for each in sources["links"]]
        self.put(self._changed({"links": links}, is_current))
        if not is_current or self.graph.digests.get("history") != self._before.digests.get("history"):
            self._derive()
        else:
            self.decide()

    def ingest(self, kind: str, written: str | Path) -> None:
        source, repository = Source.named(kind, written), self._repository
        columns, exclude = self.settings.columns, self.settings.exclude
        reader = _reader() if self._is_current or not self.graph.sources else None
        if kind == "code":
            folder, others = Folder(source.path, exclude), remembered(self.graph, REPOSITORIES, repository)
            self._read([ingest.code_input(folder, repositories.other_folders(others, folder.base, exclude), Graph())])
            self._remember(folder.base, code_folder=portable(folder.path, folder.base))
        elif kind == "history":
            if repository_of(source.path) is None:
                raise TracegraphError(f"{source.path} is not a git repository. Check the path.")
            self._read(repositories.history_inputs(Folder(source.path), {}, self._known))
        elif kind == "issues":
            self._read([ingest.issue_input(source, repository, self.graph, columns)], source)
        elif kind == "requirements":
            levels = levels_in(self.graph)
            level = levels.get(source.layer_name(repository)) or levels.get(source.layer_name(None))
            level = level or max(levels.values(), default=0) + 1
            self._read([ingest.requirement_input(source, repository, level, columns)], source)
        elif kind == "tests":
            self._read([ingest.result_input(source, repository)], source)
        elif kind == "links":
            self._read([ingest.link_input(source, repository, self.graph, columns)], source)
        else:
            others = [each for each in remembered(self.graph, "docs", repository) if each.path != source.path]
            searched = self.graph.sources.get("docs")
            search = repository / searched if repository and searched else None
            docs = ingest.doc_inputs([source, *others], repository, search, exclude)
            self.put([*map(Layer, layers_of(self.graph, "docs")), *(each.read() for each in docs)])
        # A table of links may name what has only now arrived.
        for each in remembered(self.graph, "links", repository) if kind != "links" else ():
            self._read([ingest.link_input(each, self._repository, self.graph, columns)], each)
        # The other sources were read under the earlier settings, and stay out of date if those have changed.
        earlier = self._state.settings
        self._remember(
            self._repository, reader=reader, settings=self.settings.build_inputs() if earlier is None else earlier
        )
        self._derive()
        if self._has_changed:
            self._note(linked=None)

    def embed_texts(self, encoder: str | None) -> None:
        """Use the encoder that is named, else that of the settings, else the graph's own."""
        from tracegraph.jobs.embed import encoder_of, text_layers

        if encoder is None and (encoder := self.settings.encoder_location) and Path(encoder).expanduser().exists():
            check_setting(Path(encoder).expanduser(), self.settings.folder, self._allowed)
        if encoder is None and encoder_of(self.graph) != encoder_of(self._stored):
            encoder = encoder_of(self._stored)
        self.put(text_layers(self.graph, encoder))

    def embed_code(self) -> None:
        with self._embedding_code():
            pass

    def link(self, twins: str = "vsm", share: float | None = None) -> None:
        """Find all links. Call `embed_texts` first. The commits are linked while the code vectors are trained."""
        from tracegraph.jobs import link_commits, link_mentions

        with self._embedding_code():
            self.put([link_commits.commit_link_layer(self.graph, twins, share)])
        self.put([link_mentions.mention_layer(self.graph)])
        self._note(linked=self._grounds(), twins=twins, share=share)
        self._link_requirements()

    def relink(self) -> None:
        """Find the links that the changes can reach, or all if the last `link` had other grounds."""
        twins, share = self._state.twins, self._state.share
        if self._state.linked != self._grounds():
            self.link(twins, share)
        elif self._has_changed:
            from tracegraph.jobs import link_commits, link_mentions

            self.embed_code()
            before, graph = self._before, self.graph
            self.put([*link_commits.relinked(before, graph, twins, share), *link_mentions.relinked(before, graph)])
            self._link_requirements()

    def decide(self) -> bool:
        """Bring in the decisions that were made since the draft last had them, and say whether there were any."""
        held = self.graph.digests.get(decisions.LAYER)
        layers = [each for each in decision_layers(self.graph, self.settings.folder) if each.digest != held]
        self.put(layers)
        return bool(layers)

    def put(self, layers: Iterable[Layer]) -> None:
        if latest := {layer.name: layer for layer in layers}:
            self.graph = self.graph.replacing(list(latest.values()))
            self._notes |= {name: layer.notes for name, layer in latest.items()}

    @property
    def _is_current(self) -> bool:
        """Whether this release read the graph's sources, under today's settings."""
        return (self._state.reader, self._state.settings) == (_reader(), self.settings.build_inputs())

    @property
    def _known(self) -> Graph:
        """The graph if this release read its history, whose commits then need not be read again."""
        return self.graph if self._state.reader == _reader() else Graph()

    @property
    def _has_changed(self) -> bool:
        return self.graph.differs(self._before, *ARTIFACT_LABELS, *RELATIONSHIPS)

    @property
    def _repository(self) -> Path | None:
        """Where the project's own repository is now, if the graph has one."""
        recorded = repository_in(self.graph)
        location = locate(self.graph, self.settings.folder) if recorded else None
        return location.top if location else recorded

    @contextmanager
    def _embedding_code(self) -> Iterator[None]:
        from tracegraph.jobs.embed import code_layers, placed_after

        placed = placed_after(self.graph, self._state.placed)
        with code_layers(self.graph, train=placed == 0) as vectors:
            yield
            self.put(vectors())
        self._note(placed=placed)

    def _changed(self, inputs: Mapping[str, Sequence[Input]], is_current: bool) -> list[Layer]:
        """Read each kind of source that has changed. Sources of one kind can overlap, so they are read together."""
        layers, sources = [], self.graph.sources
        for kind, some in inputs.items():
            gone = [name for name in layers_of(self._stored, kind) if name not in {each.layer for each in some}]
            is_same = all(each.is_in(self.graph) and sources[each.layer] == each.source for each in some)
            if is_current and is_same and not gone and kind not in _ALWAYS_READ:
                self._notes |= {each.layer: each.notes for each in some}
                continue
            note = f"No longer a source of {kind}, and removed from the graph: "
            layers += [each.read() for each in some]
            layers += [Layer(name, notes=[note + self._stored.sources[name]]) for name in gone]
        return layers

    def _read(self, inputs: Sequence[Input], source: Source | None = None) -> None:
        """A source that came before its repository did is known by its full path, and that layer goes."""
        self.put([*([Layer(source.layer_name(None))] if source else ()), *(each.read() for each in inputs)])

    def _remember(self, top: Path | None, **changes: Any) -> None:
        folder = portable(self.settings.folder, top) if top and (self.settings.folder / FILE_NAME).is_file() else None
        name = self._name if self._state.name is None else self._state.name
        self._note(name=name, machine=this_machine(), settings_folder=folder, **changes)

    def _note(self, **changes: Any) -> None:
        """Change the build's state. The first release kept `linked` as a layer, which goes."""
        self._state = replace(self._state, **changes)
        if self._state != BuildState.of(self.graph):
            self.put([self._state.layer(), Layer("linked")])

    def _derive(self) -> None:
        from tracegraph.jobs import derived

        graph = self.graph
        layers = [derived.changes_layer(graph), derived.field_link_layer(graph)]
        layers.append(derived.message_link_layer(graph, self._repository))
        self.put([*layers, *decision_layers(graph, self.settings.folder)])

    def _link_requirements(self) -> None:
        """This comes after the commits' links, which it reads."""
        if self.graph.count("Requirement"):
            from tracegraph.jobs.link_requirements import requirement_link_layer

            self.put([requirement_link_layer(self.graph)])

    def _grounds(self) -> str:
        """Name what all learned links rest on. When any of it changes, every learned link may."""
        from tracegraph.jobs.embed import encoder_of

        return " ".join(filter(None, (_reader(), encoder_of(self.graph), self.graph.digests.get(decisions.LAYER))))


def _reader() -> str:
    """Name the way in which sources are read."""
    return f"{version('tracegraph')} reader {READER}"
