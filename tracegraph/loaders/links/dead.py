"""Tells whether a marker stands in code that is never compiled, or in code that was commented out."""

import re
from collections.abc import Sequence

from tracegraph.loaders.code.contracts.conditions import Conditions, preprocessor_spans
from tracegraph.loaders.code.languages import language_of

_PREPROCESSED = ("C", "C++", "C#", "Objective-C", "Swift")
_WITH_HASHES = ("Python", "Ruby", "Shell", "Perl", "R", "Julia", "Elixir", "YAML", "CMake", "Make", "Gherkin")
_FOR_READERS = re.compile(r"\s*(///|//!|/\*[*!]|##)")
_EXAMPLE = re.compile(r"(?i)\b(examples?|usage|e\.g|like|such as|equivalent)\b|```|[@\\]code|:$")
_PARAMETERS = r"\((?:[^()]|\([^()]*+\))*+\)"
_DEFINITION = re.compile(
    rf"(?:async )?def \w[\w.?!]*+ ?(?:{_PARAMETERS})?[^\n]*+|class \w+ ?(?:{_PARAMETERS})?:(?!.)"
    r"|(?:\w++ ){0,3}(?:class|struct|fn|func?|function) [^{\n]{1,200}+\s*\{.*\}"
    rf"|[\w:<>,*&~\[\]= ]{{1,120}}+{_PARAMETERS}[^{{.\n]{{0,80}}+\s*\{{(?:\s*\}}|[^;\n]*+[;\n].*\}})",
    re.DOTALL,
)
_STATEMENT = re.compile(rf"(?:[\w.>:-]++ ?{_PARAMETERS};?|[\w.>\[\] *-]+ [-+|&]?= \S.*|return\b.*;)")
_MOST_LINES = 400


class DeadCode:
    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._lines, language = lines, language_of(path).name
        self._opener = "#" if language in _WITH_HASHES else "//"
        self._dead = _never_compiled(lines) if language in _PREPROCESSED else set()

    def holds(self, line: int, column: int, in_block: bool, is_doc: bool) -> bool:
        """Say whether the marker at that place is in dead code.

        `in_block` says that its line continues a block comment, and `is_doc` that the block is a doc comment, in which
        code is only an example.
        """
        if line in self._dead:
            return True
        before = self._lines[line - 1][:column]
        if not (in_block or before.lstrip().startswith((self._opener, "/*"))) or (is_doc and in_block):
            return False
        return (not in_block and self._is_commented_twice(before)) or self._leads_into_commented_code(line, in_block)

    def _is_commented_twice(self, before: str) -> bool:
        """An editor comments out a function together with the comment that holds its marker."""
        inner = "#+" if self._opener == "#" else r"(//[/!]?|/\*+!?)"
        return bool(re.fullmatch(rf"\s*{self._opener}(\s+|.*[;:{{}})]\s+){inner}\s*", before[-300:]))

    def _leads_into_commented_code(self, line: int, in_block: bool) -> bool:
        """Look for a definition in the rest of the marker's comment, or for statements that no live code follows."""
        texts, end = self._rest_of_comment(line, in_block)
        following = "".join(self._lines[end : end + 1]).strip()
        marks_live_code = bool(following.strip("}"))
        if self._opener == "#" and self._is_in_commented_function(line):
            return True
        for index, text in enumerate(texts):
            if not text or text.startswith(("@", "[", "#", "//", "/*", "*")):
                continue
            if _is_definition("\n".join(texts[index:])):
                return True
            if _STATEMENT.fullmatch(text[:300]) and (text.endswith(";") or self._opener == "#"):
                return not marks_live_code and self._lines[line - 1][:1].isspace()
            if marks_live_code or _EXAMPLE.search(text):
                return False
        return False

    def _is_in_commented_function(self, line: int) -> bool:
        """Say whether the marker is in the docstring or the body of a function whose header is a comment."""
        indent = len(text := self._lines[line - 1].lstrip()[1:]) - len(text.lstrip())
        for above in map(str.lstrip, reversed(self._lines[max(0, line - 1 - _MOST_LINES) : line - 1])):
            if indent < 2 or not above.startswith("#"):
                return False
            if (header := re.match(r"#(\s*)(async def|def|class) \w+.*[:(]$", above)) and len(header[1]) < indent:
                return True
        return False

    def _rest_of_comment(self, line: int, in_block: bool) -> tuple[list[str], int]:
        """Return the comment's lines below the marker without their signs, and the index of the line after them."""
        texts, own = [], self._lines[line - 1]
        is_open = (in_block or "/*" in own) and "*/" not in own and self._opener != "#"
        for text in map(str.strip, self._lines[line : line + _MOST_LINES]):
            if is_open or (text.startswith("/*") and self._opener != "#" and not _FOR_READERS.match(text)):
                is_open = "*/" not in text
                texts.append(text.removeprefix("/*").removesuffix("*/").strip())
            elif text.startswith(self._opener) and not _FOR_READERS.match(text):
                texts.append(text.removeprefix(self._opener).strip())
            else:
                break
        return texts, line + len(texts)


def _is_definition(text: str) -> bool:
    """A header alone is often an earlier signature of the live function below, so a definition needs its body."""
    found = _DEFINITION.match(text[:20_000])
    return bool(found and (found[0].endswith("}") or "\n" in text or re.search(r"\): *\w", text)))


def _never_compiled(lines: Sequence[str]) -> set[int]:
    conditions, dead, start = Conditions(preprocessor_spans("\n".join(lines).encode())), set(), 0
    for number, line in enumerate(lines if conditions else (), 1):
        if conditions.at(start)[1] and not line.lstrip().startswith("#"):
            dead.add(number)
        start += len(line.encode()) + 1
    return dead
