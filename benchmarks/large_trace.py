"""Times `check` on a generated project with 10,000 requirements and 30,000 links.

    python benchmarks/large_trace.py FOLDER [--requirements N] [--runs N]

The project is written to FOLDER unless it is there already. One requirement in ten is a system requirement, and each of
the others has a parent, a marked function and a marked test. A table has the remaining links. The code is Python and C,
and the history has 21 commits. The graph holds only facts, since `check` reads nothing that a model made.
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import click

from tracegraph import Project

_PER_FILE = 10
_LATER_COMMITS = 20
_MODELS = {"torch", "lightgbm", "onnxruntime", "sklearn", "sentence_transformers", "tokenizers"}
_CHECK = f"""
import sys
from tracegraph.cli import main
try:
    main(["check"])
finally:
    print("Libraries of models:", sorted(sys.modules.keys() & {_MODELS}), file=sys.stderr)
"""


def python_unit(unit, numbers):
    head = f"LIMIT = {unit}\n\n\ndef _scaled(value):\n    return value * LIMIT\n"
    body = "\n\n# @satisfies SW-{0}\ndef step_{0}(value):\n    return _scaled(value) + {0}\n"
    return {f"src/part_{unit // 30}/unit_{unit}.py": head + "".join(map(body.format, numbers))}


def c_unit(unit, numbers):
    head = f"#define LIMIT_{unit} {unit}\n\nstatic int scaled(int value) {{ return value * LIMIT_{unit}; }}\n"
    body = "\n/* @satisfies SW-{0} */\nint step_{0}(int value)\n{{\n    return scaled(value) + {0};\n}}\n"
    return {f"src/part_{unit // 30}/unit_{unit}.c": head + "".join(map(body.format, numbers))}


def tests_of(unit, numbers):
    head = f"from src.part_{unit // 30} import unit_{unit} as unit\n"
    body = "\n\n# @verifies SW-{0}\ndef test_step_{0}():\n    assert unit.step_{0}(0) == {0}\n"
    return {f"tests/test_unit_{unit}.py": head + "".join(map(body.format, numbers))}


def write(folder, count):
    def save(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def commit(message, day):
        date = f"2024-01-{day:02}T12:00:00Z"
        git = ["git", "-C", folder, "-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", message]):
            subprocess.run([*git, *words], check=True, env=os.environ | {"GIT_COMMITTER_DATE": date})

    def software(known):
        row = "SW-{0},Step {0},The unit shall add {0} to the scaled value.,SYS-{1},Approved,{2}\n"
        rows = (row.format(each, each % systems, "ABCD"[each % 4]) for each in range(known))
        return {"spec/software.csv": "ID,Title,Text,Parent,Status,ASIL\n" + "".join(rows)}

    systems = count // 10
    lower = count - systems
    units = {unit: range(at, min(at + _PER_FILE, lower)) for unit, at in enumerate(range(0, lower, _PER_FILE))}
    more = (f"SW-{each},step_{(each + 1) % lower}\n" for each in range(3 * count - 3 * lower))
    save(
        {
            "tracegraph.toml": 'requirements = ["spec/system.csv", "spec/software.csv"]\n'
            'links = "spec/links.csv"\ntests = "reports/junit.xml"\n',
            ".gitignore": "reports/\n.tracegraph/\n",
            "spec/system.csv": "ID,Text\n" + "".join(f"SYS-{n},The plant shall hold {n}.\n" for n in range(systems)),
            "spec/links.csv": "requirement,function\n" + "".join(more),
        }
    )
    # The last units arrive one in each commit, together with their requirements.
    for unit, numbers in units.items():
        save((c_unit if unit % 3 == 2 else python_unit)(unit, numbers) | tests_of(unit, numbers))
        if (day := unit - len(units) + _LATER_COMMITS + 2) > 0:
            save(software(numbers.stop))
            commit(f"Add unit {unit}", day)
    case = '<testcase classname="tests.test_unit_{}" name="test_step_{}"/>\n'
    cases = "".join(case.format(unit, each) for unit, numbers in units.items() for each in numbers)
    now = datetime.now(UTC).isoformat()
    save({"reports/junit.xml": f'<testsuite name="all" timestamp="{now}">\n{cases}</testsuite>'})


def timed(command):
    """Return the seconds on the clock and of the processors, and the last lines that the command printed."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, sum(after[:2]) - sum(before[:2]), done.stdout.splitlines()[-3:]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--requirements", "count", type=click.IntRange(100), default=10_000)
@click.option("--runs", type=click.IntRange(1), default=5)
def main(folder, count, runs):
    if not folder.exists():
        write(folder, count)
    os.chdir(folder)
    with Project() as project:
        project.build(facts_only=True)
        graph = project.tables()
        print(f"{graph.count('Requirement'):,} requirements and {graph.count('TRACES'):,} links")
    clock, cpu, said = zip(*(timed([sys.executable, "-c", _CHECK]) for _ in range(runs)), strict=True)
    print(*said[-1], sep="\n")
    print(f"First run: {clock[0]:.2f} s, {cpu[0]:.2f} s of CPU")
    print(f"Median of {runs}: {statistics.median(clock):.2f} s, {statistics.median(cpu):.2f} s of CPU")


if __name__ == "__main__":
    main()
