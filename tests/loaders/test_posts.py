import pytest

from tests.repositories import write
from tracegraph import Project, TracegraphError
from tracegraph.loaders.docs.posts import load_posts

SAME_POST = {
    "posts.jsonl": '{"id": 7, "title": "Paging", "format": "html", "body": "<p>Use <code>next()</code>.</p>"}',
    "Posts.xml": '<posts><row Id="7" PostTypeId="1" Title="Paging" Body="Use &lt;code&gt;next()&lt;/code&gt;." />'
    '<row Id="9" PostTypeId="5" Body="A tag wiki" /></posts>',
    "list.mbox": "From ada Mon Jan  1 00:00:00 2024\nMessage-ID: <7>\nSubject: Re: =?utf-8?q?Paging?=\n\n"
    "On Monday, Ben wrote:\n> Is `skip()` right?\n\nUse `next()`.\n",
}


@pytest.mark.parametrize("name", SAME_POST)
def test_every_format_gives_the_same_doc(tmp_path, name):
    with Project(tmp_path / "graph", "p") as project:
        project.ingest("docs", f"qa={write(tmp_path, SAME_POST) / name}")
        assert project.tables()["Doc"].select("id", "title", "text").rows() == [("qa:7", "Paging", "Use `next()`.")]


def test_an_answer_takes_its_questions_title_and_thread(tmp_path):
    rows = '<row Id="1" PostTypeId="1" Title="Paging" Body="?" /><row Id="2" PostTypeId="2" ParentId="1" Body="!" />'
    posts = load_posts(write(tmp_path, {"Posts.xml": f"<posts>{rows}</posts>"}) / "Posts.xml")
    assert posts.select("title", "path").rows() == [("Paging", "Posts.xml#1")] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<project><name/></project>", "no Stack Exchange"),
        ("a.xml", "<posts><row", "not well-formed"),
        ("a.jsonl", '{"id": 1}', "line 1: a post needs"),
        ("a.jsonl", '{"id": 1, "body": "a"}\n{"id": 1, "body": "b"}', "line 2: an earlier, different post"),
        ("a.mbox", "not mail", "holds no post"),
    ],
)
def test_bad_input_is_named(tmp_path, name, content, message):
    with pytest.raises(TracegraphError, match=message):
        load_posts(write(tmp_path, {name: content}) / name)
