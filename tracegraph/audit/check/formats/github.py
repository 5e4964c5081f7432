"""GitHub's workflow commands, which a job prints to annotate the lines of a pull request."""

from collections.abc import Iterator

from tracegraph.audit.check.formats.text import (
    Row,
    by_cause,
    details,
    failures_of,
    notes_of,
    place_of,
    sentence_of,
    verdict,
)
from tracegraph.audit.check.result import Check

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def content(result: Check) -> str:
    lines = [*_annotations("error", failures_of(result)), *_annotations("notice", notes_of(result))]
    for line in (verdict(result), *details(result)):
        if line.startswith("Warning: "):
            lines.append(f"::warning title=Tracegraph::{line.removeprefix('Warning: ').translate(_IN_MESSAGE)}")
        else:
            # The runner obeys `::` at the start of a line, and `##[` anywhere in one.
            lines.append(" ".join(line.split()).replace("##[", "## ["))
    return "".join(f"{line}\n" for line in lines)


def _annotations(level: str, rows: list[Row]) -> Iterator[str]:
    """The runner shows ten of a level beside the code and the rest in the log, so one of each cause goes first."""
    groups = by_cause(rows)
    for row in (*(group[0] for group in groups), *(row for group in groups for row in group[1:])):
        about = {"file": row["path"], "line": row["line"], "title": f"Tracegraph: {row['rule']}"}
        properties = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in about.items() if value)
        # The log shows only the message, so that has the place too.
        message = f"{place_of(row)} {sentence_of(row)}".lstrip() + (f" [{row['group']}]" if row["group"] else "")
        yield f"::{level} {properties}::{message.translate(_IN_MESSAGE)}"
