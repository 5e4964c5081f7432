"""Where a graph's project is on this machine. Its checkout may have been moved or copied since the build."""

from dataclasses import dataclass
from pathlib import Path

from tracegraph.git import is_shallow, repository_of, top_of
from tracegraph.git.revisions import commit_named
from tracegraph.graph import Graph
from tracegraph.graph.state import BuildState
from tracegraph.loaders.sources import head_in, other_repositories, repository_in
from tracegraph.settings import FILE_NAME, Settings, read_settings, settings_folder

_FILES_SAMPLED = 20


@dataclass(frozen=True)
class Location:
    top: Path
    """The repository, or the plain folder, that ids start from."""
    code: Path
    """The folder that was built."""
    settings_folder: Path

    @property
    def home(self) -> Path:
        """The folder with the project's decisions and its baseline."""
        return self.settings_folder if self.settings_folder.is_relative_to(self.top) else self.top

    def settings(self) -> Settings:
        return read_settings(self.settings_folder).seen_from(self.top)


def locate(graph: Graph, working: Path) -> Location | None:
    """Prefer the checkout around `working` if it is a copy of the project. None on a machine with only the graph."""
    recorded, state = repository_in(graph), BuildState.of(graph)
    if recorded is None:
        return Location(working, working, working)
    if "history" not in graph.sources and recorded.exists():
        recorded = top_of(recorded)
    here = (working.exists() and repository_of(working)) or working
    top = here if here == recorded or _is_copy(graph, here, recorded) else recorded
    if not top.is_dir():
        return None
    code = top / state.code_folder_of({"history": str(recorded)} | graph.sources)
    nearest, used = settings_folder(code, top), top / (state.settings_folder or "")
    return Location(
        top, code, used if not (nearest / FILE_NAME).is_file() and (used / FILE_NAME).is_file() else nearest
    )


def shares_history(graph: Graph, folder: Path) -> bool | None:
    """Say whether a checkout has the graph's first or last commit. The answer is None if the graph has no commits."""
    commits = graph.select("Commit", "id", "committed_at", layer="history").sort("committed_at")["id"]
    return any(commit_named(folder, each) for each in (head_in(graph), commits[0])) if len(commits) else None


def has_its_files(graph: Graph, folder: Path) -> bool:
    """Say whether a folder has most of a sample of the graph's files. This decides where no commit can."""
    others = ("/", *(f"{prefix}/" for prefix, _ in other_repositories(graph).values()))
    paths = graph.select("CodeElement", "path", kind="file")["path"].to_list()
    paths = paths or [*graph.select("Doc", "path")["path"], *graph.select("Requirement", "path")["path"]]
    files = [path for path in paths if path and not path.startswith(others)]
    sample = files[:: len(files) // _FILES_SAMPLED + 1]
    return 2 * sum((folder / name).is_file() for name in sample) > len(sample)


def _is_copy(graph: Graph, folder: Path, recorded: Path) -> bool:
    if shares_history(graph, folder):
        return True
    # A shallow clone of a later commit has neither the first commit nor the last.
    is_another = commit_named(recorded, head_in(graph)) and commit_named(folder, "HEAD") and not is_shallow(folder)
    return not is_another and has_its_files(graph, folder)
