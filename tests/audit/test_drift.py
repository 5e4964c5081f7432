"""The docs gate. Each case has a folder in one repository, so that one commit and one build serve them all."""

import random
from collections.abc import Mapping
from contextlib import chdir
from datetime import timedelta
from typing import NamedTuple

import pytest

from tests.repositories import Repository, write
from tracegraph import Project
from tracegraph.audit.drift import Fix, apply_fixes, since
from tracegraph.settings import read_settings


class Case(NamedTuple):
    """`edit` replaces text in the code, or deletes its file. `said` has part of the message for each line at fault."""

    path: str
    code: str
    edit: tuple[str, str] | None
    doc: str
    said: dict[int, str]
    form: str = "md"
    beside: Mapping[str, str] = {}


def sample(language, code):
    return f"```{language}\n{code}\n```\n"


CASES = {
    "harmless": Case(
        "pull.py",
        "def pull(url, tries=3):\n    result = url\n    return result\n",
        ("url, tries=3):\n    result", "url: str, tries=3, lazy=False):\n    out"),
        "`pull()` tries 3 times.\n\n" + sample("python", "pull('a', tries=2)"),
        {},
    ),
    "keyword": Case(
        "fetch.py",
        "def fetch(url, retries=3):\n    return url, retries\n",
        ("retries", "attempts"),
        sample("python", "fetch('a',\n      retries=2)") + "\nThe `retries` argument of `fetch()` is a count.\n",
        {3: "passes `retries`, which `fetch` lost", 6: "describes `retries`"},
    ),
    "owner": Case(
        "link.py",
        "class Link:\n    def host(self): pass\n    def port(self): pass\nclass Socket:\n    def host(self): pass\n",
        ("Link:\n    def host(self): pass", "Link:"),
        "# `Link`\n\n* `.host()`\n* `.port()`\n\n# `Socket`\n\n* `.host()`\n",
        {3: "`host`, which `Link` lost"},
    ),
    "inherited": Case(
        "pets.py",
        "class Pet:\n    pass\nclass Dog(Pet):\n    def wag_tail(self): pass\n",
        ("pass\nclass Dog(Pet):\n    def wag_tail(self): pass", "def wag_tail(self): pass\nclass Dog(Pet):\n    pass"),
        "Call `Dog.wag_tail()`.\n",
        {},
    ),
    "library": Case(
        "feed.py",
        "class Feed:\n    def next_entry(self): pass\n",
        ("class Feed:\n    def next_entry(self): pass", "import atom\nclass Feed(atom.Feed):\n    pass"),
        "Call `Feed.next_entry()` or `.next_entry()`.\n",
        {},
    ),
    "foreign": Case(
        "dates.py",
        "def parse_date(text):\n    pass\n",
        None,
        sample("python", "from almanac import parse_date\nparse_date('x')"),
        {},
    ),
    "admitted": Case("old.py", "def warm_up():\n    pass\n", None, "`warm_up()` was removed in version 2.\n", {}),
    "autodoc": Case(
        "ovens.py",
        "class Oven:\n    def bake(self): pass\n    def grill(self): return 1\n",
        ("    def bake(self): pass\n", ""),
        "Ovens\n=====\n\n.. autoclass:: ovens.Oven\n\n   .. automethod:: bake\n   .. automethod:: grill\n",
        {6: "`bake`, which `Oven` lost"},
        "rst",
    ),
    "amount": Case(
        "dial.py",
        "PATIENCE_MS = 5000\n\ndef dial(wait=PATIENCE_MS):\n    return wait\n",
        ("5000", "60000"),
        "# Dialling\n`dial()` gives up after five seconds.\n\nBoil an egg for 5 seconds.\n",
        {2: "`five seconds`, but `PATIENCE_MS` changed from 5000 to 60000"},
    ),
    "named value": Case(
        "pool.py",
        "def grow(pool_size=8):\n    return pool_size\n",
        ("def grow(pool_size=8)", "USUAL_SIZE = 8\ndef grow(pool_size=USUAL_SIZE)"),
        "`pool_size` defaults to 8.\n",
        {},
    ),
    "table": Case(
        "Cache.cs",
        "public class Cache {\n    public bool KeepWarm { get; set; } = false;\n}\n",
        ("false", "true"),
        "| option | default |\n|---|---|\n| `KeepWarm` | `false` |\n",
        {3: "changed from false to true"},
    ),
    "variable": Case(
        "env.js",
        "export const level = () => process.env.SHOP_LOG_LEVEL;\n",
        ("process.env.SHOP_LOG_LEVEL", "1"),
        "Set `SHOP_LOG_LEVEL`.\n",
        {1: "`SHOP_LOG_LEVEL`, which the code stopped reading"},
    ),
    "flag": Case(
        "main.go",
        'package main\n\nvar dry = flag.Bool("dry-run", false, "")\n',
        ("dry-run", "pretend"),
        sample("sh", "shop --dry-run"),
        {2: "`--dry-run`"},
    ),
    "package": Case(
        "Kettle.java",
        "package org.home;\n\npublic class Kettle {}\n",
        ("org.home", "org.kitchen"),
        "[source,java]\n----\nimport org.home.Kettle;\nKettle kettle = new Kettle();\n----\n",
        {3: "which left `org.home`"},
        "adoc",
    ),
    "override": Case(
        "Policy.java",
        "public interface Policy {\n    boolean mark(String key, byte[] data);\n}\n",
        ("byte[] data", "long offset"),
        sample("java", "class Mine implements Policy {\n  public boolean mark(String k, byte[] d) { return true; }\n}"),
        {3: "stopped fitting `Policy.mark`"},
    ),
    "generic": Case(
        "Shelf.java",
        "public class Shelf {\n    public List<String> listTitles() { return null; }\n}\n",
        ("    public List<String> listTitles() { return null; }\n", ""),
        "Call `listTitles()`.\n",
        {1: "which `Shelf` lost"},
    ),
    "order": Case(
        "web.go",
        "package web\n\nfunc Redirect(to string, code int) {}\n",
        ("to string, code int", "code int, to string"),
        sample("go", 'web.Redirect("/home", 302)'),
        {2: "stopped fitting `Redirect`"},
    ),
    "deprecated": Case(
        "lamp.rs",
        "pub fn switch_on() {}\n",
        ("pub fn", "#[deprecated]\npub fn"),
        "# On\n\nCall `switch_on()`.\n\n# Before\n\n`switch_on()` is deprecated.\n",
        {3: "`switch_on`, which was deprecated"},
    ),
    "ruby": Case(
        "form.rb",
        "class Form\n  def blank?\n  end\nend\n",
        ("  def blank?\n  end\n", ""),
        "Ask `Form#blank?`.\n",
        {1: "which `Form` lost"},
    ),
    "php": Case(
        "Cart.php",
        "<?php\nclass Cart {\n    public function addItem($item) {}\n}\n",
        ("addItem", "put"),
        sample("php", "$cart = new Cart();\n$cart->addItem($egg);"),
        {3: "It is now `put`"},
    ),
    "kotlin": Case(
        "Tea.kt",
        "fun brewTea(minutes: Int = 3) {}\n",
        ("minutes: Int = 3", ""),
        sample("kotlin", "brewTea(minutes = 4)"),
        {2: "passes `minutes`"},
    ),
    "swift": Case("Map.swift", "public func zoomIn() {}\n", None, "Call `zoomIn()`.\n", {1: "was removed"}),
    "c": Case(
        "ring.c",
        "int ring_push(int a) { return a; }\n",
        ("int a)", "int a, int b)"),
        sample("c", "ring_push(1);"),
        {2: "stopped fitting"},
    ),
    "file": Case("tools/tidy.sh", "true\n", None, "Run [this](tools/tidy.sh).\n", {1: "links to `tools/tidy.sh`"}),
    "site": Case("intro/a.txt", "a", None, "Read [this](intro).\n", {}, beside={"intro.md": "Hello.\n"}),
    "deprecated part": Case(
        "stamps.py",
        'class Stamper:\n    """Stamp."""\nclass Franker:\n    """Frank."""\n',
        (
            'Stamp."""\nclass Franker:\n    """Frank.',
            'Stamp.\n\n    .. deprecated:: 2.0 *key* in favor of *keys*\n    """\n'
            'class Franker:\n    """Frank.\n\n    .. deprecated:: 2.0 Use :class:`Stamper`.\n    ',
        ),
        "Use `Stamper()`.\n\nOr `Franker()`.\n\nAPI\n===\n\n`Franker()` is here.\n\n.. autoclass:: Franker\n",
        {3: "The code says to use `Stamper`"},
        "rst",
    ),
    "upgrade": Case(
        "gears.py",
        "def shift_up():\n    pass\n",
        None,
        "# Updating to Gears 3\n\n`shift_up()`\n\n# 4.0.0 Release\n\n`shift_up()`\n\n# Use\n\n"
        + sample("python", "# Old\nshift_up()\n# New\nshift_up()"),
        {15: "was removed"},
    ),
    "notice": Case(
        "pagers.py",
        "def page_all():\n    pass\n",
        None,
        "> [!CAUTION]\n> This feature is obsolete.\n\n# Paging\n\nCall `page_all()`.\n",
        {},
    ),
    "sentinel": Case(
        "checks.py",
        "def verify(deep_check=True):\n    pass\n",
        ("True", '"inherit"'),
        "`deep_check` is enabled by default.\n",
        {},
    ),
    "translation": Case(
        "messages_da.properties", "multipleOf = af {1}\n", ("1", "0"), "`multipleOf` defaults to 1.\n", {}
    ),
    "counter": Case(
        "walks.py",
        "def walk_tree(steps):\n    return steps > 1\n",
        ("1", "2"),
        "`walk_tree()` takes one step.\n",
        {},
    ),
    "hook": Case(
        "plug.rb",
        "class Plug\n  def self.make_pool\n  end\nend\ndef start(kind)\n  kind.make_pool\nend\n",
        ("  def self.make_pool\n  end\n", ""),
        sample("ruby", "class Mine < Plug\n  def self.make_pool()\n  end\nend"),
        {},
    ),
    "caption": Case("my_module.py", "", None, "`my_module.py`:\n\n" + sample("python", "x = 1"), {}),
    "link": Case(
        "JsonTree.java", "public class JsonTree {}\n", None, "See [JsonTree.Net](https://example.org/a).\n", {}
    ),
    "block": Case(
        "tracer.rb",
        "class Tracer\n  def redact(a)\n  end\nend\nclass Printer\n  def redact(a)\n  end\nend\n",
        ("Tracer\n  def redact(a)\n  end", "Tracer"),
        sample("ruby", "trace do |tracer|\n  tracer.redact(1)\nend"),
        {},
    ),
    "signature": Case(
        "wraps.py",
        'def unwrap(state):\n    return state["inner_sink"]\n',
        ('["inner_sink"]', ""),
        ".. method:: __init__(self, inner_sink)\n",
        {},
        "rst",
    ),
    "macro": Case(
        "suite.h",
        "int in_suite(int a);\n",
        ("int in_suite(int a)", "DEFINE_MARK(in_suite, int)"),
        "Call `in_suite(1)`.\n",
        {},
    ),
    "harness": Case("bench/run.py", "def set_up():\n    pass\n", None, "Others have `set_up()`.\n", {}),
    "specs": Case("Shop.Specs/IAdder.cs", "public interface IAdder {}\n", None, "Take an `IAdder`.\n", {}),
    "own type": Case(
        "Motor.cs",
        "public interface IMotor {}\npublic class CarPart { public CarPart() {} }\n",
        None,
        sample("csharp", "IMotor motor;\ninterface IMotor {}\nclass CarPart {\n  public CarPart() {}\n}"),
        {},
    ),
    "standard": Case(
        "Raiser.cs",
        "public class Raiser {\n    public object EventArgs { get; set; }\n}\n",
        None,
        sample("csharp", "var none = new EventArgs();"),
        {},
    ),
    "log": Case(
        "hum.py",
        "def hum_loudly():\n    pass\n",
        ("def", "@deprecated\ndef"),
        sample("text", "[hum_loudly] started") + sample("", "12:00 hum_loudly() started"),
        {},
    ),
    "export": Case(
        "barn/__init__.py",
        "from ._hay import stack_hay\ndef __getattr__(name):\n    raise AttributeError(name)\n",
        ("from ._hay import stack_hay\n", ""),
        ".. automodule:: barn\n\n.. autofunction:: stack_hay\n",
        {3: "`stack_hay`"},
        "rst",
        {"barn/_hay.py": "def stack_hay():\n    pass\n"},
    ),
    "field": Case(
        "spawn.js",
        "export const spawn = ({\n  hideWindow = true,\n}) => hideWindow;\n",
        ("true", "false"),
        "### options.hideWindow\n\n_Type:_ `boolean`\\\n_Default:_ `true`\n",
        {4: "changed from true to false"},
    ),
    "chained": Case(
        "Rules.cs",
        "public class Rules {\n    public Rules MaxDigits(int most) { return this; }\n}\n",
        ("    public Rules", "    [Obsolete]\n    public Rules"),
        sample("csharp", "RuleOf(price).MaxDigits(4);\nnew Abacus().MaxDigits(4);") + "\nOr use `MaxDigits`.\n",
        {2: "which was deprecated", 6: "which was deprecated"},
    ),
    "said late": Case(
        "mix.h",
        "/// Mix two tones\nint mix_tones(int a);\n/// List the tones\nint list_tones(void);\n",
        (
            "two tones\nint mix_tones(int a);\n/// List the",
            "two, DEPRECATED\nint mix_tones(int a);\n/// List DEPRECATED",
        ),
        "Call `mix_tones()`.\n\nCall `list_tones()`.\n",
        {1: "which was deprecated"},
    ),
    "warned": Case(
        "brew.js",
        "export function brew(options) {\n  return options.steepTime + options.cupSize;\n}\n",
        (
            "  return",
            "  if (options.steepTime) console.warn('`options.steepTime` is deprecated.');\n"
            "  if (options.cupSize < 0) console.warn('A negative cupSize is deprecated.');\n  return",
        ),
        "- `steepTime` is in seconds.\n- `cupSize` is in litres.\n",
        {1: "`options.steepTime`, which was deprecated"},
    ),
    "interface": Case(
        "loom.go",
        "package loom\n\ntype Loom struct{}\n\nfunc (l *Loom) Weave(rows int) error { return nil }\n",
        ("Weave", "Knit"),
        sample("go", "Weave(rows int) error"),
        {2: "`Weave`"},
    ),
    "serde": Case(
        "config.rs",
        '#[derive(Deserialize)]\n#[serde(rename_all = "kebab-case")]\npub struct Config {\n    pub tab_stop: u8,\n}\n',
        ("tab_stop: u8,\n}", "indent: u8,\n}\nimpl Default for Config {}"),
        "- **tab-stop:** The width of a tab.\n",
        {1: "stopped reading"},
    ),
    "guarded": Case(
        "dial.js",
        "export function dial(options) {\n  return options.usePulses;\n}\n",
        ("  return", "  if (options.usePulses) {\n    console.warn('Rotary phones are deprecated.');\n  }\n  return"),
        "Set `usePulses` for an old line.\n",
        {1: "which was deprecated"},
    ),
    "entry": Case(
        "oven.py",
        "USUAL = {\n    'fan': True,\n}\n",
        ("True", "False"),
        "- fan: (bool, default=true) Set to false for still air.\n",
        {1: "changed from true to false"},
    ),
    "only set": Case(
        "paint.py",
        'import os\nWANTED = os.environ.get("FORCE_PAINT")\n',
        ('os.environ.get("FORCE_PAINT")', "1"),
        "Set `FORCE_PAINT`.\n",
        {1: "stopped reading"},
        beside={"tox.ini": "[testenv]\nset_env =\n    FORCE_PAINT=1\n"},
    ),
}


