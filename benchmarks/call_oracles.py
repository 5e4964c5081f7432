"""Checks the CALLS edges against independent oracles. A call is right only if its exact target is.

python benchmarks/call_oracles.py java FOLDER     # sources that javac compiles with no class path
python benchmarks/call_oracles.py python FOLDER   # needs jedi, from the `benchmarks` extra
"""

import argparse
import ast
import random
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder

Calls = set[tuple[str, str]]
Member = tuple[str, str, str]
"""A `Member` is a class's binary name, a method's name, and the method's descriptor."""
_PRIMITIVES = dict(zip("BCDFIJSZ", "byte char double float int long short boolean".split(), strict=True))
_PYTHON_CALLERS = 600


class Code:
    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)
        tables = load_code(self.folder).tables
        self.calls: Calls = set(tables["CALLS"].select("source", "target").rows())
        self.files: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for element in tables["CodeElement"].iter_rows(named=True):
            if element["kind"] != "package":
                self.files[element["path"]].append(element)

    def at(self, path: str, line: int, name: str | None = None) -> str | None:
        """Return the innermost element around a line, or the innermost one with that name."""
        around = [e for e in self.files[path] if e["start_line"] <= line <= e["end_line"] and name in (None, e["name"])]
        # In Python, what `self.x = f()` calls is called by the method.
        around = [e for e in around if e["kind"] in ("method", "function") and path.endswith(".py")] or around
        return max(around, key=lambda e: (e["start_line"], len(e["id"])))["id"] if around else None


def java_calls(code: Code) -> tuple[Calls, Calls]:
    """Return our calls, and those in javac's bytecode, which include lambdas and method references."""
    paths = [path for path in code.files if path.endswith(".java")]
    parents: dict[str, list[str]] = {}
    declared: dict[Member, str | None] = {}
    invoked: list[tuple[str | None, Member]] = []
    for listing in _class_listings([code.folder.base / path for path in paths]):
        name = re.search(r"this_class: .*// (\S+)", listing)[1]
        source = name.rpartition("/")[0] + "/" + re.search(r'SourceFile: "(.*)"', listing)[1]
        path = next(each for each in paths if each.endswith(source.lstrip("/")))
        header = re.sub(
            r"<[^<>]*>", "", re.sub(r"<[^<>]*>", "", re.sub(r"<[^<>]*>", "", listing.split("minor version")[0]))
        )
        parents[name] = [
            each.replace(".", "/") for each in re.findall(r"(?:extends |implements |, ?)([\w.$]+)", header)
        ]
        handles = re.findall(r"^  \d+: #.*\n(?:    .*\n)*", listing.partition("BootstrapMethods:")[2], re.MULTILINE)
        for method in re.finditer(
            r"^  \S[^\n]*?([\w$.]+\(|\{\};)[^\n]*\n    descriptor: (\(\S+)\n(?:    .*\n)*", listing, re.M
        ):
            own = method[1][:-1]
            member = (name, "<init>" if "." in own else own, method[2])
            lines = sorted((int(at), int(line)) for line, at in re.findall(r"line (\d+): (\d+)", method[0]))
            if "ACC_BRIDGE" in method[0]:
                continue
            declared[member] = _java_element(code, path, member, [line for _, line in lines])
            for at, kind, text in re.findall(r"(\d+): invoke\w+ .*// (\w+) (\S+)", method[0]):
                if kind == "InvokeDynamic":
                    text = [*re.findall(r"REF_\w+ (\S+)", handles[int(text[1:].partition(":")[0])])][-1]
                owner, _, called = text.replace('"', "").partition(":")[0].rpartition(".")
                line = [line for start, line in lines if start <= int(at)][-1]
                invoked.append((code.at(path, line), (owner or name, called, text.partition(":")[2])))

    def declaration(member: Member) -> str | None:
        lineage = [member[0]]
        for each in lineage:
            lineage += parents.get(each, [])
        return next((declared[key] for each in lineage if (key := (each, *member[1:])) in declared), None)

    truth = {(caller, target) for caller, member in invoked if caller and (target := declaration(member))}
    return {call for call in code.calls if ".java" in call[0]}, truth


