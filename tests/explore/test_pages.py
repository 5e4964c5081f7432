import shutil

import polars as pl
import pytest

from tests.repositories import Repository
from tracegraph import Project
from tracegraph.explore.browsing import GraphView
from tracegraph.explore.passages import prose
from tracegraph.graph import Graph
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.reading import read_sources
from tracegraph.settings import Settings


@pytest.fixture(scope="module")
def atlas(embedded_shop):
    with Project(*embedded_shop) as project:
        yield project.atlas()


def lines_of(listing):
    return ["".join(span.text for span in line) for line in listing.lines]


def test_a_text_marks_its_salient_and_contextual_mentions(atlas):
    passages = atlas.page("README.md#the-shopping-cart").text
    assert {(span.text, span.style, span.target) for each in passages for span in each.spans if span.target} == {
        ("ShoppingCart", "salient", "CodeElement:shop/cart.py::ShoppingCart"),
        ("PriceList", "contextual", "CodeElement:shop/prices.py::PriceList"),
    }
    texts = [(each.place, "".join(span.text for span in each.spans)) for each in passages]
    assert texts[:2] == [("prose", "Use a "), ("inline_code", "ShoppingCart")]
    assert ("code_block", "cart = ShoppingCart(PriceList())") in texts


def test_the_frames_of_a_stack_trace_are_one_block():
    frames = "\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2)"
    document = pl.DataFrame({"title": ["T"], "text": [f"See\n{frames}\n{{code}}\nx\n{{code}}"]})
    blocks = [each.spans[0].text for each in prose(None, document, 0, {}) if each.place == "code_block"]
    assert blocks == [frames, "x"]


def test_a_definition_shows_its_own_lines_and_counts_those_left_out(atlas):
    [listing] = atlas.page("PriceList.unit_price").listings
    assert (listing.first_line, lines_of(listing)) == (2, ["def unit_price(self, item):", "    return 3"])
    assert listing.lines[0][0].style == "keyword"
    assert atlas.page("shop/prices.py", most_lines=1).listings[0].omitted == 2


def test_a_link_comes_with_its_reasons(atlas, shop):
    group = atlas.page("SHOP-5").links[0]
    assert (group.title, group.best[0].node.id) == ("Traces to commits", shop.fixes["SHOP-5"])
    assert any("before the issue was closed" in reason for reason in group.best[0].evidence)


def test_the_overview_tells_declared_from_recovered(atlas, shop):
    share = next(each for each in atlas.overview.shares if each.name == "Closed issues with a commit")
    assert (share.total, share.known) == (61, 60 - len(shop.unnamed))
    assert 0 < share.found <= len(shop.unnamed) + 1


def test_a_diff_holds_only_ingested_files_and_follows_their_renames(repository, tmp_path, monkeypatch):
    code = "def total():\n    return 3\n"
    files = {"old name é.py": code, ".env": "KEY=confidential\n", "private/key.py": "key = 'confidential'\n"}
    first = repository.commit("Begin", files | {"tracegraph.toml": 'exclude = ["private/"]\n'})
    repository.commit("Rename", {"old name é.py": None, "new.py": code})
    monkeypatch.chdir(repository.path)
    with Project(tmp_path / "graph") as project:
        project.ingest("code", repository.path)
        project.ingest("history", repository.path)
        atlas = project.atlas()
        page = atlas.page(first)
        assert [(each.path, lines_of(each)[1:]) for each in page.listings] == [
            ("old name é.py", ["+def total():", "+    return 3"])
        ]
        assert ".env, private/key.py" in page.notes[0]
        assert "confidential" not in repr(page)
        shutil.rmtree(repository.path / ".git")
        assert "not on the server" in atlas.page(first).notes[0]
        assert lines_of(atlas.page("new.py").listings[0]) == code.splitlines()


def test_a_commit_of_a_further_repository_shows_its_diff(repository, tmp_path):
    library = Repository(tmp_path / "library")
    sha = library.commit("Begin", {"rates.py": "rate = 1\n", ".env": "KEY=confidential\n"})
    repository.commit("Start", {"app.py": "total = 3\n"})
    draft = Draft(Graph(), Settings(repository.path, repos=(f"lib={library.path}",)), allowed=[library.path])
    read_sources(draft, repository.path, dict.fromkeys(("issues", "requirements", "docs", "links", "tests"), ()))
    page = GraphView(draft.graph).page(sha)
    assert [(each.path, lines_of(each)[1:]) for each in page.listings] == [("lib/rates.py", ["+rate = 1"])]
    assert page.notes[0].startswith("Not shown: lib/.env.")