def drift_since(repository, base):
    return since(repository.path, repository.path, base, read_settings(repository.path))


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """The findings of both entries, each as its path, line and message, and the commit that broke the docs."""
    repository, before, after = Repository(tmp_path_factory.mktemp("drift")), {}, {}
    for name, case in CASES.items():
        folder = name.replace(" ", "_")
        before |= {f"{folder}/{case.path}": case.code, f"{folder}/guide.{case.form}": case.doc}
        before |= {f"{folder}/{path}": text for path, text in case.beside.items()}
        after[f"{folder}/{case.path}"] = case.edit and case.code.replace(*case.edit)
    base = repository.commit("Begin", before | {"CHANGELOG.md": "Added `zoomIn()`.\n"})
    culprit = repository.commit("Change", after)
    repository.commit("Reword", {"keyword/guide.md": CASES["keyword"].doc.replace("a count", "a number")})
    with chdir(repository.path), Project() as project:
        project.build(facts_only=True)
        whole = [(row["path"], row["line"], row["message"]) for row in project.check(["removed", "outdated"]).rows]
    return [(*each.place, each.message) for each in drift_since(repository, base).findings], whole, culprit


@pytest.mark.parametrize("name", CASES)
def test_only_the_false_words_fail(name, judged):
    findings, _, culprit = judged
    found = {line: message for path, line, message in findings if path.startswith(f"{name.replace(' ', '_')}/")}
    assert found.keys() == CASES[name].said.keys()
    for line, words in CASES[name].said.items():
        assert words in found[line]
        assert culprit[:10] in found[line]


