import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.repositories import write
from tracegraph.graph import Graph, Layer, edges, table_of
from tracegraph.jobs.link_requirements import requirement_link_layer
from tracegraph.linking.requirements.decision import above_best_cut
from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder

CODE = {
    "billing/invoice.py": 'def add_tax(invoice):\n    """Add value added tax to the total."""\ndef archive(): ...',
    "billing/refund.py": 'def refund_payment(card):\n    """Pay the money back to the credit card."""',
    "accounts/password.py": 'def reset_password(user):\n    """Mail a link for choosing a new password."""',
    "accounts/lockout.py": 'def lock_account(user):\n    """Lock after too many failed logins."""',
    "shipping/label.py": 'def print_label(parcel):\n    """Print the address label for the carrier."""',
    "shipping/zones.py": "def zone_of(postcode):\n    return postcode[:2]",
    "tests/test_lockout.py": "def test_account_is_locked_after_failed_logins(): ...",
}
NEEDS = {
    "SW-1": ("The system shall add value added tax to each invoice.", "billing/invoice.py"),
    "SW-2": ("A payment shall be refunded to the card that made it.", "billing/refund.py"),
    "SW-3": ("A user who forgot the password shall be able to reset it.", "accounts/password.py"),
    "SW-4": ("An account shall be locked after five failed logins.", "accounts/lockout.py"),
    "SW-5": ("An address label shall be printed for each parcel.", "shipping/label.py"),
}
TEXTS = {name: text for name, (text, _) in NEEDS.items()}


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    return Graph().replacing([load_code(Folder(write(tmp_path_factory.mktemp("code"), CODE)))])


def level(number, texts, **more):
    rows = ({"id": name, "title": "", "text": text, "level": number, **more} for name, text in texts.items())
    return Layer(f"level {number}", {"Requirement": table_of("Requirement", rows)})


def traces(graph, *layers):
    graph = graph.replacing(layers)
    return graph.replacing([requirement_link_layer(graph)])["TRACES"].filter(origin="predicted")


def pairs(links):
    return set(links.select("source", "target").iter_rows())


def test_each_requirement_is_linked_to_its_file_with_the_method_that_shows_it(code):
    links = traces(code, level(1, TEXTS))
    best = links.filter(kind="implements").sort("score").unique("source", keep="last")
    assert pairs(best) == {(name, path) for name, (_, path) in NEEDS.items()}
    assert links.filter(kind="implements").height <= len(NEEDS) + 1
    assert pairs(links.filter(kind="verifies").top_k(1, by="score")) == {("SW-4", "tests/test_lockout.py")}
    assert "In this file, the requirement best matches add_tax." in links.filter(source="SW-1")["evidence"][0]


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="The only test is also offered to another requirement")
def test_a_test_is_linked_only_to_the_requirement_that_it_verifies(code):
    assert pairs(traces(code, level(1, TEXTS)).filter(kind="verifies")) == {("SW-4", "tests/test_lockout.py")}


def test_a_level_is_linked_to_the_next_and_to_test_cases_and_only_the_last_to_code(code):
    upper = {"SYS-1": "Customers get their payments refunded.", "SYS-2": "Accounts are protected from guessed logins."}
    cases = level(3, {"TC-1": "Print the label of a parcel, and check its address."}, type="test case")
    links = traces(code, level(1, upper), level(2, TEXTS), cases)
    assert pairs(links.filter(kind="refines")) >= {("SYS-1", "SW-2"), ("SYS-2", "SW-4")}
    assert pairs(links.filter(target="TC-1", kind="verifies")) == {("SW-5", "TC-1")}
    assert not links.filter(pl.col("source").is_in(list(upper)), target_label="CodeElement").height


def test_a_requirement_that_nothing_implements_gets_no_link(code):
    links = traces(code, level(1, TEXTS | {"SW-6": "The display shall dim at night."}))
    assert "SW-6" not in links["source"]


