"""The three projects: how each writes its requirements and markers, and how its own tool is run."""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path


@dataclass(frozen=True)
class Project:
    """`requirement` matches one whole item, with the groups `id` and `text`. `marker` has the group `ids`.

    `code` and `tests` match the paths of the traced files. `check` returns the failing findings of the project's tool.
    """

    name: str
    tool: str
    commit: str
    settings: str
    documents: str
    requirement: str
    parent: str | None
    marker: str
    code: str
    tests: str
    check: Callable[[Path, Path], list[str]]
    attribute: tuple[str, str] | None = None
    """A pattern in a requirement, and the replacement that sets its status back to a draft."""
    malformed: tuple[str, str] = ("", "")
    """The same, for a slip after which the requirement has no valid id."""
    moved: tuple[str, str] | None = None
    """A folder whose files are put in another, where the project's tool would otherwise not read them."""
    report: Callable[..., str] | None = None
    """Generates a test report from the project's sites, where its tests are too slow to run."""


def output_of(folder, *command):
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.returncode, re.sub(r"\x1b\[[\d;]*m", "", done.stdout)


def _openfasttrace(folder, peers):
    """Trace the paths that the project's own script names. Each defect is a paragraph that starts with `not ok`."""
    paths = re.findall(r'(?m)^ +"\$base_dir/([^"]+)"', (folder / "oft-self-trace.sh").read_text())
    jar = next((peers / "openfasttrace").glob("*.jar"))
    status, said = output_of(folder, "java", "-XX:TieredStopAtLevel=1", "-jar", jar, "trace", *paths)
    return re.split(r"(?m)^(?=not ok)", said) if status else []


def _junit_5_passes(sites):
    """List a pass, as Surefire names it, for each test of each class that is not abstract, inherited tests included."""
    paths = [each for each in sites.paths(r".*\.java") if "org.junit" in sites.texts[each] or "/src/test/" in each]
    by_name, cases = {Path(each).stem: each for each in paths}, []
    for path in (each for each in paths if f"abstract class {Path(each).stem}" not in sites.texts[each]):
        qualified = path.rpartition("/java/")[2].removesuffix(".java").replace("/", ".")
        while path:
            for test in sites.functions(path):
                if re.search(r"@(Parameterized|Repeated)?Test\b", test.text):
                    cases.append(
                        f'<testcase classname="{"$".join([qualified, *test.classes[1:]])}" name="{test.name}"/>'
                    )
            base = re.search(rf"class {Path(path).stem}\b[^{{]*?\bextends (\w+)", sites.texts[path])
            path = base and by_name.get(base[1])
    cases, now = list(dict.fromkeys(cases)), datetime.now(UTC).isoformat()
    return f'<testsuite timestamp="{now}" tests="{len(cases)}" failures="0" skipped="0">{"".join(cases)}</testsuite>'


def _strictdoc(folder, peers):
    """An export builds the whole traceability index, sources included, and stops at the first error."""
    options = ("--formats=json", "--no-parallelization", "--output-dir", folder.parent / "strictdoc-output")
    status, said = output_of(folder, peers / "strictdoc/bin/strictdoc", "export", ".", *options)
    return [said[max(said.lower().find("error"), 0) :]] if status else []


def _azure(folder, peers):
    """Azure has two checkers: one for coverage, and one that compares each marker's text with its requirement's."""
    _, coverage = output_of(folder, "mono", peers / "traceabilitytool/traceabilitytool.exe", ".")
    checks = ("srs_consistency", "srs_uniqueness", "srs_format", "test_spec_tags")
    validator = peers / "repo_validator/repo_validator_rs"
    _, texts = output_of(
        folder, validator, "--repo-root", ".", *(word for each in checks for word in ("--check", each))
    )
    found = re.findall(r"(?m)^SRS.*", coverage) + re.findall(r"(?m)\[ERROR\].*", texts)
    return [re.sub(r"(?<=\.[ch])[:,]\d+|(?<=\.md):\d+", "", each) for each in found]


PROJECTS = (
    Project(
        name="openfasttrace",
        tool="OpenFastTrace",
        commit="0f299c0d0af243928cee4e18394de9b169377053",
        settings='requirements = "doc/spec"\n',
        documents=r"doc/spec/.*\.md",
        requirement=r"(?m)^#+ .*\n+`(?P<id>\w+~[\w.-]+~\d+)`\n+(?P<text>(?:.+\n)*?.+)\n\n(?:(?!#).*\n)*",
        parent=r"(?m)^[*+-] \[?`?(\w+~[\w.-]+~\d+)",
        marker=r"\[\w+ ?-> ?(?P<ids>\w+~[\w.-]+~\d+)\]",
        code=r".*/src/main/.*\.java|\.github/workflows/.*",
        tests=r".*/src/test/java/.*\.java",
        check=_openfasttrace,
        report=_junit_5_passes,
        attribute=(r"(~\d+`\n)", r"\1Status: draft\n"),
        malformed=(r"~(\d+`\n)", r"-\1"),
    ),
    Project(
        name="strictdoc",
        tool="StrictDoc",
        commit="91374db4ee06e57e976f946874f51717270dda09",
        settings='requirements = ["docs/strictdoc_20_l1_system_requirements.sdoc", '
        '"docs/strictdoc_21_l2_high_level_requirements.sdoc", "docs/strictdoc_22_l3_low_level_requirements.sdoc"]\n'
        'exclude = ["tests/integration/", "tests/end2end/", "tests/unit_server/", "tests/fuzz/", "developer/"]\n',
        documents=r"docs/strictdoc_2[012]_.*\.sdoc",
        requirement=r"(?m)^\[REQUIREMENT\]\nMID: .*\nUID: (?P<id>.*)\n(?:[A-Z_]+: .*\n)*?STATEMENT: >>>\n"
        r"(?P<text>(?s:.*?))\n<<<\n(?:(?!\[).*\n)*",
        parent=r"TYPE: Parent\n  VALUE: (.*)",
        marker=r"@relation\((?P<ids>[^()]*?), scope=\w+[^()]*\)",
        code=r"strictdoc/.*\.(py|js|rst)|tasks\.py|pyproject\.toml|\.github/workflows/.*",
        tests=r"tests/unit/.*\.py",
        check=_strictdoc,
        attribute=("STATUS: Active", "STATUS: Draft"),
        malformed=(r"UID: .*\n", ""),
    ),
    Project(
        name="azure-umqtt-c",
        tool="Azure's checkers",
        commit="36feb2d89ba08386d12b8999d52933bb15c880b6",
        settings='requirements = "devdoc"\n'
        "[patterns]\nids = ['SRS_[A-Z_]+_\\d+_\\d+']\nmarkers = ['Codes_{id}', 'Tests_{id}']\n",
        documents=r"devdoc/.*\.md",
        requirement=r"(?m)^\*\*(?P<id>SRS_\w+): \[\*\* ?(?P<text>.*?) ?\*\*\]\*\*.*\n",
        parent=None,
        marker=r"(?:Codes|Tests)_(?P<ids>SRS_[A-Z_]+_\d+_\d+)",
        code=r"(src|inc)/.*\.[ch]",
        tests=r"tests/.*\.c",
        check=_azure,
        malformed=(r"_(\d+): ", r" \1: "),
        moved=("devdoc/requirement_docs", "devdoc"),
    ),
)
