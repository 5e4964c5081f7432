"""The claim that a file or a folder which a doc links to, includes or names is in the repository."""

import posixpath
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from tracegraph.audit.drift.claims import REMOVED, Clue, Fault
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.blocks import Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.loaders.code.languages import is_code

_PATH = re.compile(r"(?<![\w./%~$@}*-])(?:[\w.%-]*+/)++[\w.%-]*+|(?<![\w./%-])[\w%-]++(?:\.[\w-]++)++")
_LINKS_TO = re.compile(r"(\]\(<?|\]: +|(href|src)=[\"']|\b(include|image|figure|link|xref)::? ?|<|--8<-- \")$")
_ON_A_FORGE = re.compile(r"//[\w.-]+/[\w.-]+/([\w.-]+)/(?:-/)?(?:blob|tree)/(?:main|master|HEAD)/(.+)")
_INCLUDES = re.compile(r"(#\s*include [<\"]|\brequire(_relative)? ?\(?['\"]|\bfrom ['\"])$")
_BUILT_FROM = dict.fromkeys((".html", ""), (".md", ".mdx", ".rst", ".adoc"))


@dataclass(eq=False)
class FileClaim:
    """The claim is true if any of `paths` exists. With `is_suffix`, what is written may also end a longer path."""

    page: Page
    block: Block
    start: int
    written: str
    paths: tuple[str, ...]
    is_link: bool
    is_suffix: bool = False

    @property
    def subject(self) -> str:
        return self.written

    @property
    def identity(self) -> object:
        return self.start, self.paths, self.is_link, self.is_suffix

    def doubt(self, today: Version) -> Clue | None:
        return None if self._found(today) else Clue((f"/{_stem(self.paths[0])}",))

    def fault(self, then: Version, today: Version) -> Fault | None:
        if not (path := self._found(then)) or self._found(today) or today.checkout.ignores(path):
            return None
        moved = then.moved.get(path)
        moved = moved if moved and today.has_path(moved) else None
        if moved and self.written.startswith("/") and moved.endswith(self.written):
            # A site's addresses start at whichever folder it is built from.
            return None
        verb, change = "links to" if self.is_link else "names", "moved" if moved else "was removed"
        said = f"The doc {verb} `{self.written}`, which {change}"
        replacement = self._rewritten(path, moved) if moved else None
        end, now = self.start + len(self.written), f"It is now `{moved}`." if moved else ""
        # A path that only ends a longer one, or that stands in a sample, is often one in the reader's own project.
        is_whole = path in self.paths and path.count("/") > (self.block.kind is Kind.SAMPLE) and is_code(path)
        cause, is_firm = f"{path} {change}", is_whole or (self.is_link and not self._is_of_a_site(path))
        return Fault(REMOVED, self.start, end, path, said, now, cause, replacement, not self.is_link, is_firm)

    def _is_of_a_site(self, path: str) -> bool:
        """A site may still serve such an address, from a page that it generates or by a redirect."""
        is_absolute = self.written.startswith("/") and not self.written.startswith("//")
        return is_absolute or path.endswith(".html") or not self.written.rstrip("/").endswith(posixpath.basename(path))

    def _found(self, version: Version) -> str | None:
        if found := next(filter(version.has_path, self.paths), None):
            return found
        namesakes = version.modules(_stem(self.paths[0])) if self.is_suffix else ()
        ending = f"/{unquote(self.written).strip('/')}"
        return next(
            (each for each in namesakes if f"/{each}".removesuffix(".rb").endswith(ending.removesuffix(".rb"))), None
        )

    def _rewritten(self, path: str, moved: str) -> str | None:
        folder = posixpath.dirname(self.page.path)
        if not re.fullmatch(r"[\w./-]+", moved):
            return None
        if posixpath.dirname(path) == posixpath.dirname(moved) and self.written.endswith(posixpath.basename(path)):
            return self.written.removesuffix(posixpath.basename(path)) + posixpath.basename(moved)
        if posixpath.normpath(posixpath.join(folder, self.written)) == path:
            return posixpath.relpath(f"/{moved}", f"/{folder}")
        return self.written.removesuffix(path) + moved if self.written.endswith(path) else None


def file_claims(page: Page, traces: Container[str], repository_names: Container[str]) -> Iterator[FileClaim]:
    for found in _PATH.finditer(page.text):
        written, start = found[0].rstrip("."), found.start()
        if f"/{_stem(unquote(written))}" not in traces or not (block := page.block_at(start)):
            continue
        path, before = unquote(written).rstrip("/"), page.line_around(start)[0][-30:]
        if written.startswith("//"):
            forge = _ON_A_FORGE.fullmatch(path)
            if forge and forge[1].lower() in repository_names:
                yield FileClaim(page, block, start, written, (forge[2],), True)
            continue
        is_link = bool(_LINKS_TO.search(before)) and block.kind is not Kind.SAMPLE
        is_marked = block.kind is Kind.SAMPLE or page.code_span(block, start)
        if is_link:
            yield FileClaim(page, block, start, written, _readings(page, path), True)
        elif _is_caption(page, block, written):
            continue
        elif _INCLUDES.search(before) and "/" in path and path[0] not in "./":
            yield FileClaim(page, block, start, written, (path,), False, True)
        elif "/" in path.lstrip("./") and path[0] != "/" and (is_marked or is_code(path)):
            yield FileClaim(page, block, start, written, _readings(page, path), False, block.kind is not Kind.SAMPLE)
        elif is_marked and is_code(path) and re.search(r"[a-z][_A-Z-]", path) and block.kind is not Kind.SAMPLE:
            yield FileClaim(page, block, start, written, (path,), False, True)


def _is_caption(page: Page, block: Block, written: str) -> bool:
    """A name that introduces a sample is that of the file which the reader is to write."""
    is_last = re.search(rf"{re.escape(written)}[`*]*(:+[`*]*\s*)$|^\W*{re.escape(written)}\W*$", page.of(block))
    return bool(is_last) and any(each.kind is Kind.SAMPLE for each in page.after(block, 1))


def _readings(page: Page, path: str) -> tuple[str, ...]:
    """A path starts at the doc's folder or at one above it, and a site's page is built from a doc."""
    stem, suffix = posixpath.splitext(path)
    spellings = (path, *(stem + each for each in _BUILT_FROM.get(suffix, ())))
    parts = page.path.split("/")[:-1]
    folders = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
    return tuple(
        posixpath.normpath(posixpath.join(folder, each.lstrip("/"))) for folder in folders for each in spellings
    )


def _stem(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].partition(".")[0]
