"""The claim that the code reads a configuration key, an option, a flag or an environment variable."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tracegraph.audit.drift.claims import REMOVED, UNPROVEN, Clue, Fault
from tracegraph.audit.drift.claims.evidence import is_for_readers
from tracegraph.audit.drift.code.sources import Source
from tracegraph.audit.drift.code.types import moved_to_a_library
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.blocks import Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.audit.drift.docs.samples import LANGUAGES
from tracegraph.identifiers import is_compound, split
from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.code.settings import reads_in, resolved
from tracegraph.loaders.dropped import KEY
from tracegraph.loaders.files import suffix_of
from tracegraph.paths import is_product_file

_KEY = re.compile(r"(?:(?<![\w/-])|(?<=\s-[DA]))(--)?([A-Za-z]\w*+(?:[.-]\w++)*+)(?![(/])")
_NOT_OURS = re.compile(
    r"\.(\w?html?|[a-z]{1,2}|com|org|net|txt|xml|json|ya?ml|toml|cfg|ini|jar|log|conf|properties|zip|png)$"
    r"|^(?i:(https?|all|no)_proxy|(lc|xdg)_\w+|lang|home|path|term|user|shell|pwd|node_env|java_home|"
    r"(content|accept|user|cache|transfer)-\w+|utf-8)$|^[a-z_][\w.]*\.[A-Z]\w*[a-z]\w*$"
)
_CALLED_A_SETTING = re.compile(r"`+ (option|setting|key|flag|(environment )?variable|property|config)")
_EXPANDS = r"[$@%{(]|env[:.]|-D|define |option\( *"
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

    @property
    def subject(self) -> str:
        return self.key

    @property
    def identity(self) -> object:
        return self.start, self.key, self.dashes

    def doubt(self, today: Version) -> Clue | None:
        return None if self._remains(today) else Clue(_traces(self.key, bool(self.dashes)))

    def fault(self, then: Version, today: Version) -> Fault | None:
        sources = (
            each for each in then.reverted.values() if each and is_product_file(each.path) and not each.is_generated
        )
        reader = next(filter(self._is_read_by, sources), None)
        if reader is None or self._remains(today):
            return None
        if self.key not in reader.text and not self.dashes and today.uses(_field_of(self.key)):
            return None
        if reader.language.parser and moved_to_a_library(reader, then, today):
            return UNPROVEN
        written = self.dashes + self.key
        said, cause = f"The doc names `{written}`, which the code stopped reading", f"{written} is no longer read"
        end, is_firm = self.start + len(written), self._is_firm(reader, today)
        return Fault(REMOVED, self.start, end, reader.path, said, "", cause, None, True, is_firm, self.key)

    def _is_firm(self, reader: Source, today: Version) -> bool:
        """Options of other libraries and flags of other programs pass through code and docs alike."""
        page, end = self.page, self.start + len(self.dashes + self.key)
        if self.is_plain or not is_for_readers(page, reader.path):
            return False
        # A library may make the key from a field's name, and a variable's name from that and a prefix.
        plain = self.key.lower() if self.key.isupper() else self.key
        fields = (plain, plain.partition("_")[2] * self.key.isupper(), plain.rpartition(".")[2])
        spellings = {each for field in fields if field for each in spellings_of(field, True) if is_compound(each)}
        if any(map(today.product_uses, sorted(spellings))):
            return False
        is_entry = self.block.kind is not Kind.SAMPLE and re.fullmatch(r"\W*", page.text[self.block.start : self.start])
        is_presented = bool(is_entry or _CALLED_A_SETTING.match(page.text, end))
        is_read = suffix_of(reader.path) in _CONFIGURATION or self.dashes + self.key in _read_in(reader)
        return is_presented or (is_read and (self.key.isupper() or "." in self.key))

    @property
    def _spellings(self) -> tuple[str, ...]:
        return spellings_of(self.key, bool(self.dashes))

    def _remains(self, today: Version) -> bool:
        """The key may be read in a way that is not recognised, or be put together from a prefix and the rest."""
        if self.is_plain and self.dashes:
            return today.uses(self.key, r"--|['\"]") or self.dashes + self.key in _read_around(self.key, today)
        if self.key.isupper() and not self.dashes:
            # A script or a configuration that only sets a variable does not read it.
            if (
                today.product_uses(self.key, after="(?!=)")
                or today.uses(self.key, _EXPANDS)
                or (today.product_uses(self.key, "['\"]") or today.uses(self.key, "['\"]", "['\"]"))
            ):
                return True
        elif any(today.uses(each, after=r"(?![.-]\w)" if "." in each else "") for each in self._spellings):
            return True
        if any(
            f"/{each}".endswith(f"/{self.key.replace('.', '/')}.py")
            for each in today.modules(self.key.rpartition(".")[2])
        ):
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
        if not any(each in source.text for each in (*self._spellings, _field_of(self.key))):
            return False
        if suffix_of(source.path) in _CONFIGURATION:
            return "." in self.key and bool(re.search(rf"^{key} *[:=]", source.code, re.MULTILINE))
        return self._is_quoted_in(source) or self._is_an_option_in(source) or self.dashes + self.key in _read_in(source)

    def _is_an_option_in(self, source: Source) -> bool:
        """A property of an object or a named parameter is an option too, though no definition has its name."""
        if self.is_plain or self.dashes or not self.key[0].islower() or not source.language.parser:
            return False
        if self.block.kind is Kind.SAMPLE and not re.match(
            r"\w+(:|=(?!=))", self.page.text[self.start : self.start + 100]
        ):
            return False
        if source.family == "JavaScript":
            return bool(
                re.search(
                    rf"^\s*{re.escape(self.key)}\??[:,]|\b(opt|conf)\w*\??\.{re.escape(self.key)}\b",
                    source.code,
                    re.MULTILINE,
                )
            )
        public = (each for each in source.definitions if source.has_keywords and each.contract.visibility == "public")
        return any(
            each.partition("=")[0] == self.key for function in public for each in function.contract.parameters or ()
        )

    def _is_quoted_in(self, source: Source) -> bool:
        """A key that no finder recognises is still the project's if the code spells it out and the doc presents it."""
        key, block = re.escape(self.key), self.block
        if self.is_plain or not is_code(source.path):
            return False
        if block.kind is Kind.SAMPLE and block.label in LANGUAGES and not (self.key.isupper() or "." in self.key):
            return False
        is_macro = self.key.isupper() and re.search(rf"^\s*#\s*(if|elif).*\b{key}\b", source.code, re.MULTILINE)
        quoted = rf"['\"](-\w, )?{self.dashes}{key}([ =][<\[].*?)?['\"]"
        return bool(is_macro or (source.language.name != "Shell" and re.search(quoted, source.code)))


