"""Exports a style sheet and saved queries, which Neo4j Browser imports when the files are dropped on it."""

import json
import re
from pathlib import Path

from tracegraph.export.cookbook import Recipe, recipes
from tracegraph.export.palette import COLOURS, PLAIN_EDGE
from tracegraph.graph_schema import ARTIFACT_LABELS

_CAPTIONS = {"Commit": "title", "Doc": "title", "CodeElement": "name"}
_PICTURE = Recipe(
    "The surest recovered links, as a graph",
    "MATCH path = ({project: $project})-[r:TRACES]->() WHERE r.origin IN ['predicted', 'augmented']\n"
    "RETURN path ORDER BY r.score DESC LIMIT 25",
    [],
)


def write_browser_files(project: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tracegraph.grass").write_text(_style_sheet(), encoding="utf-8")
    for recipe in [_PICTURE, *recipes()]:
        # The first comment becomes the saved query's name.
        lines = [f"// {recipe.title}", *(f"// First run  :param {name} => '...'" for name in recipe.parameters)]
        lines.append(recipe.cypher.replace("$project", json.dumps(project, ensure_ascii=False)))
        name = "-".join(re.findall(r"\w+", recipe.title.lower()))
        (folder / f"{name}.cypher").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _style_sheet() -> str:
    rules = {
        "node": {"diameter": "50px", "border-width": "0px", "font-size": "10px", **_coloured(PLAIN_EDGE)},
        "relationship": {"color": PLAIN_EDGE, "shaft-width": "1px", "font-size": "8px", "caption": "'<type>'"},
        **{
            f"node.{label}": {**_coloured(COLOURS[label]), "caption": f"'{{{_CAPTIONS.get(label, 'id')}}}'"}
            for label in ARTIFACT_LABELS
        },
        "relationship.TRACES": {"color": COLOURS["confirmed"], "shaft-width": "3px", "caption": "'{origin}'"},
        "relationship.CANDIDATE": {"color": COLOURS["predicted"]},
        "relationship.REJECTED": {"color": COLOURS["REJECTED"]},
    }
    return "".join(
        f"{selector} {{\n" + "".join(f"  {name}: {value};\n" for name, value in style.items()) + "}\n"
        for selector, style in rules.items()
    )


def _coloured(colour: str) -> dict[str, str]:
    return {"color": colour, "border-color": colour, "text-color-internal": "#ffffff"}
