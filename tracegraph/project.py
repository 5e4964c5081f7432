"""The Python API. Table libraries and models are imported by the methods that need them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from tracegraph.errors import TracegraphError
from tracegraph.graph_schema import ARTIFACT_LABELS, RELATIONSHIPS
from tracegraph.lookup import Artifact, Lookup
from tracegraph.progress import stage
from tracegraph.settings import GRAPH_FOLDER, find_root, read_settings
from tracegraph.store import Rows, open_store

if TYPE_CHECKING:
    from tracegraph.evaluation import Report
    from tracegraph.graph import Graph
    from tracegraph.jobs.runs import Draft

SourceKind = Literal["code", "history", "issues", "docs", "links"]
Twins = Literal["vsm", "lstm"]
Sources = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Summary:
    """What the graph holds after a write. `links` counts TRACES by origin; `notes` says what was skipped."""

    project: str
    nodes: dict[str, int]
    edges: dict[str, int]
    links: dict[str, int]
    notes: list[str]


class Project:
    """One project in one graph. Every method raises TracegraphError on bad input, and then changes nothing.

    `graph` is a folder or a neo4j:// URL: by default TRACEGRAPH_GRAPH, else `.tracegraph` at the top of
    the working folder's checkout. `name` is by default the `project` setting, else the repository's name.
    """

    def __init__(self, graph: str | Path | None = None, name: str | None = None) -> None:
        self._root = find_root(Path.cwd())
        self._name = name
        self._last_built: str | None = None
        self._store = open_store(graph or os.environ.get("TRACEGRAPH_GRAPH") or self._root / GRAPH_FOLDER)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def build(
        self,
        repository: str | Path | None = None,
        *,
        issues: Sources = (),
        docs: Sources = (),
        links: Sources = (),
        encoder: str | None = None,
    ) -> Summary:
        """Ingest, embed and link. A kind of source that is not named keeps what the graph remembers."""
        path = Path(repository) if repository is not None else self._usual_repository()
        given = {"issues": issues, "docs": docs, "links": links}
        named = {kind: [each] if isinstance(each, str | Path) else each for kind, each in given.items()}

        def steps(draft: Draft) -> None:
            draft.build(path, named)
            draft.embed(encoder)
            draft.link("vsm", None)

        return self._write(steps, path)

    def ingest(self, kind: SourceKind, source: str | Path) -> Summary:
        """Load one source, in place of what it gave before."""
        _check_choice("kind of source", kind, get_args(SourceKind))
        return self._write(
            lambda draft: draft.ingest(kind, source), Path(source) if kind in ("code", "history") else None
        )

    def embed(self, encoder: str | None = None) -> Summary:
        """Give text vectors to issues and commits, and code vectors to code elements."""
        self._existing_name()
        return self._write(lambda draft: draft.embed(encoder))

    def link(self, twins: Twins = "vsm", share: float | None = None) -> Summary:
        """Find links, after making any vectors that are missing. `share` is TraceFUN's p; None validates it."""
        _check_choice("kind of twins", twins, get_args(Twins))
        self._existing_name()

        def steps(draft: Draft) -> None:
            draft.embed(None)
            draft.link(twins, share)

        return self._write(steps)

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None) -> Rows:
        """Run read-only Cypher over the whole graph. `$project` is this project's name."""
        own = {"project": self._existing_name()} if "$project" in cypher and "project" not in (parameters or {}) else {}
        return self._store.query(cypher, {**own, **(parameters or {})})

    def show(self, artifact: str) -> Artifact:
        """A node and its edges, by `ID` or `Label:ID`."""
        return Lookup(self._store, self._existing_name()).show(artifact)

    def why(self, one: str, other: str) -> Rows:
        """The edges between two artifacts with their evidence, or else those to what they share."""
        return Lookup(self._store, self._existing_name()).why(one, other)

    def evaluate(self, **options: Any) -> Report:
        """Hide this project's declared links and recover them. Takes `tracegraph.evaluation.evaluate`'s options."""
        from tracegraph.evaluation import evaluate_graph

        return evaluate_graph(self._existing_name(), self.tables(), **options)

    def tables(self) -> Graph:
        """The project as Polars tables, by label or relationship."""
        return self._store.read(self._existing_name())

    def _write(self, steps: Callable[[Draft], None], repository: Path | None = None) -> Summary:
        from tracegraph.jobs.runs import Draft

        settings = read_settings(self._root)
        if repository is None:
            name = self._usual_name(writing=True)
        else:
            top = _top_of(repository)
            own = read_settings(top)
            settings = own if top != self._root and own != type(own)(top) else settings
            name = self._name or settings.project or self._awaiting_repository() or top.name.removesuffix(".git")
        draft = Draft(self._store.read(name), settings)
        steps(draft)
        with stage("Saving the graph"):
            graph = self._store.replace(name, list(draft.layers.values()))
        self._last_built = name
        return Summary(
            name,
            nodes={label: graph[label].height for label in ARTIFACT_LABELS},
            edges={relationship: graph[relationship].height for relationship in RELATIONSHIPS},
            links=dict(graph["TRACES"]["origin"].value_counts().sort("origin").iter_rows()),
            notes=[note for layer in draft.layers.values() for note in layer.notes],
        )

    def _usual_name(self, writing: bool = False) -> str:
        """Without a repository to go by: the working folder's project, or else the graph's only one."""
        if name := self._name or self._last_built or read_settings(self._root).project:
            return name
        held = self._store.projects()
        # A checkout must not write into somebody else's project just because a server holds no other.
        if not held or self._root.name in held or (writing and self._store.shared and self._in_checkout()):
            return self._root.name
        if len(held) > 1:
            raise TracegraphError(f"The graph holds {', '.join(held)}. Choose one with --project.")
        return held[0]

    def _existing_name(self) -> str:
        name, held = self._usual_name(), self._store.projects()
        if name not in held:
            advice = f"It holds {', '.join(held)}." if held else "Run `tracegraph build` first."
            raise TracegraphError(f"The graph in {self._store.location} has no project {name}. {advice}")
        return name

    def _usual_repository(self) -> Path:
        """The checkout that we are in, unless the project is known to have been built from elsewhere."""
        held = self._store.projects()
        name = self._name or self._last_built or read_settings(self._root).project
        elsewhere = name in held and name != self._root.name and name != read_settings(self._root).project
        if elsewhere or (held and not name and not self._in_checkout() and not self._store.shared):
            remembered = self._remembered(self._usual_name(), "code")
            if remembered and (elsewhere or Path(remembered).is_dir()):
                return Path(remembered)
        return self._root

    def _awaiting_repository(self) -> str | None:
        """The project that `ingest` began here before any repository gave it a name."""
        name = self._last_built or self._root.name
        begun = name in self._store.projects() and not any(self._remembered(name, kind) for kind in ("code", "history"))
        return name if begun else None

    def _remembered(self, name: str, layer: str) -> str | None:
        cypher = "MATCH (n:Layer {project: $project, id: $id}) RETURN n.source AS source"
        return next((row["source"] for row in self._store.query(cypher, {"project": name, "id": layer})), None)

    def _in_checkout(self) -> bool:
        return (self._root / ".git").exists()


def _top_of(repository: Path) -> Path:
    from tracegraph.loaders.files import Folder

    return Folder(repository).base


def _check_choice(what: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise TracegraphError(f"{given} is no {what}. Use one of {', '.join(choices)}.")
