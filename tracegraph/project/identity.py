"""Which of a graph's projects a folder is. A project keeps its name when its checkout is renamed or moved."""

from dataclasses import dataclass
from pathlib import Path

from tracegraph import build_state
from tracegraph.build_state import BuildState, this_machine
from tracegraph.errors import TracegraphError
from tracegraph.git import is_shallow
from tracegraph.git.revisions import commit_named
from tracegraph.loaders.formats.text import skip_note
from tracegraph.settings import GRAPH_FOLDER, settings_folder
from tracegraph.store import Store

_WITH_PATHS = ("CodeElement", "Doc", "Requirement")


def usual_name(top: Path, home: Path) -> str:
    """The repository's name, and for a project with settings in a folder of its own, that folder's path."""
    return "-".join([top.name.removesuffix(".git"), *(home.relative_to(top).parts if home.is_relative_to(top) else ())])


@dataclass(frozen=True)
class HeldProject:
    """What a graph remembers of where one of its projects came from."""

    store: Store
    name: str
    sources: dict[str, str]

    @classmethod
    def of(cls, store: Store, name: str) -> "HeldProject":
        cypher = "MATCH (n:Layer {project: $project}) RETURN n.id AS id, n.source AS source"
        return cls(store, name, {row["id"]: row["source"] for row in store.query(cypher, {"project": name})})

    @property
    def state(self) -> BuildState:
        return BuildState.of(self.sources.get(build_state.LAYER))

    @property
    def repository(self) -> Path | None:
        return build_state.recorded_repository(self.sources)

    @property
    def code_folder(self) -> str:
        return self.state.code_folder_of(self.sources)

    @property
    def has_chosen_name(self) -> bool:
        if self.state.name is not None:
            return bool(self.state.name)
        return self.repository is not None and self.name != self.repository.name.removesuffix(".git")

    def is_at(self, top: Path, home: Path) -> bool:
        """Whether it was built from this folder, under its present name or an earlier one."""
        recorded, is_inside = self.repository, Path(self.store.location).resolve() == home / GRAPH_FOLDER
        if recorded is None:
            return is_inside
        shares_history = self.shares_history(top)
        if is_inside and shares_history is None:
            return recorded == top or not recorded.exists() or (recorded / GRAPH_FOLDER).exists()
        has_left = not recorded.exists() and (not self.store.shared or self._was_on_this_machine(recorded))
        if not is_inside and settings_folder(top / self.code_folder, top) != home:
            return False
        is_same = self._has_its_files(top) if shares_history is None else shares_history
        return recorded == top or ((is_inside or has_left) and is_same)

    def check_same_repository(self, top: Path) -> None:
        """Two repositories in folders of the same name must not overwrite each other in a graph that they share."""
        if self.repository is None or self.repository == top:
            return
        shares_history = self.shares_history(top) if commit_named(top, "HEAD") else None
        if shares_history is None:
            is_same = not self.repository.exists() and self._has_its_files(top)
        else:
            is_same = shares_history or is_shallow(top)
        if not is_same:
            raise TracegraphError(
                f"Project {self.name} in {self.store.location} was built from another repository, {self.repository}. "
                f"Give this one a name with --project, or pass --project {self.name} to replace that one."
            )

    def _has_its_files(self, top: Path) -> bool:
        """Where no commit can tell: whether a folder has most of the project's first files."""
        cypher = "MATCH (n:{} {{project: $project}}) WHERE n.path IS NOT NULL RETURN DISTINCT n.path AS path LIMIT 20"
        found = (self.store.query(cypher.format(label), {"project": self.name}) for label in _WITH_PATHS)
        paths = [row["path"] for rows in found for row in rows if not Path(row["path"]).is_absolute()]
        return 2 * sum((top / path).exists() for path in paths) > len(paths)

    def _was_on_this_machine(self, recorded: Path) -> bool:
        return self.state.machine == this_machine() if self.state.machine else recorded.parent.exists()

    def shares_history(self, top: Path) -> bool | None:
        """None if the project has no commits."""
        cypher = "MATCH (c:Commit {project: $project, layer: 'history'}) RETURN c.id AS id ORDER BY c.committed_at"
        ends = [self.store.query(f"{cypher} {way} LIMIT 1", {"project": self.name}) for way in ("ASC", "DESC")]
        return any(commit_named(top, rows[0]["id"]) for rows in ends) if all(ends) else None


def projects_at(store: Store, top: Path, home: Path) -> list[HeldProject]:
    return [each for name in store.projects() if (each := HeldProject.of(store, name)).is_at(top, home)]


def first_release_note(store: Store) -> list[str]:
    """A build purges only its own project of secrets, so name the others that still need one."""
    if len(projects := store.projects()) < 2:
        return []
    current = store.query("MATCH (n:Layer {id: $id}) RETURN n.project AS project", {"id": build_state.LAYER})
    older = set(projects) - {row["project"] for row in current}
    return skip_note(
        "Projects from an earlier release, which may hold secrets until each is built again", sorted(older)
    )
