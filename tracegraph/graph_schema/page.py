"""Prints docs/schema.md."""

from tracegraph.graph_schema import FORMAT_VERSION, LABELS, RELATIONSHIPS, Label, Relationship

_OPENING = f"""# Schema

<!-- Made by `make schema` from tracegraph/graph_schema. Edit that, not this. -->

Format version {FORMAT_VERSION}. Every node has one label, an `id` and a `project`; an id is unique within its
label and project. A pair of nodes has at most one of `TRACES`, `CANDIDATE` and `REJECTED`.
"""


def schema_page() -> str:
    labels = map(_section, LABELS.values())
    relationships = map(_section, RELATIONSHIPS.values())
    return "\n".join([_OPENING, "## Nodes\n", *labels, "## Relationships\n", *relationships])


def _section(table: Label | Relationship) -> str:
    lines = [f"### {table.name}", "", table.about]
    if isinstance(table, Relationship):
        sources, targets = (", ".join(dict.fromkeys(side)) for side in zip(*table.ends, strict=True))
        lines.append(f"From {sources} to {targets}.")
    if len(table.properties) > 1:
        lines += ["", "| property | type | meaning |", "|---|---|---|"]
        lines += [f"| `{each.name}` | {each.type.value} | {each.about} |" for each in table.properties]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(schema_page(), end="")
