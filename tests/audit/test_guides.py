"""The pages that use the incubator example, run as a reader types them and with the real models."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.audit.conftest import EXAMPLE
from tracegraph.cli import main

DOCS = EXAMPLE.parents[1] / "docs"
PROGRESS = re.compile(r"(?m)^.*: [\d.]+ s\n")
# Hashes and times differ from run to run, and the widths of a table's columns do not matter.
VARYING = {r"\b[0-9a-f]{10}\b": "HASH", r"\d{4}-\d\d-\d\d(T[\d:.+]+)?": "TIME", "─+": "─", " +": " ", "(?m) $": ""}


def examples(page):
    """Yield each command of the `sh` and `console` blocks, with the output that the page shows for it."""
    for language, block in re.findall(r"```(sh|console)\n(.*?)```", page, re.S):
        if language == "sh":
            yield from ((command, "...\n") for command in block.splitlines())
        else:
            yield from (each.split("\n", 1) for each in re.split(r"(?m)^\$ ", block)[1:])


def shows(shown, printed):
    """Return whether `shown` is the printed text, where a line of `...` stands for any lines."""
    for pattern, constant in VARYING.items():
        shown, printed = (re.sub(pattern, constant, text) for text in (shown, printed))
    lines = (r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return re.fullmatch("".join(lines), printed) is not None


def follow(page):
    for command, shown in examples(page):
        if command.startswith("tracegraph "):
            result = CliRunner().invoke(main, shlex.split(command, comments=True)[1:], catch_exceptions=False)
            assert result.exit_code == int(command.partition("# exits ")[2] or 0), result.output
            # `output` interleaves both streams, but misses the bytes that `export` writes.
            printed = PROGRESS.sub("", result.output or result.stdout)
        else:
            printed = subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout
        assert shows(shown, printed), f"{command} printed:\n{printed}"


def start_in(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (folder.parent / "gitconfig").write_text("[user]\nname = Ada Park\nemail = ada@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder.parent / "gitconfig"))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The example after the first section of the safety guide, from which the other pages start."""
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("guide") / "incubator")
    with pytest.MonkeyPatch.context() as monkeypatch:
        start_in(folder, monkeypatch)
        follow((DOCS / "guide-safety.md").read_text().split("\n## ")[1])
    return folder


@pytest.mark.parametrize("guide", ["guide-safety.md", "guide-maintainer.md"])
def test_a_guide_runs_as_written(guide, tmp_path, monkeypatch):
    start_in(shutil.copytree(EXAMPLE, tmp_path / "incubator"), monkeypatch)
    follow((DOCS / guide).read_text())


@pytest.mark.parametrize(
    "page",
    [
        "ci.md",
        "decisions.md",
        "declared-links.md",
        "change-control.md",
        "reports.md",
        "requirement-status.md",
        "requirements.md",
        "test-reports.md",
        "export.md",
        "security.md",
    ],
)
def test_a_page_shows_what_its_commands_print(page, built, tmp_path, monkeypatch):
    start_in(shutil.copytree(built, tmp_path / "incubator"), monkeypatch)
    follow((DOCS / page).read_text())


def test_only_a_line_of_dots_hides_output():
    assert shows("...\nPassed.\n", "Reading\nPassed.\n")
    assert not shows("Passed.\n", "Reading\nPassed.\n")
    assert not shows("...\nFailed: 1 suspect.\n", "Failed: 2 suspect.\n")