def test_both_entries_agree_and_a_changelog_is_never_false(judged):
    findings, whole, _ = judged
    assert sorted(whole) == sorted(findings)
    assert "CHANGELOG.md" not in {path for path, _, _ in findings}


def test_a_range_needs_no_older_history_and_reports_only_what_is_new(tmp_path):
    origin = Repository(tmp_path / "origin")
    code = "def load_all():\n    return 1\n\ndef save_all():\n    return 2\n"
    origin.commit("Begin", {"store.py": code, "README.md": "Call `load_all()`.\n", "run.lua": "x = 1\n"})
    base = origin.commit("Drop one", {"store.py": code.partition("\n\n")[2]})
    origin.commit("Drop the other", {"store.py": "", "new.md": "Call `save_all()`.\n", "run.lua": "x = 2\n"})
    origin.git("clone", "--quiet", "--depth=2", origin.path.as_uri(), str(tmp_path / "clone"))
    drift = since(tmp_path / "clone", tmp_path / "clone", base, read_settings(tmp_path / "clone"))
    assert [(each.rule, each.subject) for each in drift.findings] == [("removed", "new.md -> store.py::save_all")]
    assert (drift.unseen, drift.sections) == (["Changed files in a language that is not parsed: 1 (run.lua)."], 2)


def test_only_a_certain_rename_is_mended(tmp_path):
    repository = Repository(tmp_path)
    code = "def tally(items):\n    return len(items)\n\ndef add_up(items):\n    return sum(items)\n"
    doc = "Über `tally()` and `add_up()`.\r\nSee [it](img/a.svg).\r\n"
    base = repository.commit("Begin", {"sums.py": code, "README.md": doc.encode("utf-16"), "img/a.svg": "<svg/>"})
    changed = code.replace("tally", "count").replace("add_up", "total").replace("sum(", "max(")
    repository.commit("Rename", {"sums.py": changed, "img/a.svg": None, "art/a.svg": "<svg/>"})
    apply_fixes(tmp_path, [fix for fixes in drift_since(repository, base).fixes.values() for fix in fixes])
    assert (tmp_path / "README.md").read_bytes() == doc.replace("tally", "count").replace("img", "art").encode("utf-16")
    assert [each.cause for each in drift_since(repository, base).findings] == ["sums.py::add_up was removed"]


