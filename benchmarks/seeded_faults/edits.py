"""The kinds of fault and of harmless edit.

Each takes the project's sites and a requirement, and yields the changes of its kind that concern that requirement. A
kind that yields nothing for any requirement does not apply to the project.
"""

import re
import textwrap
from typing import NamedTuple

from sites import Function, Span, nodes_in

FAULTS, HARMLESS = {}, {}
_OPPOSITES = {"==": "!=", "!=": "==", "&&": "||", "||": "&&", "and": "or", "or": "and", ">=": "<", "<=": ">"}
_OPPOSITES |= {"true": "false", "false": "true", "True": "False", "False": "True", "is not": "is", "0": "1", "1": "2"}


class Change(NamedTuple):
    """`edits` pairs parts of files with their new text. A finding about the change names the item, or one of `names`.

    `outcome` gives a test another result in the report. `stamp` is `keep`, `drop`, or `renew` as after a new test run.
    """

    edits: list[tuple[Span, str]]
    names: tuple[str, ...] = ()
    outcome: tuple[Function, str] | None = None
    stamp: str = "keep"


def _listed(table, title):
    return lambda kind: table.setdefault(title, kind)


def _after(span):
    return Span(span.path, span.end, span.end)


def _other_id(name):
    return re.sub(r"~(?=\d+$)", "s~", name) if "~" in name else re.sub(r"\d+$", lambda n: f"9{n[0][-2:]:0>2}", name)


def _copy(sites, item, name):
    text = sites[item.span].replace(item.id, name).replace(sites[item.text], "The product shall log each restart.")
    return [(_after(item.span), re.sub(r"MID: \w{4}", "MID: 0000", text))]


def _in_item(sites, item, pattern, new):
    if re.search(pattern, sites[item.span]):
        yield Change(
            [(item.span, re.sub(pattern, new, sites[item.span], count=1))], (item.id.rpartition("~")[0] or item.id,)
        )


def _functions(markers):
    return [function for marker in markers for function in marker.functions]


def _tests(item):
    return [each for each in _functions(item.tests) if each.path.endswith((".java", ".c")) or each.name[:4] == "test"]


def _mutations(functions):
    """Yield each edit that turns an operator or a literal in the functions into its opposite."""
    for function in functions:
        for node in nodes_in(function.node.child_by_field_name("body")):
            if (old := node.text.decode("latin-1")) in _OPPOSITES and "string" not in node.parent.type:
                yield [(Span(function.path, node.start_byte, node.end_byte), _OPPOSITES[old])]


def _without_a_statement(functions, pattern):
    for function in functions:
        statements = [e for e in function.node.child_by_field_name("body").named_children if "comment" not in e.type]
        for node in statements:
            if re.match(pattern, node.text.decode("latin-1")):
                yield Change(
                    [(Span(function.path, node.start_byte, node.end_byte), "pass" * (function.path[-2:] == "py"))]
                )


def _unmarked(item, markers):
    def rest(marker):
        return re.sub(rf"\b{re.escape(item.id)}, (?!scope)|, {re.escape(item.id)}\b", "", marker.text)

    return Change([(each.span, "" if rest(each) == each.text else rest(each)) for each in markers])


def _disabled(sites, item, wrap):
    if all(each.is_of_one_function for each in item.code) and "TYPE: File" not in sites[item.span]:
        yield Change([(span, wrap(span)) for span in {each.whole for each in _functions(item.code)}])


def _comment(path):
    return "#" if path.endswith(".py") else "//"


@_listed(FAULTS, "A requirement's text changes")
def text_changed(sites, item):
    yield Change([(_after(item.text), " This takes at most 50 ms.")])


@_listed(FAULTS, "Its parent's text changes")
def parent_changed(sites, item):
    for parent in sites.parents(item):
        yield Change([(_after(sites.items[parent].text), " This takes at most 50 ms.")], (parent,))


@_listed(FAULTS, "Its status goes back to draft")
def attribute_changed(sites, item):
    yield from _in_item(sites, item, *sites.project.attribute) if sites.project.attribute else ()


@_listed(FAULTS, "Its revision is raised, and the markers stay")
def revision_raised(sites, item):
    yield from _in_item(sites, item, r"~(\d+)`\n", lambda found: f"~{int(found[1]) + 1}`\n")


@_listed(FAULTS, "It is deleted, and the markers stay")
def deleted(sites, item):
    yield Change([(item.span, "")])


@_listed(FAULTS, "A slip makes its id invalid")
def malformed(sites, item):
    yield from _in_item(sites, item, *sites.project.malformed)


@_listed(FAULTS, "A second requirement gets its id")
def duplicated(sites, item):
    yield Change(_copy(sites, item, item.id))


@_listed(FAULTS, "A new requirement has no code and no test")
def uncovered(sites, item):
    if "TYPE: File" not in sites[item.span]:
        yield Change(_copy(sites, item, _other_id(item.id)), (_other_id(item.id),))


@_listed(FAULTS, "The link to its parent is mistyped")
def parent_mistyped(sites, item):
    for parent in sites.parents(item):
        yield Change([(item.span, sites[item.span].replace(parent, _other_id(parent)))], (_other_id(parent),))


@_listed(FAULTS, "A marker is mistyped")
def marker_mistyped(sites, item):
    for marker in (each for each in item.code if each.functions):
        yield Change([(marker.span, marker.text.replace(item.id, _other_id(item.id)))], (_other_id(item.id),))


@_listed(FAULTS, "Its code loses all markers")
def code_unmarked(sites, item):
    if "TYPE: File" not in sites[item.span]:
        yield _unmarked(item, item.code)


