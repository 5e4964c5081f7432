"""Names the few doc sections that are worth reading after a change to the code. These notes fail nothing."""

from collections import defaultdict
from collections.abc import Iterable
from textwrap import shorten

from tracegraph.audit.doubts import Suspect, short_name, where_changed
from tracegraph.audit.drift.advice.difference import Difference, difference_from, is_product_code
from tracegraph.audit.drift.advice.paragraphs import Paragraph, Paragraphs
from tracegraph.audit.findings import Finding
from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.timeline import Timeline
from tracegraph.git.diffs import edits_along, edits_between
from tracegraph.git.revisions import commit_named, messages_in
from tracegraph.graph.refs import Ref
from tracegraph.linking.words import words
from tracegraph.versions.files import label_for

MOST_NOTES = 3
_RECENT_COMMITS = 20
# The weights and the two limits were chosen on the development cases of `benchmarks/drift`.
_NAMES_WEIGHT, _SALIENCE_WEIGHT = 0.3, 0.5
_LEAST_SCORE, _LEAST_SHARE_OF_BEST = 0.5, 0.6
_UNSCORED_SALIENCE = 0.5
_QUOTED_LETTERS = 80

Salience = dict[Ref, dict[Ref, float]]
"""The changed elements that each section mentions, with the salience of the mention."""


def notes_beside(snapshot: Snapshot, findings: Iterable[Finding], base: str | None = None) -> list[Finding]:
    """Return the notes for `check`. A section that already has one of the findings needs no note."""
    reported = {each.artifact for each in findings}
    return [each.finding for each in advice(snapshot, base) if each.source not in reported]


def advice(snapshot: Snapshot, base: str | None = None) -> list[Suspect]:
    """Return notes on the change from `base` to the working tree, best first. The default is the code's last change.

    A section that the change edited, or whose link a person has decided, gets no note. It still takes up its place
    among the best, or attending to one note would bring up a worse one.
    """
    if not snapshot.history.head or not snapshot.graph.count("Doc") or not (base := base or _last_base(snapshot)):
        return []
    difference = difference_from(snapshot, base)
    if not difference.elements:
        return []
    revisions, salience = f"{base}..{snapshot.history.head}", _salience(snapshot, difference)
    timeline, decided = Timeline(snapshot, revisions), {link.pair for link in snapshot.decided_links}
    notes = []
    for paragraph in _best(snapshot, difference, messages_in(snapshot.history.folder, revisions), salience):
        doc = paragraph.section
        code = _nearest(difference, paragraph, salience[doc])
        is_settled = frozenset((doc, code)) in decided or snapshot.exemptions.reason("suspect", doc, code)
        if not is_settled and not _was_edited(snapshot, difference, doc):
            notes.append(_note(snapshot, timeline, paragraph, code))
    return notes


def _last_base(snapshot: Snapshot) -> str | None:
    """Return the commit before the code's latest change, which may be uncommitted. A revert needs no notes."""
    folder, head = snapshot.history.folder, snapshot.history.head or "HEAD"
    edits = [*edits_between(folder, head), *edits_along(folder, head, _RECENT_COMMITS)]
    snapshot.artifacts.load(Ref.of("CodeElement", edit.path) for edit in edits)
    code = [edit for edit in edits if is_product_code(snapshot, edit)]
    if not code or code[0].commit is None:
        return head if code else None
    undone = {(edit.path, edit.old_blob) for edit in code}
    is_revert = all((edit.path, edit.blob) in undone for edit in code if edit.commit == code[0].commit)
    return None if is_revert else commit_named(folder, f"{code[0].commit}^")


def _salience(snapshot: Snapshot, difference: Difference) -> Salience:
    ends = {"source_label": "Doc", "target_label": "CodeElement", "target": [each.id for each in difference.elements]}
    mentions = snapshot.graph.select("MENTIONS", "source", "target", "salience", **ends)
    found: Salience = defaultdict(dict)
    for doc, code, salience in mentions.iter_rows():
        found[Ref.of("Doc", doc)][Ref.of("CodeElement", code)] = _UNSCORED_SALIENCE if salience is None else salience
    return found


def _best(snapshot: Snapshot, difference: Difference, messages: str, salience: Salience) -> list[Paragraph]:
    """Return the best paragraph of each of the best sections."""
    rows = snapshot.graph.select("Doc", "id", "title", "text", "path").iter_rows()
    sections = [
        (Ref.of("Doc", name), title or "", text or "")
        for name, title, text, path in rows
        if label_for(path or "") == "Doc"
    ]
    paragraphs = Paragraphs(section for section in sections if not is_record(section[0]))
    totals: dict[Paragraph, float] = defaultdict(float)
    scores: dict[Ref, float] = defaultdict(float)
    for weight, texts in ((1, difference.lines), (1, [messages]), (_NAMES_WEIGHT, difference.names)):
        highest: dict[Ref, float] = defaultdict(float)
        for paragraph, score in paragraphs.scores(" ".join(texts)).items():
            totals[paragraph] += weight * score
            highest[paragraph.section] = max(highest[paragraph.section], score)
        for doc, score in highest.items():
            scores[doc] += weight * score
    for doc in scores.keys() & salience.keys():
        scores[doc] += _SALIENCE_WEIGHT * max(salience[doc].values())
    least = max(_LEAST_SCORE, _LEAST_SHARE_OF_BEST * max(scores.values(), default=0))
    best = sorted((doc for doc in scores if scores[doc] >= least), key=lambda doc: (-scores[doc], doc))[:MOST_NOTES]
    return [max((each for each in totals if each.section == doc), key=totals.__getitem__) for doc in best]


def _nearest(difference: Difference, paragraph: Paragraph, salience: dict[Ref, float]) -> Ref:
    """Return the changed element that the section is most about, or else that shares most words with the paragraph."""
    own = set(words(paragraph.text))
    elements = difference.elements
    return max(elements, key=lambda code: (salience.get(code, 0), len(own.intersection(words(elements[code])))))


def _was_edited(snapshot: Snapshot, difference: Difference, doc: Ref) -> bool:
    if (edit := difference.docs.get(doc.path)) is None:
        return False
    now = snapshot.artifacts.version(doc).hash
    return all(each.hash != now for each in snapshot.history.versions("Doc", edit.old_path, edit.old_blob).values())


def _note(snapshot: Snapshot, timeline: Timeline, paragraph: Paragraph, code: Ref) -> Suspect:
    change = next(timeline.changes(code), None)
    commit = timeline.commit_of(change) if change else None
    quote = shorten(paragraph.text.replace("```", ""), _QUOTED_LETTERS, placeholder="...")
    what = f'this still holds: "{quote}"' if quote.strip(".") else "the section still holds."
    is_committed = any(edit.path == code.path for edit in timeline.edits)
    where = where_changed(change, commit) if is_committed else " in the working tree"
    message = f"{short_name(code)} changed{where}. Read whether {what}"
    return Suspect(paragraph.section, code, "salient", code, snapshot.artifacts.version(code).hash, commit, message)
