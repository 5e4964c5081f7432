"""Splits camelCase and snake_case identifiers into their words, and recognises them in prose.

The shipped models were trained on what `spaced`, `split` and `COMPOUND` give, so a change to them needs new models.
"""

import re

# A new word starts between the two halves of each pair, as in `parse|Url` and `HTTP|Server`.
_BOUNDARIES = (("{word_end}", "{upper}"), ("{upper}", "{upper}{lower}"))
# Two lower-case letters must follow an acronym, since `URLs` is ordinary prose.
_COMPOUND = "{word_end}[A-Z]|{letter}_{letter}|[A-Z][A-Z][a-z][a-z]"

COMPOUND = _COMPOUND.format(word_end="[a-z]", letter="[A-Za-z]")
"""This pattern matches where two words of an identifier meet. It works in `re` and in Polars."""
POLARS_BOUNDARIES = tuple(
    f"({before})({after})".format(word_end=r"\p{Ll}|\d", upper=r"\p{Lu}", lower=r"\p{Ll}")
    for before, after in _BOUNDARIES
)
"""Replacing each of these with `$1 $2` splits camelCase in Polars, in any alphabet and also after a digit."""

_BOUNDARY = "|".join(f"(?<={before})(?={after})" for before, after in _BOUNDARIES)
_SEPARATOR = re.compile(_BOUNDARY.format(word_end="[a-z]", upper="[A-Z]", lower="[a-z]") + "|_+")
_OF_LETTERS = re.compile(COMPOUND)
_WITH_DIGITS = re.compile(_COMPOUND.format(word_end="[a-z0-9]", letter=r"[^\W_]"))


def spaced(text: str) -> str:
    """Put spaces between the words of every identifier in a text: `parseHTTP_url` becomes `parse HTTP url`."""
    return _SEPARATOR.sub(" ", text).strip()


def split(identifier: str) -> list[str]:
    """Return the words of an identifier, in their own case. Digits stay with their neighbours."""
    return spaced(identifier).split()


def is_compound(word: str, *, digits: bool = False) -> bool:
    """Tell whether a word is camelCase or snake_case. With `digits`, so are `utf_8` and `Base64Encoder`."""
    return bool((_WITH_DIGITS if digits else _OF_LETTERS).search(word))
