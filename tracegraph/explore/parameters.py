"""Parses `--param NAME=VALUE`. The type depends on the query: 123 may be an issue's id or a limit."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from tracegraph.errors import TracegraphError
from tracegraph.graph_schema import TABLES, Type


def parse_parameters(cypher: str, assignments: Sequence[str]) -> dict[str, Any]:
    parameters = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals or not name.isidentifier():
            raise TracegraphError(f"--param {assignment} is not NAME=VALUE.")
        parameters[name] = _typed(cypher, name, value)
    return parameters


def _typed(cypher: str, name: str, value: str) -> Any:
    """Convert a value to the type of the property that it is compared with, else from JSON, else keep it as text."""
    if _compared_with(cypher, name, Type.TIME):
        try:
            time = datetime.fromisoformat(value)
        except ValueError as error:
            raise TracegraphError(f"--param {name} is compared with a time. Write it as 2024-01-31T12:00.") from error
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    is_text = _compared_with(cypher, name, Type.TEXT) or re.search(
        rf"\b(CONTAINS|(STARTS|ENDS)\s+WITH)\s+\${name}\b|\${name}\s+IN\s+\w+\.", cypher, re.IGNORECASE
    )
    try:
        parsed = json.loads(value)
    except ValueError:
        return value
    return value if is_text and not isinstance(parsed, str) else parsed


def _compared_with(cypher: str, name: str, kind: Type) -> bool:
    names = {each.name for table in TABLES.values() for each in table.properties if each.type is kind}
    properties = "|".join(names | ({"project"} if kind is Type.TEXT else set()))
    return bool(
        re.search(rf"\b({properties})\s*[:=<>]+\s*\${name}\b|\${name}\s*[=<>]+\s*\w+\.({properties})\b", cypher)
    )
