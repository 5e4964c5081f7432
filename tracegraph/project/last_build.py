"""What this machine remembers of a project's last build, so that one with nothing to do ends at once."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracegraph.cache import open_cache
from tracegraph.git import repository_of
from tracegraph.loaders.stamps import stamp
from tracegraph.project.summary import Summary
from tracegraph.settings import Settings

if TYPE_CHECKING:
    from tracegraph.graph import Graph
    from tracegraph.loaders.sources import Source


class LastBuild:
    """`request` is what the caller of this build named, by the name of its setting."""

    def __init__(self, key: object, request: Mapping[str, Sequence[str | Path]]) -> None:
        # Another copy of Tracegraph may build differently.
        self._entry = ascii(key).encode(), stamp([], [str(Path(__file__).parent.parent)]).encode()
        self._request = {kind: list(map(str, named)) for kind, named in request.items()}
        self._watched: dict[str, Any] = {}

    def summary_if_current(self, settings: Settings, revision: str) -> Summary | None:
        """The last build's summary, if it was asked for the same and neither the graph nor an input has changed."""
        with open_cache("builds") as builds:
            last = json.loads(builds.get(*self._entry) or "null")
        if last is None or (last["revision"], last["settings"]) != (revision, repr(settings)):
            return None
        for kind, named in self._request.items():
            # What neither the caller nor the settings name is as the graph remembers it.
            if named != last["request"][kind] and (named or getattr(settings, kind)):
                return None
        if stamp(last["checkouts"], last["paths"]) != last["stamp"]:
            return None
        return Summary(**last["summary"] | {"notes": [], "changed": False})

    def watch(self, repository: Path, sources: Mapping[str, Sequence[Source]], settings: Settings) -> None:
        """Before the build reads anything, so that a file which is edited meanwhile counts as changed."""
        from tracegraph.decisions import file as decisions

        folders = {path: repository_of(path) for path in (repository, *(each.path for each in sources["repos"]))}
        checkouts = [str(top) for top in folders.values() if top]
        encoders = [*self._request["encoder"], settings.encoder_location]
        paths = [
            *(path for path, top in folders.items() if top is None),
            *(each.path for kind, some in sources.items() if kind != "repos" for each in some),
            *(Path(top, decisions.FILE_NAME) for top in (str(settings.folder), *checkouts)),
            *(Path(each) for each in encoders if each),
        ]
        names = [str(path.absolute()) for path in paths]
        self._watched = {"checkouts": checkouts, "paths": names, "stamp": stamp(checkouts, names)}
        self._watched |= {"settings": repr(settings), "request": self._request}

    def remember(self, summary: Summary, revision: str, graph: Graph) -> None:
        """Only a live tracker can tell whether it has changed, so a build that asked one is not remembered."""
        if all(digest for name, digest in graph.digests.items() if name.startswith("issues:")):
            with open_cache("builds") as builds:
                record = self._watched | {"summary": asdict(summary), "revision": revision}
                builds.put([(*self._entry, json.dumps(record).encode())])
