"""Writes the arguments of `go test`, which builds one module with one set of build tags at a time."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from tracegraph.audit.affected_tests.runs import LONGEST, Test, Workplace
from tracegraph.loaders.code.contracts.go import ARCHITECTURES, SYSTEMS
from tracegraph.loaders.formats.skipped import skip_note

_NEGATED = re.compile(r"!\s*+(?:[\w.]++|\((?:[^()]|\([^()]*+\))*+\))")
_TAG = re.compile(r"[\w.]+")
_SET_BY_GO = re.compile(
    rf"{SYSTEMS} {ARCHITECTURES} unix cgo gc gccgo race msan asan boringcrypto \w+\.[\w.]+".replace(" ", "|")
)
_TOP = PurePosixPath()


def arguments(tests: Sequence[Test], place: Workplace) -> list[str]:
    """Return the arguments of the first run. Each further run that the tests need becomes a note."""
    conditions = dict(place.elements.filter(kind="file", language="Go").select("path", "conditions").iter_rows())
    written = {path: " && ".join(some or ()) for path, some in conditions.items()}
    for path in {test["path"] for test in tests} - written.keys():
        written[path] = " ".join(re.findall(r"(?m)^//go:build (.+)", place.read(path)))
    # A tag that some file negates takes that file out of the build, so the other tests must run without it.
    exclusive = set(_TAG.findall(" ".join(_NEGATED.findall(" ".join(written.values())))))
    runs: dict[tuple[PurePosixPath, tuple[str, ...]], list[Test]] = defaultdict(list)
    special = []
    for test in tests:
        names = _TAG.findall(_NEGATED.sub("", condition := written[test["path"]]))
        tags = {each for each in names if not _SET_BY_GO.fullmatch(each)}
        if "ignore" not in tags and "testdata" not in PurePosixPath(test["path"]).parts:
            runs[_module(test["path"], place), tuple(sorted(tags & exclusive))].append(test | {"tags": tags})
            special += [test["path"]] * any(map(_SET_BY_GO.fullmatch, _TAG.findall(condition)))
    first, *others = [_run(module, some) for (module, _), some in sorted(runs.items())] or [[]]
    place.notes += skip_note("Affected test files that Go builds only on some systems", sorted(set(special)))
    place.notes += [
        f"Affected tests of another module or with other build tags need a run of their own: go test {shlex.join(each)}"
        for each in others
    ]
    return first


def _run(module: PurePosixPath, tests: Sequence[Test]) -> list[str]:
    """A method of a suite has no name at the top level, so then all of the packages' tests are run."""
    names = list(dict.fromkeys(test["test_name"] or "" for test in tests))
    folders = (PurePosixPath(test["path"]).parent.relative_to(module) for test in tests)
    tags = sorted({tag for test in tests for tag in test["tags"]})
    is_named = all(re.fullmatch(r"\w+", each) for each in names) and sum(map(len, names)) < LONGEST
    return [
        *(["-C", f"./{module}"] if module != _TOP else []),
        *(["-tags", ",".join(tags)] if tags else []),
        *(["-run", f"^({'|'.join(names)})$"] if is_named else []),
        *dict.fromkeys("." if each == _TOP else f"./{each}" for each in folders),
    ]


def _module(path: str, place: Workplace) -> PurePosixPath:
    """Return the folder in which to run a test: that of its module, or of the workspace that uses the module."""
    module = next((each for each in PurePosixPath(path).parents if place.read(f"{each}/go.mod")), _TOP)
    for folder in module.parents:
        used = re.findall(r'(?m)^\s*(?:use\s+)?"?([^\s"()]+)"?\s*(?://.*)?$', place.read(f"{folder}/go.work"))
        if module in (folder / each for each in used):
            return folder
    return module
