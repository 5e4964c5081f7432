"""The slim distribution, installed in an environment of its own, reaches the verdicts of the full one."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.repositories import Repository
from tracegraph.installation import HOW_TO_COMPLETE

ROOT = Path(__file__).parent.parent
# A process for each command would spend most of the time on imports.
DRIVER = """
import json, sys
from click.testing import CliRunner
from tracegraph.cli import main
results = [CliRunner().invoke(main, command.split()) for command in sys.argv[1:]]
print(json.dumps([(each.exit_code, each.stdout or each.stderr) for each in results]))
"""
REPORTS = ("check", "check --since HEAD^", "coverage --format json", "suspect --format json", "matrix --format csv")


def installed(folder):
    uv = [Path(sys.executable).with_name("uv"), "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    pinned = ["--constraint", ROOT / "constraints.txt"]
    subprocess.run([*uv, "pip", "install", "--python", folder, *pinned, ROOT / "slim"], check=True)
    return folder


def test_the_slim_install_is_small_and_gives_the_same_reports(tmp_path, monkeypatch, run):
    slim = installed(tmp_path / "slim")
    assert sum(each.lstat().st_size for each in slim.rglob("*")) < 320e6
    project = Repository(shutil.copytree(ROOT / "examples/incubator", tmp_path / "incubator"))
    project.commit("Begin", {"reports/junit.xml": '<testsuite><testcase name="test_none"/></testsuite>'})
    spec = (project.path / "spec/software.csv").read_text()
    project.commit("Reopen", {"spec/software.csv": spec.replace("SYS-3,Approved", "SYS-3,Draft")})
    monkeypatch.chdir(project.path)
    commands = ("build", "link", "confirm SW-2 incubator/sensors.py --by Ada", "build", *REPORTS)
    done = subprocess.run([slim / "bin/python", "-I", "-c", DRIVER, *commands], stdout=subprocess.PIPE)
    build, link, confirm, _, *reports = json.loads(done.stdout)
    assert build[0] == confirm[0] == 0 and "Suggested links and vectors were left out" in build[1]
    assert link[0] == 2 and HOW_TO_COMPLETE in link[1]
    assert "draft-has-code: SW-5" in reports[1][1]
    run("build", "--full", "--facts-only")
    for command, (status, printed) in zip(REPORTS, reports, strict=True):
        assert run(*command.split(), status=status).stdout == printed
