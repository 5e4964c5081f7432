"""Labels, relationships and properties, declared once. Tables, DDL and the schema page come from here."""

from dataclasses import dataclass
from enum import Enum
from itertools import product

FORMAT_VERSION = 2
ADDED_TABLES = ("Unread", "PART_OF", "RUNS", "Setting", "READS")
"""The tables that a graph of format 1 lacks. They read as empty, and so does any property that it lacks."""
UNREAD_KINDS = ("lost", "guess", "excluded")
TRAITS = ("constant", "macro", "enum member", "deprecated", "dead", "test", "fixture")
TRUSTED = ("declared", "confirmed")
"""The origins of the links that no model guessed."""
KINDS = ("fixes", "references", "refines", "implements", "verifies", "documents")
"""What a link can say."""
LINK_TYPES = ("TRACES", "CANDIDATE", "REJECTED")
"""A pair has at most one of these."""
BOOKKEEPING = (
    *("project", "layer", "embedding", "terms", "tracker_key", "reqif_id", "links", "part_of"),
    *("current_paths", "definitions", "current_definitions", "old_names", "new_names", "dropped"),
)
"""The properties that only jobs read, which are not shown to users."""
UNFINISHED = "unfinished"
"""The id of a `Layer` node that a project on Neo4j has from the first transaction of a large write to the last."""
REQUEST_TYPE = r"(?i)pull|merge"
"""Matches the `type` of an issue that is a pull or merge request."""


class Type(Enum):
    TEXT = "text"
    TEXTS = "list of text"
    INTEGER = "integer"
    NUMBER = "number"
    BOOLEAN = "boolean"
    TIME = "time (UTC)"
    VECTOR = "list of numbers"


@dataclass(frozen=True)
class Property:
    name: str
    about: str
    type: Type = Type.TEXT


@dataclass(frozen=True)
class Label:
    name: str
    about: str
    properties: tuple[Property, ...]


@dataclass(frozen=True)
class Relationship:
    name: str
    about: str
    ends: tuple[tuple[str, str], ...]
    properties: tuple[Property, ...]


_LAYER = Property("layer", "The source or job that owns it.")
_TEXT_VECTOR = Property("embedding", "The encoder's vector of its headline.", Type.VECTOR)
_LINKS = Property("links", "What its source says it is linked to, each a role and a name: `parent SYS-1`.", Type.TEXTS)
_PLACE = (
    Property("line", "Its line or row in that file, from 1.", Type.INTEGER),
    Property("place", "Where it stands in that file: `line 12`, `sheet Safety, row 4`, `page 3`."),
)


def _label(name: str, about: str, identity: str, *properties: Property) -> Label:
    return Label(name, about, (Property("id", identity), *properties, _LAYER))


def _relationship(name: str, about: str, ends: list[tuple[str, str]], *properties: Property) -> Relationship:
    return Relationship(name, about, tuple(ends), (*properties, _LAYER))


