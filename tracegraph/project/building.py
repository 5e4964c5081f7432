"""The methods of `Project` that build a graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from tracegraph.errors import TracegraphError
from tracegraph.installation import HOW_TO_COMPLETE, has_models
from tracegraph.progress import stage
from tracegraph.project.summary import Summary
from tracegraph.project.workspace import Workspace
from tracegraph.shards import on_cluster

if TYPE_CHECKING:
    from tracegraph.jobs.draft import Draft

SourceKind = Literal["code", "history", "issues", "requirements", "docs", "links", "tests", "coverage"]
Twins = Literal["vsm", "lstm"]
Sources = str | Path | Sequence[str | Path]
_NO_MODELS = f"Suggested links and vectors were left out, as the models' libraries are missing. {HOW_TO_COMPLETE}"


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
        coverage: Sources = (),
        repos: Sources = (),
        encoder: str | None = None,
        full: bool = False,
        facts_only: bool = False,
        cluster: str | None = None,
    ) -> Summary:
        """Ingest, embed and link what has changed, or with `full` everything.

        A kind of source that is not named keeps what the graph remembers, and "" drops it. `repos` are the
        project's other repositories. `cluster` is the address of a Dask scheduler, here and in the other calls that
        write. With `facts_only`, and in the slim install, no model runs and no link is suggested.
        """
        from tracegraph.jobs import reading
        from tracegraph.project.identity import first_release_note

        self._check_origin()
        path = Path(repository) if repository is not None else self._usual_repository()
        given = {"issues": issues, "requirements": requirements, "docs": docs, "links": links, "tests": tests}
        given |= {"coverage": coverage, "repos": repos}
        named = {kind: [each] if isinstance(each, str | Path) else each for kind, each in given.items()}

        def steps(draft: Draft) -> None:
            if full or draft.is_unfinished:
                draft.forget()
            reading.read_sources(draft, path, named)
            if facts_only or not has_models():
                reading.find_mentions(draft)
            else:
                from tracegraph.jobs import learning

                learning.embed_texts(draft, encoder)
                learning.relink(draft)

        summary = self._write(steps, cluster, path)
        self._prepare_check()
        left_out = [] if facts_only or has_models() else [_NO_MODELS]
        return replace(summary, notes=[*summary.notes, *first_release_note(self._store), *left_out])

    def ingest(self, kind: SourceKind, source: str | Path, cluster: str | None = None) -> Summary:
        """Load one source, in place of what it gave before."""
        from tracegraph.jobs import reading

        _check_choice("kind of source", kind, get_args(SourceKind))
        self._check_origin()
        repository = Path(source) if kind in ("code", "history") else None
        return self._write(lambda draft: reading.read_source(draft, kind, source), cluster, repository)

    def embed(self, encoder: str | None = None, cluster: str | None = None) -> Summary:
        """Give text vectors to issues and commits, and code vectors to code elements."""
        from tracegraph.jobs import learning

        self._check_origin()
        self._existing_name()

        def steps(draft: Draft) -> None:
            learning.embed_texts(draft, encoder)
            learning.embed_code(draft)

        return self._write(steps, cluster)

    def link(self, twins: Twins = "vsm", share: float | None = None, cluster: str | None = None) -> Summary:
        """Find all links, after making any vectors that are missing. `share` is TraceFUN's p; None validates it."""
        from tracegraph.jobs import learning

        _check_choice("kind of twins", twins, get_args(Twins))
        self._check_origin()
        self._existing_name()

        def steps(draft: Draft) -> None:
            draft.decide()
            learning.embed_texts(draft, None)
            learning.link(draft, twins, share)

        return self._write(steps, cluster)

    def _prepare_check(self) -> None:
        """Work out the dates of the declared links and the false docs now, so that `check` finds them in the cache."""
        from tracegraph.audit.snapshot import Snapshot

        with self._opened(name := self._existing_name()) as graph:
            snapshot = Snapshot(self._store, name, graph, self._root)
            if graph.count("Requirement"):
                from tracegraph.audit.suspect.declared.dates import dates_of

                dates_of(snapshot)
            if graph.count("Doc"):
                from tracegraph.audit.drift import drift_of

                # What stops the docs gate, such as a shallow clone, does not spoil the graph. `check` reports it.
                with suppress(TracegraphError):
                    drift_of(snapshot)

    def _write(self, steps: Callable[[Draft], None], cluster: str | None, repository: Path | None = None) -> Summary:
        from tracegraph.jobs.draft import Draft

        name, settings = self._name_and_settings(repository)
        with on_cluster(cluster), self._store.turn(name), self._opened(name) as graph:
            chosen, earlier = self._chosen(name, settings, repository), self._predecessor(name, repository)
            draft = Draft(graph, settings, name=chosen, allowed=self._allowed, earlier=earlier)
            steps(draft)
            draft.decide()
            saved, changed = draft.graph, draft.is_unfinished or bool(draft.graph.unsaved_tables())
            if changed:
                with stage("Saving the graph"):
                    saved = self._store.write(name, draft.graph)
                    # People go on deciding meanwhile, and this write must not have the last word with an older layer.
                    while draft.decide():
                        saved = self._store.write(name, draft.graph)
            self._last_built = name
            return Summary.of(name, saved, [note for notes in draft.skipped.values() for note in notes], changed)


def _check_choice(what: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise TracegraphError(f"{given} is no {what}. Use one of {', '.join(choices)}.")
