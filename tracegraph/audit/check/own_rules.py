"""Runs the rules that users write in Cypher."""

import re
from collections.abc import Iterator
from typing import Any

from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.errors import TracegraphError
from tracegraph.graph.refs import Ref
from tracegraph.graph.state import FACTS_ONLY, BuildState
from tracegraph.graph_schema import ARTIFACT_LABELS
from tracegraph.settings import Rule
from tracegraph.store import Limits

_RULE_LIMITS = Limits(seconds=120, rows=1_000_000)
_SUGGESTIONS = re.compile(
    r"""['"](predicted|augmented|salient)['"]|[:|]\s*`?(CANDIDATE|SIMILAR_TO)\b|\.`?(salience|embedding|score)\b""",
    re.IGNORECASE,
)
_EXCLUSION = re.compile(r"""<>\s*['"]\w+['"]|\bNOT[\s(]+\w+\.origin\s+IN\s*\[[^\]]*\]""", re.IGNORECASE)


def asks_for_suggestions(rule: Rule) -> bool:
    """Say whether a rule names something that a model made, other than to leave it out."""
    return bool(_SUGGESTIONS.search(_EXCLUSION.sub("", rule.cypher)))


def obstacle(snapshot: Snapshot, rule: Rule) -> str | None:
    """Return why a rule cannot run on this graph, where it would pass for lack of rows."""
    if asks_for_suggestions(rule) and BuildState.of(snapshot.stored).linked == FACTS_ONLY:
        return "The query asks for suggestions, which only a whole `check` after a build with the models has."
    return None


def findings(snapshot: Snapshot, rule: Rule, message: str) -> Iterator[Finding]:
    """Yield a finding for each row that a user's rule returns.

    The row's values are the subject, except for a column called `message`. The first artifact among them is where the
    finding points.
    """
    try:
        parameters = {"project": snapshot.name} if "$project" in rule.cypher else {}
        query = snapshot.store.query if asks_for_suggestions(rule) else snapshot.store.query_facts
        rows = query(rule.cypher, parameters, _RULE_LIMITS)
        if rows.truncated:
            raise TracegraphError(f"The query returns over {_RULE_LIMITS.rows:,} rows. Narrow it.")
    except TracegraphError as error:
        raise TracegraphError(f"Rule {rule.name} in the settings: {error}") from error
    found = {}
    for row in rows:
        values = [_plain(value) for column, value in row.items() if column != "message" or len(row) == 1]
        named = (Ref.of(label, value) for value in values for label in ARTIFACT_LABELS)
        artifacts = [each for each in named if each in snapshot.artifacts]
        if not snapshot.exemptions.reason(rule.name, *artifacts):
            subject = ", ".join(values)
            found[subject] = Finding(
                rule.name, subject, str(row.get("message") or message), next(iter(artifacts), None)
            )
    return (found[subject] for subject in sorted(found))


def _plain(value: Any) -> str:
    return str(value.get("id", value.get("_type", value)) if isinstance(value, dict) else value)
