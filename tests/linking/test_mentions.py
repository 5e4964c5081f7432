import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.loaders.code.graphs import Code
from tracegraph.graph import Graph
from tracegraph.linking.mentions import CodeIndex, find_mentions

FILES = {
    "db/Store.java": "package db; public class Store { public Row fetchRow(int id) {} public void close() {} "
    "public void put(int a) {} public void put(int a, int b) {} }",
    "db/CachedStore.java": "package db; public class CachedStore extends Store {}",
    "db/Row.java": "package db; public class Row { public int size() {} static int en_US; }",
    "net/Socket.java": "package net; public class Socket { public void close() {} }",
    "bigdb/BigDb.java": "package org.bigdb; public class BigDb {}",
    "web/__init__.py": "from web.http.reply import Reply\nfrom web.http.reply import Reply as WebAnswer",
    "web/http/__init__.py": "",
    "web/http/reply.py": "class Reply:\n    def json(self): ...\ndef make_reply(): ...",
    "tests/test_reply.py": "class Reply: ...\ndef make_reply(): ...",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    graph = Graph().replacing([Code(tmp_path_factory.mktemp("code"), FILES).layer])
    return CodeIndex(graph["CodeElement"], graph.code_relationships)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A CachedStore is faster.", {"CachedStore"}),
        ("Call fetchRow first.", {"Store.fetchRow(int)"}),
        ("Use the Socket class.", {"Socket"}),
        ("Call `close()` on the `Socket`.", {"Socket", "Socket.close()"}),
        ("`CachedStore.close()` is inherited.", {"CachedStore", "Store.close()"}),
        ("See {@link Store#put(int, int)}.", {"Store", "Store.put(int,int)"}),
        ("{code}\nStore s = open();\ns.close();\n{code}", {"Store", "Store.close()"}),
        ("```\nstore.fetchRow(1).size();\n```", {"Store.fetchRow(int)", "Row.size()"}),
        ("It fails:\n\tat net.Socket.close(Socket.java:10)", {"Socket", "Socket.close()"}),
        ("`web.Reply.json` is re-exported.", {"Reply", "Reply.json"}),
        ("`WebAnswer.json` goes by another name.", {"Reply", "Reply.json"}),
        ("The `Socket` has `close()`, and so has the `Store`.", {"Socket", "Socket.close()", "Store"}),
        ("Store the row, then close the socket. Row by row.", set()),
        ("Edit CachedStore.java or src/db/CachedStore for en_US, at https://example.org/CachedStore.", set()),
        ("BigDb runs on any machine.", set()),
        ("Keep one BigDb object.", {"BigDb"}),
        ("```\nfrom .reply import Reply\n```", {"Reply"}),
        ("Just call `close()`.", set()),
        ("```\nimport java.net.Socket;\nSocket s;\n```", set()),
    ],
)
def test_mentions(index, text, expected):
    assert {index.entries[row].id.partition("::")[2] for row in find_mentions(index, [text])["element"]} == expected


def test_the_products_own_element_is_preferred_to_a_tests_namesake(index):
    text = "`Reply` and make_reply"
    rows = find_mentions(index, [text]).select("element", "start", "end").rows()
    assert [(index.entries[element].path, text[start:end]) for element, start, end in rows] == [
        ("web/http/reply.py", "Reply"),
        ("web/http/reply.py", "make_reply"),
    ]


PIECES = [*".`()#\n ", "```\n", "from ", " import ", "self", "Store", "Reply", "web", "close", "json", " = ", "{code}"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_in_any_text_a_mention_spells_its_elements_name(index, pieces):
    text = "".join(pieces)
    for element, start, end in find_mentions(index, [text]).select("element", "start", "end").rows():
        assert index.entries[element].name in text[start:end]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Many namesakes that differ in their use, their arguments, their library and whether they are tests."""
    files = {
        f"{'test' if n % 7 == 0 else 'src'}/T{n}x.java": f"package org.lib{n % 2}; public class T{n}x "
        f"{f'extends T{n - 1}x' if n % 5 == 1 else ''} {{ void sendNow({'int a' * (n % 3 == 0)}) {{}} "
        f"void run(T{n * n % 60}x other) {{ other.run(null); other.sendNow(); }} static class Builder {{}} }}"
        for n in range(60)
    }
    graph = Graph().replacing([Code(tmp_path_factory.mktemp("crowded"), files).layer])
    narrowed, whole = (CodeIndex(graph["CodeElement"], graph.code_relationships) for _ in range(2))
    whole.favourites = lambda name: whole.named.get(name, [])
    return narrowed, whole


PHRASES = ["sendNow", "`sendNow(1)`", "`run()`", "x().run()", "`Builder`", "the Builder class", "org.lib1.T3x"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PHRASES) | st.integers(0, 59).map("`T{}x`".format)).map(" ".join), max_size=3))
def test_narrowing_the_namesakes_changes_no_mention(crowded, texts):
    narrowed, whole = crowded
    assert len(narrowed.favourites("sendNow")) < len(whole.favourites("sendNow")) / 2
    for documents in (None, ["one"] * len(texts)):
        assert find_mentions(narrowed, texts, documents).equals(find_mentions(whole, texts, documents))
