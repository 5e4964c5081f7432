"""Decides which verdicts of a whole check are only notes.

A long history has changed a namesake of almost any word, and readers soon report what is really false. So a verdict
that has stood for long is more often our mistake than the doc's, unless the evidence for it is firm.
"""

from collections.abc import Iterable, Sequence
from datetime import timedelta

import polars as pl

from tracegraph.audit.drift.code.checkout import Checkout
from tracegraph.audit.drift.verdicts import Verdict
from tracegraph.audit.snapshot import Snapshot
from tracegraph.loaders.code.languages import is_code
from tracegraph.paths import is_product_file

_LONG = timedelta(days=90)


def lapsed(verdicts: Sequence[Verdict], snapshot: Snapshot, checkout: Checkout) -> set[Verdict]:
    """Age is counted up to the latest commit, so that the day of the check does not matter."""
    commits, dates = snapshot.stored.select("Commit", "id", "committed_at"), pl.col("committed_at")
    early = set(commits.filter(dates < dates.max() - _LONG)["id"]) if verdicts else set()
    old = [each for each in verdicts if each.commit in early]
    alive = _in_tests({each.word for each in old if each.is_firm and each.word}, checkout)
    return {each for each in old if not each.is_firm or each.word in alive}


def _in_tests(words: Iterable[str], checkout: Checkout) -> set[str]:
    """Tests run against today's code, so a word in them still means something, if only a library's or their own."""
    wanted, found = {each: each.encode(errors="replace") for each in words}, set[str]()
    for path in checkout.paths if wanted else ():
        if is_code(path) and not is_product_file(path, examples=True):
            content = checkout.content(path)
            some = [word for word, raw in wanted.items() if word not in found and raw in content]
            if source := checkout.source(path) if some else None:
                found.update(each for each in some if source.uses(each, "", ""))
    return found