def _class_listings(sources: list[Path]) -> list[str]:
    with tempfile.TemporaryDirectory() as classes:
        subprocess.run(
            ["javac", "-g", "-nowarn", "-proc:none", "-encoding", "ISO-8859-1", "-d", classes, *sources], check=True
        )
        output = subprocess.check_output(
            ["javap", "-v", "-p", *Path(classes).rglob("*.class")], text=True, errors="replace"
        )
    return re.split(r"^Classfile ", output, flags=re.MULTILINE)[1:]


def _java_element(code: Code, path: str, member: Member, lines: list[int]) -> str | None:
    """Find a method's element by its lines. An abstract method has none, so its name and parameters are used."""
    owner, name, descriptor = member
    simple = re.split(r"[/$]", owner)[-1]
    if lines:
        found = code.at(path, max(lines) if name != "<init>" else lines[-1], simple if name == "<init>" else name)
        return found if found and found.endswith(")") else None
    parameters = re.findall(r"(\[*)(L[^;]+|\w);?", descriptor[1 : descriptor.index(")")])
    types = [_PRIMITIVES.get(each, re.split(r"[/$]", each)[-1]) + "[]" * len(array) for array, each in parameters]
    namesakes = [
        e["id"] for e in code.files[path] if e["qualified_name"].endswith(f".{simple}.{name}") and e["kind"] == "method"
    ]
    written = {each: [part for part in each.rpartition("(")[2][:-1].split(",") if part] for each in namesakes}
    fitting = [each for each in namesakes if len(written[each]) == len(types)]
    return max(fitting, key=lambda each: sum(a == b for a, b in zip(written[each], types, strict=True)), default=None)


def python_calls(code: Code) -> tuple[Calls, Calls]:
    """Return our calls and jedi's, for a sample of callers. jedi names no constructors, so those are left out."""
    import jedi

    base, sites = code.folder.base, defaultdict(list)
    for path in sorted(path for path in code.files if path.endswith(".py")):
        for line, column in _call_sites((base / path).read_text()):
            sites[code.at(path, line)].append((path, line, column))
    callers = set(random.Random(0).sample(sorted(sites), min(len(sites), _PYTHON_CALLERS)))
    project, scripts, truth = jedi.Project(base, added_sys_path=[str(base / "src")]), {}, set()
    for caller in sorted(callers):
        for path, line, column in sites[caller]:
            script = scripts[path] = scripts.get(path) or jedi.Script(path=base / path, project=project)
            meant = script.goto(line, column, follow_imports=True)
            meant = [each for name in meant for each in (name.infer() if name.type == "statement" else [name])]
            own = [d for d in meant if d.type == "function" and d.module_path]
            own = [d for d in own if d.module_path.is_relative_to(base)]
            targets = {code.at(d.module_path.relative_to(base).as_posix(), d.line, d.name) for d in own} - {None}
            # Of overloads, the last is the one that runs.
            truth |= {(caller, max(targets))} if len({each.partition("#")[0] for each in targets}) == 1 else set()
    ours = {call for call in code.calls if call[0] in callers}
    return tuple({call for call in calls if not call[1].endswith(".__init__")} for calls in (ours, truth))


def _call_sites(source: str) -> Iterator[tuple[int, int]]:
    lines = source.split("\n")
    for node in ast.walk(ast.parse(source)):
        called = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
        for each in called:
            if isinstance(each, ast.Name | ast.Attribute):
                yield each.end_lineno, len(lines[each.end_lineno - 1].encode()[: each.end_col_offset].decode()) - 1


if __name__ == "__main__":
    oracles = {"java": java_calls, "python": python_calls}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=oracles)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--errors", type=int, default=0, help="print this many of each kind")
    arguments = parser.parse_args()
    ours, truth = oracles[arguments.language](Code(arguments.folder))
    hits = len(ours & truth)
    print(f"{len(truth):,} calls: precision {hits / len(ours):.3f}, recall {hits / len(truth):.3f}")
    for kind, errors in (("wrong", ours - truth), ("missed", truth - ours)):
        for caller, target in random.Random(0).sample(sorted(errors), min(len(errors), arguments.errors)):
            print(kind, caller.rpartition("/")[2], "->", target.rpartition("/")[2])
