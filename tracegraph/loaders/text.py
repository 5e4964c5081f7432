"""Files as text, and text as the words that stand for it."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import charset_normalizer

from tracegraph.errors import TracegraphError

_WORD = re.compile(r"[^\W\d]\w{2,59}")


def read_text(path: Path, megabytes: int) -> str:
    try:
        if path.stat().st_size > megabytes << 20:
            raise TracegraphError(f"{path} is over the limit of {megabytes} MB. Split it into several files.")
        match = charset_normalizer.from_bytes(path.read_bytes()).best()
    except OSError as error:
        raise TracegraphError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if match is None:
        raise TracegraphError(f"{path} is not text. Save it as UTF-8.")
    return io.StringIO(str(match), newline=None).read()


def frequent_words(text: str, most: int) -> list[str]:
    return [word for word, _ in Counter(_WORD.findall(text)).most_common(most)]


def skip_note(what: str, examples: Sequence[str]) -> list[str]:
    """One line for the closing summary, or none if there is nothing to report."""
    if not examples:
        return []
    more = ", ..." if len(examples) > 3 else ""
    return [f"{what}: {len(examples):,} ({', '.join(examples[:3])}{more})"]
