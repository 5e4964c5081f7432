"""`check --since` reports what a change brings, and nothing that it cannot prove old is excused."""

import shutil
import subprocess
import sys

import pytest

from tests.repositories import Repository
from tracegraph import Project, TracegraphError

SETTINGS = 'requirements = "spec.csv"\ntests = "junit.xml"\n'
EXEMPTION = '[[exempt]]\nids = "REQ-3"\nreason = "Later."\n'
SPEC = "id,text\nREQ-1,The pump shall stop.\nREQ-2,The pump shall start.\nREQ-3,The pump shall hum.\n"
PUMP = "def stop(delay=1):\n    # @implements REQ-1\n    return 0\n"
FILES = {
    "tracegraph.toml": SETTINGS + EXEMPTION,
    ".gitignore": "junit.xml\n",
    "spec.csv": SPEC,
    "pump.py": PUMP,
    "valve.py": "def shut():\n    return 1\n",
    "test_pump.py": "from pump import stop\n\n\ndef test_stop():\n    # @verifies REQ-1\n    assert stop() == 0\n",
}


def report(outcome=""):
    case = f'<testcase classname="test_pump" name="test_stop">{outcome}</testcase>'
    return {"junit.xml": f'<testsuite name="all" timestamp="2100-01-01T00:00:00Z">{case}</testsuite>'}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    made = Repository(tmp_path_factory.mktemp("since") / "pump")
    made.commit("Begin", FILES | report())
    return made


@pytest.fixture
def pump(first, tmp_path, monkeypatch):
    """A branch of a project in which REQ-2 and valve.py already have findings."""
    made = Repository(shutil.copytree(first.path, tmp_path / "pump"))
    made.time = first.time
    made.git("checkout", "--quiet", "-b", "topic")
    monkeypatch.chdir(made.path)
    return made


def new(result):
    return sorted((row["rule"], row["subject"]) for row in result.rows if row["new"])


def check(*rules, since="main", **options):
    return Project().check(rules, since=since, **options)


def test_only_what_the_branch_brought_fails_and_nothing_is_left_behind(pump, tmp_path, monkeypatch):
    pump.git("mv", "valve.py", "tap.py")
    pump.commit("Ask for more", {"spec.csv": SPEC + "REQ-4,The pump shall rest.\n"})
    pump.git("checkout", "--quiet", "main")
    pump.commit("Go on meanwhile", {"spec.csv": SPEC.replace("REQ-2,The pump shall start.\n", "")})
    pump.git("checkout", "--quiet", "topic")
    monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "cache"))
    before = sorted(tmp_path.rglob("*"))
    result = check()
    assert new(result) == [("unimplemented", "REQ-4"), ("unverified", "REQ-4")]
    assert (result.base, result.warnings, result.not_run) == (pump.git("rev-parse", "HEAD^"), [], {})
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(("outcome", "rule"), [("<failure/>", "failing"), ("<skipped/>", "unverified")])
def test_an_untracked_report_excuses_nothing_at_the_base(pump, outcome, rule):
    pump.commit("Nothing", report(outcome))
    assert new(check()) == [(rule, "REQ-1")]


def test_a_deleted_test_is_not_excused_by_the_bases_lack_of_a_report(pump):
    pump.commit("Drop the test", {"test_pump.py": FILES["test_pump.py"].replace("@verifies REQ-1", "")})
    assert new(check("unverified")) == [("unverified", "REQ-1")]


def test_where_only_the_report_names_requirements_no_lack_of_a_test_is_old(pump):
    pump.commit("Nothing", {"junit.xml": report('</testcase><testcase name="REQ-3 hums">')["junit.xml"]})
    assert new(check("unverified")) == [("unverified", "REQ-2")]


def test_an_untracked_report_that_is_older_than_the_code_is_stale(pump):
    pump.commit("Change", {"pump.py": PUMP.replace("return 0", "return 1")})
    pump.commit("Nothing", {"junit.xml": report()["junit.xml"].replace("2100-01-01T00", "2024-01-01T01")})
    assert new(check("stale", since="HEAD^")) == [("stale", "REQ-1")]


def test_a_tracked_report_that_failed_at_the_base_is_old(pump):
    base = pump.commit("Keep the report", {".gitignore": None} | report("<failure/>"))
    pump.commit("Nothing")
    assert check("failing", since=base).passed


