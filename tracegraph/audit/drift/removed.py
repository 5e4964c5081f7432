"""Finds docs that name a code element which the history shows was removed."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import polars as pl

from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.timeline import Change, Timeline
from tracegraph.git.diffs import Edit, edits_between
from tracegraph.graph.refs import Ref
from tracegraph.graph.standing import NOT_PRODUCT
from tracegraph.identifiers import is_compound
from tracegraph.linking.mentions import CodeIndex
from tracegraph.linking.mentions.scanning import Name, Place, names_in
from tracegraph.loaders.code.languages import BY_SUFFIX
from tracegraph.loaders.history.dropped import dropped_words
from tracegraph.versions.files import Version

_EDITS_TRIED = 12
_COMMENT = r'(?sm)(?:^|[ \t])(?://|# )[^\n]*|/\*.*?\*/|""".*?"""'
_SAYS_SO = re.compile(
    r"(?i)\b((was|were|been) (removed|renamed|replaced)|(removed|renamed) in|deprecated|obsolete"
    r"|no longer (exists?|available|supported)|formerly|previously|used to be)\b"
)
_IMPORT = re.compile(r"^[ >.]*from (\w+)[\w.]* import (?:\([^)]*\)|.*)", re.MULTILINE)
_NO_BASES = {"public", "final", "abstract", "sealed", "static", "extends", "implements", "Generic", "ABC", "metaclass"}
_NEARBY = 150
_WORD = re.compile(r"\w+")


class _Mention(NamedTuple):
    """A name in a doc section. It `is_marked` if the running text formats it as code."""

    doc: Ref
    parts: tuple[str, ...]
    is_marked: bool

    @property
    def is_clearly_code(self) -> bool:
        """Return whether the name could hardly be anything but this project's code."""
        return self.is_marked and is_compound(self.parts[-1], digits=True)


def removed_mentions(snapshot: Snapshot, timeline: Timeline) -> Iterator[tuple[Ref, str, Change]]:
    """Yield each such section, the name as the section writes it, and the change that removed the element."""
    if not snapshot.history.head or not snapshot.artifacts.of("Doc"):
        return
    mentions = sorted(set(_unknown_names(snapshot)), key=lambda each: (each.parts[-1], each))
    edits = _edits_that_dropped({each.parts[-1] for each in mentions}, snapshot, timeline)
    seen = set()
    for mention in mentions:
        parts = mention.parts
        likely = sorted(edits[parts[-1]], key=lambda edit: not any(f"/{part}." in f"/{edit.path}" for part in parts))
        change = next(_removals(mention, likely[:_EDITS_TRIED], snapshot, timeline), None)
        if change and (key := (mention.doc, change.edit.old_path, change.key)) not in seen:
            seen.add(key)
            yield mention.doc, ".".join(parts), change


def _removals(mention: _Mention, edits: list[Edit], snapshot: Snapshot, timeline: Timeline) -> Iterator[Change]:
    name, qualifier = mention.parts[-1], "".join(mention.parts[-2:-1])
    for edit in edits:
        top = edit.old_path.split("/")[:2]
        # Any long history has removed something with the name of an example's variable, or of another library's code.
        then = set(_WORD.findall(timeline.document_before(mention.doc, edit.commit).decode(errors="replace")))
        if name not in then and not mention.is_clearly_code:
            continue
        before = snapshot.history.versions("CodeElement", edit.old_path, edit.old_blob)
        for key in (key for key, version in before.items() if key and version.name == name):
            owners = [version for outer, version in before.items() if outer and key.startswith(f"{outer}.")]
            if any(owner.kind not in ("class", "interface") for owner in owners):
                continue
            is_module = set(mention.parts[:-1]) <= set(_WORD.findall(edit.old_path)) or mention.parts[0] in top
            if qualifier[:1].isupper():
                is_meant = qualifier in (owner.name for owner in owners)
            elif not owners:
                is_meant = is_module if qualifier else mention.is_marked or is_compound(name, digits=True)
            else:
                # Away from its class, a field's name may as well be a setting's or a parameter's.
                is_distinctive = before[key].kind != "field" or bool(qualifier) or name.isupper()
                is_meant = is_distinctive and (owners[-1].name in then or (mention.is_clearly_code and not qualifier))
            if is_meant and owners and _may_inherit(owners[-1], snapshot):
                return
            if is_meant:
                yield Change("CodeElement", edit, key, before[key])