_LABELS = (
    _label(
        "Issue",
        "An issue or a pull request.",
        "The tracker's key, after its source's prefix if it has one: `ZOOKEEPER-2`, `123`, `old:123`.",
        Property("tracker_key", "The key without a prefix."),
        Property("title", "Its title."),
        Property("text", "Its description."),
        Property("type", "As the tracker names it: `Bug`, `issue`, `pull_request`."),
        Property("resolution", "As the tracker names it: `Fixed`, `Duplicate`, `not_planned`."),
        Property("created_at", "When it was opened.", Type.TIME),
        Property("closed_at", "When it was closed.", Type.TIME),
        Property("updated_at", "When its tracker last changed it.", Type.TIME),
        Property("author", "Who opened it."),
        Property("assignee", "Who it is assigned to."),
        Property("url", "Its page."),
        Property("comments", "Its comments, the oldest first.", Type.TEXTS),
        _LINKS,
        _TEXT_VECTOR,
    ),
    _label(
        "Commit",
        "A commit that HEAD reaches.",
        "The full SHA.",
        Property("title", "The message's first line."),
        Property("text", "The rest of the message."),
        Property("authored_at", "When it was written.", Type.TIME),
        Property("committed_at", "When it was committed.", Type.TIME),
        Property("author", "The author's name, through `.mailmap`."),
        Property("author_email", "The author's address."),
        Property("committer", "The committer's name."),
        Property("parents", "Its parents' SHAs; a merge has several.", Type.TEXTS),
        Property("merged_by", "The SHA of the merge that brought it in from a branch."),
        Property("paths", "The files it changed, as named then. Empty for a merge.", Type.TEXTS),
        Property("current_paths", "Those that still exist, as named at HEAD.", Type.TEXTS),
        Property("definitions", "The definitions that it changed, as `path::name`, as named then.", Type.TEXTS),
        Property("current_definitions", "Those in files that still exist, followed through renames.", Type.TEXTS),
        Property("old_names", "The files and definitions that it renamed, and the files that it deleted.", Type.TEXTS),
        Property("new_names", "What it renamed each of `old_names` to; empty for a deletion.", Type.TEXTS),
        Property("dropped", "Each source file's path, a tab, and the names and values taken out of it.", Type.TEXTS),
        Property("terms", "The most frequent words of its diff.", Type.TEXTS),
        _TEXT_VECTOR,
    ),
    _label(
        "Requirement",
        "A requirement, use case, design item or test case.",
        "The user's id.",
        Property("title", "Its title."),
        Property("text", "Its statement."),
        Property("type", "Its kind."),
        Property("status", "As its source names it: `Approved`, `Draft`."),
        Property("level", "Its source's place among the sources of requirements, from 1.", Type.INTEGER),
        Property("attributes", "All else that its source says of it, each a name and a value: `ASIL: D`.", Type.TEXTS),
        Property("needs", "The types of item that its source says must cover it: `dsn`, `utest`.", Type.TEXTS),
        Property("derived", "True if its source says that it needs no parent.", Type.BOOLEAN),
        Property("revision", "Its revision or version, as its source gives it."),
        Property("section", "The headings above it, the outermost first.", Type.TEXTS),
        Property("part_of", "The id of the requirement that it is nested in or numbered under."),
        Property("path", "The file that holds it."),
        *_PLACE,
        Property("reqif_id", "Its `IDENTIFIER` in ReqIF, by which its tool knows it again."),
        _LINKS,
    ),
    _label(
        "Doc",
        "One section of a document, or one post.",
        "The path and the heading's anchor, as in `docs/api.md#usage`; the path above the first heading; a post's id.",
        Property("title", "The heading."),
        Property("text", "The section, with inline code in backticks and code blocks in fences."),
        Property("path", "The document's path, or a post's file and thread."),
    ),
    _label(
        "CodeElement",
        "A package, a file or a definition.",
        "`path`, or `path::Qualified.name(signature)`. Namesakes after the first end in `#2`, `#3`.",
        Property("kind", "`package`, `file`, `class`, `interface`, `method`, `function`, `field` or `prototype`."),
        Property("name", "Its own name."),
        Property("qualified_name", "Its name as other code would import it."),
        Property("path", "Its file, or a package's folder."),
        Property("language", "The file's language."),
        Property("start_line", "Its first line, from 1.", Type.INTEGER),
        Property("end_line", "Its last line.", Type.INTEGER),
        Property("doc", "Its doc comment."),
        Property("signature", "A function's header as written, on one line."),
        Property("parameters", "Its parameters with their defaults: `url`, `retries=3`, `*rest`.", Type.TEXTS),
        Property("visibility", "`public`, `protected`, `internal` or `private`."),
        Property("value", "The value of a constant, a macro or an enum's member, as written."),
        Property("conditions", "What must hold for it to be compiled: `defined(DEBUG)`, `unix`.", Type.TEXTS),
        Property("traits", f"Those of these that apply to it: {', '.join(f'`{t}`' for t in TRAITS)}.", Type.TEXTS),
        Property("test_name", "The name by which its runner selects a test."),
        Property("unresolved", "The names that it calls, which may be the project's but got no edge.", Type.TEXTS),
        Property("text", "A file's source. A definition is the lines `start_line` to `end_line` of it."),
        Property("terms", "The most frequent words of its source.", Type.TEXTS),
        Property("embedding", "Its relation-aware code vector, of 200 numbers.", Type.VECTOR),
    ),
    _label(
        "TestResult",
        "The outcome of a test.",
        "The test's full name.",
        Property("status", "`passed`, `failed` or `skipped`."),
        Property("message", "Why it failed or was skipped."),
        Property("path", "The file of its test, if the report names one."),
        _LINKS,
        Property("ran_at", "When it ran.", Type.TIME),
        Property(
            "runs", "Each run with this outcome: its time as written, a hash of its report, and that file.", Type.TEXTS
        ),
        Property("report", "The file of the report that lists it."),
        *_PLACE,
    ),
    _label(
        "Setting",
        "A configuration key, an option, a command-line flag or an environment variable that the code reads.",
        "Its name as a user writes it: `shop.port`, `retries`, `--force`, `SHOP_HOME`.",
        Property("kind", "`key`, `option`, `flag` or `variable`."),
        Property("default_value", "Its default as written, if all code that states one agrees."),
        Property("path", "The first file that reads it."),
        *_PLACE,
    ),
    _label(
        "Unread",
        "A row, item, marker or link of a source that the graph does not have.",
        "A hash of its source, file, cause and text.",
        Property("kind", "`lost` for certain, only a `guess`, or `excluded` on purpose."),
        Property("cause", "Why it was not read, in the same words for all of its sort."),
        Property("text", "What stands there, up to 300 characters."),
        Property("about", "The `Label:ID` of the artifact that it concerns, if there is one."),
        Property("path", "The file that holds it."),
        *_PLACE,
    ),
    _label(
        "Layer",
        "What the graph remembers of one source or job.",
        "The layer's name, as in every `layer` property.",
        Property("source", "What it was made from: a path, or a model's name."),
        Property("digest", "A hash of what it was made from."),
        Property("format", "The version of this schema that wrote it.", Type.INTEGER),
    ),
)

