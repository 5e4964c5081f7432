"""The steps that read sources into a draft, and derive the edges that follow from them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tracegraph.decisions.decided_graph import decision_layers
from tracegraph.errors import TracegraphError
from tracegraph.git import repository_of
from tracegraph.graph import Graph, Layer
from tracegraph.graph.state import FACTS_ONLY, reader_name, this_machine
from tracegraph.graph_schema import ARTIFACT_LABELS
from tracegraph.jobs import ingest, repositories
from tracegraph.jobs.choosing import Named, choose_sources
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.inputs import Input
from tracegraph.loaders.code.layer import SourceFiles
from tracegraph.loaders.files import Folder
from tracegraph.loaders.formats.places import portable
from tracegraph.loaders.location import locate
from tracegraph.loaders.sources import REPOSITORIES, Source, layers_of, levels_in, remembered, repository_in
from tracegraph.settings import FILE_NAME

# These are quick to read, and a file of requirements may include others that its digest does not cover.
_ALWAYS_READ = ("requirements", "tests")


def read_sources(draft: Draft, path: Path, named: Named) -> None:
    """Read a repository and the sources that are named or remembered, as far as they have changed."""
    exclude, columns = draft.settings.exclude, draft.settings.columns
    folder = Folder(path, exclude)
    if not folder.path.is_dir():
        raise TracegraphError(f"{path} is a file. Give the folder of a repository.")
    base, is_current = folder.base, _is_current(draft)
    chosen = choose_sources(named, draft.settings, draft.remembering, base, draft.allowed)
    sources = chosen.by_kind
    others = repositories.other_folders(sources[REPOSITORIES], base, exclude)
    levels = enumerate(sources["requirements"], 1)
    anew = draft.before is not draft.stored
    inputs = {
        "issues": [ingest.issue_input(each, base, draft.graph, columns, anew) for each in sources["issues"]],
        "requirements": [ingest.requirement_input(each, base, level, draft.settings) for level, each in levels],
        "tests": [ingest.result_input(each, base) for each in sources["tests"]],
        "docs": ingest.doc_inputs(sources["docs"], base, folder.path, exclude),
        REPOSITORIES: repositories.history_inputs(folder, others, _known(draft)),
    }
    no_history = Layer("history", notes=[f"{path} is not a git checkout, so there are no commits."])
    draft.put([*_changed(draft, inputs, is_current), *([] if folder.repository else [no_history])])
    # The requirements decide which files that are not code hold a marker.
    files = ingest.source_files(folder, others, draft.graph, draft.settings.patterns)
    draft.put(_changed(draft, {"code": [ingest.code_input(files, draft.graph if is_current else Graph())]}, is_current))
    _remember(
        draft,
        base,
        reader=reader_name(),
        code_folder=portable(folder.path, base),
        settings=draft.settings.build_inputs(),
        from_settings=chosen.from_settings,
        overridden=chosen.overridden,
    )
    coverage = [ingest.coverage_input(each, base, draft.graph) for each in sources["coverage"]]
    is_same_code = is_current and not (coverage and draft.graph.differs(draft.before, "CodeElement"))
    draft.put(_changed(draft, {"coverage": coverage}, is_same_code))
    is_current = is_current and not draft.graph.differs(draft.before, *ARTIFACT_LABELS, "Unread")
    links = [ingest.link_input(each, base, draft.graph, columns) for each in sources["links"]]
    draft.put(_changed(draft, {"links": links}, is_current))
    if not is_current or any(
        draft.graph.digests.get(each) != draft.before.digests.get(each) for each in ("history", "code")
    ):
        _derive(draft)
    else:
        draft.decide()


def find_mentions(draft: Draft) -> None:
    """Complete the facts of a build that runs no model. The next build with models then makes all suggestions anew."""
    if draft.state.linked is None or draft.has_changed:
        from tracegraph.jobs.link_mentions import unscored_mention_layer

        draft.put([unscored_mention_layer(draft.graph)])
        draft.record(linked=FACTS_ONLY)


def read_source(draft: Draft, kind: str, written: str | Path) -> None:
    """Read one source, in place of what it gave before."""
    source, repository = Source.named(kind, written), _repository(draft)
    columns, exclude = draft.settings.columns, draft.settings.exclude
    reader = reader_name() if _is_current(draft) or not draft.graph.sources else None
    if kind == "code":
        folder = Folder(source.path, exclude)
        _read(draft, [ingest.code_input(_source_files(draft, folder), Graph())])
        _remember(draft, folder.base, code_folder=portable(folder.path, folder.base))
    elif kind == "history":
        if repository_of(source.path) is None:
            raise TracegraphError(f"{source.path} is not a git repository. Check the path.")
        _read(draft, repositories.history_inputs(Folder(source.path), {}, _known(draft)))
    elif kind == "issues":
        _read(draft, [ingest.issue_input(source, repository, draft.graph, columns, anew=False)], source)
    elif kind == "requirements":
        levels = levels_in(draft.graph)
        level = levels.get(source.layer_name(repository)) or levels.get(source.layer_name(None))
        level = level or max(levels.values(), default=0) + 1
        _read(draft, [ingest.requirement_input(source, repository, level, draft.settings)], source)
    elif kind == "tests":
        _read(draft, [ingest.result_input(source, repository)], source)
    elif kind == "coverage":
        _read(draft, [ingest.coverage_input(source, repository, draft.graph)], source)
    elif kind == "links":
        _read(draft, [ingest.link_input(source, repository, draft.graph, columns)], source)
    else:
        others = [each for each in remembered(draft.graph, "docs", repository) if each.path != source.path]
        searched = draft.graph.sources.get("docs")
        search = repository / searched if repository and searched else None
        docs = ingest.doc_inputs([source, *others], repository, search, exclude)
        draft.put([*map(Layer, layers_of(draft.graph, "docs")), *(each.read() for each in docs)])
    if kind == "requirements":
        _read_marked_files(draft)
    # A table of links may name what has only now arrived.
    for each in remembered(draft.graph, "links", repository) if kind != "links" else ():
        _read(draft, [ingest.link_input(each, _repository(draft), draft.graph, columns)], each)
    for each in remembered(draft.graph, "coverage", repository) if kind == "code" else ():
        _read(draft, [ingest.coverage_input(each, _repository(draft), draft.graph)], each)
    # The other sources were read under the earlier settings, and stay out of date if those have changed.
    earlier = draft.state.settings
    _remember(
        draft, _repository(draft), reader=reader, settings=draft.settings.build_inputs() if earlier is None else earlier
    )
    _derive(draft)
    if draft.has_changed:
        draft.record(linked=None)


def _source_files(draft: Draft, folder: Folder) -> SourceFiles:
    named = remembered(draft.graph, REPOSITORIES, _repository(draft))
    others = repositories.other_folders(named, folder.base, draft.settings.exclude)
    return ingest.source_files(folder, others, draft.graph, draft.settings.patterns)


def _read_marked_files(draft: Draft) -> None:
    """Read the code again if requirements that came after it change which other files hold a marker."""
    repository = _repository(draft) if "code" in draft.graph.sources else None
    if repository and (path := repository / draft.state.code_folder_of(draft.graph.sources)).is_dir():
        files = _source_files(draft, Folder(path, draft.settings.exclude, repository))
        if files.differs_in_marked_files(draft.graph):
            _read(draft, [ingest.code_input(files, Graph())])


def _changed(draft: Draft, inputs: Mapping[str, Sequence[Input]], is_current: bool) -> list[Layer]:
    """Read each kind of source that has changed. Sources of one kind can overlap, so they are read together."""
    layers, sources = [], draft.graph.sources
    for kind, some in inputs.items():
        gone = [name for name in layers_of(draft.stored, kind) if name not in {each.layer for each in some}]
        is_same = all(each.is_in(draft.graph) and sources[each.layer] == each.source for each in some)
        if is_current and is_same and not gone and kind not in _ALWAYS_READ:
            draft.skipped |= {each.layer: each.notes for each in some}
            continue
        note = f"No longer a source of {kind}, and removed from the graph: "
        layers += [each.read() for each in some]
        layers += [Layer(name, notes=[note + draft.stored.sources[name]]) for name in gone]
    return layers


def _read(draft: Draft, inputs: Sequence[Input], source: Source | None = None) -> None:
    """Read inputs. If the `source` came before its repository, it has a layer under its full path, which goes."""
    draft.put([*([Layer(source.layer_name(None))] if source else ()), *(each.read() for each in inputs)])


def _derive(draft: Draft) -> None:
    from tracegraph.jobs import derived
    from tracegraph.jobs.setting_mentions import setting_mention_layer

    graph, repository = draft.graph, _repository(draft)
    stated = derived.field_link_layer(graph, draft.settings.patterns, repository, draft.settings.exclude)
    layers = [derived.changes_layer(graph), stated, derived.message_link_layer(graph, repository)]
    draft.put([*layers, setting_mention_layer(draft.before, graph), *decision_layers(graph, draft.settings.folder)])


def _remember(draft: Draft, top: Path | None, **changes: Any) -> None:
    folder = portable(draft.settings.folder, top) if top and (draft.settings.folder / FILE_NAME).is_file() else None
    name = draft.name if draft.state.name is None else draft.state.name
    draft.record(name=name, machine=this_machine(), settings_folder=folder, **changes)


def _is_current(draft: Draft) -> bool:
    """Say whether this release read the graph's sources, under today's settings."""
    return (draft.state.reader, draft.state.settings) == (reader_name(), draft.settings.build_inputs())


def _known(draft: Draft) -> Graph:
    """Return the graph if this release read its history, whose commits then need not be read again."""
    return draft.graph if draft.state.reader == reader_name() else Graph()


def _repository(draft: Draft) -> Path | None:
    """Return where the project's own repository is now, if the graph has one."""
    recorded = repository_in(draft.graph)
    location = locate(draft.graph, draft.settings.folder) if recorded else None
    return location.top if location else recorded
