"""py2neo's object-graph classes, made from the schema. They need the `py2neo` extra.

A class has an attribute for each property, and one for each relationship and label at its far end:
`issue.traces_commits` goes out, and `commit.traces_from_issues` comes in.
"""

import re
from typing import Any

from py2neo.ogm import Model, Property, RelatedFrom, RelatedTo

from tracegraph.graph_schema import LABELS, RELATIONSHIPS

__all__ = ["CodeElement", "Commit", "Doc", "Issue", "Requirement", "Setting", "TestResult"]


class _InProject(Model):  # type: ignore[misc]
    """A model that is saved by project and id. py2neo uses a single key, but an id is unique only in its project."""

    __primarykey__ = "id"

    def __init__(self, *values: Any, **properties: Any) -> None:
        super().__init__(*values, **properties)
        self.__node__.__primarylabel__, self.__node__.__primarykey__ = self.__primarylabel__, ("project", "id")


def _model(label: str) -> Any:
    attributes: dict[str, Any] = {name: Property() for name in ("project", *(p.name for p in LABELS[label].properties))}
    for name, relationship in RELATIONSHIPS.items():
        for source, target in relationship.ends:
            if source == label:
                attributes[f"{name.lower()}_{_plural(target)}"] = RelatedTo(target, name)
            if target == label:
                attributes[f"{name.lower()}_from_{_plural(source)}"] = RelatedFrom(source, name)
    special = {"__module__": __name__, "__doc__": LABELS[label].about, "__primarylabel__": label}
    return type(Model)(label, (_InProject,), attributes | special)


def _plural(label: str) -> str:
    return re.sub(r"\B([A-Z])", r"_\1", label).lower() + "s"


CodeElement, Commit, Doc, Issue, Requirement, Setting, TestResult = map(_model, __all__)