def test_a_dropped_export_fails_and_a_fix_keeps_the_links_to_a_heading(tmp_path):
    repository = Repository(tmp_path)
    files = {
        "package.json": '{\n\t"name": "mill"\n}\n',
        "index.js": "export {grindAll, siftAll} from './lib.js';\n",
        "lib.js": "export function grindAll() { return 1; }\nexport function siftAll() { return 2; }\n",
        "docs/api.md": "# grindAll()\n",
        "README.md": "[Grind](docs/api.md#grindall)\n\n" + sample("js", "import {siftAll} from 'mill';"),
    }
    base = repository.commit("Begin", files)
    changed = {"index.js": "export {millAll} from './lib.js';\n", "lib.js": files["lib.js"].replace("grind", "mill")}
    repository.commit("Change", changed)
    apply_fixes(tmp_path, [fix for fixes in drift_since(repository, base).fixes.values() for fix in fixes])
    assert (tmp_path / "README.md").read_text().startswith("[Grind](docs/api.md#millall)")
    assert [each.place for each in drift_since(repository, base).findings] == [("README.md", 4)]


def test_only_firm_evidence_fails_for_long(tmp_path):
    repository = Repository(tmp_path)
    code = "def weigh_all():\n    pass\ndef tare():\n    pass\ndef make_scale():\n    pass\n"
    doc, test = "`weigh_all()`\n\n`tare()`\n\n`make_scale()`\n", "def make_scale():\n    pass\n"
    repository.commit("Begin", {"scales.py": code, "README.md": doc, "tests/test_scales.py": test})
    repository.commit("Drop", {"scales.py": ""})
    with chdir(tmp_path), Project() as project:
        project.build(facts_only=True)
        recent = [row["level"] == "note" for row in project.check(["removed"]).rows]
        repository.commit("Much later", at=repository.time + timedelta(days=100))
        project.build(facts_only=True)
        old = {row["line"]: row["level"] == "note" for row in project.check(["removed"]).rows}
    assert (recent, old) == ([False] * 3, {1: False, 3: True, 5: True})