def test_an_edit_of_the_settings_brings_its_findings_and_is_pointed_out(pump):
    rule = '[[rules]]\nname = "hums"\ncypher = "MATCH (r:Requirement) WHERE r.text CONTAINS \'hum\' RETURN r.id"\n'
    guess = '[[rules]]\nname = "guess"\ncypher = "MATCH (r)-[:CANDIDATE]->() RETURN r.id"\n'
    pump.commit("Be strict", {"tracegraph.toml": SETTINGS + rule + guess})
    result = check()
    assert new(result) == [("hums", "REQ-3"), ("unimplemented", "REQ-3"), ("unverified", "REQ-3")]
    assert list(result.not_run) == ["guess"] and "guess" not in result.rules
    assert result.warnings[0].startswith("This change edits exempt, rules in tracegraph.toml")


def test_a_baseline_applies_and_an_entry_that_the_change_drops_fails(pump):
    baseline = '{"format": 1, "findings": ["unimplemented %s"]}'
    base = pump.commit("Accept", {"tracegraph-baseline.json": baseline % "REQ-2"})
    pump.commit("Swap", {"tracegraph-baseline.json": baseline % "REQ-4", "spec.csv": SPEC + "REQ-4,It shall rest.\n"})
    result = check("unimplemented", since=base)
    assert [(row["subject"], row["new"]) for row in result.rows] == [("REQ-2", True), ("REQ-4", False)]
    assert "edits the baseline" in result.warnings[0]


def test_a_further_change_to_a_suspect_link_is_new(pump):
    with Project(pump.path.parent / "graph") as project:
        project.build(facts_only=True)
        project.confirm("REQ-1", "pump.py::stop", by="Ada")
    pump.commit("Confirm")
    base = pump.commit("Change", {"pump.py": PUMP.replace("return 0", "return 1")})
    pump.commit("Comment", {"pump.py": "# Pumps.\n" + PUMP.replace("return 0", "return 1")})
    assert check("suspect", since=base).passed
    pump.commit("Change again", {"pump.py": PUMP.replace("return 0", "return 2")})
    assert new(check("suspect", since=base)) == [("suspect", "REQ-1 -> pump.py::stop")]


def test_sources_that_only_the_graph_remembers_are_checked_and_untracked_ones_have_no_base(pump):
    base = pump.commit("No settings", {"tracegraph.toml": None})
    pump.commit("Ask for more", {"spec.csv": SPEC + "REQ-4,The pump shall rest.\n"})
    assert "unimplemented" in check(since=base).not_run
    Project().build(requirements="spec.csv", facts_only=True)
    assert new(check("unimplemented", since=base)) == [("unimplemented", "REQ-4")]
    pump.git("rm", "--cached", "spec.csv")
    result = check("unimplemented", since=base)
    assert len(new(result)) == 3 and result.warnings[0].endswith("git does not track spec.csv.")


def test_a_project_in_a_subfolder_has_paths_from_the_top(repository, monkeypatch):
    repository.commit("Begin", {f"lib/{name}": text for name, text in (FILES | report()).items()})
    repository.commit("Ask for more", {"lib/spec.csv": SPEC + "REQ-4,The pump shall rest.\n", "other.py": "a = 1\n"})
    monkeypatch.chdir(repository.path / "lib")
    assert {(row["path"], row["line"]) for row in check(since="HEAD^").rows if row["new"]} == {("lib/spec.csv", 5)}


