"""The steps that give a draft its vectors and its suggested links. A model is imported only when it has work."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tracegraph.decisions import layer as decisions
from tracegraph.graph.state import reader_name
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.embed import TEXT_LAYER, code_layers, encoder_of, placed_after, text_layers
from tracegraph.loaders.confinement import check_setting


def embed_texts(draft: Draft, encoder: str | None) -> None:
    """Use the encoder that is named, else that of the settings, else the graph's own."""
    if encoder is None and (encoder := draft.settings.encoder_location) and Path(encoder).expanduser().exists():
        check_setting(Path(encoder).expanduser(), draft.settings.folder, draft.allowed)
    if encoder is None and encoder_of(draft.graph) != encoder_of(draft.stored):
        encoder = encoder_of(draft.stored)
    draft.put(text_layers(draft.graph, encoder))


def embed_code(draft: Draft) -> None:
    with _embedding_code(draft):
        pass


def link(draft: Draft, twins: str = "vsm", share: float | None = None) -> None:
    """Find all links. Call `embed_texts` first. The commits are linked while the code vectors are trained."""
    from tracegraph.jobs import link_commits, link_mentions

    with _embedding_code(draft):
        draft.put([link_commits.commit_link_layer(draft.graph, twins, share)])
    draft.put([link_mentions.mention_layer(draft.graph)])
    draft.record(linked=_grounds(draft), twins=twins, share=share)
    _link_requirements(draft)


def relink(draft: Draft) -> None:
    """Find the links that the changes can reach, or all if the last `link` had other grounds."""
    twins, share = draft.state.twins, draft.state.share
    if draft.state.linked != _grounds(draft):
        link(draft, twins, share)
    elif draft.has_changed:
        from tracegraph.jobs import link_commits, link_mentions

        embed_code(draft)
        before, graph = draft.before, draft.graph
        draft.put([*link_commits.relinked(before, graph, twins, share), *link_mentions.relinked(before, graph)])
        _link_requirements(draft)


@contextmanager
def _embedding_code(draft: Draft) -> Iterator[None]:
    placed = placed_after(draft.graph, draft.state.placed)
    with code_layers(draft.graph, train=placed == 0) as vectors:
        yield
        draft.put(vectors())
    draft.record(placed=placed)


def _link_requirements(draft: Draft) -> None:
    """This comes after the commits' links, which it reads."""
    if draft.graph.count("Requirement"):
        from tracegraph.jobs.link_requirements import requirement_link_layer

        draft.put([requirement_link_layer(draft.graph)])


def _grounds(draft: Draft) -> str:
    """Name what all learned links rest on. When any of it changes, every learned link may."""
    digests = map(draft.graph.digests.get, (TEXT_LAYER, decisions.LAYER))
    return " ".join(filter(None, (reader_name(), encoder_of(draft.graph), *digests)))
