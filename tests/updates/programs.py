"""A small program in each language, and the edits that people make to one: bodies, comments, moves and reverts."""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

TYPES = ("Apple", "Birch", "Cedar", "Daisy")
VERBS = ("grow", "fall", "bloomAgain", "shed_leaves")
# By suffix: a comment's opening, a file, a base, and a method.
LANGUAGES = {
    ".java": (
        "//",
        "class {name}{base} {{\n{body}}}\n",
        " extends {0}",
        "  int {0}() {{ return new {1}().{2}() + {3}; }}",
    ),
    ".cs": (
        "//",
        "class {name}{base} {{\n{body}}}\n",
        " : {0}",
        "  int {0}() {{ {1} x = new {1}(); return x.{2}() + {3}; }}",
    ),
    ".py": (
        "    #",
        "{imports}class {name}{base}:\n{body}    size = 0\n",
        "({0})",
        "    def {0}(self):\n        return {1}().{2}() + {3}",
    ),
    ".ts": (
        "//",
        "{imports}export class {name}{base} {{\n{body}}}\n",
        " extends {0}",
        "  {0}(x: {1}) {{ return x.{2}() + {3}; }}",
    ),
    ".js": (
        "//",
        "{imports}export class {name}{base} {{\n{body}}}\n",
        " extends {0}",
        "  {0}() {{ return {1}.{2}() + this.{2}() + {3}; }}",
    ),
    ".cpp": (
        "//",
        "class {name}{base} {{\n{body}}};\n",
        " : public {0}",
        "  int {0}({1} x) {{ return x.{2}(x) + {2}(x) + {3}; }}",
    ),
    ".c": ("//", "struct {name} {{ int size; }};\n{body}", "", "int {0}(struct {1} *x) {{ return {2}(x) + {3}; }}"),
    ".go": (
        "//",
        "package garden\ntype {name} struct {{{base}}}\n{body}",
        " {0} ",
        "func (t {name}) {0}(x {1}) int {{ return x.{2}() + {3} }}",
    ),
    ".rs": (
        "//",
        "{imports}pub struct {name};\nimpl {name} {{\n{body}}}\n",
        "",
        "  fn {0}(x: {1}) -> u8 {{ x.{2}() + {3} }}",
    ),
}
IMPORTS = {".py": "from {0} import {0}\n", ".rs": "use crate::{0}::{0};\n"} | dict.fromkeys(
    (".ts", ".js"), "import {{ {0} }} from './{0}';\n"
)


@dataclass(frozen=True)
class Method:
    owner: str
    callee: str
    number: int = 1
    comment: str = ""


@dataclass(frozen=True)
class Class:
    folder: str = "."
    base: str | None = None
    methods: dict[str, Method] = field(default_factory=dict)
    spacing: int = 1


class Program:
    """`classes` is replaced and never changed, so an earlier value is an earlier version."""

    def __init__(self, suffix, chance):
        self.suffix, self.chance = suffix, chance
        self.classes = {name: Class(methods={verb: self._method() for verb in VERBS[:2]}) for name in TYPES[:3]}
        self.versions = []

    def files(self):
        return {
            str(PurePosixPath(each.folder, name + self.suffix)): self._text(name) for name, each in self.classes.items()
        }

    def edits(self):
        return [getattr(self, name) for name in dir(self) if name.startswith("edit_")]

    def edit_a_number(self):
        self._change_method(number=self.chance.randrange(2, 10_000))

    def edit_a_call(self):
        self._change_method(owner=self.chance.choice(TYPES), callee=self.chance.choice(VERBS))

    def edit_a_comment(self):
        self._change_method(comment=f"See {self.chance.choice(TYPES)}, note {self.chance.randrange(100)}.")

    def edit_the_layout(self):
        self._change(self._any(), spacing=self.chance.randint(1, 4))

    def edit_a_base(self):
        self._change(self._any(), base=self.chance.choice([*TYPES, None]))

    def edit_by_adding_a_method(self):
        name = self._any()
        self._change(name, methods=self.classes[name].methods | {self.chance.choice(VERBS): self._method()})

    def edit_by_moving_a_method(self):
        giver, taker = self._any(), self._any()
        methods = dict(self.classes[giver].methods)
        moved = dict([methods.popitem()] if methods else [])
        self._change(giver, methods=methods)
        self._change(taker, methods=moved | self.classes[taker].methods)

    def edit_by_moving_a_file(self):
        self._change(self._any(), folder=self.chance.choice([".", "lib", "tests"]))

    def edit_by_renaming_a_class(self):
        old, new = self._any(), next(name for name in TYPES if name not in self.classes)
        self._become({new if name == old else name: each for name, each in self.classes.items()})

    def edit_by_reverting(self):
        self._become(self.chance.choice(self.versions[-3:] or [self.classes]))

    def _any(self):
        return self.chance.choice(sorted(self.classes))

    def _method(self):
        return Method(self.chance.choice(TYPES), self.chance.choice(VERBS))

    def _become(self, classes):
        self.versions.append(self.classes)
        self.classes = classes

    def _change(self, name, **values):
        self._become(self.classes | {name: replace(self.classes[name], **values)})

    def _change_method(self, **values):
        name, verb = self.chance.choice([(name, verb) for name, each in self.classes.items() for verb in each.methods])
        methods = self.classes[name].methods
        self._change(name, methods=methods | {verb: replace(methods[verb], **values)})

    def _text(self, name):
        (opening, file, base, method), each = LANGUAGES[self.suffix], self.classes[name]
        body = "".join(
            (f"{opening} {about.comment}\n" if about.comment else "")
            + method.format(verb, about.owner, about.callee, about.number, name=name)
            + "\n" * each.spacing
            for verb, about in each.methods.items()
        )
        imports = "".join(IMPORTS.get(self.suffix, "").format(other) for other in TYPES if other != name)
        return file.format(name=name, base=base.format(each.base) if each.base else "", body=body, imports=imports)
