"""Recognises documents about the past, which are right to name code that has since changed."""

import re

from tracegraph.graph.refs import Ref

_LOG = (
    r"change[-_ ]?logs?|changes|history|news|release[-_ ]?notes?|releases|what-?s[-_ ]?new|upgrading|upgrade[-_ ]guide"
    r"|migration[-_ ]guides?|migrating|deprecations|breaking[-_ ]?changes|(?-i:UPDATING|UPGRADES?|MIGRATIONS?|MIGRATE)"
)
_FOLDERS = (
    rf"{_LOG}|changelog\.d|\.changes(et)?|newsfragments|adrs?|decisions?|decision[-_](records?|logs?)"
    r"|architecture[-_]decisions?([-_]records?)?|rfcs?|proposals?|[cjknps]eps?|blog|_posts"
)
_PATH = re.compile(
    rf"(^|[/:])({_FOLDERS})/|(^|[/:])((\w+[-_.])?(change[-_]?log|release[-_]?notes?)[^/]*|({_LOG}|decisions)([-_.]?v?\d[^/]*)?"
    r"|(adr|rfc)[-_]?\d[^/]*|(migrat|upgrad|updat|port)(e|ing|ion)[-_](to|from)[-_][^/]*"
    r"|[^/]*\d[-_.x]*(migration|upgrade)[^/]*|(migrat|upgrad)\w+[-_.]v?\d[^/]*)\.\w+$",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#((version|release)-?v?\d.*|v?\d\d[\d-]*|change-?log|release-notes|whats-new.*)", re.IGNORECASE)
_OF_A_RELEASE = re.compile(
    r"^\W*v?\d+\.[\dx][\w.-]*\W+(release|\d{4}-)|\bv?\d[\d.x]* (to|->|→) v?\d+\.[\dx]"
    r"|\b(updating|porting|moving|switching|changes|changed|new) (to|from|in|since) (\S+ ){0,2}v?\d",
    re.IGNORECASE,
)


def is_record(artifact: Ref) -> bool:
    """Return whether a doc's path or heading marks it as a changelog, upgrade guide, decision record or proposal."""
    return artifact.label == "Doc" and bool(_PATH.search(artifact.path) or _HEADING.fullmatch(artifact.fragment))


def is_record_title(heading: str) -> bool:
    """Return whether a heading, as it is written, is that of a release or of a changelog."""
    anchor = re.sub(r"[^\w\- ]", "", heading.partition("\n")[0].lower()).strip().replace(" ", "-")
    return bool(_HEADING.fullmatch(f"#{anchor}") or _OF_A_RELEASE.search(heading))
