"""Finds the code that a test runner loads by its configuration or by convention, so that no test imports it."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from posixpath import basename, dirname, join, normpath, splitext

import polars as pl

from tracegraph.paths import is_support

SCRIPT_CONFIGURATION = (
    r"(jest|vitest|vite|babel|playwright|ava|karma)([.-][\w.-]+)?\.(config|conf|workspace)(\.\w+)+|jest-[\w-]+\.json"
    r"|\.(mocharc|babelrc|swcrc)(\.\w+)?"
)
_SCRIPTS_BESIDE = ("package.json", "jest.config.json", *(f".mocharc.{each}" for each in "json jsonc yml yaml".split()))
_PYTHON_BESIDE = ("pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg")
_RUNNERS = re.compile(r"jest|mocha|ava|vitest|tap")
_WORD = re.compile(r"(?<![\w!*@./-])[\w@./-]++(?!\*)")
_PLUGINS = re.compile(r"(?<![\w-])-p[\s\"',]*+([\w.]+)|pytest11([^\[]*+)")
_NO_TEST_IN_IT = ~pl.col("is_marked").any().over("file")


def loaded_by_runner(elements: pl.DataFrame, read: Callable[[str], str]) -> Iterator[tuple[int, list[int]]]:
    """Yield each set-up file, plugin, configuration and manual mock, with the files that it may affect."""
    for family, find in (("TypeScript", _scripts), ("Python", _plugins)):
        own = elements.filter(family=family)
        tests = own.filter("is_test", kind="file")
        files = dict(own.filter(_NO_TEST_IN_IT, kind="file").select("path", "node").iter_rows())
        folders = {str(each) for path in tests["path"] for each in PurePosixPath(path).parents}
        for path, folder in sorted(set(find(sorted(files), sorted(folders), read))):
            below = tests.filter(pl.col("path").str.starts_with(f"{folder}/"))
            yield files[path], (below if below.height else tests)["node"].to_list()
    yield from _mocks(elements.filter(kind="file", family="TypeScript"))


def _scripts(files: list[str], folders: list[str], read: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Yield each file that a configuration names, with the folder whose tests it is for."""
    by_name = {splitext(path)[0]: path for path in files} | {path: path for path in files}
    by_name |= {
        dirname(path): path
        for path in files
        if basename(path).startswith("index.") and ("setup" in path.lower() or is_support(path))
    }
    coded = [path for path in files if re.fullmatch(SCRIPT_CONFIGURATION, basename(path))]
    # Create React App loads this file by its name.
    yield from ((path, dirname(path)) for path in files if basename(path).startswith("setupTests."))
    for path in (*coded, *(f"{folder}/{name}" for folder in folders for name in _SCRIPTS_BESIDE)):
        text = _about_tests(read(path)) if path.endswith("/package.json") else read(path)
        folder = dirname(path)
        yield from [(path, folder)] * (path in coded)
        for word in set(_WORD.findall(text.replace("<rootDir>", "."))):
            # The root that a path starts from may be set to a folder above.
            named = (normpath(join(each, word.lstrip("/"))) for each in PurePosixPath(path).parents)
            if ("/" in word or "." in word) and (found := next(filter(None, map(by_name.get, named)), None)):
                yield found, folder


def _about_tests(manifest: str) -> str:
    """Return the parts of a package.json that set up a runner or start one."""
    try:
        parts = json.loads(manifest)
        commands = [each for each in parts.get("scripts", {}).values() if _RUNNERS.search(each) or "--test" in each]
        return json.dumps([commands, [part for key, part in parts.items() if _RUNNERS.fullmatch(key)]])
    except (ValueError, AttributeError, TypeError, RecursionError):
        return manifest


def _plugins(files: list[str], folders: list[str], read: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Yield each module that pytest is told to load as a plugin, which then serves all tests."""
    texts = (read(f"{folder}/{name}") for folder in folders for name in _PYTHON_BESIDE)
    listed = " ".join(part for text in texts for found in _PLUGINS.findall(text) for part in found)
    modules = {each.replace(".", "/") for each in re.findall(r"[\w.]+", listed)}
    endings = tuple(f"/{each}{end}" for each in modules for end in (".py", "/__init__.py"))
    yield from ((path, ".") for path in files if f"/{path}".endswith(endings))


def _mocks(files: pl.DataFrame) -> Iterator[tuple[int, list[int]]]:
    """A manual mock stands in for the module beside its folder, or else for a library in every test."""
    modules = {splitext(path)[0]: node for path, node in files.select("path", "node").iter_rows()}
    for path, node in modules.items():
        if (real := f"/{path}".replace("/__mocks__/", "/")[1:]) != path:
            yield node, [modules[real]] if real in modules else files.filter("is_test")["node"].to_list()
