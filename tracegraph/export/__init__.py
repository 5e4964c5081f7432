"""Exports a graph, or a picture of part of it, in other programs' formats."""

from pathlib import Path
from typing import BinaryIO

from tracegraph.errors import TracegraphError

FORMATS = ("graphml", "csv", "svg", "mermaid", "reqif", "neo4j-browser")
_BY_SUFFIX = {".graphml": "graphml", ".svg": "svg", ".mmd": "mermaid", ".mermaid": "mermaid", ".reqif": "reqif"}
_PICTURES, _FOLDERS = ("svg", "mermaid"), ("csv", "neo4j-browser")


def chosen_format(given: str | None, output: Path | BinaryIO, around: str | None) -> str:
    """Return the `given` format, or else the output's. Refuse one that does not suit the output or `around`."""
    if isinstance(output, Path):
        form = given or _BY_SUFFIX.get(output.suffix.lower())
    else:
        form = given or ("mermaid" if around else "graphml")
    if form not in FORMATS:
        raise TracegraphError(f"{given or output} names no format. Give --format one of {', '.join(FORMATS)}.")
    if form in _PICTURES and not around:
        raise TracegraphError(f"A picture in {form} shows one artifact's neighbourhood. Name it with --around ID.")
    if around and form not in _PICTURES:
        raise TracegraphError(f"The {form} export is of the whole project. --around goes with svg and mermaid.")
    if form in _FOLDERS and (not isinstance(output, Path) or output.is_file() or output.suffix == ".csv"):
        raise TracegraphError(f"The {form} export is several files. Name a folder for them with --output.")
    return form
