"""The docs gate for a range of commits. It needs no graph and no history older than the base."""

from collections.abc import Iterable
from pathlib import Path

from tracegraph.audit.drift.change import Change
from tracegraph.audit.drift.claims import Claim, Fault
from tracegraph.audit.drift.claims.values import slots_by_value
from tracegraph.audit.drift.claims.warned import warnings_in
from tracegraph.audit.drift.code.checkout import Checkout
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.verdicts import Drift, Verdict, claims_in, drift_from, pages_of, stands
from tracegraph.audit.exemptions import Exemptions
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.docs import FORMATS, is_document
from tracegraph.loaders.files import suffix_of
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.settings import Settings

_MOST_STEPS = 200
_NOT_PARSED = "Changed files in a language that is not parsed"
_NOT_READ = "Posts and docs outside the repository, which only a check without --since reads"


@without_collector()
def since(top: Path, code: Path, base: str, settings: Settings) -> Drift:
    """Return the claims that were true at the base and are false in the working tree, under the folder `code`."""
    checkout = Checkout(top, code, settings.exclude)
    today = Version(checkout)
    change, pages = Change(today, base), pages_of(checkout, _documents(checkout, settings))
    names, slots = change.names(), slots_by_value(change.replaced())
    warnings = list(warnings_in(change.sources))
    claims = [each for page in pages for each in claims_in(page, checkout, names, change.traces, slots, warnings)]
    faults = ((claim, claim.fault(change.then, today)) for claim in claims if claim.doubt(today))
    verdicts = [
        Verdict.of(claim.page, fault, _commit_of(claim, fault, change, today))
        for claim, fault in faults
        if fault and stands(claim, fault)
    ]
    drift = drift_from(verdicts, Exemptions(settings))
    drift.sections, drift.claims = sum(len(page.headings) or 1 for page in pages), len(claims)
    drift.unseen = [
        f"{note}."
        for cause, names in ((_NOT_PARSED, change.unseen), (_NOT_READ, _unread(checkout, settings)))
        for note in skip_note(cause, names)
    ]
    return drift


def _documents(checkout: Checkout, settings: Settings) -> Iterable[str]:
    """Return the project's docs, and the tracked ones that the `docs` setting names."""
    named = [(settings.folder / each).resolve() for each in settings.docs]
    others = (each for each in checkout.tracked if suffix_of(each) in FORMATS) if named else ()
    inside = (each for each in others if any((checkout.top / each).is_relative_to(folder) for folder in named))
    return {*filter(is_document, checkout.paths), *inside}


def _unread(checkout: Checkout, settings: Settings) -> list[str]:
    places = {name: (settings.folder / Path(name).expanduser()).resolve() for name in settings.docs}
    return [
        name
        for name, place in places.items()
        if not (place.is_relative_to(checkout.top) and (place.is_dir() or suffix_of(name) in FORMATS))
    ]


def _commit_of(claim: Claim, fault: Fault, change: Change, today: Version) -> str | None:
    """Return the last commit before which the claim was true, or else the last that edited the file."""
    history, path = change.history, fault.code.partition("::")[0]
    numbers = history.steps_of(change.then.moved.get(path, path))
    # An export can be dropped in another file than the one that has the definition.
    for number in numbers[:-1] if numbers else range(min(len(history.steps), _MOST_STEPS)):
        if claim.fault(history.before(number, today), today):
            return history.steps[number].commit
    latest = (
        numbers[-1:] or [at for at, step in enumerate(history.steps) if step.old_path.startswith(f"{path}/")] or [0]
    )
    return history.steps[latest[0]].commit if history.steps else None