def key_claims(page: Page, traces: Collection[str]) -> Iterator[KeyClaim]:
    """Yield the claims on keys that the code has dropped. A dotted path of options is judged by its end too."""
    text = page.text
    for found, key, start in _keys_in(text) if traces else ():
        dashes = found[1] or ""
        if not (any(each in traces for each in _traces(key, True)) if dashes else _is_among(key, traces)):
            continue
        is_plain = not is_compound(key) and not re.search("[.-]", key)
        if not (block := page.block_at(start)) or page.is_in_address(start) or _NOT_OURS.search(key):
            continue
        if block.kind is Kind.API and "(" in text[block.start : start]:
            continue
        if re.compile(r"`*\]\(https?:").match(text, found.end()) and not dashes:
            continue
        span = page.code_span(block, start) if block.kind is not Kind.SAMPLE else None
        if is_plain and not dashes:
            is_named = span is not None and page.text[span[0] : span[1]].strip(":") == key
            is_named &= bool(
                re.fullmatch(r"\W*", text[block.start : start]) or _CALLED_A_SETTING.match(text, found.end())
            )
        else:
            is_named = bool(span or dashes) or block.kind is Kind.SAMPLE or "_" in key or key.count(".") > 1
            is_named |= block.kind is Kind.HEADING or bool(re.fullmatch(r"\W*", page.text[block.start : found.start()]))
        # A sample that passes a flag's name to a function defines a flag of the reader's own program.
        if is_named and not (dashes and re.search(rf"\w\(.*['\"](-\w, )?(--)?{re.escape(key)}['\" ]", page.text)):
            yield KeyClaim(page, block, start, key, dashes, is_plain)


def _keys_in(text: str) -> Iterator[tuple[re.Match[str], str, int]]:
    for found in _KEY.finditer(text):
        dashes, key, start = found[1], found[2], found.start()
        if key.isalpha() and not dashes and text[start - 1] not in "`:>" and (key.islower() or key.istitle()):
            continue
        yield found, key, start
        last = key.rpartition(".")[2]
        if not dashes and last != key and last[0].islower() and is_compound(last):
            yield found, last, found.end() - len(last)


def _traces(key: str, is_flag: bool) -> tuple[str, ...]:
    """A key may be a text in the code, or the name of a field."""
    spellings = dict.fromkeys((*spellings_of(key, is_flag), _field_of(key)))
    return tuple(sign + each for each in spellings for sign in (KEY, ""))


def _is_among(key: str, traces: Collection[str]) -> bool:
    return key in traces or KEY + key in traces or ("-" in key and _field_of(key) in traces)


def _field_of(key: str) -> str:
    """A library such as Serde makes the key `line-width` from the field `line_width`."""
    return key.replace("-", "_")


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
