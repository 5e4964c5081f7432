"""Patterns that tell a secret from a harmless value. Each matches a whole value in lower case."""

import re

NOT_SECRET = re.compile(
    rb"[$%<{*~/#]\D.*|\$\d|\.\.?/.*|.*(?:\$[{(]|\{\{|\{\w*\}|%s|://|redacted).*|.*\.\.|(.)\1*"
    rb"|[a-z_.-]*(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credential)s?(?:[_.-][a-z_.-]*)?"
    rb"|true|false|null|none|string|required|optional|undefined|empty|hidden|write|read|inherit|(?:var)?char\(\d+\)"
    rb"|(?:sha|aes|md|rsa|utf|base|oauth|x|pbkdf|argon|hmac|u?int|ed|[hre]s|pkcs)[-_#]?\d+[\w-]{0,12}"
)
"""This matches a placeholder, a path, the name of a setting, a keyword or an algorithm."""
MIXED = re.compile(rb"(?=.*[a-z].*[a-z].*[a-z])(?!\d+-[a-z]+$).*(?:\d|[!@#$%^*+]\w).*")
"""This matches letters with a digit or a symbol, as in `hunter2`."""
PASSWORD_LIKE = re.compile(
    rb"(?![\da-f]+$|.*(?:_.*_|-.*-|base64|utf|sha\d|md5|oauth|x509|pkcs|pbkdf|int\d|ipv\d)).*[a-z]{2}\d+[a-z!@#$%^*].*"
)
"""This matches digits among letters, as in `plum7tree`, but not a hash or a technical term."""
RANDOM = re.compile(rb"(?=(?:\D*\d+[a-z]){2})(?=.*[a-z0-9]{12})[\w+/=.-]{20,}")
"""This matches a long value that looks generated."""
VARIABLE = re.compile(rb"[a-z_]+(?:[._][a-z_]+)+")
"""This matches words joined by dots or underscores, as in `settings.db_login`."""
