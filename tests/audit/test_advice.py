import pytest

from tests.repositories import Repository, write
from tracegraph import Project

CODE = '''def fetch(url):
    """Get a page."""
    if url.status in (301, 302):
        return follow_redirect(url)
    return url.body


def save_cookies(jar):
    return jar.dump("plain")
'''
MANUAL = """# Manual

A small client.

## Fetching

Call `fetch()` with an address.

## Redirects

Pages can move.

A redirect is followed if its status is permanent or temporary.

## Cookies

`save_cookies()` writes the jar to disk.

## Licence

You may copy it.
"""
STRICTER = CODE.replace("in (301, 302):", "== PERMANENT_REDIRECT_STATUS:")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = Repository(tmp_path / "client")
    changelog = "# 1.0\n\n`fetch()` follows a redirect with a permanent status.\n"
    made.commit("Begin", {"client.py": CODE, "manual.md": MANUAL, "CHANGELOG.md": changelog})
    monkeypatch.chdir(made.path)
    return made


def checked(repository):
    with Project(str(repository.path / ".tracegraph"), "client") as project:
        project.build(repository.path, facts_only=True)
        result = project.check()
        listed = {(row["source"], row["message"]) for row in project.suspect(origins=["salient"])}
    assert result.passed
    notes = {row["subject"].partition(" -> ")[0]: row["message"] for row in result.rows if row["level"] == "note"}
    assert listed == set(notes.items())
    return notes


def test_notes_name_the_sections_about_a_change_until_they_are_edited(repository):
    commit = repository.commit("Follow only permanent redirects", {"client.py": STRICTER})
    repository.commit("Add a test", {"tests/test_client.py": "def test_cookies(): ...\n"})
    opening = f"fetch changed in {commit[:10]}. Read whether this still holds:"
    assert checked(repository) == {
        "manual.md#redirects": f'{opening} "A redirect is followed if its status is permanent or temporary."',
    }
    write(repository.path, {"manual.md": MANUAL.replace(" or temporary", "")})
    assert checked(repository) == {}


def test_layout_and_comments_get_no_note(repository):
    tidied = CODE.replace("Get a page.", "Follow a permanent redirect.").replace("301, 302", "301,302")
    repository.commit("Explain permanent redirects", {"client.py": tidied})
    assert checked(repository) == {}


def test_at_most_three_sections_are_named(repository):
    more = "".join(f"\n## Case {n}\n\n`save_cookies()` dumps the jar as plain text.\n" for n in range(5))
    repository.commit("Write more", {"manual.md": MANUAL + more})
    write(repository.path, {"client.py": CODE.replace('"plain"', '"encrypted"')})
    notes = checked(repository)
    assert list(notes) == [f"manual.md#case-{n}" for n in range(3)]
    assert all(each.startswith("save_cookies changed in the working tree.") for each in notes.values())