def test_a_fix_changes_nothing_but_its_words(tmp_path):
    chance = random.Random(19)
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252") * 3:
        lines = [" ".join(chance.choices(["old", "café", "déjà vu", "là"], k=6)) for _ in range(8)]
        text = "".join(line + chance.choice(["\n", "\r\n"]) for line in lines)
        write(tmp_path, {"a.md": text.encode(encoding)})
        places = [(number, at) for number, line in enumerate(lines, 1) for at in range(len(line))]
        made = apply_fixes(tmp_path, [Fix("a.md", *place, "old", "newer") for place in places])
        assert (tmp_path / "a.md").read_bytes() == text.replace("old", "newer").encode(encoding)
        assert len(made) == text.count("old")


def test_a_reformatted_file_hides_no_change(tmp_path):
    repository = Repository(tmp_path)
    code = "public class Cart {\n    /** Pays. */\n    public void payNow(int sum) {}\n}\n"
    base = repository.commit("Begin", {"Cart.java": code, "README.md": "Call `Cart.payNow(3)`.\n"})
    for old, new, causes in (("Pays.", "Buys.", 0), ("Pays.", "@deprecated", 1), ("int sum", "", 1)):
        write(tmp_path, {"Cart.java": code.replace(old, new).replace("(", "(\n")})
        assert len(drift_since(repository, base).findings) == causes