@_listed(FAULTS, "Its tests lose all markers")
def tests_unmarked(sites, item):
    yield _unmarked(item, item.tests)


@_listed(FAULTS, "Its code is commented out")
def commented_out(sites, item):
    yield from _disabled(sites, item, lambda span: textwrap.indent(sites[span], f"{_comment(span.path)} "))


@_listed(FAULTS, "Its code is put under `#if 0`")
def compiled_out(sites, item):
    if item.code[0].span.path.endswith(".c"):
        yield from _disabled(sites, item, lambda span: f"#if 0\n{sites[span]}\n#endif")


@_listed(FAULTS, "A new source file serves no requirement")
def untraced(sites, item):
    sources = {
        "py": "def service_mode():\n    return 1\n",
        "java": "public class ServiceMode { public int enter() { return 1; } }\n",
        "c": "int service_mode(void) { return 1; }\n",
    }
    for function in _functions(item.code)[:1]:
        suffix = function.path.rpartition(".")[2]
        path = f"{function.path.rpartition('/')[0]}/ServiceMode.{suffix}"
        yield Change([(Span(path, 0, 0), sources[suffix])], (path,))


@_listed(FAULTS, "Its code changes after the tests ran")
def code_changed(sites, item):
    yield from map(Change, _mutations(_functions(item.code)))


@_listed(FAULTS, "The same, and the report has no stamp")
def code_changed_unstamped(sites, item):
    yield from (each._replace(stamp="drop") for each in code_changed(sites, item))


@_listed(FAULTS, "A constant that its code uses changes")
def constant_changed(sites, item):
    for function in _functions(item.code):
        yield from (Change([(each, "3" if sites[each] == "7" else "7")]) for each in sites.constants(function))


@_listed(FAULTS, "A helper that its code calls changes")
def helper_changed(sites, item):
    yield from map(Change, _mutations(each for one in _functions(item.code) for each in sites.helpers(one)))


@_listed(FAULTS, "Its test loses an assertion after it ran")
def weakened(sites, item):
    yield from _without_a_statement(_tests(item), "(?i)assert|verify")


@_listed(FAULTS, "A helper of its test loses a statement")
def test_helper_changed(sites, item):
    helpers = (each for one in _tests(item) for each in sites.helpers(one))
    yield from _without_a_statement(helpers, r"assert|[\w.]+\(")


for _title, _outcome in (("fails", "failure"), ("is skipped", "skipped"), ("is missing from the report", "missing")):

    @_listed(FAULTS, f"One of its tests {_title}")
    def outcome_changed(sites, item, outcome=_outcome):
        """Azure's runner cannot skip a test."""
        tests = (each for each in _tests(item) if outcome != "skipped" or not each.path.endswith(".c"))
        yield from (Change([], outcome=(each, outcome), stamp="renew") for each in tests)


@_listed(HARMLESS, "A comment is added to its code and its test")
def commented(sites, item):
    for code, test in zip(_functions(item.code), _tests(item), strict=False):
        ends = (each.node.child_by_field_name("body").named_children[-1:] for each in (code, test))
        lines = [(one.path, node) for one, nodes in zip((code, test), ends, strict=True) for node in nodes]
        notes = ((path, node, f"{_comment(path)} Reviewed.\n{' ' * node.start_point[1]}") for path, node in lines)
        yield Change([(Span(path, node.start_byte, node.start_byte), text) for path, node, text in notes])


@_listed(HARMLESS, "Its source files are indented anew")
def reindented(sites, item):
    edits = []
    for path in {each.path for each in _functions([*item.code, *item.tests])}:
        strings = [range(e.start_byte, e.end_byte) for e in nodes_in(sites.tree(path)) if e.type.startswith("string")]
        strings = [each for each in strings if "\n" in sites.texts[path][each.start : each.stop]]
        for found in re.finditer(r"(?m)^(    )+", sites.texts[path]):
            if not any(found.start() in each for each in strings):
                edits.append((Span(path, *found.span()), found[0][::2]))
    yield Change(edits)


@_listed(HARMLESS, "Its function swaps places with the next")
def moved(sites, item):
    for function in _functions(item.code):
        others = sites.functions(function.path)
        for other in others[others.index(function) + 1 :][:1]:
            is_next = not sites[Span(function.path, function.whole.end, other.whole.start)].strip()
            if is_next and function.name not in other.text:
                yield Change([(function.whole, sites[other.whole]), (other.whole, sites[function.whole])])


@_listed(HARMLESS, "Its text is wrapped anew")
def rewrapped(sites, item):
    if re.fullmatch(r"[\w .,'`/()-]+(\n[a-z][\w .,'`/()-]+)*", sites[item.text]):
        lines = textwrap.wrap(sites[item.text], 45, break_long_words=False, break_on_hyphens=False)
        yield Change([(item.text, "\n".join(lines))])


@_listed(HARMLESS, "It swaps places with the next requirement")
def reordered(sites, item):
    for other in sites.items.values():
        if other.span[:2] == (item.span.path, item.span.end):
            yield Change([(item.span, sites[other.span]), (other.span, sites[item.span])])


@_listed(HARMLESS, "Its document and code get Windows line endings")
def line_endings(sites, item):
    paths = {item.span.path, *(each.path for each in _functions(item.code))}
    yield Change([(Span(e, 0, len(sites.texts[e])), re.sub(r"\r?\n", "\r\n", sites.texts[e])) for e in paths])


@_listed(HARMLESS, "Its code changes, and the tests pass again")
def retested(sites, item):
    yield from (each._replace(stamp="renew") for each in code_changed(sites, item))
