"""The stamp: a file beside test reports, with the hashes of the code that they ran on."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from tracegraph.audit.evidence.hashes import Hashes
from tracegraph.errors import TracegraphError
from tracegraph.loaders.formats.text import SOURCE_MEGABYTES, read_bytes
from tracegraph.saving import save

SUFFIX = ".stamp"
_FORMAT = 1
_KEY = "tracegraph stamp"


@dataclass(frozen=True, eq=False)
class Stamp:
    """`reports` are the digests of the reports that it vouches for. It says nothing of a report with other content."""

    written_at: str
    reports: list[str]
    texts: dict[str, str]
    """The digest of each file's text, by its path."""
    hashes: dict[str, Hashes]

    def write(self, path: Path) -> None:
        """Give each file a line of its own, so that a committed stamp has a readable diff."""
        parts = (f'"{name}": {_in_lines(value)}' for name, value in {_KEY: _FORMAT, **asdict(self)}.items())
        save(path, [("{" + ",\n".join(parts) + "}\n").encode()])


def stamp_path(reports: Path) -> Path:
    """Return where the stamp of a report, or of a folder of reports, is written."""
    return reports / f"reports{SUFFIX}" if reports.is_dir() else reports.with_name(reports.name + SUFFIX)


class Stamps:
    """Finds a report's stamp by content, so the two can be renamed and moved together."""

    def __init__(self, top: Path) -> None:
        self._top, self._in = top, cache(lambda folder: list(_stamps_in(folder)))

    def of(self, report: Path, digest: str) -> tuple[Path, Stamp] | None:
        """Return the latest stamp with this digest in the report's folder, or else in the nearest folder above."""
        is_inside = report.is_relative_to(self._top)
        for folder in (each for each in report.parents if each.is_relative_to(self._top) or not is_inside):
            own = folder == report.parent
            if found := [each for each in self._in(folder) if digest in each[1].reports and (own or _is_wide(each[0]))]:
                return max(found, key=lambda each: each[1].written_at)
        return None


def _is_wide(stamp: Path) -> bool:
    return stamp == stamp_path(stamp.parent)


def _stamps_in(folder: Path) -> Iterator[tuple[Path, Stamp]]:
    """Build tools leave files with the same suffix, which are passed over."""
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        content = read_bytes(path, SOURCE_MEGABYTES) if path.is_file() and not path.is_symlink() else b""
        if _KEY.encode() in content[:100]:
            yield path, _parsed(path, content)


def _parsed(path: Path, content: bytes) -> Stamp:
    try:
        values = json.loads(content)
        if values.pop(_KEY) != _FORMAT:
            raise TracegraphError(f"{path} was written by a later release of Tracegraph. Upgrade to read it.")
        stamp = Stamp(**values)
        datetime.fromisoformat(stamp.written_at)
        shapes = [(stamp.reports, list), (stamp.texts, dict), *((each, dict) for each in stamp.hashes.values())]
        if all(isinstance(value, shape) for value, shape in shapes):
            return stamp
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise TracegraphError(f"The stamp {path} is damaged. Delete it, run the tests, and stamp their report again.")


def _in_lines(value: object) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{" + ",".join(f"\n {json.dumps(name)}: {json.dumps(each)}" for name, each in value.items()) + "\n}"
