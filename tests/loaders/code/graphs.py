from tests.repositories import write
from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder


class Code:
    """The code graph of some files. Definitions go by the part of their id after the path."""

    def __init__(self, folder, files, exclude=()):
        self.layer = load_code(Folder(write(folder, files), exclude))
        self.elements = {row["id"]: row for row in self.layer.tables["CodeElement"].iter_rows(named=True)}

    def pairs(self, relationship):
        rows = self.layer.tables[relationship].select("source", "target").rows()
        return {tuple(end.partition("::")[2] or end for end in row) for row in rows}

    def targets(self, source, relationship="CALLS"):
        return {target for start, target in self.pairs(relationship) if start == source}
