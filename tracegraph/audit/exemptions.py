"""The exemptions from rules that the settings grant."""

from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from tracegraph.audit.rules import RULES
from tracegraph.errors import TracegraphError
from tracegraph.graph.refs import Ref
from tracegraph.settings import FILE_NAME, Settings


class Exemptions:
    def __init__(self, settings: Settings) -> None:
        self._all = settings.exempt
        known = [*RULES, *(rule.name for rule in settings.rules)]
        place = settings.folder / FILE_NAME
        for name in known:
            if known.count(name) > 1:
                raise TracegraphError(f"{place}: there already is a rule '{name}'. Give yours another name.")
        for name in (name for each in self._all for name in each.rules if name not in known):
            raise TracegraphError(f"{place}, [[exempt]]: there is no rule '{name}'. Use {', '.join(known)}.")

    def reason(self, rule: str, *artifacts: Ref) -> str | None:
        """Return why one of the artifacts is exempt from the rule, or None if none is."""
        for each in (each for each in self._all if rule in each.rules or not each.rules):
            if any(matches(pattern, artifact) for pattern in each.ids for artifact in artifacts):
                return each.reason
        return None


def matches(pattern: str, artifact: Ref) -> bool:
    """Return whether a pattern matches the artifact, its file, or a folder above that."""
    path = artifact.path
    folders = PurePosixPath(path).parents[:-1] if artifact.label in ("CodeElement", "Doc") else ()
    names = (artifact, artifact.id, path, *map(str, folders))
    # Brackets are part of many ids, as in `main(String[])`.
    return any(fnmatchcase(name, pattern.rstrip("/").replace("[", "[[]")) for name in names)
