"""What a change did to the product's code and to the docs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tracegraph.audit.snapshot import Snapshot
from tracegraph.git.diffs import Edit, edits_between
from tracegraph.graph.refs import Ref
from tracegraph.paths import is_test_file
from tracegraph.versions.files import Version, label_for

_MOST_FILES = 200


@dataclass
class Difference:
    """`elements` has the name and the differing words of each innermost element that changed and is in the graph.

    `lines` are the source lines that were added or removed, and `names` those of the changed definitions and files.
    """

    elements: dict[Ref, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    docs: dict[str, Edit] = field(default_factory=dict)


def is_product_code(snapshot: Snapshot, edit: Edit) -> bool:
    """Tests are left out, and so are files that were deleted or that the settings exclude."""
    is_code = label_for(edit.path) == "CodeElement" and not is_test_file(edit.path)
    return is_code and Ref.of("CodeElement", edit.path) in snapshot.artifacts


def difference_from(snapshot: Snapshot, base: str) -> Difference:
    """Compare a commit with the working tree. A file whose layout or comments alone differ has not changed."""
    history = snapshot.history
    edits = edits_between(history.folder, base)
    difference = Difference(docs={edit.path: edit for edit in edits if label_for(edit.path) == "Doc"})
    snapshot.artifacts.load(Ref.of("CodeElement", edit.path) for edit in edits)
    code = [edit for edit in edits if is_product_code(snapshot, edit)][:_MOST_FILES]
    for edit in code:
        old, new = edit.old_blob, history.working_file(edit.path)
        sources = history.content(old, [each.old_blob for each in code]), history.content(new)
        before, after = (
            history.versions("CodeElement", edit.old_path, old),
            history.versions("CodeElement", edit.path, new),
        )
        either = before | after
        keys = [k for k in either if k not in before or k not in after or _differ(before[k], after[k])]
        if not keys:
            continue
        lines = (map(str.strip, source.decode(errors="replace").splitlines()) for source in sources)
        difference.lines += _in_only_one(*lines)
        difference.names += [either[key].name if key else PurePosixPath(edit.path).stem for key in keys]
        # A hash leaves out the element's own name, so this also finds those that were only renamed.
        gone = {before[key].hash for key in keys if key not in after}
        edited = [key for key in keys if key in after and after[key].hash not in gone]
        living = [key for key in edited if Ref.of("CodeElement", edit.path + key) in snapshot.artifacts]
        outer = {key[:at] for key in keys for at, sign in enumerate(key) if sign == "." or not at}
        for key in (key for key in living if key not in outer):
            changed = _in_only_one(*(side[key].words if key in side else [] for side in (before, after)))
            difference.elements[Ref.of("CodeElement", edit.path + key)] = " ".join([either[key].name, *changed])
    return difference


def _differ(old: Version, new: Version) -> bool:
    """Most definitions of an edited file have the very same text, which spares hashing them."""
    return not (old.source and new.source and old.source() == new.source()) and old.hash != new.hash


def _in_only_one(before: Iterable[str], after: Iterable[str]) -> list[str]:
    """Order is ignored, so code that only moved within its file does not count."""
    old, new = Counter(before), Counter(after)
    return [*(old - new).elements(), *(new - old).elements()]
