"""The file of people's decisions. Lines are only added, and their order means nothing, so branches merge."""

import getpass
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from io import FileIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracegraph.decisions.scope import Scope
from tracegraph.errors import TracegraphError
from tracegraph.git import in_checkout, user_name
from tracegraph.graph_schema import ARTIFACT_LABELS, KINDS

if TYPE_CHECKING:
    from pydantic_core import CoreSchema, SchemaValidator

FILE_NAME = "tracegraph-decisions.jsonl"
FORMAT = 2
_LINK_FORMAT = 1
_OTHER_LABELS = ("Finding", "Cause", "Evidence")
_ATTRIBUTE = f"/{FILE_NAME} merge=union"
_CONFLICT_MARK = re.compile(r"([<=>|])\1{6}( |$)")


@dataclass(frozen=True)
class Decision:
    """A decision is one line of the file.

    `source` and `target` are written as `Label:ID`. Their hashes are those of their content when the decision was
    made, with `commit` checked out. `replaces` names the decisions that stood on the pair before, or those that an
    undo takes back. `reader` is the `state.READER` under which the hashes were made; the first release gave none.
    """

    id: str
    at: str
    verdict: str
    source: str
    target: str
    kind: str | None = None
    by: str | None = None
    reason: str | None = None
    commit: str | None = None
    source_hash: str | None = None
    target_hash: str | None = None
    replaces: tuple[str, ...] = ()
    project: Scope | None = None
    reader: int = 0
    rests_on: Mapping[str, Any] | None = field(default=None, hash=False)
    """By end, the attributes of a requirement or the `Basis` of code. The first release recorded neither."""
    reference: str | None = None
    """The report or review behind an attestation, whose `rests_on` also has each piece of code by its reference."""

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.at)

    @property
    def is_on_link(self) -> bool:
        """Whether both ends are artifacts. A dismissal's are a `Finding` and its `Cause`."""
        return self.target.partition(":")[0] in ARTIFACT_LABELS


def new_decision(verdict: str, source: str, target: str, **about: Any) -> Decision:
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    return Decision(uuid.uuid4().hex[:12], at, verdict, source, target, **about)


def deciding_user(folder: Path) -> str:
    """Return who decides where no name is given."""
    return user_name(folder) or getpass.getuser()


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    """Return the decisions that were neither undone nor replaced. `replaces` orders them, because clocks disagree."""
    undone = {name for each in decisions if each.verdict == "undo" for name in each.replaces}
    kept = [each for each in decisions if each.verdict != "undo" and each.id not in undone]
    replaced = {name for each in kept for name in each.replaces}
    return [each for each in kept if each.id not in replaced]


def digest_of(decisions: Iterable[Decision]) -> str:
    """Return a hash of the decisions that does not depend on the order of their lines, or on the line endings."""
    return sha256("".join(sorted(map(_line, decisions))).encode()).hexdigest()


def read_decisions(folder: Path) -> list[Decision]:
    """Return a folder's decisions, oldest first. Both sides of an unresolved merge conflict count."""
    path = _path_in(folder)
    if not path.exists():
        return []
    found: dict[str, Decision] = {}
    for number, raw in enumerate(_whole_lines(path.read_bytes()).splitlines(), 1):
        try:
            line = raw.decode("utf-8-sig").strip()
            if line and not _CONFLICT_MARK.match(line):
                decision = _parsed(json.loads(line), path)
                if found.setdefault(decision.id, decision) != decision:
                    raise ValueError(f"another line has the id {decision.id}")
        except (ValueError, RecursionError) as error:
            cause = "it is not JSON" if isinstance(error, json.JSONDecodeError | RecursionError) else error
            raise TracegraphError(
                f"{path}, line {number}, is no decision: {cause}. Correct the line, or restore it from git."
            ) from error
    return sorted(found.values(), key=lambda each: (each.time, each.id))


@contextmanager
def locked(folder: Path) -> Iterator[FileIO]:
    """Open the file for `append`, and keep other processes out of it until the block ends."""
    from filelock import lock_descriptor

    path = _path_in(folder)
    try:
        _merge_by_union(folder)
        file = path.open("a+b", buffering=0)
    except OSError as error:
        raise TracegraphError(f"Cannot write {error.filename or path}: {error.strerror}.") from error
    with file:
        lock_descriptor(file.fileno(), poll_interval=0.01)
        yield file