_CODE = [("CodeElement", "CodeElement")]
_TEXTS = ("Issue", "Commit", "Requirement", "Doc")
_ARTIFACTS = (*_TEXTS, "CodeElement")
_ANY_PAIR = list(product(_ARTIFACTS, _ARTIFACTS))
_SCORE = Property("score", "The probability that the link is right; 1 if declared or confirmed.", Type.NUMBER)
_EVIDENCE = Property("evidence", "The reasons, a sentence each.", Type.TEXTS)
_DECISION = (
    Property("decided_by", "Who confirmed or rejected it."),
    Property("decided_at", "When they did.", Type.TIME),
    Property("reason", "Why they did."),
    Property("displaced", "The links that the decision stands in place of, as JSON, for undoing it.", Type.TEXTS),
)

_CODE_RELATIONSHIPS = (
    _relationship("CONTAINS", "A package, file or definition holds another.", _CODE),
    _relationship("INHERITS", "A class or an interface extends another.", _CODE),
    _relationship("IMPLEMENTS", "A class implements an interface, a protocol or an abstract base.", _CODE),
    _relationship("CALLS", "A definition, or a file's top level, calls a method or function.", _CODE),
    _relationship("RETURNS", "A method or function is declared to return a type.", _CODE),
    _relationship("USES", "A definition relies on a type or a field, or refers to a function.", _CODE),
    _relationship("IMPORTS", "A file imports a file, a package or a definition.", _CODE),
)
_RELATIONSHIPS = (
    *_CODE_RELATIONSHIPS,
    _relationship(
        "CHANGES", "A commit changed a file or a definition, followed through renames.", [("Commit", "CodeElement")]
    ),
    _relationship(
        "RESULT_OF",
        "A result belongs to a test.",
        [("TestResult", "CodeElement"), ("TestResult", "Requirement")],
    ),
    _relationship("RUNS", "A test ran a definition, as a report of coverage shows.", _CODE),
    _relationship(
        "READS",
        "A definition, or a file's top level, reads or defines a setting.",
        [("CodeElement", "Setting")],
        Property("line", "The first line on which it does.", Type.INTEGER),
        Property("default_value", "The default that it states, as written."),
    ),
    _relationship(
        "PART_OF", "A requirement is nested in another, or numbered under it.", [("Requirement", "Requirement")]
    ),
    _relationship(
        "MENTIONS",
        "A text names a code element or a setting.",
        [*product(_TEXTS, ["CodeElement"]), *product(("Issue", "Requirement", "Doc"), ["Setting"])],
        Property("salience", "The probability that the text is about the element. A setting has none.", Type.NUMBER),
    ),
    _relationship(
        "SIMILAR_TO",
        "An unlinked artifact resembles a linked one, its twin.",
        [(text, text) for text in _TEXTS],
        Property("score", "Their similarity, from 0 to 1.", Type.NUMBER),
    ),
    _relationship(
        "CANDIDATE",
        "A runner-up or an unproven pseudo-link.",
        _ANY_PAIR,
        Property("origin", "`predicted` or `augmented`."),
        _SCORE,
        _EVIDENCE,
    ),
    _relationship("REJECTED", "A person said no.", _ANY_PAIR, *_DECISION),
    _relationship(
        "TRACES",
        "A link that is believed: from issue to commit, and from the more abstract to the more concrete.",
        _ANY_PAIR,
        Property("origin", "`declared`, `confirmed`, `augmented`, `predicted` or `salient`."),
        Property("kind", "`fixes`, `references`, `refines`, `implements`, `verifies` or `documents`."),
        Property("role", "The source's own word for a declared link: `Verifies`, `mitigates`."),
        Property("covers_as", "The types that OpenFastTrace's tags give to the target: `impl`, `utest`.", Type.TEXTS),
        Property("needs", "What those tags need in turn after `>>`: `utest of impl~brake~0`.", Type.TEXTS),
        _SCORE,
        _EVIDENCE,
        *_DECISION,
    ),
)

LABELS = {label.name: label for label in _LABELS}
RELATIONSHIPS = {relationship.name: relationship for relationship in _RELATIONSHIPS}
CODE_RELATIONSHIPS = tuple(relationship.name for relationship in _CODE_RELATIONSHIPS)
ARTIFACT_LABELS = tuple(name for name in LABELS if name not in ("Unread", "Layer"))
TABLES: dict[str, Label | Relationship] = {**LABELS, **RELATIONSHIPS}
