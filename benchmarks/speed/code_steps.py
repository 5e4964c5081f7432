"""The CPU time of each step in reading source files, as a multiple of bare parsing.

    python benchmarks/speed/code_steps.py FOLDER...

The steps take turns on each file, so a busy machine slows them alike.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from measuring import row, table

from tracegraph.graph import Graph
from tracegraph.loaders.code.contracts import add_contracts
from tracegraph.loaders.code.elements import Definitions
from tracegraph.loaders.code.languages import language_of
from tracegraph.loaders.code.layer import SourceFiles
from tracegraph.loaders.code.settings import reads_in
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.files import Folder
from tracegraph.paths import is_test_file

STEPS = {
    "bare parsing": lambda language, file: language.parser().parse(file.source),
    "definitions and bodies": lambda language, file: language.parse(file, file.source),
    "terms": lambda language, file: file.add_terms(),
    "contracts": lambda language, file: add_contracts(file, language.name, language.parser),
    "settings": lambda language, file: is_test_file(file.path) or reads_in(file, language.name),
    "packing": lambda language, file: language.packing.packed(file.elements, file.elements),
}


def seconds_of(folder):
    seconds = Counter()
    for path, text in SourceFiles(Folder(folder)).texts(Graph()).items():
        language, file = language_of(path), Definitions(path, text)
        for name, step in STEPS.items() if language.parser else ():
            start = time.thread_time()
            step(language, file)
            seconds[name] += time.thread_time() - start
    return seconds


if __name__ == "__main__":
    table("project", "seconds", *STEPS)
    for each in sys.argv[1:]:
        with without_collector():
            found = seconds_of(Path(each).resolve())
        bare = found["bare parsing"]
        row(each, f"{bare:.2f}", *(f"{found[name] / bare:.2f}" for name in STEPS))