def _may_inherit(then: Version, snapshot: Snapshot) -> bool:
    """Return whether a class has since gained a base from outside, as when its members move to a library."""

    def header(version: Version) -> set[str]:
        return {word for word in takewhile(lambda token: token not in ":{" or not token, version.tokens) if word}

    elements = snapshot.graph.select("CodeElement", "id", "kind", "name")
    for name in elements.filter(kind=then.kind, name=then.name)["id"]:
        gained = header(snapshot.artifacts.version(Ref.of("CodeElement", name))) - header(then)
        if any(word.isidentifier() and word not in _NO_BASES and word not in elements["name"] for word in gained):
            return True
    return False


def _imported(document: Iterable[str], own: Container[str]) -> set[str]:
    """Return the names that a document's examples import from other projects."""
    imports = (found for text in document for found in _IMPORT.finditer(text))
    return {word for found in imports if found[1] not in own for word in _WORD.findall(found[0])}


def _unknown_names(snapshot: Snapshot) -> Iterator[_Mention]:
    """Yield the names that look like code, but that today's code lacks. `Class.member` must be in that class."""
    graph, artifacts = snapshot.graph, snapshot.artifacts
    index = CodeIndex(graph.select("CodeElement"), graph.code_relationships)
    files = graph.select("CodeElement", "id", "text", kind="file")
    found = pl.col("text").fill_null("").str.replace_all(_COMMENT, " ").str.extract_all(_WORD.pattern).list.unique()
    words = {path: set(some) for path, some in files.select("id", found).iter_rows()}
    # A test or an example that still calls it is as outdated as the doc.
    anywhere = set(index.named).union(*(some for path, some in words.items() if not NOT_PRODUCT.search(path)))

    def is_lacking(owner: str, member: str) -> bool:
        types = [each for each in index.named.get(owner, ()) if each.is_type]
        return bool(types) and not any(member in words[base.path] for each in types for base in index.lineage(each))

    documents = graph["Doc"].group_by("path").agg("text").iter_rows()
    foreign = {path: _imported(filter(None, texts), index.named) for path, texts in documents}
    for doc in artifacts.refs("Doc"):
        text = "" if is_record(doc) else f"{artifacts.title(doc)}\n\n{artifacts.text(doc)}"
        own = set(re.findall(r"\b(?:def|class|function|fn|func|interface) (\w+)", text))
        for name in (name for name in names_in(text) if name.parts[0] not in foreign[artifacts[doc]["path"]]):
            for length, part in enumerate(name.parts, 1):
                parts = name.parts[:length]
                if part not in anywhere or (length > 1 and is_lacking(*parts[-2:])):
                    nearby = text[max(0, name.start - _NEARBY) : name.end + _NEARBY]
                    if part not in own and _reads_as_code(name, part) and not _SAYS_SO.search(nearby):
                        yield _Mention(doc, parts, name.place is Place.INLINE_CODE)
                    break


def _reads_as_code(name: Name, part: str) -> bool:
    is_qualified_or_called = len(name.parts) > 1 or name.arguments is not None
    return not name.like_a_file and (
        name.place is not Place.PROSE or is_qualified_or_called or is_compound(part, digits=True)
    )


def _edits_that_dropped(names: set[str], snapshot: Snapshot, timeline: Timeline) -> dict[str, list[Edit]]:
    """Return, for each name, the edits of code that removed it from a line, the newest first."""
    found: dict[str, list[Edit]] = defaultdict(list)
    history, wanted = snapshot.history, {name.encode() for name in names}
    if not wanted or not history.head:
        return found
    for edit in edits_between(history.folder, history.head):
        if not NOT_PRODUCT.search(edit.old_path):
            for version in history.versions("CodeElement", edit.old_path, edit.old_blob).values():
                found[version.name] += [edit] * (version.name in names)
    commits = list(dict.fromkeys(edit.commit for edit in timeline.edits if edit.commit and edit.old_blob))
    for edit, words in dropped_words(history.folder, commits, BY_SUFFIX):
        if (lost := wanted.intersection(words.split())) and not NOT_PRODUCT.search(edit.old_path):
            for word in lost:
                found[word.decode()].append(edit)
    return found
