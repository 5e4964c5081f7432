"""The calls that build a graph."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from tracegraph.errors import TracegraphError
from tracegraph.loaders.confinement import VARIABLE
from tracegraph.project.identity import first_release_note
from tracegraph.project.summary import Summary
from tracegraph.project.workspace import Workspace
from tracegraph.shards import on_cluster

if TYPE_CHECKING:
    from tracegraph.jobs.runs import Draft

SourceKind = Literal["code", "history", "issues", "requirements", "docs", "links", "tests"]
Twins = Literal["vsm", "lstm"]
Sources = str | Path | Sequence[str | Path]


class Building(Workspace):
    def build(
        self,
        repository: str | Path | None = None,
        *,
        issues: Sources = (),
        requirements: Sources = (),
        docs: Sources = (),
        links: Sources = (),
        tests: Sources = (),
        repos: Sources = (),
        encoder: str | None = None,
        full: bool = False,
        cluster: str | None = None,
    ) -> Summary:
        """Ingest, embed and link what has changed, or with `full` everything.

        A kind of source that is not named keeps what the graph remembers, and "" drops it. `repos` are the
        project's other repositories. `cluster` is the address of a Dask scheduler, here and in the other calls that
        write.
        """
        from tracegraph.project.last_build import LastBuild

        self._make_ready()
        path = Path(repository) if repository is not None else self._usual_repository()
        given = {"issues": issues, "requirements": requirements, "docs": docs, "links": links, "tests": tests}
        named = {
            kind: [each] if isinstance(each, str | Path) else each for kind, each in (given | {"repos": repos}).items()
        }
        name, settings = self._name_and_settings(path)
        last = LastBuild(
            (self._store.location, name, path.resolve(), Path.cwd(), self._allowed, os.environ.get(VARIABLE)),
            {**named, "encoder": [encoder] if encoder else []},
        )
        summary = None if full else last.summary_if_current(settings, self._store.revision(name))
        if summary and not self._store.unfinished(name):
            self._last_built = name
            return summary

        def steps(draft: Draft) -> None:
            last.watch(path, draft.sources(path, named).by_kind, settings)
            if full or self._store.unfinished(name):
                draft.forget()
            draft.build(path, named)
            draft.embed_texts(encoder)
            draft.relink()

        with on_cluster(cluster):
            summary = self._write(steps, path, then=last.remember)
        return replace(summary, notes=[*summary.notes, *first_release_note(self._store)])

    def ingest(self, kind: SourceKind, source: str | Path, cluster: str | None = None) -> Summary:
        """Load one source, in place of what it gave before."""
        _check_choice("kind of source", kind, get_args(SourceKind))
        self._make_ready()
        repository = Path(source) if kind in ("code", "history") else None
        with on_cluster(cluster):
            return self._write(lambda draft: draft.ingest(kind, source), repository)

    def embed(self, encoder: str | None = None, cluster: str | None = None) -> Summary:
        """Give text vectors to issues and commits, and code vectors to code elements."""
        self._make_ready()
        self._existing_name()

        def steps(draft: Draft) -> None:
            draft.embed_texts(encoder)
            draft.embed_code()

        with on_cluster(cluster):
            return self._write(steps)

    def link(self, twins: Twins = "vsm", share: float | None = None, cluster: str | None = None) -> Summary:
        """Find all links, after making any vectors that are missing. `share` is TraceFUN's p; None validates it."""
        _check_choice("kind of twins", twins, get_args(Twins))
        self._make_ready()
        self._existing_name()

        def steps(draft: Draft) -> None:
            draft.decide()
            draft.embed_texts(None)
            draft.link(twins, share)

        with on_cluster(cluster):
            return self._write(steps)


def _check_choice(what: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise TracegraphError(f"{given} is no {what}. Use one of {', '.join(choices)}.")
