"""What a report was made from. It holds no time and no machine's path, so the same input gives the same report."""

from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import PurePath

from tracegraph import build_state
from tracegraph.audit.snapshot import Snapshot
from tracegraph.jobs.sources import REPOSITORIES, head_in, other_repositories
from tracegraph.loaders.decisions import FILE_NAME as DECISIONS
from tracegraph.loaders.decisions import digest_of
from tracegraph.loaders.files import portable
from tracegraph.loaders.revisions import changed_paths
from tracegraph.settings import FILE_NAME as SETTINGS

_INPUTS = ("requirements", "links", "tests", "issues")
_NO_MODELS = (*_INPUTS, "docs", "code", "history", REPOSITORIES, "decisions", "linked", build_state.LAYER)


def stamp_of(snapshot: Snapshot) -> dict[str, str]:
    graph, past = snapshot.graph, snapshot.past
    code = graph["CodeElement"].filter(kind="file").select("id", "text")
    stamp = {"project": snapshot.name, "commit": snapshot.commit or "none"}
    if past.head and (location := snapshot.location):
        own = (portable(location.home / name, location.top) for name in (DECISIONS, SETTINGS))
        read = {*code["id"], *graph["Requirement"]["path"], DECISIONS, *own, *graph.sources.values()}
        built = snapshot.commit if snapshot.commit and past.has(snapshot.commit) else past.head
        stamp["not committed"] = ", ".join(sorted(changed_paths(past.folder, built) & read)) or "nothing"
    if snapshot.stale:
        stamp["changed since the build"] = ", ".join(snapshot.stale)
    for layer in other_repositories(graph):
        stamp[f"commit of {PurePath(graph.sources[layer]).name}"] = head_in(graph, layer) or "none"
    stamp["tracegraph"] = version("tracegraph")
    stamp["code"] = _hashed("".join(f"{path}\0{text}\0" for path, text in code.iter_rows()).encode())
    layers = [
        (name.partition(":")[0], name, *rest) for name, *rest in graph["Layer"].select("id", "source", "digest").rows()
    ]
    for kind, _, source, digest in (layer for layer in layers if layer[0] in _INPUTS):
        name = f"{kind} {PurePath(source).name if PurePath(source.rpartition('=')[2]).is_absolute() else source}"
        stamp[name] = ", ".join(filter(None, (stamp.get(name), f"sha256:{digest}" if digest else "not hashed")))
    stamp["decisions"] = f"sha256:{digest_of(snapshot.decisions)}" if snapshot.decisions else "none"
    if (settings := snapshot.settings.folder / SETTINGS).is_file():
        stamp["settings"] = _hashed(settings.read_bytes().replace(b"\r\n", b"\n"))
    models = sorted(
        (each for each in (files("tracegraph") / "models").iterdir() if each.is_file()), key=lambda e: e.name
    )
    stamp["shipped models"] = _hashed(b"".join(each.read_bytes() for each in models))
    return stamp | {
        f"model for {name}": source for kind, name, source, _ in layers if kind not in _NO_MODELS and source
    }


def _hashed(content: bytes) -> str:
    return f"sha256:{sha256(content).hexdigest()}"
