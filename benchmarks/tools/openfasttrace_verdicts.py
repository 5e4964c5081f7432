"""Compares the verdict on each item of OpenFastTrace's own trace with that tool's, when clean and with seeded faults.

    python benchmarks/tools/openfasttrace_verdicts.py CLONE JAR [--seed N] [--only TEXT]

CLONE is itsallcode/openfasttrace at the tag of the JAR, and is copied. Each edit falls on an item that the seed picks.
An item is faulty for us if it has a gap other than `suspect` or `stale`, of which OpenFastTrace knows nothing. It
also counts each tag as an item, so the files with a faulty tag are compared with the files of our broken links.
"""

import random
import re
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree

import click

from tracegraph import Project

_DESIGN, _SYSTEM = "doc/spec/design.md", "doc/spec/system_requirements.md"
_NEW_CODE = "core/src/main/java/Seeded.java"
_NEW_ITEM = "\n\n## Seeded\n`{}`\n\nIt does something.\n\n{}\n"


def replace(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def append(path, text):
    with Path(path).open("a") as file:
        file.write(text)


def retag(old, new, most=None):
    found = subprocess.run(["git", "grep", "-lF", f"// {old}", "--", "*.java"], capture_output=True, text=True)
    for path in map(Path, found.stdout.split()[:most]):
        path.write_text(path.read_text().replace(f"// {old}", f"// {new}", most or -1))


def edit_item(item, pattern, new):
    """Replace the first match of a pattern after the item's id."""
    before, opening, rest = Path(_DESIGN).read_text().partition(f"\n`{item}`")
    Path(_DESIGN).write_text(before + opening + re.sub(pattern, new, rest, count=1))


def code(*tags):
    methods = "".join(f"    // [{tag}]\n    void step{number}() {{}}\n" for number, tag in enumerate(tags))
    Path(_NEW_CODE).write_text(f"class Seeded {{\n{methods}}}\n")


def revised(item, step=1):
    stem, _, revision = item.rpartition("~")
    return f"{stem}~{int(revision) + step}"


def forward(*tags):
    append(_SYSTEM, _NEW_ITEM.format("req~seeded~1", "Needs: dsn"))
    append(_DESIGN, "\n\n## Forwards\n\ndsn --> impl, utest : req~seeded~1\n")
    code(*tags)


def needs_in_a_tag(*tags):
    append(_SYSTEM, _NEW_ITEM.format("req~seeded~1", "Needs: dsn"))
    code("dsn->req~seeded~1>>impl,utest", *tags)


def cycle(_):
    for own, other in ("ab", "ba"):
        append(_DESIGN, _NEW_ITEM.format(f"dsn~{own}~1", f"Covers:\n* `dsn~{other}~1`\n\nNeeds: dsn"))


def documented(item, text):
    edit_item(item, "Needs: ", "Needs: doc, ")
    append("doc/spec/index.md", f"\n{text.format(item)}\n")


EDITS = {
    "none": lambda item: None,
    "no implementation": lambda item: retag(f"[impl->{item}]", ""),
    "no unit test": lambda item: retag(f"[utest->{item}]", ""),
    "a new revision of an item": lambda item: replace(_DESIGN, f"\n`{item}`", f"\n`{revised(item)}`"),
    "one more tag, of a later revision": lambda item: code(f"impl->{revised(item)}"),
    "a mistyped tag": lambda item: retag(f"[impl->{item}]", f"[impl->{item.replace('~', '~x', 1)}]", 1),
    "a mistyped id": lambda item: replace(_DESIGN, f"\n`{item}`", f"\n`{'-'.join(item.rsplit('~', 1))}`"),
    "a further need": lambda item: edit_item(item, "Needs: ", "Needs: stest, "),
    "a need dropped": lambda item: edit_item(item, "Needs: impl, utest", "Needs: impl"),
    "all needs dropped": lambda item: edit_item(item, "Needs: impl, utest", ""),
    "a tag of another type": lambda item: retag(f"[utest->{item}]", f"[itest->{item}]"),
    "covers an unknown item": lambda item: edit_item(item, "`req~", "`req~x"),
    "covers a later revision": lambda item: edit_item(item, r"(`req~[^`]+~)\d+", r"\g<1>99"),
    "covers nothing": lambda item: edit_item(item, r"Covers:\s+(\* .*\n)+", ""),
    "covers an item that does not need it": lambda item: edit_item(item, "`req~[^`]+`", "`feat~requirement-tracing~1`"),
    "a new item with no coverage": lambda _: append(_SYSTEM, _NEW_ITEM.format("req~seeded~1", "Needs: dsn")),
    "a new item that needs nothing": lambda _: append(_SYSTEM, _NEW_ITEM.format("req~seeded~1", "")),
    "rejected": lambda item: edit_item(item, "\n", "\nStatus: rejected\n"),
    "rejected, with no code": lambda item: (
        edit_item(item, "\n", "\nStatus: rejected\n"),
        retag(f"[impl->{item}]", ""),
    ),
    "a draft": lambda item: edit_item(item, "\n", "\nStatus: draft\n"),
    "forwarded and covered": lambda _: forward("impl->dsn~seeded~1", "utest->dsn~seeded~1"),
    "forwarded, with no test": lambda _: forward("impl->dsn~seeded~1"),
    "needs after >> met": lambda _: needs_in_a_tag("impl->dsn~seeded~0", "utest->dsn~seeded~0"),
    "needs after >> unmet": lambda _: needs_in_a_tag("impl->dsn~seeded~0"),
    "needs after >> bypassed": lambda _: needs_in_a_tag("impl->dsn~seeded~0", "utest->req~seeded~1"),
    "a tag in a document": lambda item: documented(item, "<!-- [doc->{}] -->"),
    "a tag that a document only quotes": lambda item: documented(item, "Write `[doc->{}]`."),
    "a cycle": cycle,
    "an item twice": lambda _: append(_SYSTEM, _NEW_ITEM.format("req~seeded~1", "") * 2),
}


def theirs(jar):
    """Return whether each item is faulty, and the files with a faulty tag."""
    folders = re.findall(r'^ +"\$base_dir/([^"]+)"', Path("oft-self-trace.sh").read_text(), re.MULTILINE)
    report, listing = (
        subprocess.run(["java", "-jar", jar, "trace", *options, *folders], capture_output=True, text=True).stdout
        for options in (["-o", "aspec"], ["-v", "failures"])
    )
    faulty, items, files = set(listing.split()), {}, set()
    for group in ElementTree.fromstring(report):
        for node in group:
            name = f"{group.get('doctype')}~{node.findtext('id')}~{node.findtext('version')}"
            if (file := node.findtext("sourcefile")).endswith(".md") and not re.search(r"-\d{5,}~0$", name):
                items[name] = name in faulty
            elif name in faulty and not node.findall("coverage/needscoverage/needsobj"):
                files.add(file)
    return items, files


def ours(project):
    project.build(facts_only=True)
    rows = (row for row in project.coverage() if row["label"] == "Requirement")
    items = {row["id"]: bool(set(row["gaps"]) - {"suspect", "stale"}) for row in rows}
    broken = {row["path"] for row in project.check(["broken-link"]).rows}
    return items, {path for path in broken if not path.endswith(".md")}


@click.command(help=__doc__)
@click.argument("clone", type=click.Path(exists=True, resolve_path=True))
@click.argument("jar", type=click.Path(exists=True, resolve_path=True))
@click.option("--seed", default=0)
@click.option("--only", default="", help="Make only the edits whose names match this regular expression.")
def main(clone, jar, seed, only):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        subprocess.run(["git", "clone", "-q", "-c", "advice.detachedHead=false", clone, "."], check=True)
        Path("tracegraph.toml").write_text('requirements = "doc/spec"\n')
        sections = re.split(r"(?m)^(?=`dsn~)", Path(_DESIGN).read_text())[1:]
        plain = [each.split("`")[1] for each in sections if "* `req~" in each and "\nNeeds: impl, utest\n" in each]
        print("| edit | items | faulty for OpenFastTrace | faulty for us | verdicts that differ | files that differ |")
        print("|---" * 6 + "|")
        with Project() as project:
            for name, edit in ((name, edit) for name, edit in EDITS.items() if re.search(only, name)):
                edit(random.Random(f"{seed} {name}").choice(plain))
                subprocess.run(["git", "add", "--", "core"], check=True)
                (items, files), (our_items, our_files) = theirs(jar), ours(project)
                differing = sorted({item for item, _ in items.items() ^ our_items.items()})
                cells = [name, len(items), sum(items.values()), sum(our_items.values())]
                cells += [", ".join(sorted(each)) or 0 for each in (differing, files ^ our_files)]
                print(f"| {' | '.join(map(str, cells))} |", flush=True)
                subprocess.run(["git", "reset", "-q", "--hard"], check=True)


if __name__ == "__main__":
    main()
