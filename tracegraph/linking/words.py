"""Prose and identifiers as comparable stems. Digits are dropped, so no issue number reaches a model."""

import re
from functools import lru_cache

import Stemmer

_TOKEN = re.compile(r"[^\W\d_]+")
_HUMPS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CODE_NAME = re.compile(r"\b[A-Za-z_]*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]|[A-Z]{2}[a-z]{2})\w*")
_STOP = frozenset(
    "a about after all also am an and any are as at be because been being but by can could did do does for "
    "from had has have he her his how i if in into is it its just me my of on or our she should so some such "
    "than that the their them then there these they this those to us very via was we were what when where "
    "which while who why will with would you your".split()
)
_stemmer = Stemmer.Stemmer("english")


def words(text: str) -> list[str]:
    return [stem for token in _TOKEN.findall(text) for stem in _stems(token)]


def code_names(text: str) -> list[str]:
    """The words that only a programmer would write: camelCase and snake_case."""
    return [re.sub(r"[\d_]", "", name).lower() for name in _CODE_NAME.findall(text)]


def trigrams(text: str) -> list[str]:
    """Runs of three letters, which survive typos and words that are run together."""
    letters = f" {' '.join(_TOKEN.findall(text.lower()))} "
    return [letters[start : start + 3] for start in range(len(letters) - 2)]


@lru_cache(maxsize=1 << 19)
def _stems(token: str) -> tuple[str, ...]:
    parts = _HUMPS.findall(token) if token.isascii() else [token]
    kept = [part.lower() for part in parts if len(part) > 1 and part.lower() not in _STOP]
    return tuple(_stemmer.stemWords(kept))
