"""The routes that review links and report on them."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field

from tracegraph.decisions.file import Decision
from tracegraph.service import answers
from tracegraph.service.answers import Table
from tracegraph.service.deciding import SharedReview
from tracegraph.service.exploring import Name
from tracegraph.service.served import ServedProject
from tracegraph.service.suspects import Suspects
from tracegraph.store import Limits


class DecisionRequest(BaseModel):
    verdict: Literal["confirm", "reject", "undo"]
    a: str
    b: str
    by: str | None = Field(None, max_length=200, description="By default git's `user.name` on the server.")
    reason: str | None = Field(None, max_length=10_000)
    kind: str | None = Field(None, description="The kind of a confirmed link.")
    sources: str | None = Field(None, description="The `sources` of the row in `review` that the person was shown.")
    defer: bool = Field(False, description="Answer once the decisions file has it, before the graph is written.")


@dataclass(frozen=True)
class MatrixTables:
    stamp: dict[str, str]
    rows: Table
    coverage: Table
    predictions: Table


def routes(served: ServedProject, shared_review: SharedReview, limits: Limits) -> APIRouter:
    router, project = APIRouter(tags=["auditing"], dependencies=[Depends(served.stored_revision)]), served.project
    suspects = Suspects(served)

    def saved_revision() -> str:
        shared_review.save()
        return served.stored_revision()

    @router.get("/review")
    def review(id: Name | None = None, suspect: bool = False, limit: Annotated[int, Query(ge=1, le=500)] = 50) -> Table:
        """List the undecided links, the most useful first, or with `suspect` those that a change has put in doubt."""
        return answers.table(project.review(id, suspect=suspect, limit=limit + 1), limit)

    @router.post("/decisions")
    def decide(given: DecisionRequest) -> Decision:
        """Confirm or reject a link, or take back the decision that stands on it."""
        with shared_review.reviewing(given.sources) as session:
            if given.verdict == "confirm":
                decision = session.confirm(given.a, given.b, by=given.by, reason=given.reason, kind=given.kind)
            else:
                act = session.reject if given.verdict == "reject" else session.undo
                decision = act(given.a, given.b, by=given.by, reason=given.reason)
        if not given.defer:
            shared_review.save()
        return decision

    @router.get("/decisions")
    def decisions() -> Table:
        """List every decision, the oldest first, and whether it is still in force."""
        return answers.table(project.decisions())

    @router.get("/suspect")
    def suspect() -> Table:
        """List the links that a change has put in doubt, each with its commit."""
        return answers.table(project.suspect())

    @router.get("/overview/suspect")
    async def suspect_as_built(revision: Annotated[str, Depends(saved_revision)]) -> Table:
        """List the suspect links. They are found once for each revision of the graph, since that reads the history."""
        return await asyncio.shield(asyncio.wrap_future(suspects.of(revision)))

    @router.get("/coverage")
    def coverage(of: Literal["requirements", "functions", "issues"] | None = None) -> Table:
        """List each requirement and file, or each finished issue and commit, with its gaps."""
        return answers.table(project.coverage(of))

    @router.get("/matrix")
    def matrix() -> MatrixTables:
        """Return the trace matrix: each requirement beside its links."""
        made = project.matrix(predictions=True)
        return MatrixTables(made.stamp, *map(answers.table, (made.rows, made.coverage, made.predictions)))

    @router.get("/matrix.{form}", response_class=Response)
    def matrix_file(form: Literal["html", "xlsx", "csv"], predictions: bool = False) -> Response:
        """Download the trace matrix as a file."""
        saved_as = {"content-disposition": f'attachment; filename="matrix.{form}"'}
        content = project.matrix(predictions=predictions).content(form)
        return Response(content, media_type="application/octet-stream", headers=saved_as)

    @router.get("/impact")
    def impact(id: Name, depth: Annotated[int, Query(ge=0, le=5)] = 2) -> answers.NotedTable:
        """List what a change to an artifact affects, with the path to each."""
        return answers.noted_table(project.impact(id, depth=depth), limits.rows)

    return router
