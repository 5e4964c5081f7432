"""Turns prose and identifiers into comparable terms. Digits are dropped, so no issue number reaches a model."""

import re
from functools import lru_cache

import Stemmer

from tracegraph import identifiers

_TOKEN = re.compile(r"[^\W\d_]+")
_CODE_NAME = re.compile(rf"\b[A-Za-z_]*(?:{identifiers.COMPOUND})\w*")
_STOP = frozenset(
    "a about after all also am an and any are as at be because been being but by can could did do does for "
    "from had has have he her his how i if in into is it its just me my of on or our she should so some such "
    "than that the their them then there these they this those to us very via was we were what when where "
    "which while who why will with would you your".split()
)
_stemmer = Stemmer.Stemmer("english")


def words(text: str) -> list[str]:
    """Return the stems of a text's words, with identifiers split and stop words removed."""
    return [stem for token in _TOKEN.findall(text) for stem in _stems(token)]


def code_names(text: str) -> list[str]:
    """Return a text's camelCase and snake_case words, in lower case and without digits or underscores."""
    return [re.sub(r"[\d_]", "", name).lower() for name in _CODE_NAME.findall(text)]


def trigrams(text: str) -> list[str]:
    """Return every run of three letters. These still match after a typo, or when words are run together."""
    letters = f" {' '.join(_TOKEN.findall(text.lower()))} "
    return [letters[start : start + 3] for start in range(len(letters) - 2)]


@lru_cache(maxsize=1 << 19)
def _stems(token: str) -> tuple[str, ...]:
    parts = identifiers.split(token) if token.isascii() else [token]
    kept = [part.lower() for part in parts if len(part) > 1 and part.lower() not in _STOP]
    return tuple(_stemmer.stemWords(kept))
