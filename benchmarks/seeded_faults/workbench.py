"""A copy of a project, in which one change at a time is committed and checked by both tools."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

from lxml import etree
from projects import output_of
from sites import Sites

_REPORTS, _CLEAN = "test-reports", "clean"


class Workbench:
    def __init__(self, project, clones, reports, peers, work):
        self.project, self.folder = project, work / project.name
        self._peers, self._saved = peers, work / f"{project.name}-clean"
        self._reports, findings = self._saved / _REPORTS, self._saved / "findings.json"
        if not findings.exists():
            self._import(clones / project.name)
        self._reset()
        self.sites = Sites(project, self.folder, self._git("ls-files").splitlines())
        if not findings.exists():
            self._add_reports(reports / project.name)
            before = self._findings()
            for name in (_REPORTS, ".tracegraph"):
                shutil.copytree(self.folder / name, self._saved / name)
            findings.write_text(json.dumps(before, indent=1))
        self.before = list(map(Counter, json.loads(findings.read_text())))

    def new_findings(self, change):
        """Return the failing findings that a change adds: first those of the project's tool, then Tracegraph's."""
        self._reset()
        for name in (_REPORTS, ".tracegraph"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
            shutil.copytree(self._saved / name, self.folder / name)
        texts = {}
        for (path, start, end), new in sorted(change.edits, reverse=True):
            text = texts.get(path, self.sites.texts.get(path, ""))
            texts[path] = text[:start] + new + text[end:]
        for path, text in texts.items():
            (self.folder / path).write_bytes(text.encode("latin-1"))
        self._commit(datetime.now(UTC) + timedelta(days=2))
        if change.outcome:
            self._set_outcome(*change.outcome)
        if change.stamp != "keep":
            (self.folder / _REPORTS / "reports.stamp").unlink()
        if change.stamp == "renew":
            self._run("tracegraph", "stamp", "--force")
        return [list(now - before) for now, before in zip(self._findings(), self.before, strict=True)]

    def has_result(self, test):
        return any(self._set_in(file.read_bytes(), test, "missing") for file in self._files_with(test))

    def _import(self, clone):
        """Make a repository whose one commit has the project's files and Tracegraph's settings."""
        for each in (self.folder, self._saved):
            shutil.rmtree(each, ignore_errors=True)
        self.folder.mkdir(parents=True)
        files = subprocess.run(["git", "archive", self.project.commit], cwd=clone, capture_output=True, check=True)
        subprocess.run(["tar", "-x"], cwd=self.folder, input=files.stdout, check=True)
        if moved := self.project.moved:
            for file in list((self.folder / moved[0]).iterdir()):
                file.rename(self.folder / moved[1] / file.name)
        (self.folder / "tracegraph.toml").write_text(f'tests = "{_REPORTS}"\n{self.project.settings}')
        self._git("init", "-q")
        (self.folder / ".git/info/exclude").write_text(f"/{_REPORTS}/\n/.tracegraph/\n")
        self._commit(datetime(2020, 1, 1, tzinfo=UTC))
        self._git("tag", _CLEAN)

    def _add_reports(self, reports):
        if self.project.report:
            (self.folder / _REPORTS).mkdir()
            (self.folder / _REPORTS / "generated.xml").write_text(self.project.report(self.sites))
        else:
            shutil.copytree(reports, self.folder / _REPORTS)
        self._run("tracegraph", "stamp")

    def _reset(self):
        self._git("reset", "-q", "--hard", _CLEAN)
        self._git("clean", "-qfd")

    def _findings(self):
        return [Counter(self.project.check(self.folder, self._peers)), Counter(self._tracegraph())]

    def _tracegraph(self):
        """A source that the build refuses fails the pipeline too, and its error is the finding."""
        status, said = output_of(self.folder, "tracegraph", "build", "--facts-only")
        if status:
            return [said[said.rfind("Error") :]]
        done = subprocess.run(["tracegraph", "check", "--format", "json"], cwd=self.folder, capture_output=True)
        if done.returncode > 1:
            return [done.stderr.decode()]
        return [f"{row['rule']}: {row['subject']}: {row['message']}" for row in json.loads(done.stdout) if row["new"]]

    def _files_with(self, test):
        return [each for each in sorted(self._reports.rglob("*.xml")) if test.name.encode() in each.read_bytes()]

    def _set_outcome(self, test, outcome):
        for file in self._files_with(test):
            if content := self._set_in(file.read_bytes(), test, outcome):
                (self.folder / _REPORTS / file.relative_to(self._reports)).write_bytes(content)

    @staticmethod
    def _set_in(content, test, outcome):
        """Return a report as its runner would have written it with that outcome, or None if it lacks the test."""
        root, stem = etree.fromstring(content), PurePosixPath(test.path).stem
        cases = [each for each in root.iter("testcase") if stem in re.split(r"[.$]", each.get("classname"))]
        if test.path.endswith(".c"):
            cases = [each for each in cases if f"Test {test.name} result" in each.findtext("system-out")]
        else:
            cases = [each for each in cases if re.match(r"\w*", each.get("name"))[0] == test.name]
        for case in cases if outcome == "missing" else cases[-1:]:
            suite, total, step = case.getparent(), {"failure": "failures"}.get(outcome, outcome), 1
            if test.path.endswith(".c"):
                output = case.find("system-out")
                new = f"Test {test.name} result = !!! FAILED !!!\n" * (outcome == "failure")
                output.text = re.sub(rf"(?m)^.*[Tt]est {test.name} (result|\.\.\.).*\n", new, output.text)
                if outcome == "missing":
                    continue
                case.set("status", "fail")
            if outcome == "missing":
                suite.remove(case)
                total, step = "tests", -1
            else:
                etree.SubElement(case, outcome)
            suite.set(total, str(int(suite.get(total)) + step))
        return etree.tostring(root) if cases else None

    def _commit(self, time):
        self._git("add", "--all")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{time:%Y-%m-%dT%H:%M:%SZ}")
        self._git("commit", "-q", "--allow-empty", "-m", "Edit", **dates)

    def _git(self, *words, **variables):
        return self._run("git", "-c", "user.name=Ada", "-c", "user.email=ada@example.org", *words, **variables)

    def _run(self, *command, **variables):
        done = subprocess.run(command, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(command)} failed in {self.folder}: {done.stderr}")
        return done.stdout
