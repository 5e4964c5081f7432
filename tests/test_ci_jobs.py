"""The scripts of the GitHub action and the GitLab job, run as their servers run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.repositories import Repository

ROOT = Path(__file__).parent.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
JOB = yaml.safe_load((ROOT / "templates/gitlab-ci.yml").read_text())["tracegraph"]
CODE = "def fetch(url, retries=3):\n    return url\n"
GUIDE = '# Guide\n\n```python\nfrom client import fetch\n\nfetch("x", retries=5)\n```\n'
TEST_MERGE = "refs/pull/1/merge"


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A pull request that makes a doc false, GitHub's merge of it, and a target branch that has moved on."""
    made = Repository(tmp_path_factory.mktemp("origin"))
    made.commit("Begin", {"client.py": CODE, "docs/guide.md": GUIDE})
    made.git("checkout", "--quiet", "-b", "topic")
    made.commit("Rename", {"client.py": CODE.replace("retries", "attempts")})
    made.commit("More")
    made.git("checkout", "--quiet", "--detach", "main")
    made.git("merge", "--quiet", "--no-ff", "-m", "Merge", "topic")
    made.git("update-ref", TEST_MERGE, "HEAD")
    made.git("checkout", "--quiet", "main")
    made.commit("Later")
    return made


def run_in_checkout(origin, ref, folder, script, depth, **variables):
    checkout = Repository(folder)
    checkout.git("remote", "add", "origin", origin.path.as_uri())
    checkout.git("fetch", "--quiet", *depth, "origin", origin.git("rev-parse", ref))
    checkout.git("checkout", "--quiet", "FETCH_HEAD")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | variables
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=environment, capture_output=True)


def action(origin, ref, tmp_path, **variables):
    step = ACTION["runs"]["steps"][-1]
    usual = {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_REF": TEST_MERGE, "GITHUB_BASE_REF": "main"}
    usual |= {"GITHUB_SHA": origin.git("rev-parse", TEST_MERGE), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    usual |= {"GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(tmp_path)}
    variables = dict.fromkeys(step["env"], "") | usual | variables
    return run_in_checkout(origin, ref, tmp_path / "work", step["run"], ["--depth=1"], **variables)


@pytest.mark.parametrize("ref", [TEST_MERGE, "topic"])
def test_the_action_fetches_the_base_of_a_shallow_checkout_and_annotates_the_doc(origin, ref, tmp_path):
    done = action(origin, ref, tmp_path, OUTPUT="a $(b).sarif\n")
    assert done.returncode == 1, done.stderr
    assert done.stdout.startswith(b"::error file=docs/guide.md,line=6,")
    assert origin.git("rev-parse", "--short=7", "topic^").encode() in done.stdout
    assert "docs/guide.md" in (tmp_path / "summary").read_text() and (tmp_path / "work/a $(b).sarif").exists()


def test_the_action_checks_a_push_to_a_new_branch_against_the_default_one(origin, tmp_path):
    push = {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/heads/topic", "GITHUB_BASE_REF": ""}
    assert action(origin, "topic", tmp_path, **push, EARLIER="0" * 40, DEFAULT_BRANCH="main").returncode == 1


@pytest.mark.parametrize("variables", [{"SINCE": "no such; branch"}, {"GITHUB_EVENT_NAME": "pull_request_target"}])
def test_the_action_refuses_what_it_cannot_compare(origin, tmp_path, variables):
    done = action(origin, TEST_MERGE, tmp_path, **variables)
    assert (done.returncode, done.stdout[:7]) == (2, b"::error")


def test_no_expression_reaches_a_shell_as_text():
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


def test_the_gitlab_job_writes_the_report_that_it_uploads(origin, tmp_path):
    variables = JOB["variables"] | {"CI_PROJECT_DIR": str(tmp_path), "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""}
    variables["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = origin.git("rev-parse", "main^")
    assert run_in_checkout(origin, "topic", tmp_path, "\n".join(JOB["script"]), [], **variables).returncode == 1
    [entry] = json.loads((tmp_path / JOB["artifacts"]["reports"]["codequality"]).read_text())
    assert entry["location"] == {"path": "docs/guide.md", "lines": {"begin": 6}}
