"""Gets the notes of `check --since` from the part of a graph that they read, made with the build's own steps."""

import re
from pathlib import Path

import polars as pl

from benchmarks.drift.cases import Case
from tracegraph.audit.drift.advice import advice
from tracegraph.audit.snapshot import Snapshot
from tracegraph.graph import Graph, Layer
from tracegraph.jobs import ingest, reading
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.link_mentions import mention_layer
from tracegraph.settings import read_settings


def notes_of(case: Case, top: Path, base: str) -> list[tuple[bool, str]]:
    """Return each note, and whether its section holds the quote. A section's text has lost the quote's markup."""
    snapshot = Snapshot(None, top.name, graph_of(top), top)
    notes = []
    for note in advice(snapshot, base):
        text = f"{snapshot.artifacts.title(note.source)} {snapshot.artifacts.text(note.source)}"
        is_right = note.source.path in case.doc_paths and _words(case.quote) in _words(text)
        notes.append((is_right, f"{note.source.id} {note.message}"))
    return notes


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def graph_of(top: Path) -> Graph:
    """Read the code and the docs, and score the mentions.

    Most of a build's time goes to the history and the vectors, which are left out. One feature of salience reads code
    vectors, and here finds them all equal.
    """
    draft = Draft(Graph(), read_settings(top), name=top.name)
    reading.read_source(draft, "code", top)
    draft.put(each.read() for each in ingest.doc_inputs([], top, top, draft.settings.exclude))
    vectors = draft.graph.select("CodeElement", "id").with_columns(embedding=pl.lit([0.0], pl.List(pl.Float32)))
    draft.put([Layer("vectors", vectors={"CodeElement": vectors})])
    draft.put([mention_layer(draft.graph)])
    return draft.graph
