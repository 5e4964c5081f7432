"""Lists every way in which running one code element can come to run another.

Each rule returns rows of `needed` and `user`: a test that runs the user may run what is needed. Where a row has a
`gate`, that holds only for a test that also reaches the gate. So a call of `auth.flow()` leads to `Digest.flow` only
for the tests that can have made a `Digest`. This is rapid type analysis, done for each test apart.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from io import StringIO

import polars as pl

from tracegraph.audit.affected_tests.configured import loaded_by_runner
from tracegraph.audit.affected_tests.elements import FUNCTIONS, TYPES, numbered, sources_of
from tracegraph.audit.affected_tests.gtest import defining_macros
from tracegraph.audit.affected_tests.unfollowed import files_naming
from tracegraph.graph import Graph

CALLS = "<-CALLS-"
IMPORTS = "<-IMPORTS-"
OVERRIDDEN = "<-OVERRIDES-"
COSTS = {
    **dict.fromkeys((CALLS, "<-USES-", "<-INHERITS-", "<-IMPLEMENTS-", "-INHERITS->", "-CONTAINS->", "<-RUNS-", ""), 1),
    **dict.fromkeys(("-OVERRIDES->", "<-MAY_CALL-"), 2),
    **dict.fromkeys(("<-CONTAINS-", IMPORTS, "-SETS_UP->"), 4),
    OVERRIDDEN: 8,
}
"""How much each step in a path makes a test less likely to be affected. The step to a shared name is not shown."""
_RUN_ON_IMPORT = ("Python", "TypeScript", "Go", "Ruby", "PHP")
_STRUCTURAL = ("Python", "TypeScript", "Go")
# A language or its library calls these, so the project need not have a call.
_CALLED_BACK = (
    r"^(__\w+__|constructor|operator\b.*|~.*|\[Symbol\..*|init|finalize|clone|close|run|call|then|_(read|write|transform)"
    r"|toString|toJSON|valueOf|equals|hashCode|compare(To)?|iterator|hasNext|next|(read|write)(Object|Resolve|Replace)"
    r"|ToString|Equals|GetHashCode|GetEnumerator|Dispose|String|Error|Unwrap|Len|Less|Swap|Read|Write|ServeHTTP"
    r"|(Unm|M)arshal\w+|fmt|drop|eq|cmp|partial_cmp|hash|from|deref|default|getMessage)$"
)
# A call such as `options.get()` does not mean a module's function `get`.
_METHODS_OF_BUILTINS = sorted({name for each in (dict, list, set, str, bytes, StringIO) for name in dir(each)})
_KIND, _NAME = pl.col("kind"), pl.col("name")


class Dependencies:
    """Nodes are the elements' numbers. Higher ones stand for names, which keeps the rows of unresolved calls few."""

    def __init__(self, graph: Graph, elements: pl.DataFrame) -> None:
        self._graph = graph
        outer = elements.select(parent="node", outer_kind="kind", outer_name="name", outer_file="file")
        self._elements = elements.join(outer, on="parent", how="left", maintain_order="left").with_columns(
            is_member=pl.col("outer_kind").is_in(TYPES), imports=pl.col("family").is_in(_RUN_ON_IMPORT)
        )
        self._edges = {name: numbered(graph, name, elements) for name in ("CALLS", "USES", "INHERITS", "IMPLEMENTS")}

    def table(self, read: Callable[[str], str]) -> pl.DataFrame:
        """`read` gives the text of a file of the checkout, such as a runner's configuration."""
        named = pl.concat([*self._direct(), *self._dispatched()])
        rows = pl.concat([named, *self._implied(named), *self._loaded(), *self._set_up(read)])
        return rows.filter(pl.col("needed") != pl.col("user"))

    @cached_property
    def overrides(self) -> pl.DataFrame:
        """Return each method (`node`) with each namesake that it has in a class above its own (`base`)."""
        bases = pl.concat([self._edges["INHERITS"], self._edges["IMPLEMENTS"]]).unique()
        ancestors = new = bases
        while new.height:
            new = new.join(bases, left_on="target", right_on="source").select("source", target="target_right")
            new = new.unique().join(ancestors, on=["source", "target"], how="anti")
            ancestors = pl.concat([ancestors, new])
        methods = self._functions.filter("is_member", ~_NAME.is_in(["__init__", "constructor"]), ~pl.col("is_test"))
        above = methods.select("name", base="node", target="parent")
        return methods.join(ancestors, left_on="parent", right_on="source").join(above, on=["target", "name"])

    def definitions_of(self, nodes: list[int]) -> list[tuple[int, int]]:
        """Pair each prototype among these with the functions of its name, since calls lead to those."""
        prototypes = self._elements[nodes].filter(kind="prototype").select("family", "name", prototype="node")
        return sorted(prototypes.join(self._functions, on=["family", "name"]).select("prototype", "node").iter_rows())

    def without_calls(self) -> Iterator[tuple[str, str]]:
        """Yield the ids of what is needed and of its user, where the graph has no call or use between the two.

        A class needs its constructors, its fields, its bases and what a library calls. A member needs its class.
        A call that is known only by its name goes through a step `?name` to each function of that name.
        """
        elements = self._elements.with_columns(outer=self._elements["id"].gather(self._elements["parent"]))
        members = elements.filter("is_member")
        is_constructor = (pl.col("outer_name") == _NAME) | _NAME.is_in(["new", "initialize", "__construct"])
        is_called_back = _NAME.str.contains(_CALLED_BACK) | pl.col("node").is_in(self._overriding_a_library())
        yield from (
            members.filter(is_constructor | is_called_back | (_KIND == "field")).select("id", "outer").iter_rows()
        )
        yield from members.select("outer", "id").iter_rows()
        yield from self._graph.select("INHERITS", "target", "source").iter_rows()
        later = elements.filter(pl.col("id").str.contains(r"#\d+$"))
        yield from later.select("id", first=pl.col("id").str.replace(r"#\d+$", "")).iter_rows()
        step = pl.format("?{}.{}", "family", "name")
        yield from elements.filter(_KIND.is_in(FUNCTIONS)).select("id", step=step).drop_nulls().iter_rows()
        abstract = elements.filter(pl.col("family").is_in(_STRUCTURAL), outer_kind="interface")
        unresolved = elements.select("id", "family", name="unresolved").explode("name")
        callers = pl.concat([unresolved, abstract.select(unresolved.columns)]).drop_nulls()
        yield from callers.select(step.alias("step"), "id").iter_rows()

    @cached_property
    def _functions(self) -> pl.DataFrame:
        """Return the functions, each with the class or the file that a test must reach to call it indirectly.

        A class that no other code names is made by reflection, and so is no condition.
        """
        edges, parents = pl.concat(self._edges.values()), self._elements["parent"]
        edges = edges.with_columns(inside=parents.gather(edges["source"]), owner=parents.gather(edges["target"]))
        named = pl.concat(edges.filter(pl.col("inside").ne_missing(pl.col(end)))[end] for end in ("target", "owner"))
        is_named = pl.col("parent").is_in(named.unique().implode())
        gate = pl.when("is_member", is_named).then("parent").when("imports").then("file")
        columns = ("node", "name", "family", "parent", "is_member", "is_test", "outer_kind", gate.alias("gate"))
        return self._elements.filter(_KIND.is_in(FUNCTIONS)).select(columns)

    def _direct(self) -> Iterator[pl.DataFrame]:
        for name, edges in (self._edges | {"USES": self._uses()}).items():
            yield _rows(edges, "target", "source", f"<-{name}-")
        # Edges lead to a property's getter, and not to its setter, which is a later namesake.
        later = self._elements.filter(pl.col("id").str.contains(r"#\d+$"), "is_member", ~pl.col("is_test"))
        first = self._elements.select(first_id="id", first="node")
        later = later.join(first, left_on=pl.col("id").str.replace(r"#\d+$", ""), right_on="first_id")
        yield _rows(later, "node", "first", "<-MAY_CALL-")

    def _uses(self) -> pl.DataFrame:
        """Return the USES edges without those that only name a parameter's type, which makes no instance of it.

        They stay for a class that the product never constructs, since a framework may then do so by the type.
        """
        elements, calls = self._elements, self._edges["CALLS"]
        calls = calls.filter(~elements["among_tests"].gather(calls["source"]))
        is_constructor = _NAME.is_in(["__init__", "constructor"]) | (pl.col("outer_name") == _NAME)
        made = elements.filter(is_constructor, "is_member", pl.col("node").is_in(calls["target"].implode()))
        users = elements.select("signature", "parameters", source="node")
        uses = (
            self._edges["USES"]
            .join(made.select("outer_name", target="parent").unique(), on="target")
            .join(users, on="source")
        )
        values = pl.col("parameters").list.join(" ").fill_null("")
        named = pl.col("signature").str.extract_all(r"\w+").list.contains(pl.col("outer_name"))
        types = uses.filter(named, ~values.str.contains(pl.col("outer_name"), literal=True))
        return self._edges["USES"].join(types, on=["source", "target"], how="anti")

    def _dispatched(self) -> Iterator[pl.DataFrame]:
        """Yield the calls that are decided at run time: of a method that is overridden, or by a name alone."""
        yield _rows(self.overrides, "node", "base", "-OVERRIDES->", "gate")
        unresolved = self._elements.select("node", "family", name="unresolved").explode("name").drop_nulls()
        # These languages need no declaration for a class to have an interface.
        abstract = self._functions.filter(pl.col("family").is_in(_STRUCTURAL), outer_kind="interface")
        callers = pl.concat([unresolved, abstract.select(unresolved.columns)])
        names = callers.select("family", "name").unique(maintain_order=True)
        names = names.with_row_index("shared", self._elements.height)
        is_builtin = (pl.col("family") == "Python") & _NAME.is_in(_METHODS_OF_BUILTINS) & ~pl.col("is_member")
        # A test in C++ is named after the macro that defines it, and so is not what a use of that macro calls.
        is_by_macro = (pl.col("family") == "C++") & pl.col("is_test") & _NAME.str.contains("TEST")
        named = self._functions.filter(~is_builtin, ~is_by_macro).join(names, on=["family", "name"])
        yield _rows(named, "node", "shared", "", "gate")
        yield _rows(callers.join(names, on=["family", "name"]), "shared", "node", "<-MAY_CALL-")

    def _implied(self, named: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Yield what runs with no call in the project: it is needed by whatever needs the class or file around it."""
        called = named.filter(pl.col("needed") != pl.col("user"))["needed"].unique().implode()
        is_uncalled = ~pl.col("node").is_in(called) & (_KIND != "prototype")
        # A plain function that nothing calls is public or dead. If it ran on import, every test would reach its calls.
        is_plain = (pl.col("outer_kind") == "file") & ~pl.col("among_tests")
        is_uncalled &= ~is_plain | pl.col("node").is_in(self._decorated(is_uncalled & is_plain))
        is_asked_for = (pl.col("family") == "Python") & pl.col("node").is_in(self._edges["USES"]["target"].implode())
        calls_own_name = (pl.col("family") == "Python") & pl.col("unresolved").list.contains(_NAME).fill_null(False)
        is_implied = pl.any_horizontal(
            is_uncalled,
            pl.col("node").is_in(self._overriding_a_library()),
            # A method that calls its own name on an unknown object, such as `super()`, overrides a library's.
            pl.col("is_member") & calls_own_name & ~pl.col("node").is_in(self.overrides["node"].implode()),
            _NAME.str.contains(_CALLED_BACK) & (pl.col("is_member") | (_NAME == "init") | _NAME.str.starts_with("__")),
            pl.col("is_member")
            & ((_KIND == "field") | ((pl.col("outer_name") == _NAME) & pl.col("id").str.ends_with("()"))),
            pl.col("is_fixture") & ~is_asked_for,
            ~pl.col("outer_kind").is_in(["file", *TYPES]),
        )
        inner = self._elements.filter(~_KIND.is_in(["file", "package"]))
        yield _rows(inner.filter(is_implied, ~pl.col("is_test")), "node", "parent", "<-CONTAINS-")
        # Whatever runs a member has its class and its file.
        is_part = (pl.col("is_member") & ~_KIND.is_in(TYPES)) | (pl.col("outer_kind") == "file") | pl.col("is_test")
        yield _rows(inner.filter(is_part), "parent", "node", "-CONTAINS->")
        is_apart = pl.col("file") != pl.col("outer_file")
        yield _rows(inner.filter(is_apart | (~is_part & _KIND.is_in(TYPES))), "file", "node", "-CONTAINS->")
        yield _rows(self.heirs, "heir", "node", "-INHERITS->")

    def _overriding_a_library(self) -> list[int]:
        """Return the methods that say they override, but have no base in the project. Calls of those get no edge."""
        has_base = pl.col("node").is_in(self.overrides["node"].implode())
        methods = self._elements.filter("is_member", ~has_base, kind="method")
        declared = methods.filter(pl.col("signature").str.contains(r"\boverride\b"))["node"]
        sources = sources_of(self._graph, methods.filter(family="Java")).items()
        return [*declared, *(node for node, lines in sources if "@Override" in "".join(lines[:3]))]

    def _decorated(self, among: pl.Expr) -> list[int]:
        """Return the Python definitions that have a decorator, which may hand them to a framework."""
        some = self._elements.filter(among, _KIND.is_in(["function", "class"]), family="Python")
        return [node for node, lines in sources_of(self._graph, some).items() if lines[0].lstrip().startswith("@")]

    @cached_property
    def heirs(self) -> pl.DataFrame:
        """Return each inherited test (`node`) with each subclass that runs it (`heir`), with its own fixtures."""
        classes = self._elements.filter(pl.col("test_name").is_not_null()).select(runner="test_name", heir="node")
        tests = self._elements.filter("is_marked", "is_member").select(
            "node",
            "parent",
            runner=pl.col("test_name").str.split(",").list.eval(pl.element().str.replace(r"(#|::)\w+$", "")),
        )
        return tests.explode("runner").join(classes, on="runner").filter(pl.col("heir") != pl.col("parent"))

    def _loaded(self) -> Iterator[pl.DataFrame]:
        """Yield what runs when a file is loaded: its imports, packages and `conftest.py`, and its fields' values."""
        elements = self._elements
        files = elements.filter(kind="file")
        imports = numbered(self._graph, "IMPORTS", elements)
        imports = imports.with_columns(imported=elements["file"].gather(imports["target"]))
        imports = imports.filter(~elements["family"].gather(imports["source"]).is_in(["Java", "C#", "Kotlin"]))
        yield _rows(imports, "imported", "source", IMPORTS)
        yield _rows(imports.join(files, left_on="target", right_on="parent"), "node", "source", IMPORTS)
        for name, users in (("__init__.py", files), ("conftest.py", files.filter("among_tests"))):
            special = files.filter(name=name).select(special="node", folder=pl.col("path").str.strip_suffix(name))
            below = users.filter(family="Python").select("node", "path", folder="path")
            while below.height and special.height:
                below = below.filter(pl.col("folder") != "")
                below = below.with_columns(pl.col("folder").str.replace(r"[^/]+/?$", ""))
                yield _rows(below.join(special, on="folder"), "special", "node", IMPORTS)
        is_loaded = _KIND.is_in(["field", "class"]) & (
            (pl.col("outer_kind") == "file") | (pl.col("family") == "Python")
        )
        values = elements.filter("imports", is_loaded).select("file", source="node")
        yield _rows(self._edges["CALLS"].join(values, on="source"), "target", "file", CALLS)

    def _set_up(self, read: Callable[[str], str]) -> Iterator[pl.DataFrame]:
        """Yield the files that a runner loads, of which it may call anything, and the macros that define tests."""
        elements, schema = self._elements, pl.Schema({"needed": pl.UInt32(), "user": pl.List(pl.UInt32)})
        loaded = pl.DataFrame(list(loaded_by_runner(elements, read)), schema, orient="row")
        yield _rows(loaded.explode("user").drop_nulls(), "needed", "user", "-SETS_UP->")
        parts = elements.filter(pl.col("file").is_in(loaded["needed"].implode()))
        yield _rows(parts, "node", "file", "<-CONTAINS-")
        # The parser can take the use of such a macro for anything, so it is found by its name.
        uses = files_naming(self._graph, list(defining_macros(elements)))
        named = pl.DataFrame(uses, {"name": pl.String, "id": pl.String}, orient="row")
        named = named.join(elements.filter("is_test").select("id", user="node"), on="id")
        yield _rows(named.join(elements.filter(family="C++"), on="name"), "node", "user", "<-USES-")


def _rows(table: pl.DataFrame, needed: str, user: str, step: str, gate: str | None = None) -> pl.DataFrame:
    condition = pl.col(gate) if gate else pl.lit(None, pl.UInt32)
    return table.with_columns(needed=needed, user=user, gate=condition, step=pl.lit(step, pl.Enum(list(COSTS)))).select(
        "needed", "user", "gate", "step"
    )
