"""What commits changed, under today's names."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import polars as pl

from tracegraph.loaders.history.diffs import Diff
from tracegraph.loaders.history.headers import parameter_types

_SIGNATURE = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)(?=(?:#\d+)?$)")
_NUMBER = re.compile(r"#\d+$")
_BETWEEN_NAMES = re.compile(r"\([^()]*\)|#\d+")


def current_names(diffs: Mapping[str, Diff], at_head: Sequence[str]) -> dict[str, tuple[list[str], list[str]]]:
    """Each commit's paths and definitions as HEAD names them. `diffs` runs from the newest to the oldest."""
    today = _first_guess(diffs, at_head)
    renamed: dict[str, str] = {}

    def moved(definition: str) -> str | None:
        path, _, name = definition.rpartition("::")
        return f"{today[path]}::{name}" if path in today else None

    current = {}
    for sha, diff in diffs.items():
        paths = {today[path] for path in diff.paths if path in today and diff.renames.get(path) != ""}
        definitions = {renamed.get(name, name) for name in map(moved, diff.definitions) if name}
        current[sha] = sorted(paths), sorted(definitions)
        if not diff.renames:
            continue
        changed = set(diff.paths)
        files = {old: today.get(new) for old, new in diff.renames.items() if not new or new in changed}
        pairs = [(moved(old), moved(new)) for old, new in diff.renames.items() if old not in files]
        renamed |= {old: renamed.get(new, new) for old, new in pairs if old and new}
        for old in files:
            # Before this the name belonged to a file that is gone, or that lives on under another name.
            today.pop(old, None)
        today |= {old: path for old, path in files.items() if path}
    return current


def _first_guess(diffs: Mapping[str, Diff], at_head: Sequence[str]) -> dict[str, str]:
    """A branch begun before a rename may change the old name after it."""
    today = {path: path for path in at_head}
    renamed = {old: new for diff in reversed(list(diffs.values())) for old, new in diff.renames.items() if new}
    for old_path in renamed:
        latest, seen = old_path, set()
        while latest not in today and latest in renamed and latest not in seen:
            seen.add(latest)
            latest = renamed[latest]
        if latest in today:
            today.setdefault(old_path, today[latest])
    return today


def changed_elements(commits: pl.DataFrame, elements: pl.DataFrame) -> pl.DataFrame:
    """Each commit as `source`, beside each file, method and function that it changed as `target`."""
    files = commits.select(source="id", target="current_paths").explode("target").drop_nulls()
    changes = commits.select(source="id", name="current_definitions").explode("name").drop_nulls()
    found = elements_named(changes["name"].unique().to_list(), elements)
    targets = pl.DataFrame(found, schema={"name": pl.String, "target": pl.String}, orient="row")
    return pl.concat([files, changes.join(targets, on="name").select("source", "target").unique()])


def elements_named(definitions: Sequence[str], elements: pl.DataFrame) -> list[tuple[str, str]]:
    """Each definition beside the id of its function. Among namesakes, its owners and then its parameters decide."""
    namesakes: dict[tuple[str, str], list[str]] = defaultdict(list)
    functions = elements.filter(pl.col("kind").is_in(["method", "function"])).select("path", "name", "id")
    for path, name, identity in functions.iter_rows():
        namesakes[path, name].append(identity)
    found = []
    for definition in definitions:
        path, _, name = definition.rpartition("::")
        ids = namesakes.get((path, name.partition("(")[0].rpartition(".")[2]), [])
        if ids == [definition]:
            found.append((definition, definition))
        elif ids:
            fits = [_fit(name, identity[len(path) + 2 :]) for identity in ids]
            best = [identity for identity, fit in zip(ids, fits, strict=True) if fit[0] and fit == max(fits)]
            # Definitions that differ only in their number, as a property's getter and setter do, are one function.
            if len({_NUMBER.sub("", identity) for identity in best}) == 1:
                found += [(definition, identity) for identity in best]
    return found


def _fit(one: str, other: str) -> tuple[int, bool, bool]:
    """How far two names of namesakes agree: in their owners, their parameters' types, and the number of those."""
    (owners, types), (other_owners, other_types) = _parts(one), _parts(other)
    nearness = 2 if owners == other_owners else int(owners[-1:] == other_owners[-1:] or not (owners and other_owners))
    return nearness, types == other_types, len(types) == len(other_types)


def _parts(name: str) -> tuple[list[str], tuple[str, ...]]:
    signature = _SIGNATURE.search(name)
    owners = _BETWEEN_NAMES.sub("", name[: signature.start()] if signature else name).split(".")[:-1]
    return owners, parameter_types(signature[1]) if signature else ()
