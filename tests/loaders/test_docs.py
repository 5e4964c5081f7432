import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.repositories import write
from tracegraph.loaders.docs import FORMATS, is_document, load_docs, reader_of, sections_of
from tracegraph.loaders.files import Folder

SAME_GUIDE = {
    "guide.md": "---\ntitle: x\n---\n# Set up\n\nCall `run()` *now*.\n\n"
    "```python\n# no heading\nrun()\n```\n\nNext\n----\n\nDone.",
    "guide.rst": "Set up\n======\n\nCall ``run()`` *now*.\n\n"
    ".. code-block:: python\n   :linenos:\n\n   # no heading\n   run()\n\nNext\n----\n\nDone.",
    "guide.html": "<nav>Menu</nav><h1>Set up</h1><p>Call <code>run()</code> <em>now</em>.<pre># no heading\nrun()</pre>"
    "<script>x</script><h2>Next</h2>Done.",
}


def sections(folder, files):
    return load_docs(Folder(write(folder, files)), files).select("id", "title", "text").rows()


@pytest.mark.parametrize("name", SAME_GUIDE)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_every_format_gives_the_same_sections_with_code_told_from_prose(tmp_path, name, saved):
    assert sections(tmp_path, {name: saved(SAME_GUIDE[name])}) == [
        (f"{name}#set-up", "Set up", "Call `run()` now.\n\n```\n# no heading\nrun()\n```"),
        (f"{name}#next", "Next", "Done."),
    ]


def test_repeated_headings_and_an_opening_get_ids_of_their_own(tmp_path):
    rows = sections(tmp_path, {"a.md": "Opening\n# Use\n# Use\n# Use 1\n# ?"})
    assert [row[0] for row in rows] == ["a.md", "a.md#use", "a.md#use-1", "a.md#use-1-1", "a.md#section"]


def test_sphinx_markup_keeps_its_targets_and_reads_no_file(tmp_path):
    (tmp_path / "secret.txt").write_text("classified")
    text = (
        "See :class:`~pkg.Cart`, :meth:`add <pkg.Cart.add>` and :ref:`the guide <g>`.\n\n"
        f".. autoclass:: pkg.Item\n   :members:\n\n   An item.\n\n"
        f".. include:: {tmp_path}/secret.txt\n\n.. note:: Take care.\n\n.. setting:: NEXT\n"
    )
    [(_, _, found)] = sections(tmp_path, {"api.rst": text})
    assert found == "See `pkg.Cart`, `pkg.Cart.add` and the guide.\n\n`pkg.Item`\n\nAn item.\n\nTake care."


def test_a_tag_named_in_prose_does_not_swallow_the_page(tmp_path):
    assert [row[1] for row in sections(tmp_path, {"a.md": "# One\nAdd a <script> tag.\n# Two\nx"})] == [
        "One",
        "Two",
    ]


def test_html_is_found_only_among_docs():
    names = ["README.md", "docs/a.html", "app/templates/a.html", "a.txt"]
    assert [is_document(name) for name in names] == [True, True, False, False]


@given(
    st.sampled_from(sorted(FORMATS)),
    st.lists(st.sampled_from([*"#`*|<>:=-_ \n\ta", ".. x::", "<h1>", "\n\n", "==="])),
)
def test_any_markup_gives_sections_whose_fences_pair_up(suffix, pieces):
    assert all(
        section.text.split("\n").count("```") % 2 == 0 for section in reader_of(suffix)("".join(pieces)).sections
    )


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ('<code><a href="../reference/org/app/Cart.html#add(int)">add()</a></code>', "`org.app.Cart.add()`"),
        ('<a href="https://example.org/1.0/api/org/app/Cart.html">the cart</a>', "the cart `org.app.Cart`"),
        ('<a href="https://example.org/guide/carts.html">the cart</a>', "the cart"),
    ],
)
def test_a_link_to_javadoc_gives_its_targets_full_name(tmp_path, link, expected):
    assert sections(tmp_path, {"a.html": link})[0][2] == expected


def test_a_huge_paragraph_of_restructured_text_loses_nothing():
    [section] = sections_of("a.rst", "Call ``run`` and *wait, then stop. " * 400)
    assert section["text"].count("`run`") == section["text"].count("stop") == 400
