"""The graph browser, end to end in headless Chromium."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.conftest import MARKUP, TOKEN, serving
from tracegraph import Project
from tracegraph.service.app import VIEWS

expect.set_options(timeout=60_000)
# Cytoscape keeps its instance on the container. A canvas has no other way to say what it shows.
GRAPH = "document.querySelector('.canvas')._cyreg.cy"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser's tests need `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser, client):
    """It fails its test on a script error, a dialog, or a request for anything but loopback."""
    faults = []
    page = browser.new_page(base_url=str(client.base_url), reduced_motion="reduce")
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda each: re.match(r"http://127\.0\.0\.1:|data:|blob:", each.url) or faults.append(each.url))
    page.goto(f"/search?token={TOKEN.value}&q=")
    expect(page).to_have_url(f"{client.base_url}/search?q=")
    yield page
    page.close()
    assert faults == []


def drawn(page, key, present=True):
    expect(page.locator(".board[data-nodes]")).to_be_visible()
    page.wait_for_function(f"([key, present]) => {GRAPH}.hasElementWithId(key) === present", arg=[key, present])


def click(page, key):
    drawn(page, key)
    page.wait_for_function(f"() => !{GRAPH}.animated() && {GRAPH}.$(':animated').empty()")
    page.locator(".canvas").click(position=page.evaluate(f"key => {GRAPH}.getElementById(key).renderedPosition()", key))


def test_search_leads_to_a_neighbourhood_and_its_reasons(page, workshop):
    page.goto("/")
    expect(page.get_by_text("Closed issues with a commit")).to_be_visible()
    page.keyboard.type("/SHOP-5")
    expect(page.get_by_role("option").first).to_have_attribute("title", "SHOP-5")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    drawn(page, f"Commit:{workshop.fixes['SHOP-5']}")
    expect(page.locator(".why")).to_contain_text("before the issue was closed")
    page.keyboard.type("/grand total\n")
    expect(page.locator(".hits a")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".panel .listing")).to_contain_text("def grand_total(self):")


def test_a_click_expands_and_the_address_keeps_it(page):
    method = "CodeElement:shop/cart.py::ShoppingCart.grand_total"
    page.goto("/graph?id=README.md%23the-shopping-cart")
    expect(page.locator(".prose .mention.salient").first).to_have_text("ShoppingCart")
    expect(page.locator(".prose .mention.contextual")).to_have_text("PriceList")
    drawn(page, method, present=False)
    click(page, "CodeElement:shop/cart.py::ShoppingCart")
    drawn(page, method)
    page.reload()
    drawn(page, method)
    expect(page.locator(".panel h2")).to_have_text("ShoppingCart")
    page.keyboard.press("Enter")
    drawn(page, method, present=False)
    page.go_back()
    drawn(page, method)


def test_keys_move_filters_hide_and_a_path_is_found(page, workshop):
    fix = f"Commit:{workshop.fixes['SHOP-5']}"
    page.goto("/graph?id=SHOP-5&hide=CANDIDATE&hide=SIMILAR_TO")
    drawn(page, fix)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".panel .added").first).to_contain_text("+# ")
    page.get_by_text("Edges").click()
    page.get_by_role("slider").fill("1")
    page.get_by_label("predicted").uncheck()
    page.get_by_label("augmented").uncheck()
    drawn(page, fix, present=False)
    page.goto("/graph?id=REQ-1")
    drawn(page, "Requirement:REQ-1")
    page.get_by_placeholder("Path to…").fill("unit_price")
    page.get_by_role("option").first.click()
    expect(page).to_have_url(re.compile("/path"))
    drawn(page, "CodeElement:shop/prices.py::PriceList.unit_price")


def test_review_by_keyboard_reaches_the_file_and_the_graph(page, workshop):
    with Project(*workshop.graph) as project:
        first, second = (
            [f"{row[f'{end}_label']}:{row[end]}" for end in ("source", "target")] for row in project.review(limit=2)
        )
        before = len(workshop.decisions())
        page.goto("/review")
        expect(page.locator(".reader .heading")).to_have_count(2)
        page.keyboard.type("rChecked it\nynyu")
        expect(page.locator(".queue p")).to_have_text(re.compile(r"^2 of \d+\+? decided$"))
        made = workshop.decisions()[before:]
        assert [each["verdict"] for each in made] == ["confirm", "reject", "confirm", "undo"]
        assert (made[0]["reason"], made[1].get("reason")) == ("Checked it", None)
        page.keyboard.press("1")
        expect(page.locator(".origins")).to_be_visible()
        assert (project.why(*first)[0]["origin"], project.why(*second)[0]["relationship"]) == ("confirmed", "REJECTED")


def test_undoing_a_decision_that_was_not_saved_takes_back_no_other(page):
    sent = []

    def refuse(route):
        sent.append(route.request.post_data_json["verdict"])
        route.fulfill(status=409, json={"detail": "A build is running."})

    page.route("**/api/decisions", refuse)
    page.goto("/review")
    expect(page.locator(".reader .heading")).to_have_count(2)
    page.keyboard.type("yun")
    expect(page.locator("#toast")).to_have_text("Not saved: A build is running.")
    expect(page.locator(".queue p")).to_have_text(re.compile(r"^0 of \d+\+? decided$"))
    assert sent == ["confirm", "reject"]


def test_the_console_runs_the_cookbook_as_a_table_or_a_graph_and_refuses_a_write(page, workshop):
    page.goto("/console")
    page.get_by_text("Which commit fixed this issue?").click()
    page.keyboard.type("SHOP-1\n")
    expect(page.locator("tbody tr")).to_contain_text([f"{workshop.fixes['SHOP-1'][:8]}SHOP-1: "])
    page.locator(".desk").get_by_text("Graph").click()
    drawn(page, f"Commit:{workshop.fixes['SHOP-1']}")
    page.get_by_label("Cypher").fill("MATCH (n) DELETE n")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("may only read")


def test_the_matrix_shows_links_and_gaps_and_can_be_saved(page):
    page.goto("/coverage")
    expect(page.locator("tbody tr").first.locator(".dot.declared")).to_have_attribute("title", re.compile("^cart.py"))
    expect(page.locator("tbody tr").last).to_contain_text("REQ-2Giftsunimplementedunverifiedno")
    with page.expect_download() as download:
        page.get_by_text("CSV").click()
    assert "REQ-1" in download.value.path().read_text()


def test_a_link_whose_end_changed_is_listed_as_suspect_and_can_be_reviewed(page, suspect_graph):
    with serving(suspect_graph) as client:
        page.goto(f"{client.base_url}/suspect?token={TOKEN.value}")
        expect(page.locator("tbody tr")).to_contain_text(["Count twice"])
        page.get_by_text("Review them").click()
        expect(page.locator(".reader .listing")).to_contain_text("return 2")


def test_the_map_selects_an_element_and_the_theme_switches(page):
    page.goto("/map")
    drawn(page, "CodeElement:shop/prices.py::PriceList")
    page.goto("/map?at=CodeElement:shop/cart.py")
    expect(page.locator(".panel")).to_contain_text("Nearest by code vector")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@pytest.mark.parametrize(
    "address",
    [
        "/search?q=markup",
        "/graph?id=SHOP-100",
        "/graph?id=NOTES.md",
        f"/graph?id=shop/{MARKUP}.py",
        f"/graph?id={MARKUP}",
        "/coverage",
        "/console?cypher=MATCH (n:Issue {id: 'SHOP-100'}) RETURN n, n.text",
    ],
)
def test_markup_is_shown_as_text(page, address):
    page.goto(address)
    expect(page.locator("main").get_by_text(MARKUP).first).to_be_visible()
    assert page.locator("main img, a[href^='javascript']").count() == 0


def test_a_token_is_asked_for_and_every_view_of_an_empty_graph_says_what_to_do(page, tmp_path):
    graph = str(tmp_path / "graph"), "p"
    with serving(graph) as client:
        page.goto(str(client.base_url))
        page.get_by_label("Token").fill(TOKEN.value)
        page.keyboard.press("Enter")
        expect(page.locator(".notice")).to_contain_text("tracegraph build")
        (tmp_path / "a.md").write_text("# A\n")
        with Project(*graph) as project:
            project.ingest("docs", tmp_path / "a.md")
        expect(page.locator(".tile.Doc")).to_have_text("1Docs")
        for view in VIEWS[1:]:
            page.goto(f"{client.base_url}/{view}")
            expect(page.locator(".notice:not(.failed) h2")).to_be_visible()