def append(file: FileIO, decision: Decision) -> None:
    """Add a decision and flush it to disk. If that fails, the file is left as it was."""
    file.seek(0)
    whole = _whole_lines(file.readall())
    start = b"\n" if whole and not whole.endswith(b"\n") else b""
    file.truncate(len(whole))
    try:
        rest = start + _line(decision).encode(errors="backslashreplace")
        while rest:
            rest = rest[file.write(rest) :]
        os.fsync(file.fileno())
    except OSError as error:
        file.truncate(len(whole))
        raise TracegraphError(
            f"Cannot write {file.name}: {error.strerror}. This decision was not recorded; the earlier ones are safe."
        ) from error


def _path_in(folder: Path) -> Path:
    path = folder / FILE_NAME
    if path.is_symlink():
        raise TracegraphError(f"{path} is a symbolic link, which is not followed. Put the file itself there.")
    return path


def _whole_lines(content: bytes) -> bytes:
    """Drop the unfinished last line that a killed writer may leave. That decision was never acknowledged."""
    start = content.rfind(b"\n") + 1
    last = content[start:].rstrip()
    return content[:start] if b'{"format"'.startswith(last[:9]) and not last.endswith(b"}") else content


def _line(decision: Decision) -> str:
    """Each line has the oldest format that can hold it, so that a link's line stays as it was written."""
    form = _LINK_FORMAT if decision.is_on_link else FORMAT
    values = {"format": form} | {name: value for name, value in vars(decision).items() if value}
    return json.dumps(values, ensure_ascii=False, default=vars) + "\n"


def _parsed(values: Any, path: Path) -> Decision:
    from pydantic_core import ValidationError

    if not isinstance(values, dict) or not isinstance(values.get("format"), int):
        raise ValueError("it has no 'format'")
    if values["format"] > FORMAT:
        raise TracegraphError(
            f"{path} has format {values['format']}, and this Tracegraph reads up to {FORMAT}. Upgrade Tracegraph."
        )
    try:
        # An empty value means the same as none.
        decision = Decision(**_validator().validate_python({name: value for name, value in values.items() if value}))
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        fault = "must be a list of ids" if name == "replaces" else f"cannot be {json.dumps(values.get(name))[:200]}"
        raise ValueError(first["ctx"]["error"] if name == "project" else f"'{name}' {fault}") from None
    if decision.time.tzinfo is None:
        raise ValueError("'at' has no time zone")
    return decision


@cache
def _validator() -> "SchemaValidator":
    """Build the validator of a line. Unknown keys are ignored, so that a later release can add some."""
    from pydantic_core import SchemaValidator
    from pydantic_core import core_schema as core

    def matching(pattern: str) -> "CoreSchema":
        # pydantic's own patterns refuse lone surrogates, which stand for a file name's bytes that are not UTF-8.
        is_match = re.compile(pattern, re.DOTALL).fullmatch

        def checked(value: str) -> str:
            if not is_match(value):
                raise ValueError(pattern)
            return value

        return core.no_info_after_validator_function(checked, text)

    text = core.str_schema(strict=True)
    end = matching(rf"({'|'.join((*ARTIFACT_LABELS, *_OTHER_LABELS))}):.+")
    required = {
        "id": text,
        "at": text,
        "verdict": matching("confirm|reject|dismiss|attest|undo"),
        "source": end,
        "target": end,
    }
    by_name = core.typed_dict_field(core.dict_schema(text, text), required=False)
    record = dict.fromkeys(("attributes", "code", "stops"), by_name)
    record["more"] = record["hash"] = core.typed_dict_field(text, required=False)
    optional = {
        "kind": matching("|".join(KINDS)),
        "commit": matching("[0-9a-f]{40,64}"),
        **dict.fromkeys(("by", "reason", "reference", "source_hash", "target_hash"), text),
        "replaces": core.tuple_schema([text], variadic_item_index=0),
        "reader": core.int_schema(strict=True),
        "rests_on": core.dict_schema(text, core.typed_dict_schema(record)),
        "project": core.no_info_plain_validator_function(Scope.of),
    }
    keys = {
        name: core.typed_dict_field(each, required=name in required) for name, each in (required | optional).items()
    }
    return SchemaValidator(core.typed_dict_schema(keys))


def _merge_by_union(folder: Path) -> None:
    """Tell git to keep the lines of both branches, where it would otherwise see a conflict."""
    attributes = folder / ".gitattributes"
    if not in_checkout(folder) or attributes.is_symlink():
        return
    held = attributes.read_bytes() if attributes.exists() else b""
    if FILE_NAME.encode() not in held:
        with attributes.open("ab") as file:
            file.write(b"\n" * (held[-1:] not in b"\n") + f"{_ATTRIBUTE}\n".encode())