def test_a_declared_link_is_dated_at_both_sides_and_a_shallow_clone_is_an_error(pump, tmp_path, monkeypatch):
    pump.commit("Reword", {"spec.csv": SPEC.replace("stop.", "stop in 3 s.")})
    pump.commit("Reword again", {"spec.csv": SPEC.replace("stop.", "stop in 300 s.")})
    assert new(check("suspect", since="HEAD^"))[0] == ("suspect", "REQ-1 -> pump.py::stop")
    pump.commit("Nothing")
    assert check("suspect", since="HEAD^").passed
    pump.git("clone", "--quiet", "--depth=2", pump.path.as_uri(), str(tmp_path / "clone"))
    shutil.copy("junit.xml", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    with pytest.raises(TracegraphError, match="lacks the history"):
        check(since="HEAD^")


def test_a_missing_base_is_refused_with_the_way_to_fetch_it(pump, tmp_path, monkeypatch, run):
    pump.commit("One", {"tracegraph.toml": None})
    base = pump.commit("Two")
    pump.commit("Three")
    pump.git("clone", "--quiet", "--depth=1", pump.path.as_uri(), str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    assert (
        "git fetch --unshallow origin main:refs/remotes/origin/main" in run("check", "--since", "main", status=2).output
    )
    assert "--deepen" in run("check", "--since", "HEAD^", status=2).output
    pump.git("-C", str(tmp_path / "clone"), "fetch", "--quiet", "--depth=1", "origin", base, "main:main")
    assert "--deepen" in run("check", "--since", "main", status=2).output
    assert check(since=base).base == base
    with pytest.raises(TracegraphError, match="cannot go with --since"):
        check(update_baseline=True)


@pytest.fixture
def client(repository, monkeypatch):
    """A project with only docs, whose last commit renames a parameter that two samples pass."""
    sample = '```python\nfrom client import fetch\n\nfetch("x", retries=5)\n```\n'
    guide = f"# Guide\n\n{sample}\n## Again\n\n{sample}"
    repository.commit("Begin", {"client.py": "def fetch(url, retries=3):\n    return url\n", "docs/guide.md": guide})
    repository.commit("Rename", {"client.py": "def fetch(url, attempts=3):\n    return url\n"})
    monkeypatch.chdir(repository.path)
    return repository


def test_docs_are_checked_without_a_graph_and_one_dismissal_settles_a_cause(client, run):
    result = check(since="HEAD^")
    assert [(row["path"], row["line"]) for row in result.rows] == [("docs/guide.md", 6), ("docs/guide.md", 14)]
    assert (result.sections, list(result.rules)) == (2, ["removed", "outdated"]) and result.claims >= 2
    assert "unimplemented cannot run" in run("check", "--since", "HEAD^", "--rule", "unimplemented", status=2).output
    run("dismiss", result.rows[0]["group"], "--since", "HEAD^", "--by", "Ada")
    assert check(since="HEAD^").passed
    run("dismiss", result.rows[0]["group"], "--undo", "--by", "Ada")
    assert not check(since="HEAD^").passed and not (client.path / ".tracegraph").exists()


@pytest.mark.parametrize("since", ["HEAD^", None])
def test_fix_edits_a_certain_rename(client, since):
    if since is None:
        Project().build(facts_only=True)
    result = check(since=since, fix=True)
    assert result.passed and result.fixed[0] == "docs/guide.md:6: `retries` is now `attempts`."
    assert (client.path / "docs/guide.md").read_text().count("attempts=5") == 2


def test_notes_come_from_a_graph_that_is_up_to_date_and_fail_nothing(client):
    code = "def fetch(url, attempts=3):\n    return follow_redirect(url) if url.%s else url\n"
    manual = "# Manual\n\n## Redirects\n\n`fetch()` follows a redirect if it is permanent.\n"
    base = client.commit("Follow", {"client.py": code % "is_permanent", "docs/guide.md": manual})
    client.commit("Follow every redirect", {"client.py": code % "is_redirect"})
    assert check(since=base).rows == []
    Project().build(facts_only=True)
    assert [(row["level"], row["path"], row["new"]) for row in check(since=base).rows] == [
        ("note", "docs/guide.md", False)
    ]
    client.commit("Go on", {"client.py": code % "has_moved"})
    result = check(since=base)
    assert result.rows == [] and result.warnings[0].startswith("There are no notes")


def test_a_partial_clone_without_the_old_files_is_refused(client, tmp_path, monkeypatch):
    client.git("config", "uploadpack.allowFilter", "true")
    client.git("clone", "--quiet", "--filter=blob:none", client.path.as_uri(), str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    with pytest.raises(TracegraphError, match="git diff --stat"):
        check(since="HEAD^")
    client.git("-C", str(tmp_path / "clone"), "diff", "--stat", "HEAD^")
    assert not check(since="HEAD^").passed


def test_the_check_of_docs_imports_no_table_library(client):
    script = "import sys, tracegraph.cli; tracegraph.Project().check(since='HEAD^'); sys.exit('polars' in sys.modules)"
    subprocess.run([sys.executable, "-P", "-c", script], check=True)
