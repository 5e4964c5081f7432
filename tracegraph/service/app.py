"""The HTTP service: the JSON API under /api, and the browser's pages."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from tracegraph.errors import NotFound, TracegraphError
from tracegraph.export.palette import COLOURS
from tracegraph.installation import VERSION
from tracegraph.service import auditing, exploring
from tracegraph.service.access import Access, Token, token_for
from tracegraph.service.deciding import SharedReview
from tracegraph.service.served import ServedProject, Unavailable
from tracegraph.store import Limits

BROWSER = Path(__file__).parent / "browser"
VIEWS = ("", "search", "graph", "path", "review", "suspect", "coverage", "map", "console")
_STATUSES = {NotFound: 404, Unavailable: 503}


def create_app(served: ServedProject, limits: Limits, token: Token) -> FastAPI:
    shared_review = SharedReview(served.project)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        shared_review.save()

    # FastAPI's own documentation pages come from a CDN.
    app = FastAPI(title="Tracegraph", version=VERSION, docs_url=None, redoc_url=None, lifespan=lifespan)
    app.include_router(exploring.routes(served, shared_review, limits), prefix="/api")
    app.include_router(auditing.routes(served, shared_review, limits), prefix="/api")
    app.include_router(_pages())
    app.mount("/static", StaticFiles(directory=BROWSER))
    app.add_middleware(Access, token=token)

    @app.exception_handler(TracegraphError)
    def refused(_: Request, error: TracegraphError) -> Response:
        return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, _STATUSES.get(type(error), 400))

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> Response:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": "; ".join(faults).encode(errors="replace").decode() + "."}, 422)

    return app


def serve(served: ServedProject, host: str, port: int, limits: Limits, tell: Callable[[str], None]) -> None:
    """Serve requests until interrupted. Port 0 means any free port."""
    token = token_for(host)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise TracegraphError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
    # Connections inherit this. Without it, every answer waits 40 ms for the client's delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, suppress(KeyboardInterrupt):
        try:
            served.view()
        except Unavailable as error:
            tell(f"{error} The service waits for it.")
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        # A token that the user chose outlives this run, so it must stay out of logs.
        tell(f"Serving at {address}{'' if token.is_chosen else f'?token={token.value}'}  (Ctrl+C stops it)")
        config = uvicorn.Config(create_app(served, limits, token), log_level="warning", proxy_headers=False, ws="none")
        uvicorn.Server(config).run([listener])


def _pages() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    for view in VIEWS:
        router.add_api_route(f"/{view}", lambda: FileResponse(BROWSER / "index.html"))

    @router.get("/palette.css")
    def palette() -> Response:
        rules = (f":root{{--{name}:{colour}}}.{name}{{--tint:{colour}}}\n" for name, colour in COLOURS.items())
        return Response("".join(rules), media_type="text/css")

    return router
