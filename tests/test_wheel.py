import shutil
import tarfile
import zipfile
from pathlib import Path

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from tracegraph.linking.shipped import HELD_OUT

ROOT = Path(__file__).parent.parent
VENDOR = "tracegraph/service/browser/vendor"


def test_a_wheel_made_from_the_source_archive_holds_every_file_but_the_benchmarks_models(tmp_path):
    [archive] = SdistBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with tarfile.open(archive) as source:
        source.extractall(tmp_path / "source", filter="data")
    [unpacked] = (tmp_path / "source").iterdir()
    # The install has fetched Cytoscape.js already. The build checks this copy's hash, and so needs no network.
    shutil.copytree(ROOT / VENDOR, unpacked / VENDOR)
    [wheel] = WheelBuilder(str(unpacked)).build(directory=str(tmp_path), versions=["standard"])
    files = [path for path in (ROOT / "tracegraph").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    files = [path for path in files if path.parent != HELD_OUT]
    with zipfile.ZipFile(wheel) as built:
        assert [name for name in built.namelist() if HELD_OUT.name in name] == []
        assert [path for path in files if built.read(path.relative_to(ROOT).as_posix()) != path.read_bytes()] == []
