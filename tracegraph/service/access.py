"""Admits only requests that have the token, and that come from a program or from the service's own pages."""

import hmac
import ipaddress
import os
import secrets
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tracegraph.errors import TracegraphError

TOKEN_VARIABLE = "TRACEGRAPH_TOKEN"
_SHORTEST_TOKEN = 16
_LARGEST_BODY = 1 << 20
_HEADERS = {
    # Cytoscape.js adds one style element of its own, and cards are drawn as data: images.
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


class Token(NamedTuple):
    """The service's token. It `is_chosen` if the user set it; otherwise it lasts for one run, on localhost only."""

    value: str
    is_chosen: bool


def token_for(host: str) -> Token:
    chosen = os.environ.get(TOKEN_VARIABLE)
    advice = f"Set {TOKEN_VARIABLE} to {_SHORTEST_TOKEN} random characters or more, as from `openssl rand -hex 16`."
    if not chosen and not _is_loopback(host):
        raise TracegraphError(f"Other machines can reach {host or 'that address'}, so it needs your token. {advice}")
    if chosen and not (len(chosen) >= _SHORTEST_TOKEN and chosen.isascii()):
        raise TracegraphError(f"The token is too short, or not ASCII. {advice}")
    return Token(chosen or secrets.token_hex(24), bool(chosen))


class Access:
    """The ASGI middleware that checks each request. The pages hold no data, so only /api/ needs the token."""

    def __init__(self, app: ASGIApp, token: Token) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(Headers(scope=scope), scope["path"])):
            status, detail = refusal
            app = JSONResponse({"detail": detail}, status, {"www-authenticate": "Bearer"} if status == 401 else None)
        await app(scope, receive, with_headers)

    def _refusal(self, headers: Headers, path: str) -> tuple[int, str] | None:
        host, origin, is_data = headers.get("host", ""), headers.get("origin"), path.startswith("/api/")
        # Another site can point its own name at 127.0.0.1, but its requests still carry that name.
        if not self._token.is_chosen and not _is_loopback(_name_in(host)):
            return 403, f"This service answers only as localhost. To reach it by another name, set {TOKEN_VARIABLE}."
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin not in (None, f"http://{host}", f"https://{host}") or (is_data and foreign):
            return 403, "Pages from other sites may not use this service."
        given = headers.get("authorization", "").encode("latin-1")
        if is_data and not hmac.compare_digest(given, f"Bearer {self._token.value}".encode()):
            return 401, "Send the token that `serve` printed or was given, as `Authorization: Bearer TOKEN`."
        if "transfer-encoding" in headers:
            return 411, "Send the request with a Content-Length."
        if int(headers.get("content-length", 0)) > _LARGEST_BODY:
            return 413, f"A request is at most {_LARGEST_BODY:,} bytes."
        return None


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
