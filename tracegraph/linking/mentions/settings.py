"""Finds the settings that a text names, by rules alone.

A name such as `maxClientCnxns`, `APP_HOME` or `--force` cannot be ordinary prose, so it counts anywhere. A plain word
such as `port` counts only where the text presents it as a setting.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tracegraph.identifiers import is_compound
from tracegraph.linking.mentions.scanning import LONGEST_TEXT

_WORD = re.compile(r"-{0,2}+\w++(?:[.:/-]\w++)*+")
_DECORATED = re.compile(
    r"_*+(?:-D(?=\w+\.)|(?:process\.env|(?:\w+\.)?(?:options|opts|config|settings))\.)?(.*[^_])_*", re.DOTALL
)
_STARTS_AN_ENTRY = re.compile(r"\s*+(?:[-*+|]|\d+\.|#+)?\s*+[`*_\[]*+(?:-[\w-]+(?: \S+)?[`*]*+ ?[,/|] ?[`*]*+)?")
_ENDS_A_TERM = re.compile(r"[`*_\]]*+\s*+(?:$|[:=|({<\u2013\u2014]|- )")
_SAYS_SETTING = re.compile(
    r"(?i)\b(?:options?|settings?|config\w*|keys?|flags?|variables?|propert(?:y|ies)|defaults?|env\w*|set|enabled?)\b"
)
_TOPIC = re.compile(r"(?i)\b(?:option(?!al)|opts|setting|config)")
_OTHER_PROGRAM = re.compile(
    r"(?:^|[`$;&|(]|sudo )\s*+(?:git|pip3?|pipx|uv|npm|npx|yarn|pnpm|cargo|go|mvn|gradle|docker|curl|wget|apt|apt-get"
    r"|brew|conda|gem|tar|cmake|make|grep|pytest) (?:(?! -- )[^`;&|])*$"
)
_LONGEST_LINE = 200


class SettingMention(NamedTuple):
    name: str
    start: int
    end: int


def settings_named(text: str, kinds: Mapping[str, str]) -> Iterator[SettingMention]:
    """Yield each place where a text names one of the settings in `kinds`, which has the kind of each name."""
    text = text[:LONGEST_TEXT]
    meant = {word: name for word in set(_WORD.findall(text)) if (name := _meant(word, kinds))}
    is_on_topic = bool(meant and _TOPIC.search(text))
    for found in _WORD.finditer(text) if meant else ():
        if name := meant.get(found[0]):
            start, end = found.span()
            # A command goes on after a backslash at the end of its line.
            before = text[max(start - _LONGEST_LINE, 0) : start].replace(" \\\n", " ").rpartition("\n")[2]
            after = text[end : end + _LONGEST_LINE].partition("\n")[0]
            if _is_a_mention(found[0].strip("_"), kinds[name], before, after, is_on_topic):
                yield SettingMention(name, start, end)


def _meant(word: str, kinds: Mapping[str, str]) -> str | None:
    """Read `-Dshop.port`, `options.port` and `_port_`, and Go's `-port` as `--port`."""
    if word in kinds:
        return word
    if word.isalnum() or not (bare := _DECORATED.fullmatch(word)):
        return None
    return next((name for name in (bare[1], f"-{word}" if len(word) > 2 else "") if name in kinds), None)


def _is_a_mention(word: str, kind: str, before: str, after: str, is_on_topic: bool) -> bool:
    """`is_on_topic` says whether the whole text speaks of options, and not only of parameters or results."""
    is_term = bool(_STARTS_AN_ENTRY.fullmatch(before))
    if kind == "flag":
        is_marked = is_term or before.endswith("`") or (len(word) > 2 and not before[-1:].isalnum())
        return is_marked and not _OTHER_PROGRAM.search(before)
    if before.endswith((".", "/")) or after.startswith("("):
        return False
    if is_compound(word, digits=True) or "." in word or (kind == "variable" and before.endswith(("$", "${"))):
        return True
    is_code = before.endswith("`") and bool(re.match(r"`|\s*[=:]", after))
    is_marked = is_code or before.endswith(("*", "_")) or after.startswith(" :")
    if is_term and is_marked and _ENDS_A_TERM.match(after):
        return is_on_topic or kind != "option"
    if is_term and kind != "option" and re.match(r"\s*=|: \S+$", after):
        return True
    return is_code and (word.isupper() or "-" in word or bool(_SAYS_SETTING.search(f"{before} {after}")))
