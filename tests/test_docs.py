"""The docs say what the product does."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from tracegraph import Project
from tracegraph.cli import main
from tracegraph.graph_schema.page import schema_page
from tracegraph.settings import Settings, read_settings

ROOT = Path(__file__).resolve().parent.parent
PAGES = {path: path.read_text() for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / "docs" / page], re.DOTALL)


@pytest.fixture(scope="module")
def parameters(shop, embedded_shop):
    with Project(*embedded_shop) as project:
        graph = project.tables()
    first = graph["Commit"].filter(title="Begin the shop")["id"].item()
    fixed = graph["CHANGES"].filter(source=shop.fixes["SHOP-5"])["target"].item()
    return {"issue": "SHOP-5", "file": fixed, "sha": first[:8], "name": "unit_price"}


@pytest.mark.parametrize("cypher", blocks("cookbook.md", "cypher"), ids=lambda cypher: cypher[:50])
def test_each_cookbook_query_finds_the_same_rows_on_both_stores(cypher, parameters, embedded_shop, neo4j_shop):
    with Project(*embedded_shop) as embedded, Project(*neo4j_shop) as neo4j:
        assert embedded.query(cypher, parameters) == neo4j.query(cypher, parameters) != []


def test_the_python_example_runs(shop, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(shop.path, tmp_path / "shop"))
    shutil.copy(shop.issues, "issues.jsonl")
    exec(blocks("usage.md", "python")[0], {})
    assert "'predicted':" in capsys.readouterr().out


def test_the_settings_example_shows_every_setting(tmp_path):
    (tmp_path / "tracegraph.toml").write_text(blocks("settings.md", "toml")[0])
    assert all(getattr(read_settings(tmp_path), name) for name in vars(Settings(tmp_path)))


def test_the_schema_page_is_current():
    assert PAGES[ROOT / "docs" / "schema.md"] == schema_page(), "Run `make schema`."


def test_every_command_and_option_is_documented():
    manual = "".join(PAGES.values())
    for name, command in main.commands.items():
        assert f"`{name}" in manual
        assert [
            each for option in command.params for each in option.opts if each[0] == "-" and each not in manual
        ] == []


def test_every_guarantee_names_a_test_that_exists():
    source = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    named = set(re.findall(r"`(test_\w+)`", PAGES[ROOT / "docs" / "guarantees.md"]))
    assert named
    assert named - set(re.findall(r"def (test_\w+)", source)) == set()


def test_every_link_leads_to_a_file():
    targets = [path.parent / link for path, text in PAGES.items() for link in re.findall(r"\]\(([^)#:]+)[#)]", text)]
    assert targets
    assert [target for target in targets if not target.exists()] == []


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_to_a_section_leads_to_a_heading():
    links = [(path, *link) for path, text in PAGES.items() for link in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", text)]
    assert links
    assert [
        f"{path.name}: {page}#{anchor}"
        for path, page, anchor in links
        if anchor not in anchors(PAGES[(path.parent / page).resolve()] if page else PAGES[path])
    ] == []


def test_compose_keeps_neo4j_on_loopback_with_a_password_from_the_environment():
    service = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["neo4j"]
    assert all(port.startswith("127.0.0.1:") for port in service["ports"])
    assert service["environment"]["NEO4J_AUTH"].startswith("neo4j/${NEO4J_PASSWORD:?")
    assert service["volumes"] and service["healthcheck"]["test"]
