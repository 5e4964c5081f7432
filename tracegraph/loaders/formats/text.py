"""Reads files as text, and finds a text's frequent words."""

import io
import os
import re
from collections import Counter
from functools import lru_cache
from itertools import islice
from pathlib import Path

from tracegraph.errors import TracegraphError

SOURCE_MEGABYTES = 500
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PLAIN = bytes(range(32, 127)) + b"\t\n\r"
_WORDS_ONLY = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_WORD = re.compile(r"[^\W\d]\w{2,59}")


def read_bytes(path: Path, megabytes: int) -> bytes:
    try:
        with io.FileIO(path) as stream:
            if os.fstat(stream.fileno()).st_size > megabytes << 20:
                raise TracegraphError(f"{path} is over the limit of {megabytes} MB. Split it into several files.")
            return stream.readall()
    except OSError as error:
        raise _unreadable(path, error) from error


def read_text(path: Path, megabytes: int) -> str:
    return decoded(read_bytes(path, megabytes), str(path))


def opening_of(path: Path) -> str:
    """Return a file's first visible ASCII characters, which are the same in every encoding."""
    try:
        with path.open("rb") as stream:
            return re.sub(rb"[^!-~]", b"", stream.read(4096)).decode()
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: OSError) -> TracegraphError:
    return TracegraphError(f"Cannot read {path}: {error.strerror}. Check the path.")


def encoding_of(content: bytes) -> str | None:
    """Return the name of a text's encoding, or None if the content is not text."""
    from chardet import EncodingEra, detect

    found = detect(content, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(content) or 1, prefer_superset=True)
    return found["encoding"]


def decoded(content: bytes, name: object) -> str:
    # Most files are plain ASCII, for which detection would take over half as long as parsing them.
    is_plain = not content.translate(None, _PLAIN) and not content.startswith(b"%PDF")
    if (encoding := "ascii" if is_plain else encoding_of(content)) is None:
        raise TracegraphError(f"{name} is not text. Save it as UTF-8.")
    return io.StringIO(content.decode(encoding, errors="replace"), newline=None).read()


def tidied(text: str) -> str:
    """Clean a text of terminal colours, NULs, no-break spaces and lone surrogates."""
    return _COLOUR.sub("", text).replace("\0", "").replace("\xa0", " ").encode(errors="replace").decode()


def raw_words(content: bytes) -> list[bytes]:
    """Split content into runs of letters, digits and underscores. Every byte outside ASCII counts as a letter."""
    return content.translate(_WORDS_ONLY).split()


def frequent_words(content: bytes, most: int) -> str:
    """Return up to `most` words joined by spaces, the most frequent first."""
    counts = Counter(raw_words(content))
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    return " ".join(dict.fromkeys(islice(filter(None, map(_term, ranked)), most)))


@lru_cache(1 << 17)
def _term(raw: bytes) -> str | None:
    found = _WORD.search(raw.decode(errors="replace"))
    return found and found[0]
