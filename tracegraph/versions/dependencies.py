"""Finds what a piece of code rests on: the constants, macros, types and helpers that it reaches."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import polars as pl

from tracegraph.cache import open_cache
from tracegraph.graph import Graph
from tracegraph.graph.direction import is_test_code
from tracegraph.graph.standing import has_trait
from tracegraph.graph.state import READER
from tracegraph.graph_schema import CODE_RELATIONSHIPS, TRUSTED
from tracegraph.loaders.code.elements import TYPE_KINDS
from tracegraph.loaders.code.families import load_families
from tracegraph.loaders.code.parsing import PARSER
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.secrets import masked, syntax_of
from tracegraph.versions.parts import CONSTRUCTORS, Part, name_in_file, parts_of

_WHOLES = ("package", "file", *TYPE_KINDS)
_PARSED_KEPT = 100
_MOST_NAMESAKES = 3
_ENDS = ("source", "target")


class Reach(NamedTuple):
    """What one element rests on, as ids of code elements.

    `own` is the element and the definitions inside it. `dependencies` are the others that it reaches, the nearest
    first. `stops` are those that it reaches too, but at which the search ended.
    """

    own: list[str]
    dependencies: list[str]
    stops: list[str]


def linked_code(graph: Graph, origins: Iterable[str] = TRUSTED) -> set[str]:
    """Return the ids of the code that has a link of its own to a requirement. A link to its file does not count."""
    links = graph.select(
        "TRACES", "target", "kind", source_label="Requirement", target_label="CodeElement", origin=list(origins)
    )
    return set(links.filter(pl.col("kind").ne_missing("references"))["target"])


class Dependencies:
    """The dependencies among a graph's code elements. `source` returns a file's text, with its secrets unmasked."""

    def __init__(self, graph: Graph, source: Callable[[str], str]) -> None:
        self._graph, self._source = graph, source
        self._hashes: dict[str, str] = {}
        self._parts = lru_cache(_PARSED_KEPT)(lambda path: parts_of(path, source(path)))

    @classmethod
    def of_texts(cls, texts: Mapping[str, str], checkout: Path) -> Self:
        """Resolve the names in source files that no graph has. `checkout` names their place in the parser's cache."""
        with without_collector():
            families = load_families(checkout, {path: masked(text, syntax_of(path)) for path, text in texts.items()})
        tables = {"CodeElement": pl.concat(each.elements.drop("terms") for each in families)} if families else {}
        for name in CODE_RELATIONSHIPS if families else ():
            tables[name] = pl.concat(each.edges.filter(relationship=name).drop("relationship") for each in families)
        return cls(Graph(tables), texts.__getitem__)

    def __contains__(self, element: str) -> bool:
        return element in self._paths

    def reach(self, element: str, stops: Container[str] = ()) -> Reach:
        """Follow calls and uses from an element, up to the `stops`, which are usually `linked_code`. Parse nothing."""
        return self.reach_of_all([element], stops)

    def reach_of_all(self, elements: Iterable[str], stops: Container[str], with_members: bool = True) -> Reach:
        """Search from several elements at once. Without `with_members`, a class or a file stands only for itself."""
        own, following, members = list(elements), self._following, self._members if with_members else {}
        for each in own:
            own += members.get(each, ())
        found, seen, reached = own.copy(), set(own), list[str]()
        for each in found:
            for other in following.get(each, ()):
                if other not in seen:
                    seen.add(other)
                    (reached if other in stops else found).append(other)
        return Reach(own, found[len(own) :], reached)

    def resting_on(self, elements: Iterable[str]) -> set[str]:
        """Return the elements, and all code that holds or reaches one of them, with no stops."""
        users = _by_source(self._dependencies.select(source="target", target="source"))
        holders = _by_source(self._edges("CONTAINS").select(source="target", target="source"))
        found = set(elements)
        for steps in (users, holders):
            waiting = list(found)
            while waiting:
                new = set(steps.get(waiting.pop(), ())) - found
                found |= new
                waiting += new
        return found

    def unfollowed(self, reach: Reach) -> list[tuple[str, str]]:
        """Return the id of the caller and the called name, for each call within reach that could not be followed."""
        calls = self._unresolved
        return [(each, name) for each in (*reach.own, *reach.dependencies) if each in calls for name in calls[each]]

    @property
    def following(self) -> Mapping[str, list[str]]:
        """What each element rests on directly."""
        return self._following

    def path(self, element: str) -> str:
        return self._paths[element]

    def part(self, element: str) -> Part | None:
        """Parse an element's file for its part. That may hold secrets, and so must not be shown."""
        return self._parts(self._paths[element]).get(element)

    @cached_property
    def names(self) -> set[str]:
        """The names of all definitions, without their files and parameters."""
        return {name_in_file(each).partition("(")[0] for each in self._paths}

    def hashes(self, elements: Iterable[str]) -> dict[str, str]:
        """Return the hash of each element's `Part`. That parses their files, so it is cached by each file's text.

        The hash of a file or a type leaves out the definitions in it, which have their own. A package has none.
        """
        wanted = [each for each in elements if each not in self._packages]
        if paths := {self._paths[each] for each in wanted if each not in self._hashes}:
            with open_cache("parts") as kept:
                new = []
                for path in sorted(paths):
                    text = self._source(path)
                    entry = PARSER.entry(Path(str(READER)), path, text)
                    if (held := kept.get(*entry)) is None:
                        held = json.dumps({name: each.hash for name, each in parts_of(path, text).items()}).encode()
                        new.append((*entry, held))
                    self._hashes |= json.loads(held)
                kept.put(new)
        return {each: self._hashes.setdefault(each, "") for each in wanted}

    @cached_property
    def _elements(self) -> pl.DataFrame:
        columns = ("id", "kind", "name", "qualified_name", "path", "value", "conditions", "traits", "parameters")
        return self._graph.select("CodeElement", *columns)

    @cached_property
    def _paths(self) -> dict[str, str]:
        return dict(zip(*(self._elements[name].to_list() for name in ("id", "path")), strict=True))

    @cached_property
    def _packages(self) -> set[str]:
        return set(self._elements.filter(kind="package")["id"])

    @cached_property
    def _unresolved(self) -> dict[str, list[str]]:
        calls = self._graph.select("CodeElement", "id", "unresolved")
        return dict(calls.filter(pl.col("unresolved").list.len() > 0).iter_rows())

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        return _by_source(self._edges("CONTAINS"))

    @cached_property
    def _following(self) -> dict[str, list[str]]:
        return _by_source(self._dependencies)

    @cached_property
    def _dependencies(self) -> pl.DataFrame:
        wholes = self._elements.filter(pl.col("kind").is_in(_WHOLES))["id"].implode()
        nested = self._edges("CONTAINS").filter(~pl.col("source").is_in(wholes))
        written = (self._edges("CALLS"), self._edges("USES"), nested)
        implied = (self._named_around(), self._overrides(), self._completions(), self._initial_values())
        return pl.concat([*written, *implied]).unique().sort(_ENDS)

    def _edges(self, name: str) -> pl.DataFrame:
        return self._graph.select(name, *_ENDS)

    def _named_around(self) -> pl.DataFrame:
        """Lead to the constants in a definition's conditions, and to those from which an enum's member counts on.

        The graph gives those uses to the file or to a neighbour.
        """
        counted = pl.when(has_trait("enum member")).then("value")
        words = pl.concat_str(pl.col("conditions").list.join(" "), counted, separator=" ", ignore_nulls=True)
        named = self._elements.select("path", source="id", name=words.str.extract_all(r"[^\W\d]\w*"))
        named = named.filter(pl.col("name").list.len() > 0).explode("name")
        used = self._edges("USES").vstack(self._edges("CALLS"))
        used = used.join(self._elements.select("path", source="id").join(named, on="path", how="semi"), on="source")
        used = used.select("path", "target").unique().join(self._elements.select("name", target="id"), on="target")
        return named.join(used, on=["path", "name"]).select(_ENDS)

    def _overrides(self) -> pl.DataFrame:
        """Lead from a method to those that override it, since a call may run any of them. Tests' mocks are left out."""
        steps = below = self._edges("INHERITS").vstack(self._edges("IMPLEMENTS")).select(base="target", type="source")
        known = 0
        while known < below.height:
            known = below.height
            further = below.join(steps.rename({"base": "type", "type": "next"}), on="type").select("base", type="next")
            below = below.vstack(further).unique()
        is_inherited = pl.col("kind").is_in(["method", "prototype"]) & ~pl.col("name").is_in(CONSTRUCTORS)
        methods = self._elements.filter(is_inherited).select("name", target="id")
        methods = methods.join(self._edges("CONTAINS").rename({"source": "type"}), on="target")
        declared = below.join(methods.rename({"type": "base", "target": "source"}), on="base")
        pairs = declared.join(methods, on=["type", "name"]).select(_ENDS)
        return pairs.filter(is_test_code(pl.col("source")) | ~is_test_code(pl.col("target")))

    def _initial_values(self) -> pl.DataFrame:
        """Lead from a field to all constants in the constructors that set it, since the graph tells no more."""
        elements, uses = self._elements, self._edges("USES")
        members = self._edges("CONTAINS").rename({"source": "type", "target": "id"})
        members = members.join(elements.select("id", "kind", "name"), on="id")
        methods = members.filter(kind="method").join(elements.select(type="id", owner="name"), on="type")
        makers = methods.filter(pl.col("name").is_in(CONSTRUCTORS) | (pl.col("name") == pl.col("owner")))
        used = makers.select("type", source="id").join(uses, on="source")
        is_fixed = has_trait("constant", "macro", "enum member")
        constants = used.join(elements.filter(is_fixed).select(target="id"), on="target")
        fields = used.join(members.filter(kind="field").select("type", target="id"), on=["type", "target"])
        fields = fields.join(constants, on="target", how="anti").select("source", field="target")
        return fields.join(constants, on="source").select(source="field", target="target")

    def _completions(self) -> pl.DataFrame:
        """Lead to where the rest of a definition stands.

        That is the type whose initialiser sets a constant, and the prototype that gives a function's defaults.
        """
        elements = self._elements
        unset = elements.filter(has_trait("constant"), pl.col("value").is_null()).select(target="id")
        types = elements.filter(pl.col("kind").is_in(TYPE_KINDS)).select(source="id")
        set_later = self._edges("CONTAINS").join(unset, on="target").join(types, on="source")
        with_defaults = elements.filter(pl.col("parameters").list.join(",").str.contains("=", literal=True))
        prototypes = with_defaults.filter(kind="prototype").select("qualified_name", target="id")
        declared = with_defaults.select("qualified_name", source="id").join(prototypes, on="qualified_name")
        return set_later.select(source="target", target="source").vstack(declared.select(_ENDS))


class WithNamesakes(Dependencies):
    """Also leads from a call that could not be followed to the product's functions of that name, if they are few."""

    @cached_property
    def _dependencies(self) -> pl.DataFrame:
        code = self._graph.select("CodeElement", "id", "kind", "name", "language", "unresolved")
        functions = code.filter(pl.col("kind").is_in(["function", "method"]), ~is_test_code(pl.col("id")))
        few = functions.filter(pl.len().over("name", "language") <= _MOST_NAMESAKES)
        calls = code.filter(pl.col("unresolved").list.len() > 0).explode("unresolved")
        calls = calls.select("language", source="id", name=pl.col("unresolved").str.extract(r"(\w+)$"))
        guessed = calls.join(few.select("language", "name", target="id"), on=["language", "name"]).select(_ENDS)
        return super()._dependencies.vstack(guessed).unique().sort(_ENDS)


def _by_source(edges: pl.DataFrame) -> dict[str, list[str]]:
    found = defaultdict(list)
    for source, target in zip(*(edges[name].to_list() for name in _ENDS), strict=True):
        found[source].append(target)
    return found
