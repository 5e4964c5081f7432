"""Works out what each requirement needs, from its source and from the `[[policy]]` tables of the settings."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from tracegraph.audit.status.traces import PARENT_DOCUMENT
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref, ref_column
from tracegraph.settings import Policy

IMPLEMENTATION, PARENT, VERIFICATION, TEST, OWN_TEST = "implementation", "parent", "verification", "test", "own test"
RECORDED = ("inspection", "analysis", "demonstration")
"""A person records these methods of verification."""
_METHODS = (VERIFICATION, TEST, OWN_TEST, *RECORDED)
_METHOD_WORDS = {
    TEST: r"(\w+ )?test(s|ed|ing)?|t",
    "inspection": r"((code|design|document|peer|visual|manual) )?(inspection|review)s?|i|r",
    "analysis": r"(\w+ )?analysis|a",
    "demonstration": r"demo(nstration)?|d",
}
_METHOD_ATTRIBUTE = (
    r"(?is)(?:^|\x00)(?:(?:verif(?:ication|y|ied)?|v ?& ?v|qualification)[ _.-]*(?:methods?|types?|approach|means|by)?"
    r"|test[ _-]?method|(?:method|means) of (?:verification|compliance))(?:\(s\))?: ([^\x00]{1,100})(?:\x00|$)"
)
_WITHDRAWN = r"deleted|rejected|obsolete|withdrawn|removed|cancell?ed|superseded|retired|discarded|dropped"
_INFORMATIVE = r"(?i)^(info(rmation|rmative|rmational)?|non[ -]?normative|comment|note|remark|rationale|heading|prose)$"


class Needs(NamedTuple):
    """`types` are the types of item or tag that must cover a requirement, and `methods` the ways to verify it.

    `is_exact` holds for OpenFastTrace's items, which nothing else may cover. `excuse` says why none of it is asked.
    """

    implementation: bool
    methods: tuple[str, ...]
    types: tuple[str, ...]
    parent: bool
    is_exact: bool
    excuse: str | None

    @property
    def words(self) -> list[str]:
        found = [*[IMPLEMENTATION] * self.implementation, *self.types, *self.methods, *[PARENT] * self.parent]
        return [] if self.excuse else found


def needs_of(graph: Graph, policies: Sequence[Policy], test_cases: Collection[Ref]) -> dict[Ref, Needs]:
    table = graph.select("Requirement", "id", "type", "status", "level", "text", "attributes", "needs", "derived")
    attributes, kind, status = pl.col("attributes").list.join("\x00").fill_null(""), pl.col("type"), pl.col("status")
    is_tool_item = (
        pl.col("id").str.extract(r"^(?:[^:~]+:)?([A-Za-z]+)~[^~]+~\d+$").eq_missing(kind) & kind.is_not_null()
    )
    is_informative = kind.str.contains(_INFORMATIVE) | attributes.str.contains(
        r"(?i)(^|\x00)normative: (false|no)(\x00|$)"
    )
    rows = table.select(
        ref_column("id", "Requirement"),
        pl.col("needs").list.join(",").fill_null(""),
        # Items that only have the form of OpenFastTrace's would otherwise need nothing at all.
        is_exact=is_tool_item & (is_tool_item & (pl.col("needs").list.len() > 0)).any(),
        method=attributes.str.extract(_METHOD_ATTRIBUTE),
        is_lower=pl.col("level").ne_missing(pl.col("level").min())
        | attributes.str.contains(f"(^|\x00){PARENT_DOCUMENT}"),
        is_derived=pl.col("derived").fill_null(False),
        policy=pl.concat_str(
            [
                pl.lit(None, pl.String),
                *(pl.when(fits(each)).then(pl.lit(",".join(each.needs) + ",")) for each in policies),
            ],
            ignore_nulls=True,
        ),
        excuse=pl.when(status.str.contains(rf"(?i)^\W*({_WITHDRAWN})\W*$"))
        .then(pl.format("Its status is {}.", status))
        .when(pl.col("text").str.contains(rf"(?i)^\W*({_WITHDRAWN})\W*$"))
        .then(pl.lit("Its text says that it is withdrawn."))
        .when(is_informative & (pl.col("needs").list.len().fill_null(0) == 0))
        .then(pl.lit("It is not normative.")),
    )
    return {(name := Ref(row[0])): _needs(name in test_cases, *row[1:]) for row in rows.iter_rows()}


def fits(policy: Policy) -> pl.Expr:
    """Test whether a requirement meets all the conditions of a policy. Case does not matter, and `*` is any text."""

    def one_of(values: Sequence[str]) -> str:
        escaped = (pl.escape_regex(each).replace(r"\*", r"[^\x00]*") for each in values)
        return f"(?:{'|'.join(escaped)})"

    tests = [pl.col("id").is_not_null(), *[pl.col("level").is_in(policy.level)] * bool(policy.level)]
    for column, values in (("type", policy.type), ("status", policy.status)):
        tests += [pl.col(column).str.contains(f"(?i)^{one_of(values)}$")] * bool(values)
    for name, values in policy.attributes.items():
        listed = rf"(?i)(^|\x00){pl.escape_regex(name)}: ([^\x00]*[,;\n]\s*)?{one_of(values)}\s*([,;\n\x00]|$)"
        tests.append(pl.col("attributes").list.join("\x00").str.contains(listed))
    return pl.all_horizontal(tests).fill_null(False)


@cache
def _needs(
    is_test_case: bool,
    stated: str,
    is_exact: bool,
    method: str | None,
    is_lower: bool,
    is_derived: bool,
    policy: str | None,
    excuse: str | None,
) -> Needs:
    """What the source states always holds. A policy adds to that, and takes the place of the defaults."""
    # A column that is called Needs may list the ids of users' needs.
    types = [each for each in stated.split(",") if each and (is_exact or not re.search(r"\d", each))]
    words = [each for each in (policy or "").split(",") if each] + ([] if is_exact else types)
    if not policy and not is_exact:
        words += [PARENT] * (is_lower or is_test_case)
        if not types:
            words += [IMPLEMENTATION] * (not is_test_case) + [VERIFICATION] * (not _methods_in(method))
    words = list(dict.fromkeys([*words, *_methods_in(method)]))
    own = {IMPLEMENTATION, PARENT, "nothing", *_METHODS}
    return Needs(
        IMPLEMENTATION in words,
        tuple(each for each in words if each in _METHODS),
        tuple(dict.fromkeys([*(each for each in words if each not in own), *types * is_exact])),
        PARENT in words and not is_derived,
        is_exact,
        excuse,
    )


def _methods_in(value: str | None) -> list[str]:
    """Read a list such as `Test, Analysis` or `T/I`. Any other text describes a procedure, and names no method."""
    parts = re.split(r"\s*(?:[,;/&+\n]|\band\b|\bor\b)\s*", re.sub(r"\(\w\)", "", (value or "").lower()).strip(" ."))
    methods = [
        next((method for method, words in _METHOD_WORDS.items() if re.fullmatch(f"(by )?({words})", part)), "")
        for part in filter(None, parts)
    ]
    if not all(methods):
        return []
    return [VERIFICATION] if re.search(r"(?i)\bor\b", value or "") else methods
