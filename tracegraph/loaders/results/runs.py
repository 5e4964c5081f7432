"""Which report shows a result, and when that says the test ran."""

import re
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

from tracegraph.errors import TracegraphError
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.text import SOURCE_MEGABYTES, read_bytes

_ZONED = re.compile(r"^\d+$|:\d\d(\.\d+)? ?([+-]\d\d(:?\d\d)?|Z)$|\b(?![AP]M\b)[A-Z]{3,5}\b")
# GoogleTest dates a test that never began to 1970, and .NET to the year 1.
_FIRST_YEAR = 1990


class Run(NamedTuple):
    """One run of a test. `digest` identifies the report's content, and `time` has a zone only if the report's has."""

    report: str
    digest: str
    time: datetime | None

    @classmethod
    def parse(cls, stored: str) -> Self:
        """Read an entry of the property `runs`."""
        time, digest, report = stored.split(" ", 2)
        return cls(report, digest, None if time == "undated" else datetime.fromisoformat(time))

    def __str__(self) -> str:
        return f"{self.time.isoformat() if self.time else 'undated'} {self.digest} {self.report}"


def report_digest(file: Path) -> str:
    return content_digest(read_bytes(file, SOURCE_MEGABYTES))


def content_digest(report: bytes) -> str:
    """Line endings do not count, because git may change them in a checkout."""
    return sha256(report.replace(b"\r", b"")).hexdigest()[:16]


@lru_cache(1024)
def time_of(written: str) -> datetime | None:
    """Return a time as a report gives it. One that cannot be read is no reason to refuse the results."""
    from tracegraph.loaders.formats.tables import time_value

    try:
        time = time_value(Place(""), "timestamp", written)
    except TracegraphError:
        return None
    if time is None or time.year < _FIRST_YEAR:
        return None
    return time if _ZONED.search(written.strip()) else time.replace(tzinfo=None)
