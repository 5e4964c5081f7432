"""The languages, and how each is read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tracegraph.loaders.code import java, python
from tracegraph.loaders.code.elements import Definitions, Edge, Element


def file_only(definitions: Definitions, source: bytes) -> None:
    definitions.file(Element)


@dataclass(frozen=True)
class Language:
    """`parse` reads one file. `link` gets all files' elements, and the name of the folder that was loaded."""

    name: str
    suffixes: str
    parse: Callable[[Definitions, bytes], None] = file_only
    link: Callable[[Sequence[Element], str], Iterable[Edge]] | None = None


LANGUAGES = (
    Language("Java", ".java", java.parse, java.link),
    Language("Python", ".py .pyi", python.parse, python.link),
    Language("C", ".c"),
    Language("C++", ".h .cc .cpp .cxx .hh .hpp .hxx"),
    Language("C#", ".cs"),
    Language("Go", ".go"),
    Language("Rust", ".rs"),
    Language("JavaScript", ".js .jsx .mjs .cjs"),
    Language("TypeScript", ".ts .tsx .mts .cts"),
    Language("Ada", ".adb .ads"),
    Language("Assembly", ".s .asm"),
    Language("CSS", ".css .scss .less"),
    Language("Cython", ".pyx .pxd"),
    Language("Dart", ".dart"),
    Language("Elixir", ".ex .exs"),
    Language("Erlang", ".erl"),
    Language("Fortran", ".f .f90"),
    Language("Groovy", ".groovy"),
    Language("Haskell", ".hs"),
    Language("JSP", ".jsp"),
    Language("Julia", ".jl"),
    Language("Kotlin", ".kt .kts"),
    Language("Lua", ".lua"),
    Language("Objective-C", ".m .mm"),
    Language("Perl", ".pl .pm"),
    Language("PHP", ".php"),
    Language("Protocol Buffers", ".proto"),
    Language("R", ".r"),
    Language("Ruby", ".rb"),
    Language("Scala", ".scala"),
    Language("Shell", ".sh .bash .bat .cmd .ps1"),
    Language("SQL", ".sql"),
    Language("Swift", ".swift"),
    Language("Vue", ".vue"),
)
BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}
