"""Finds secret files, and secret values in any text, so that they are removed before anything is stored.

A value is found by its shape, as an access token or a private key is, or by the name that it is assigned to. For speed,
each pattern begins with a fixed word and runs over the text in lower case.
"""

import re

from tracegraph.loaders.secrets import names, shapes
from tracegraph.loaders.secrets.files import SECRET_FILE, Syntax, syntax_of

__all__ = ["MASK", "SECRET_FILE", "TRIGGERS", "Syntax", "masked", "masked_patch", "syntax_of"]

MASK = "REDACTED"
"""This replaces a secret value. It is one word, so that code and markup parse as before."""
TRIGGERS = (*shapes.TRIGGERS, *names.KEYWORDS)
"""A text that holds none of these words, in upper or lower case, has no secret to mask."""
# A patch can show lines of a private key without its unchanged BEGIN line, even in a hunk's heading.
_BASE64_LINE = re.compile(
    rb"(\n(?:@@[^@\n]*+@@|[-+ ])[ \t\"']*+)(?:[A-Za-z0-9+/]{40,}+=*|[A-Za-z0-9+/]{6,}+=++(?=\n|$))"
)


def masked(text: str, syntax: Syntax = Syntax.PROSE) -> str:
    """Put MASK in place of each secret value. Line numbers do not change."""
    return _masked(text.encode(errors="surrogatepass"), syntax).decode(errors="surrogatepass")


def masked_patch(path: str, hunks: bytes) -> bytes:
    """Mask the secrets in the hunks of one file's patch. For a secret file, return nothing."""
    if SECRET_FILE.search(path):
        return b""
    return _BASE64_LINE.sub(rb"\1" + MASK.encode(), _masked(hunks, syntax_of(path)))


def _masked(content: bytes, syntax: Syntax) -> bytes:
    parts, position, lower = [], 0, content.lower()
    for start, end in sorted([*shapes.shaped_secrets(lower), *names.named_secrets(content, lower, syntax)]):
        if start >= position:
            parts += [content[position:start], MASK.encode()]
        position = max(position, end)
    clean = b"".join([*parts, content[position:]])
    # Masking one value can bring the next close to a name like `password`, so repeat until nothing changes.
    return clean if clean == content else _masked(clean, syntax)