def test_a_sentence_about_a_component_is_linked_to_its_package_and_files(code):
    texts = {"1": "The Shipping service talks to carriers.", "2": "It runs every hour.", "3": "We ship on Fridays."}
    links = traces(code, level(1, texts))
    wanted = {"shipping", "shipping/label.py", "shipping/zones.py"}
    assert set(links.filter(source="1")["target"]) == set(links.filter(source="2")["target"]) == wanted
    assert "shipping" not in links.filter(source="3")["target"]


def test_one_text_among_hundreds_makes_no_folder_a_component(code):
    texts = {f"N-{n}": f"Shipping costs {n} euros to island {n}." for n in range(300)}
    links = traces(code, level(1, texts | {"odd": "The Shipping service is slow."}))
    assert "shipping" not in links["target"]


def test_a_commit_that_names_a_requirement_links_it_to_the_file_that_it_changed(code):
    files = ["shipping/zones.py"]
    commit = {"id": "a" * 40, "title": "Do SW-6.", "text": "", "paths": files, "current_paths": files}
    history = Layer("history", {"Commit": table_of("Commit", [commit])})
    links = traces(code, history, level(1, TEXTS | {"SW-6": "Remote islands cost more."})).filter(source="SW-6")
    assert links["target"].to_list() == files
    assert links["evidence"][0][0] == "Commit aaaaaaaaaa changed this file, and names the requirement."


def test_a_file_whose_method_is_declared_is_not_predicted_again(code):
    link = pl.DataFrame({"source": "SW-1", "target": "billing/invoice.py::add_tax", "origin": "declared"})
    declared = Layer("links", {"TRACES": edges("Requirement", "CodeElement", link)})
    assert ("SW-1", "billing/invoice.py") not in pairs(traces(code, level(1, TEXTS), declared))


def test_italian_requirements_are_linked_to_their_design():
    needs = {
        "R1": "L'utente modifica la propria password.",
        "R2": "Stampare le pagelle degli studenti.",
        "R3": "Registrare le assenze.",
    }
    design = {
        "D1": "Registrazione di una assenza",
        "D2": "Modifica della password utente",
        "D3": "Stampa della pagella",
    }
    assert pairs(traces(Graph(), level(1, needs), level(2, design))) == {("R1", "D2"), ("R2", "D3"), ("R3", "D1")}


@settings(max_examples=12)
@given(*[st.lists(st.sampled_from(["", "7", "the", "Pay tax.", "支付税款", "tax\n\n- a"]), min_size=1, max_size=3)] * 2)
def test_any_texts_get_probabilities(upper, lower):
    layers = (level(n, {f"{n}-{i}": text for i, text in enumerate(texts)}) for n, texts in ((1, upper), (2, lower)))
    for table in requirement_link_layer(Graph().replacing(list(layers))).tables.values():
        assert table["score"].is_between(0, 1).all()


@given(st.lists(st.floats(0, 1), max_size=30))
def test_no_believed_pair_scores_less_than_another(scores):
    scores = np.array(scores)
    assert scores[above_best_cut(scores)].min(initial=2) > scores[~above_best_cut(scores)].max(initial=-1)


def test_a_project_too_large_to_compare_all_with_all_gets_the_same_links(code, monkeypatch):
    whole = traces(code, level(1, TEXTS))
    limits = {"MOST_COMPARED": 2, "_RANDOM_SOURCES": 2, "_RANDOM_TARGETS": 5, "_SOURCES_AT_ONCE": 2, "_SHORTLISTED": 1}
    for name, value in (limits | {"MOST_PAIRS": 0}).items():
        monkeypatch.setattr(f"tracegraph.linking.requirements.batches.{name}", value)
    monkeypatch.setattr("tracegraph.linking.shortlist.MOST_COMPARED", 2)
    narrowed = traces(code, level(1, TEXTS))
    assert {(name, path) for name, (_, path) in NEEDS.items()} <= pairs(narrowed)
    assert narrowed.height <= whole.height + 1
    assert not narrowed["score"].equals(whole["score"])
