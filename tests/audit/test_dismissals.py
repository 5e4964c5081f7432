import json

import pytest

from tracegraph.decisions.dismissals import dismiss, dismissals, take_back
from tracegraph.decisions.file import FILE_NAME, read_decisions
from tracegraph.errors import TracegraphError


def test_a_dismissal_stands_until_it_is_taken_back(tmp_path):
    for who in ("Ada", "Ben"):
        dismiss(tmp_path, "1a2b3c4d5e", "`fetch` lost `retries`", who, None, None)
    assert [each.by for each in dismissals(read_decisions(tmp_path))["1a2b3c4d5e"]] in (["Ada", "Ben"], ["Ben", "Ada"])
    take_back(tmp_path, "1a2b3c4d5e", "Ada", None)
    assert dismissals(read_decisions(tmp_path)) == {}
    with pytest.raises(TracegraphError, match="No dismissal of 1a2b3c4d5e"):
        take_back(tmp_path, "1a2b3c4d5e", "Ada", None)


def test_a_dismissal_leaves_the_decisions_on_links_as_they_are(incubator, run):
    incubator.project.confirm("SW-2", "incubator/sensors.py")
    dismiss(incubator.path, "1a2b3c4d5e", "A cause", None, None, None)
    incubator.build()
    assert [(row["verdict"], row["standing"]) for row in incubator.project.decisions()] == [
        *(("confirm", True), ("dismiss", True))
    ]
    assert [json.loads(line)["format"] for line in (incubator.path / FILE_NAME).read_text().splitlines()] == [1, 2]
    assert incubator.project.undo().target == "CodeElement:incubator/sensors.py"
    assert "No finding has the key 0000" in run("dismiss", "0000", status=2).output
