"""The claim that the code reads a configuration key, an option, a flag or an environment variable."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from tracegraph.audit.drift.claims import REMOVED, Clue, Fault
from tracegraph.audit.drift.code.sources import Source
from tracegraph.audit.drift.code.versions import Version, is_generated
from tracegraph.audit.drift.docs.blocks import Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.identifiers import is_compound, split
from tracegraph.loaders.code.settings import reads_in, resolved
from tracegraph.loaders.files import suffix_of
from tracegraph.paths import is_product_file

_KEY = re.compile(r"(?:(?<![\w/-])|(?<=\s-[DA]))(--)?([A-Za-z]\w*+(?:[.-]\w++)*+)(?![(/])")
_FILE_OR_HOST = re.compile(
    r"\.(\w?html?|[a-z]{1,2}|com|org|net|txt|xml|json|ya?ml|toml|cfg|ini|jar|log|conf|properties|zip|png)$"
)
_CONFIGURATION = (".yaml", ".yml", ".properties", ".ini", ".cfg", ".conf")


@dataclass(eq=False)
class KeyClaim:
    """`key` is without a flag's dashes. `is_plain` says that it is one ordinary word."""

    page: Page
    block: Block
    start: int
    key: str
    dashes: str
    is_plain: bool

    def doubt(self, today: Version) -> Clue | None:
        return None if self._remains(today) else Clue(self._spellings)

    def fault(self, then: Version, today: Version) -> Fault | None:
        sources = (
            each for each in then.reverted.values() if each and is_product_file(each.path) and not is_generated(each)
        )
        reader = next(filter(self._is_read_by, sources), None)
        if reader is None or self._remains(today):
            return None
        written = self.dashes + self.key
        said, cause = f"The doc names `{written}`, which the code stopped reading", f"{written} is no longer read"
        return Fault(REMOVED, self.start, self.start + len(written), reader.path, said, "", cause, None, True)

    @property
    def _spellings(self) -> tuple[str, ...]:
        return spellings_of(self.key, bool(self.dashes))

    def _remains(self, today: Version) -> bool:
        """The key may be read in a way that is not recognised, or be put together from a prefix and the rest."""
        if self.is_plain and self.dashes:
            return today.uses(self.key, r"--|['\"]") or self.dashes + self.key in _read_around(self.key, today)
        if any(today.uses(each, after=r"(?![.-]\w)" if "." in each else "") for each in self._spellings):
            return True
        for joint in re.finditer(r"(?<=\w)[._-](?=\w)", self.key):
            prefix, rest = self.key[: joint.end()], self.key[joint.end() :]
            if today.uses(rest, rf"['\"}}]{re.escape(joint[0])}?", "['\"`]") and today.uses(
                prefix[:-1], "['\"`]", r"[._-]?['\"{$%]"
            ):
                return True
        return False

    def _is_read_by(self, source: Source) -> bool:
        key = re.escape(self.key)
        if not any(each in source.text for each in self._spellings):
            return False
        if suffix_of(source.path) in _CONFIGURATION:
            return "." in self.key and bool(re.search(rf"^{key} *[:=]", source.code, re.MULTILINE))
        if self.dashes + self.key in _read_in(source):
            return True
        if (
            self.is_plain
            or source.language.name in ("XML", "Make", "CMake")
            or suffix_of(source.path) in (".json", ".toml")
        ):
            return False
        is_macro = self.key.isupper() and re.search(rf"^\s*#\s*(if|elif).*\b{key}\b", source.code, re.MULTILINE)
        quoted = rf"['\"](-\w, )?{self.dashes}{key}([ =][<\[].*?)?['\"]"
        return bool(is_macro or (not source.path.endswith((".sh", ".bat", ".cmd")) and re.search(quoted, source.code)))


def key_claims(page: Page, traces: Container[str]) -> Iterator[KeyClaim]:
    """Yield the claims on keys that the code has dropped. A dotted path of options is judged by its end too."""
    for found in _KEY.finditer(page.text):
        dashes, key, start = found[1] or "", found[2], found.start()
        if not dashes and key not in traces and is_compound(last := key.rpartition(".")[2]) and last[0].islower():
            key, start = last, found.end() - len(last)
        if not (key in traces or (dashes and any(each in traces for each in spellings_of(key, True)))):
            continue
        is_plain = not is_compound(key) and not re.search("[.-]", key)
        if not (block := page.block_at(start)) or page.is_in_address(start) or _FILE_OR_HOST.search(key):
            continue
        span = page.code_span(block, start) if block.kind is not Kind.SAMPLE else None
        if is_plain and not dashes:
            is_named = span is not None and page.text[span[0] : span[1]].strip(":") == key
        else:
            is_named = bool(span or dashes) or block.kind is Kind.SAMPLE or "_" in key or key.count(".") > 1
        if is_named:
            yield KeyClaim(page, block, start, key, dashes, is_plain)


def spellings_of(key: str, is_flag: bool) -> tuple[str, ...]:
    """Libraries make a flag from the name of a field, and give `--no-color` for `--color`."""
    if not is_flag:
        return (key,)
    words = split(key.removeprefix("no-").replace("-", "_"))
    camel = "".join(each.capitalize() for each in words)
    return tuple(dict.fromkeys((key, "-".join(words), "_".join(words), camel, camel[:1].lower() + camel[1:])))


def _read_in(source: Source) -> set[str]:
    if not source.language.parser:
        return set()
    return {each.name for each in resolved(reads_in(source.parsed, source.language.name), source.parsed.elements)}


def _read_around(word: str, version: Version) -> set[str]:
    """Return what the files read that may make a flag from a field of that name."""
    declares = re.compile(r"#\[(clap|arg|structopt)|@(Option|Flag|Parameter)|\[Option|typer|flag\.|kong|`(long|arg):")
    sources = (
        each for name in (word, word.capitalize()) for each in version.holding(name) if declares.search(each.text)
    )
    return {name for each in sources for name in _read_in(each)}
