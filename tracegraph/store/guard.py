"""The guard that every Cypher statement passes, whether it comes from a user, a repository's rule or a client.

Read mode stops writes on both stores, but not files, URLs, procedures or extensions. So the statement is read here
first, and whatever the two stores' lexers might read differently from this one is dropped or refused.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tracegraph.errors import TracegraphError

_LONGEST = 1_000_000
_TOKEN = re.compile(
    r"""(?P<gap>\s+|//[^\r\n]*|/\*.*?\*/)
    |(?P<text>'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")
    |(?P<quoted>\$?`[^`\\]*`)
    |(?P<number>(?:0x[0-9a-f]+|0o[0-7]+|\$?[0-9][0-9_]*(?:e[-+]?[0-9]+)?)(?![\w$]))
    |(?P<name>\$?[^\W\d]\w*)
    |(?P<sign>(?!/\*)[-+*/%^=<>!~&|:;,.(){}\[\]]|\$(?=\())""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# Both can end a string early. Neo4j expands \uXXXX before it lexes, and Ladybug's client pastes a parameter's value
# over to_json($x), even in a string.
_REWRITTEN = re.compile(r"\\u+00(22|27|5c)|to_json\(\s*\$", re.IGNORECASE)
# The Cypher version, its options, and a request for the plan. Matched against the words with one space after each.
_PREAMBLE = re.compile(r"((EXPLAIN|PROFILE) |CYPHER (\d+ )?(\w+ = \w+ )*)*")
_OPENINGS = frozenset("MATCH OPTIONAL WITH UNWIND RETURN CALL SHOW LET FILTER FOR WHEN {".split())
_CLAUSES = frozenset("LOAD CALL USE SHOW TERMINATE CREATE INSERT MERGE SET REMOVE DELETE DROP FOREACH".split())
# No clause goes on with one of these, so the word before it is a variable, a key or a label.
_AFTER_A_NAME = frozenset(
    ", . : ; ) ] } = < > + - * / % ^ | AS AND OR XOR IN IS STARTS ENDS CONTAINS THEN ELSE END ASC DESC "
    "WHERE RETURN MATCH OPTIONAL UNWIND ORDER SKIP LIMIT UNION".split()
) | {""}
# Neo4j's own functions. Every plug-in's function has another namespace, and some of those run Cypher or fetch URLs.
_NAMESPACES = frozenset("coll date datetime duration localdatetime localtime point string time vector".split())
# The procedures that describe the schema or search an index: Neo4j's, then Ladybug's.
_PROCEDURES = frozenset(
    "db.labels db.relationshiptypes db.propertykeys db.schema.visualization db.schema.nodetypeproperties "
    "db.schema.reltypeproperties db.index.fulltext.querynodes db.index.fulltext.queryrelationships "
    "db.index.vector.querynodes db.index.vector.queryrelationships "
    "show_tables table_info show_connection show_indexes show_functions db_version".split()
)
_LISTINGS = frozenset("INDEX INDEXES CONSTRAINT CONSTRAINTS FUNCTIONS PROCEDURES".split())
_ONLY_READS = "A query here may only read the graph"


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    rows: int = 1000

    def overrun(self) -> TracegraphError:
        return TracegraphError(f"The query was stopped after {self.seconds:g} s. Narrow it, or add a LIMIT.")


def reading_only(cypher: str, parameters: Mapping[str, Any]) -> str:
    """Return the statement without its comments, or refuse it if it does anything but read the graph."""
    if len(cypher) > _LONGEST:
        raise TracegraphError(f"The query is over {_LONGEST:,} characters long. Pass long values as parameters.")
    tokens = _tokens(cypher)
    statement = "".join(" " if token.lastgroup == "gap" and token[0].strip(" \t\r\n") else token[0] for token in tokens)
    if found := _REWRITTEN.search(statement):
        raise TracegraphError(f"A query here may not hold {found[0]}. Pass the value as a parameter.")
    tokens = [token for token in tokens if token.lastgroup != "gap"]
    _check_whole([token[0] for token in tokens], parameters)
    _check_words(tokens)
    return statement


def _tokens(cypher: str) -> list[re.Match[str]]:
    tokens, position = [], 0
    while position < len(cypher):
        token = _TOKEN.match(cypher, position)
        if not token:
            raise TracegraphError(
                f"The query cannot be read from {cypher[position : position + 20]!r} on. "
                "Close each quote and comment, and put unusual names in backticks."
            )
        tokens.append(token)
        position = token.end()
    return tokens


def _check_whole(words: Sequence[str], parameters: Mapping[str, Any]) -> None:
    """Refuse what the stores treat differently: Ladybug runs every statement, and reads a lost `$x` as null."""
    syntax = "".join("? " if word[-1] in "`'\"" else f"{word.upper()} " for word in words).rstrip("; ")
    if not syntax or ";" in syntax:
        raise TracegraphError("Give exactly one Cypher statement.")
    opening = _PREAMBLE.sub("", syntax, count=1).partition(" ")[0]
    if opening not in _OPENINGS:
        raise TracegraphError(f"{_ONLY_READS}, so it starts with a clause such as MATCH or RETURN, not {opening[:20]}.")
    for name in (word[1:].strip("`") for word in words if word[0] == "$"):
        if name and name not in parameters:
            raise TracegraphError(
                f"The query uses ${name}, which has no value. Give it one, as in --param {name}=VALUE."
            )


def _check_words(tokens: Sequence[re.Match[str]]) -> None:
    place, words = 0, [token[0].upper() for token in tokens] + ["", ""]
    while place < len(tokens):
        end = _end_of_name(tokens, place)
        word, following = "".join(words[place:end]), words[end]
        if word == "CALL" and following not in ("{", "(", *_AFTER_A_NAME):
            start, end = end, _end_of_name(tokens, end)
            if "".join(words[start:end]).lower() not in _PROCEDURES:
                raise _not_callable(tokens[start:end])
        elif word in _CLAUSES - {"CALL"} and following not in _AFTER_A_NAME:
            if word != "SHOW" or following not in _LISTINGS:
                raise TracegraphError(
                    f"{_ONLY_READS}, so it may not use {word}. If that is a name, put it in backticks."
                )
        elif following == "(" and (end > place + 1 or word[0] == "`") and words[place].lower() not in _NAMESPACES:
            raise _not_callable(tokens[place:end])
        place = end


def _end_of_name(tokens: Sequence[re.Match[str]], start: int) -> int:
    """Return the place after the dotted name that begins at `start`, or after the one token there."""
    end = start + 1
    while (
        end + 1 < len(tokens)
        and tokens[end][0] == "."
        and {tokens[end - 1].lastgroup, tokens[end + 1].lastgroup} <= {"name", "quoted"}
    ):
        end += 2
    return end


def _not_callable(name: Sequence[re.Match[str]]) -> TracegraphError:
    return TracegraphError(f"{_ONLY_READS}, so it may not call {''.join(token[0] for token in name)[:100]}.")
