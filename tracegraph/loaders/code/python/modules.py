"""Finds the file that a Python import means."""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import dirname, join

from tracegraph.loaders.code.elements import nearest
from tracegraph.loaders.code.python.facts import PythonElement


class Modules:
    """This indexes a project's modules by their stem, which is the path without `.py` or `/__init__.py`."""

    def __init__(self, files: Sequence[PythonElement], top_name: str) -> None:
        """Index the files. `top_name` is the name of the loaded folder, which may itself be a package."""
        self._files = {stem_of(file): file for file in sorted(files, key=lambda file: file.path.endswith(".py"))}
        self._packages = {stem_of(file) for file in files if file.name.startswith("__init__.")}
        self._folders = {folder for file in files for folder in _folders_above(file.path)}
        self._top_name = top_name
        self._top_level: dict[str, list[PythonElement]] = defaultdict(list)
        for stem in sorted(self._packages):
            if "." not in (name := self.dotted_name(stem)):
                self._top_level[name].append(self._files[stem])

    def file(self, stem: str) -> PythonElement | None:
        return self._files.get(stem)

    def exists(self, stem: str) -> bool:
        return stem in self._files or stem in self._folders

    def dotted_name(self, stem: str) -> str:
        """Return a module's name from the outermost package above it.

        A folder between packages is a namespace package.
        """
        parts = stem.split("/") if stem else []
        if "" in self._packages:
            return ".".join([self._top_name, *parts])
        depths = (depth for depth in range(len(parts)) if "/".join(parts[: depth + 1]) in self._packages)
        return ".".join(parts[next(depths, len(parts) - 1) :])

    def find(self, name: str, importer: PythonElement) -> str | None:
        """Return the stem of the module that `importer` means by `name`, or None if it is not the project's."""
        relative = name.lstrip(".")
        if relative != name:
            stem = importer.path
            for _ in range(len(name) - len(relative)):
                stem = dirname(stem)
            stem = join(stem, relative.replace(".", "/")).rstrip("/")
            return stem if self.exists(stem) else None
        # Any folder above the importer that is not a package may be on the path.
        roots = [folder for folder in (*_folders_above(importer.path), "src") if folder not in self._packages]
        stems = [join(root, name.replace(".", "/")) for root in roots]
        top, _, rest = name.partition(".")
        if package := nearest(self._top_level.get(top, []), importer.path):
            stems.append(join(stem_of(package), rest.replace(".", "/")).rstrip("/"))
        return next((stem for stem in stems if stem in self._files), None) or next(filter(self.exists, stems), None)


def stem_of(file: PythonElement) -> str:
    return dirname(file.path) if file.name.startswith("__init__.") else file.path.rpartition(".")[0]


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]
