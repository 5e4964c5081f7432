"""The routes that read the graph."""

from dataclasses import dataclass
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from tracegraph.explore.browsing import GraphView, Page
from tracegraph.explore.code_map import CodeMap
from tracegraph.explore.network import Filter
from tracegraph.explore.overview import Overview
from tracegraph.explore.parameters import parse_parameters
from tracegraph.explore.pictures import Picture
from tracegraph.export.cookbook import Recipe, recipes
from tracegraph.project import Project
from tracegraph.service import answers
from tracegraph.service.answers import Shown, Table
from tracegraph.service.deciding import Desk
from tracegraph.service.live import Live
from tracegraph.store import Limits

_QUERIES_AT_ONCE = 4
_LARGEST_ANSWER = 20_000_000
Name = Annotated[str, Query(description="An id or `Label:ID`, a short SHA, or the end of a qualified name.")]
Words = Annotated[list[str], Query(default_factory=list, max_length=200)]


@dataclass(frozen=True)
class Status:
    """`revision` changes when a newer graph is being served."""

    project: str
    revision: str | None


class Statement(BaseModel):
    cypher: str
    params: dict[str, Any] | None = None
    assignments: list[str] = Field([], description="Parameters as `NAME=VALUE`, typed as `--param` types them.")


class Keys(BaseModel):
    names: list[str] = Field(max_length=20_000, description="Ids, or `Label:ID`.")


@dataclass(frozen=True)
class Among:
    """`keys` has the `Label:ID` of each name that is an artifact's."""

    keys: dict[str, str]
    picture: Picture


async def _shown(hide: Words, min_score: Annotated[float, Query(ge=0, le=1)] = 0) -> Filter:
    return Filter(hide, min_score)


def routes(live: Live, desk: Desk, limits: Limits) -> APIRouter:
    router = APIRouter(tags=["exploring"])
    turns = anyio.CapacityLimiter(_QUERIES_AT_ONCE)

    def atlas() -> GraphView:
        desk.save()
        return live.atlas()

    def current() -> Project:
        desk.save()
        live.stored_revision()
        return live.project

    @router.get("/status")
    def status() -> Status:
        """Which project is served, and which revision of it."""
        live.atlas()
        return Status(live.name, live.revision)

    @router.get("/overview")
    def overview() -> Overview:
        """What the graph holds, how much of it is linked, and where to start."""
        return atlas().overview

    @router.get("/search")
    def search(q: str, label: Words, limit: Annotated[int, Query(ge=1, le=500)] = 20) -> Table:
        """The artifacts that hold every word of `q`, the best first."""
        return answers.table(live.atlas().search(q, label, limit))

    @router.get("/show")
    def show(id: Name) -> Shown:
        """An artifact and its edges, as `tracegraph show` gives them."""
        return answers.shown(current().show(id), limits.rows)

    @router.get("/nearest")
    def nearest(id: Name) -> Table:
        """The code elements of the same kind whose code vectors are nearest."""
        return answers.table(current().nearest(id))

    @router.get("/why")
    def why(a: Name, b: Name) -> Table:
        """The edges between two artifacts with their reasons, or else those to what they share."""
        return answers.table(current().why(a, b))

    @router.get("/page")
    def page(
        id: Name, lines: Annotated[int, Query(ge=0, le=20_000)] = 300, links: Annotated[int, Query(ge=0, le=500)] = 8
    ) -> Page:
        """An artifact's text with its mentions, its source or diff, and its best links with their reasons."""
        return live.atlas().page(id, lines, links)

    @router.get("/neighbourhood")
    def neighbourhood(id: Name, open: Words, more: Words, shown: Annotated[Filter, Depends(_shown)]) -> Picture:
        """An artifact's best few neighbours, laid out. `hide` takes labels, relationships, origins and link kinds."""
        return atlas().neighbourhood(id, open, more, shown)

    @router.get("/path")
    def path(a: Name, b: Name, shown: Annotated[Filter, Depends(_shown)]) -> Picture:
        """The most direct way between two artifacts, or an empty picture."""
        return atlas().path(a, b, shown)

    @router.post("/among")
    def among(given: Keys) -> Among:
        """The artifacts among some names, and the edges between them."""
        loaded = atlas()
        keys = {name: key for name in given.names if (key := loaded.key_of(name))}
        return Among(keys, loaded.among(keys.values()))

    @router.get("/map")
    def code_map() -> CodeMap:
        """The code vectors in two dimensions. The first request for a graph takes some seconds."""
        return live.atlas().code_map()

    @router.get("/cookbook")
    def cookbook() -> list[Recipe]:
        """The cookbook's queries."""
        return recipes()

    @router.post("/query")
    async def query(statement: Statement) -> Table:
        """Run one Cypher statement that only reads the graph, within the limits of time and rows."""

        def run() -> Table:
            given = (statement.params or {}) | parse_parameters(statement.cypher, statement.assignments)
            return answers.guarded_query(current(), statement.cypher, given, limits, _LARGEST_ANSWER)

        # Slow queries wait for each other, and leave the other threads to browsing.
        return await anyio.to_thread.run_sync(run, limiter=turns)

    return router
