"""Records what a report was made from, without times or absolute paths, so the same input gives the same report."""

from hashlib import sha256
from pathlib import PurePath

from tracegraph.audit.snapshot import Snapshot
from tracegraph.decisions.file import FILE_NAME as DECISIONS
from tracegraph.decisions.file import digest_of
from tracegraph.git.revisions import changed_paths
from tracegraph.installation import VERSION
from tracegraph.loaders.formats.places import portable
from tracegraph.loaders.sources import head_in, other_repositories
from tracegraph.settings import FILE_NAME as SETTINGS

_INPUTS = ("requirements", "links", "tests", "issues")


def stamp_of(snapshot: Snapshot, with_predictions: bool) -> dict[str, str]:
    graph, history = snapshot.graph, snapshot.history
    code = graph.select("CodeElement", "id", "text", kind="file")
    stamp = {"project": snapshot.name, "commit": snapshot.commit or "none"}
    if history.head and (location := snapshot.location):
        own = (portable(location.home / name, location.top) for name in (DECISIONS, SETTINGS))
        read = {*code["id"], *graph["Requirement"]["path"], DECISIONS, *own, *graph.sources.values()}
        built = snapshot.commit if snapshot.commit and history.has(snapshot.commit) else history.head
        stamp["not committed"] = ", ".join(sorted(changed_paths(history.folder, built) & read)) or "nothing"
    if snapshot.stale:
        stamp["changed since the build"] = ", ".join(snapshot.stale)
    for layer in other_repositories(graph):
        stamp[f"commit of {PurePath(graph.sources[layer]).name}"] = head_in(graph, layer) or "none"
    stamp["tracegraph"] = VERSION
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
    # The matrix's rows are facts. Models shape only its list of predictions.
    predicted = graph["TRACES"].filter(source_label="Requirement", origin="predicted")
    for layer in graph.sources.keys() & set(predicted["layer"]) if with_predictions else ():
        from tracegraph.jobs.embed import encoder_of
        from tracegraph.linking.shipped import model_path

        stamp[f"model for {layer}"] = graph.sources[layer]
        stamp["shipped models"] = _hashed(model_path("requirements").read_bytes())
        encoder = encoder_of(graph)
        stamp["model for text vectors"] = PurePath(encoder).name if PurePath(encoder).is_absolute() else encoder
    return stamp


def _hashed(content: bytes) -> str:
    return f"sha256:{sha256(content).hexdigest()}"
