"""Checks that `suspect` tells a change from reformatting, using Python's own parser and a real formatter.

python benchmarks/fingerprints.py REPOSITORY...
"""

import ast
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path

from tracegraph.git.diffs import edits_along
from tracegraph.git.revisions import contents
from tracegraph.versions.files import code_versions

EDITS = 1000
STYLE = ("--isolated", "--line-length", "60", "--config", "format.quote-style='single'", "--config", "indent-width=2")


def meanings(text: str) -> dict[str, str]:
    """Return the syntax tree, without docstrings, of each function and method whose name is unique."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(getattr(node, "body", None), list):
            node.body = [s for s in node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
        if isinstance(node, ast.Constant):
            node.kind = None
    scopes = [("::", tree), *((f"::{each.name}.", each) for each in tree.body if isinstance(each, ast.ClassDef))]
    found = [(start + f.name, f) for start, scope in scopes for f in scope.body if isinstance(f, ast.FunctionDef)]
    counts = Counter(name for name, _ in found)
    return {name: ast.dump(function) for name, function in found if counts[name] == 1}


def compared(old: str, new: str) -> Counter[tuple[bool, bool]]:
    """Count the functions by whether their syntax tree changed and whether their hash did."""
    try:
        before, after = meanings(old), meanings(new)
    except SyntaxError:
        return Counter()
    was, now = code_versions("a.py", old), code_versions("a.py", new)
    shared = before.keys() & after.keys() & was.keys() & now.keys()
    return Counter((before[name] != after[name], was[name].hash != now[name].hash) for name in shared)


def main(repository: Path) -> None:
    edits = [e for e in edits_along(repository, "HEAD") if e.path.endswith(".py") and e.old_blob and e.blob][:EDITS]
    history, formatted = Counter[tuple[bool, bool]](), Counter[tuple[bool, bool]]()
    for edit in edits:
        history += compared(
            *(each.decode(errors="replace") for each in contents(repository, [edit.old_blob, edit.blob]))
        )
    for text in (path.read_text(errors="replace") for path in repository.rglob("*.py")):
        done = subprocess.run(["ruff", "format", *STYLE, "-"], input=text, capture_output=True, text=True, check=False)
        formatted += compared(text, done.stdout)
    print(
        f"{repository.name}: in {len(edits)} edits, missed {history[True, False]} of "
        f"{history[True, False] + history[True, True]} changed functions, and raised {history[False, True]} of "
        f"{history[False, True] + history[False, False]} unchanged ones; "
        f"after ruff format, raised {formatted[False, True] + formatted[True, True]} of {formatted.total()}"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name in sys.argv[1:]:
        main(Path(name))
