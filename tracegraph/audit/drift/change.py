"""The difference between a base commit and the working tree, which is all that the check of a pull request reads."""

import re
from collections.abc import Iterator
from functools import cached_property

from tracegraph.audit.drift.code.checkout import source_of
from tracegraph.audit.drift.code.sources import Definition, Source
from tracegraph.audit.drift.code.types import bases_of, lineage
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.mentions import Wanted
from tracegraph.audit.drift.history import History, Step, path_traces, uncommitted_steps
from tracegraph.errors import TracegraphError
from tracegraph.git.diffs import commit_patches, edits_between
from tracegraph.git.revisions import commits_in, contents, count_present
from tracegraph.loaders.code.languages import is_code, language_of
from tracegraph.loaders.dropped import KEY, differing_lines, dropped, replaced
from tracegraph.paths import is_product_file

_IMPORT_OR_JOINT = re.compile(r'\nimport [\w. *]++;|"\s*+\+\s*+"')
_STRING = re.compile(r'"(?:\\.|[^"\\\n])*+"')


class Change:
    """`then` is the code at the base. Only the changed files are read from git."""

    def __init__(self, today: Version, base: str) -> None:
        self._today, self._base = today, base
        checkout = today.checkout
        self.edits = edits_between(checkout.top, base)
        old = {each.old_path: each.old_blob for each in self.edits if each.old_blob}
        read = {
            path: blob
            for path, blob in old.items()
            if is_product_file(path, examples=True) and checkout.folder.would_list(path)
        }
        if count_present(checkout.top, set(read.values())) < len(set(read.values())):
            raise TracegraphError(f"The clone lacks files of {base[:10]}. Fetch them with `git diff {base[:10]}`.")
        sources = dict(zip(read, map(source_of, read, contents(checkout.top, list(read.values()))), strict=True))
        moved = {each.old_path: each.path for each in self.edits if each.old_path != each.path}
        added = {each.path for each in self.edits} - old.keys()
        reverted = {path: sources.get(path) for path in old}
        self.then = Version(checkout, today, reverted, moved, added, lambda path: today.source(moved.get(path, path)))
        pairs = ((source, self.then.later(path)) for path, source in sources.items() if source)
        self._pairs = [each for each in pairs if not _is_only_tidied(*each)]

    @property
    def unseen(self) -> list[str]:
        """Return the changed source files in which no definition can be found."""
        paths = (each.path for each in self.edits if is_code(each.path) and not language_of(each.path).parser)
        return sorted(each for each in paths if self._today.checkout.folder.would_list(each) and is_product_file(each))

    @property
    def sources(self) -> list[Source]:
        """Return the changed files as they are today."""
        return [new for _, new in self._pairs if new]

    @cached_property
    def traces(self) -> set[str]:
        """The names, keys and paths that the change dropped."""
        gone = (path for path in self.then.reverted if not self._today.has_path(path))
        traces = {trace for path in gone for trace in path_traces(path)}
        for old, new in self._pairs:
            traces |= dropped(old.path, *differing_lines(old.text, new.text if new else ""))
        return traces

    def names(self) -> Wanted:
        """Return the names that have a definition which is gone or has changed."""
        gone = (path for path in self.then.reverted if not self._today.has_path(path))
        names = {trace for path in gone for trace in path_traces(path)}
        for old, new in self._pairs:
            if old.language.parser and (new is None or old.text != new.text or old.path != new.path):
                names.update(self._changed_names(old, new))
        parameters = {each.removeprefix(KEY) for each in self.traces}
        return Wanted({each.rstrip("?!") for each in names}, described=parameters)

    def replaced(self) -> Iterator[tuple[str, str]]:
        """Yield the trace of each replaced literal, with today's path of its file."""
        for old, new in self._pairs:
            if new and is_product_file(old.path):
                yield from ((trace, new.path) for trace in replaced(old.text, new.text))

    @cached_property
    def history(self) -> History:
        """The edits since the base. Merges are left out, so that a finding names the commit that a person made."""
        top = self._today.checkout.top
        commits = commit_patches(top, commits_in(top, f"{self._base}..HEAD", merges=False), "-M")
        edits = (patch.edit for _, patches in commits for patch in patches)
        steps = [Step(each.commit, each.old_path, each.path if each.blob else "") for each in edits]
        return History(self._today.checkout, "HEAD", [*uncommitted_steps(self._today), *steps], {})

    def _changed_names(self, old: Source, new: Source | None) -> Iterator[str]:
        kept = {_outline(each) for each in new.definitions} if new and new.path == old.path else set()
        if new and old.file.contract.traits != new.file.contract.traits:
            yield from path_traces(old.path)
        for each in old.definitions:
            if _outline(each) not in kept:
                yield each.name
                if each.is_constructor:
                    yield from self._made_by(each)
                elif each.is_type and new:
                    yield from (
                        member.name
                        for base in lineage([each], self.then)
                        for member in base.source.members.get(base.name, ())
                    )

    def _made_by(self, constructor: Definition) -> Iterator[str]:
        yield constructor.owner
        for source in self._today.holding(constructor.owner) if constructor.source.family == "Python" else ():
            yield from re.findall(rf"^\s*class (\w+)\(.*\b{re.escape(constructor.owner)}\b", source.text, re.MULTILINE)


def _is_only_tidied(old: Source, new: Source | None) -> bool:
    """Tell without parsing that a file says the same as before, as do the hundreds that a formatter touches.

    Outside Java, layout, imports or comments can define something, or a raw string can look like a comment.
    """
    if new is None or new.path != old.path or old.language.name != "Java":
        return False
    is_deprecating = "eprecat" in (old.text + new.text).lower()
    return _essence(old.code) == _essence(new.code) and (
        not is_deprecating or _essence(old.text.replace("*", "")) == _essence(new.text.replace("*", ""))
    )


def _essence(java: str) -> tuple[str, list[str]]:
    text = _IMPORT_OR_JOINT.sub("", java)
    return "".join(text.split()), _STRING.findall(text)


def _outline(definition: Definition) -> object:
    """Return all that a claim on a name can depend on. A function's body counts only if it speaks of deprecation."""
    element, source = definition.element, definition.source
    lines = (
        source.text.split("\n", element.end_line)[element.start_line - 1 : element.end_line]
        if "eprecat" in source.text and not definition.is_type
        else ()
    )
    text = "\n".join([element.doc, *lines])
    bases = tuple(bases_of(definition)) if definition.is_type else ()
    return (
        element.qualified_name,
        element.kind,
        element.contract._replace(value=None),
        bases,
        "eprecat" in text.lower() and text,
    )
