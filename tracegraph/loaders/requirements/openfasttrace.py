"""Reads OpenFastTrace's specification items from Markdown and reStructuredText.

The rules are those of its importers, so that both tools trace the same items. A line that only nearly follows them is
recorded. One rule differs: an id in a fenced code block is always an example.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tracegraph.loaders.formats.fences import with_fences
from tracegraph.loaders.formats.inline import inline_text
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.links.named import Link
from tracegraph.loaders.links.styles import OPENFASTTRACE_ID as _ID
from tracegraph.loaders.links.styles import openfasttrace_ids
from tracegraph.loaders.requirements.items import Item, ReadContext

_OPENING = re.compile(rf"`?({_ID})`?(.*)")
_FORWARD = re.compile(rf"(?<![A-Za-z])([A-Za-z]++)\s*-->\s*([A-Za-z]++(?:,\s*[A-Za-z]++)*+)\s*:\s*({_ID})")
_KEYWORD = re.compile(r"(Status|Covers|Depends|Description|Rationale|Comment|Needs|Tags):\s*(.*)")
_ON_ITS_LINE = {
    "Status": re.compile(".*"),
    "Tags": re.compile(".*"),
    "Needs": re.compile(r"\w+(\s*,\s*\w+)*+"),
    "Covers": re.compile(rf"`?{_ID}`?(\s*,\s*`?{_ID}`?)*+"),
}
_BULLET = re.compile(r"\s{0,3}[+*-](.*)")
_NEAR_MISS = re.compile(rf"[\s`*_#]*+({_ID}[`*_]*$|(Status|Covers|Depends|Needs|Tags)[*_]*:)|`?[A-Za-z]+~[\w.-]+`?$")
_SWITCH = re.compile(r"\boft:(on|off)\b")
_UNDERLINES = {False: re.compile(r"[=-]{3,}"), True: re.compile(r"[-=`:.'\"~^_*+#<>]{3,}")}
_UNSEEN = re.compile(
    r"(?P<code>```(?:[^`]|`(?!``))*+```|`[^`\n]*+`)|\A[-=]{3,}\n|<!--[^<\n]{0,500}?-->"
    r"|(?<!\w)!?\[(?P<label>[^][]*+)\]\([^()\s]*+\)"
)
"""What a reader does not see outside code: a rule under the id, comments, and the addresses of links."""
_ROLES = {"Covers": "parent", "Depends": "related"}
_TEXTS = ("Description", "Rationale", "Comment")
_UNREAD = "Lines that look like a part of an item, but break OpenFastTrace's rules"
_HEAD = "Head"
"""The part of an item after its id, or after a list that has ended. Only there can a status stand."""


def specification_items(text: str, path: Path, context: ReadContext) -> list[Item] | None:
    if not re.search(_ID, text):
        return None
    reader = _Reader(path, context)
    reader.read(text.split("\n"))
    return reader.items or None


class _Reader:
    def __init__(self, path: Path, context: ReadContext) -> None:
        self.items: list[Item] = []
        self._path, self._skipped, self._is_rst = path, context.skipped, path.suffix.lower() == ".rst"
        self._headings: list[tuple[int, str]] = []
        self._underlines = [] if self._is_rst else ["=", "-"]
        self._title = ""
        self._part: str | None = None
        self._texts: dict[str, list[str]] = defaultdict(list)

    def read(self, lines: list[str]) -> None:
        underline = _UNDERLINES[self._is_rst]
        for place, line, is_code in self._switched_on(lines):
            following = "".join(lines[place.number or 0 : (place.number or 0) + 1])
            if is_code:
                self._example(place, line)
            elif opening := _OPENING.match(line):
                self._open(place, opening[1], self._title)
                if (rest := re.sub(r"<a [^<>]*>|</a>", "", opening[2])).strip():
                    self.items[-1].attribute("Note", rest)
            elif self._part is None and underline.fullmatch(line):
                continue
            elif line.startswith("#") and not self._is_rst:
                self._heading(place, len(line) - len(line.lstrip("#")), re.sub(r"^#+| #+$", "", line).strip())
            elif underline.fullmatch(following):
                self._underlines += [following[0]] * (following[0] not in self._underlines)
                self._heading(place, self._underlines.index(following[0]) + 1, line.strip())
            elif not (self._keyword(line) or self._forward(place, line)):
                self._content(place, line)
        self._close()

    def _switched_on(self, lines: list[str]) -> Iterator[tuple[Place, str, bool]]:
        is_on = True
        for number, (line, is_code) in enumerate(with_fences(lines), 1):
            place, switches = Place(self._path, number), _SWITCH.findall(line)
            if ("off" if is_on else "on") in switches:
                is_on = not is_on
            elif is_on:
                yield place, line, is_code and not self._is_rst
            elif _OPENING.match(line) or _FORWARD.search(line):
                self._skipped.excluded("Items between oft:off and oft:on", line, place)

    def _example(self, place: Place, line: str) -> None:
        if _OPENING.match(line) or _FORWARD.search(line):
            self._skipped.excluded("Items in code blocks, taken for examples", line, place)
        self._title, self._part = "", "Description" if self._part == _HEAD else self._part
        if self._part in _TEXTS:
            self._texts[self._part].append(line)

    def _heading(self, place: Place, depth: int, title: str) -> None:
        self._near_miss(place, title)
        self._close()
        self._title = title
        if title:
            self._headings = [*(each for each in self._headings if each[0] < depth), (depth, title)]

    def _open(self, place: Place, written: str, title: str) -> None:
        self._close()
        [name] = openfasttrace_ids(written)
        kind, _, revision = name.split("~")
        section = [heading for _, heading in self._headings[: -1 if title else None]]
        self.items.append(Item(place, name, title, type=kind, revision=revision, section=section))
        self._title, self._part = "", _HEAD

    def _close(self) -> None:
        for part, lines in self._texts.items():
            written = _UNSEEN.sub(lambda found: found["code"] or found["label"] or "", "\n".join(lines).strip())
            text = inline_text(written, not self._is_rst, self._skipped, self.items[-1].place)
            if part == "Description":
                self.items[-1].text = text
            else:
                self.items[-1].attribute(part, text)
        self._texts.clear()
        self._part = None

    def _keyword(self, line: str) -> bool:
        if self._part is None or not (found := _KEYWORD.fullmatch(line)):
            return False
        keyword, value = found.groups()
        if keyword in ("Status", "Description") and self._part != _HEAD:
            return False
        if value and not (keyword in _ON_ITS_LINE and _ON_ITS_LINE[keyword].fullmatch(value)):
            return False
        if keyword == "Status":
            self.items[-1].status = value or None
        else:
            self._add(keyword, list(filter(None, map(str.strip, value.split(",")))))
            self._part = _HEAD if keyword == "Needs" and value else keyword
        return True

    def _forward(self, place: Place, line: str) -> bool:
        """Read `arch --> dsn : req~x~1`, which stands for an item `arch~x~1` that covers `req~x~1` and needs `dsn`."""
        if "-->" not in line or not (found := _FORWARD.search(line)):
            return False
        if self._part in ("Rationale", "Comment"):
            self._skipped.guess(_UNREAD, line, place)
            return False
        self._open(place, f"{found[1]}~{found[3].partition('~')[2]}", "")
        self._add("Covers", [found[3]])
        self._add("Needs", re.findall(r"\w+", found[2]))
        self.items[-1].attribute("Forwards", "true")
        self._close()
        return True

    def _content(self, place: Place, line: str) -> None:
        if not line:
            ends_list = self._part == "Tags" or (self._part == "Needs" and not self._is_rst)
            self._part = _HEAD if ends_list else self._part
        else:
            self._title, self._part = "", "Description" if self._part == _HEAD else self._part
        # A list of needs may split the description, and one empty line stands for those around it.
        if self._part in _TEXTS or (self._part == _HEAD and any(self._texts.get("Description", [])[-1:])):
            self._texts["Description" if self._part == _HEAD else self._part].append(line)
        if self._part in (None, *_TEXTS):
            self._near_miss(place, line)
        elif line:
            self._entry(place, line)

    def _entry(self, place: Place, line: str) -> None:
        """Read a bullet of a list, which gives its last id or word."""
        part, bullet = self._part or "", _BULLET.fullmatch(line)
        text = bullet[1] if bullet else ""
        values = openfasttrace_ids(text) if part in _ROLES else re.findall(r"\w+", text)
        self._add(part, values[-1:])
        if len(set(values)) != 1:
            self._skipped.guess(_UNREAD, line, place)

    def _add(self, part: str, values: list[str]) -> None:
        item = self.items[-1]
        if part in _ROLES:
            item.links += [Link(_ROLES[part], name) for value in values for name in openfasttrace_ids(value)]
        elif part == "Needs":
            item.needs = list(dict.fromkeys([*item.needs, *values]))
        elif values:
            item.attributes[part] = ", ".join(filter(None, (item.attributes.get(part), *values)))

    def _near_miss(self, place: Place, line: str) -> None:
        if _NEAR_MISS.match(line):
            self._skipped.guess(_UNREAD, line, place)
