"""Which attributes of a requirement are watched, and how a change to them is worded."""

from pathlib import Path

from tracegraph.settings import Settings
from tracegraph.versions.attributes import attribute_changes, shortened, watched_attributes

DEFAULTS = Settings(Path())
BOOKKEEPING = (
    *("Last Modified On", "Last Modified By", "Created Thru", "Absolute Number", "Object Level", "TableCellWidth"),
    *("ReqIF.ForeignModifiedOn", "ReqIF.ForeignCreatedBy", "updated", "outlineNumber", "Global ID", "Modified Date"),
    *("Last Activity Date", "# of Comments", "reviewed", "MID", "collapse", "last_edited", "Date modified"),
)
MEANINGFUL = ("ASIL", "Level", "Verification Method", "Rationale", "Update rate", "Response time", "Change reason")


def watched(*attributes, settings=DEFAULTS, **row):
    return watched_attributes({"attributes": attributes, **row}, settings)


def test_bookkeeping_is_not_watched():
    assert tuple(watched(*(f"{name}: 2" for name in (*BOOKKEEPING, *MEANINGFUL)), revision="4")) == MEANINGFUL
    assert watched("level: 2", path="reqs/REQ1.yml") == watched("Level: 2.1") == {}


def test_settings_add_to_the_watched_attributes_and_take_from_them():
    settings = Settings(Path(), watch_attributes=("author", "revision"), ignore_attributes=("Test *",))
    found = watched("Author: Ada", "Test status: ok", "ASIL: A", revision="2", settings=settings)
    assert found == {"revision": "2", "Author": "Ada", "ASIL": "A"}


def test_changes_are_said_in_words():
    before = watched("ASIL: A", "Risk: low", f"Rationale: {'why ' * 30}", status="Approved")
    after = watched("ASIL: D", f"Rationale: {'how ' * 30}", status="Rejected", needs=["utest"])
    assert list(attribute_changes(shortened(before), after).values()) == [
        "status changed from Approved to Rejected",
        "ASIL changed from A to D",
        "Risk lost its value low",
        "Rationale changed",
        "needs was set to utest",
    ]


def test_layout_and_order_are_no_change():
    before = watched("tags: a, b", "Safety level: B", f"Rationale: {'why ' * 30}", status="approved", needs=["x", "y"])
    after = watched("Rationale: " + "why\n" * 30, "safety_level: B", "tags: b;a", status="Approved", needs=["y", "x"])
    assert attribute_changes(shortened(before), after) == {}


def test_an_exporters_prefix_on_a_column_is_no_change():
    assert attribute_changes(watched("Custom field (Rationale): Why."), watched("Rationale: Why.")) == {}
