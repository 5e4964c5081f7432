"""Tells where a doc does not speak of today's code: where it looks back, looks ahead, or looks at other projects."""

import re

from tracegraph.audit.drift.docs.blocks import Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.audit.records import is_record_title

_NEARBY = 200
_SAYS_SO = re.compile(
    r"\b((was|were|been|is|are|got|be|now) (\w+ )?(removed|dropped) (in|since|as of|with|from (version|v?\d))"
    r"|(was|were|been|got) (\w+ )?(removed|renamed|replaced|dropped|moved|changed|called|named|superseded)"
    r"|(removed|renamed|replaced|changed) in|renamed (to|from|as)|(replaced|superseded) by|deprecat\w+|obsolete"
    r"|no longer (exists?|available|supported|used|needed|works?|has|have|accepts?|read)|former(ly)?|previously"
    r"|used to (be|have)|(older|earlier|previous|prior|old) (\w+ )?(versions?|releases?|names?|api)"
    r"|versions? (lower|older|earlier|below|before)|except ImportError|[a-z] <=? ?v?\d+\.\d+(?=[ )])"
    r"|(before|prior to|until|up to) (\w+ ){0,2}v?\d+\.[\dx]|version(changed|removed))\b|\(removed\)|~~\S|弃用|废弃",
    re.IGNORECASE,
)
_ABOUT_THE_PAST = re.compile(
    r"\b(deprecat|obsolete|removed\b|migrat(ing|ion|e) (from|to|guide|notes)|upgrad(ing|e) (from|to|guide|notes)"
    r"|breaking changes|legacy\b|backwards?.incompatible)|^\W*(migration|upgrading)\W*$",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"\b(this|these|the following) (\w+ ){0,3}(is|are|has been|have been|was|were) (\w+ )?\W*"
    r"(deprecated|obsolete|removed|out.?(of.)?dated?|superseded|archived|no longer)"
    r"|^\W*((warning|caution|note|important)\W+)?(deprecated|obsolete|outdated)\b",
    re.IGNORECASE,
)
_WARNING = re.compile(r"\W*(note|warning|caution|important)\b.*(deprecated|obsolete|out.?(of.)?date)", re.I | re.DOTALL)
_ELSEWHERE = re.compile(
    r"\b(separate|own|external|standalone|third.party|other) (package|gem|crate|librar|repo|project|framework)"
    r"|\b(extracted|unlike|inspired by|originally|hypothetical|imagine)\b",
    re.IGNORECASE,
)
_LINK_TEXT = re.compile(r"[^\[\]\n]{0,80}\]\(https?://")
_LABEL = re.compile(
    r"^[ \t]*+(?:[/#*_-]++ ?(?:(old|before)|new|after)(?: (?:way|style|code|api|syntax|v?\d\S*+))?[ :*_/]*+"
    r"|(?:(old|before)|new|after):)$",
    re.IGNORECASE | re.MULTILINE,
)
_OTHERS = re.compile(
    r"\b(compar(ed|ison|ing)|vs|versus|differences?|alternatives?|coming from|compatibility guide|prior art|related"
    r"|third.party|ecosystem|community|roadmap|todo|proposal|proposed|future|plans?|ideas|design|history|migrat\w+|upgrad\w+)\b",
    re.IGNORECASE,
)


def is_about_others(page: Page, offset: int) -> bool:
    """Return whether the page, a heading or the passage suggests other projects or other times."""
    block = page.block_at(offset)
    titles = [page.of(each) for each in (block, *page.above(block)) if each.kind is Kind.HEADING] if block else []
    if block and (_ELSEWHERE.search(page.of(block)) or _LINK_TEXT.match(page.text, offset)):
        return True
    opening = (page.of(each)[:_NEARBY] for each in page.blocks[:6] if each.kind is Kind.PASSAGE)
    return any(map(_OTHERS.search, (page.path.replace("_", " "), *titles))) or any(map(_WARNING.match, opening))


def is_about_the_past(page: Page, block: Block, offset: int) -> bool:
    """Return whether the doc itself says, at or above a place, that what it describes is gone or going."""
    headings = [each for each in (block, *page.above(block)) if each.kind is Kind.HEADING]
    if any(_ABOUT_THE_PAST.search(title) or is_record_title(title) for title in map(page.of, headings)):
        return True
    if any(_opens_with_a_notice(page, each) for each in (None, *headings)):
        return True
    if block.kind is Kind.SAMPLE and _is_labelled_old(page, block, offset):
        return True
    nearby = [page.text[max(offset - _NEARBY, block.start) : min(offset + _NEARBY, block.end)]]
    if block.kind in (Kind.HEADING, Kind.API):
        nearby += [page.of(each) for each in page.after(block, 2) if each.kind is Kind.PASSAGE]
    else:
        # A sample or a list is introduced by the passage before it, and a directive holds what is indented.
        earlier = [each for each in page.before(block) if each.kind is Kind.PASSAGE]
        introductions = [each for each in earlier if page.of(each).rstrip().endswith(":") or each.label][:1]
        is_introduced = block.kind is Kind.SAMPLE or block.depth or not page.of(block)[:1].isalpha()
        nearby += [page.of(each)[-_NEARBY:] for each in introductions if is_introduced and _leads(page, each, block)]
        nearby += [page.of(each)[-_NEARBY:] for each in earlier[:1] if block.kind is Kind.SAMPLE]
        nearby += [page.of(each) for each in page.after(block, 1) if each.label == "deprecated"]
    return block.label in ("diff", "patch") or any(_SAYS_SO.search(" ".join(each.split())) for each in nearby)


def _leads(page: Page, introduction: Block, block: Block) -> bool:
    between = (each for each in page.before(block) if each.start > introduction.start)
    return not any(each.kind is Kind.PASSAGE and page.of(each)[:1].isalpha() for each in between)


def _opens_with_a_notice(page: Page, heading: Block | None) -> bool:
    """A notice at the top of a section holds for all that is under it, and one above the first heading for the page."""
    for each in page.after(heading, 2) if heading else page.blocks[:4]:
        if each.kind is Kind.HEADING:
            break
        if each.kind is Kind.PASSAGE and _NOTICE.search(" ".join(page.of(each)[: 2 * _NEARBY].split())):
            return True
    return False


def _is_labelled_old(page: Page, block: Block, offset: int) -> bool:
    """The label is a comment in the sample, or the line before it."""
    start = next((each.start for each in page.before(block)[:1] if each.kind is Kind.PASSAGE), block.start)
    labels = _LABEL.findall(page.text[max(start, offset - 10 * _NEARBY) : offset].rpartition("\n")[0])
    return bool(labels and any(labels[-1]))
