"""The result of a check, and the choice of its rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from tracegraph.audit.findings import Finding
from tracegraph.audit.rules import RULES
from tracegraph.errors import TracegraphError
from tracegraph.saving import save
from tracegraph.settings import Settings
from tracegraph.store import Rows

COLUMNS = ("rule", "subject", "message", "path", "line", "new", "level", "group", "cause", "entries")
FORMATS = ("text", "junit", "sarif", "github", "gitlab", "markdown")
"""Each is a module of `formats` with a function `content`."""
_BY_SUFFIX = {".xml": "junit", ".json": "sarif", ".md": "markdown"}


@dataclass(frozen=True)
class Check:
    """The result of a check. `rules` describes the rules that ran, and `settled` lists outdated baseline entries."""

    rules: dict[str, str]
    rows: Rows
    settled: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    """The languages that are not parsed, or whose calls are not resolved. They fail nothing."""
    not_run: dict[str, str] = field(default_factory=dict)
    """Each rule that could not run, with the reason."""
    base: str | None = None
    """The commit that a change was compared with. `sections` and `claims` count what was checked of the docs."""
    sections: int = 0
    claims: int = 0
    warnings: list[str] = field(default_factory=list)
    """What a reviewer of the change should know about the verdict. They fail nothing."""
    fixed: list[str] = field(default_factory=list)
    """The edits that were made to docs. The findings that they mended are not among the `rows`."""

    @property
    def passed(self) -> bool:
        return not any(row["new"] for row in self.rows)

    def content(self, form: str) -> str:
        """Return the result in one of `FORMATS`."""
        if form not in FORMATS:
            raise TracegraphError(f"A check cannot be written as {form}. Use a JUnit .xml, a .sarif or a .md file.")
        return str(import_module(f"{__package__}.formats.{form}").content(self))

    def write(self, path: str | Path, form: str | None = None) -> None:
        suffix = Path(path).suffix.lower()
        save(Path(path), [self.content(form or _BY_SUFFIX.get(suffix, suffix[1:])).encode(errors="backslashreplace")])


def row_of(finding: Finding, place: tuple[str | None, int | None], is_held: bool) -> tuple[object, ...]:
    """`new` says that the finding fails the check, which a note never does."""
    is_new, level = not finding.is_note and not is_held, "note" if finding.is_note else "error"
    about = finding.rule, finding.subject, finding.message
    return *about, *place, is_new, level, finding.group, finding.cause, finding.entries


def chosen_rules(settings: Settings, only: Sequence[str]) -> dict[str, str]:
    """Return the rules that are named, or else all, each with the sentence that describes it."""
    known = RULES | {rule.name: rule.message or f"The query of {rule.name} returns a row." for rule in settings.rules}
    for name in (name for name in only if name not in known):
        raise TracegraphError(f"There is no rule {name}. Use {', '.join(known)}.")
    return {name: about for name, about in known.items() if name in only or not only}
