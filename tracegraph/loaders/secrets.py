"""Secret files, and secret values in any text. They are taken out before anything is stored.

A value is found by its shape, as an access token or a private key is, or by the name that it is assigned to. Each
pattern begins with a fixed word and runs over the text in lower case, which is what makes it quick.
"""

import re
from collections.abc import Iterator
from enum import Enum

MASK = "REDACTED"
"""Stands in for a value. It is one word, so that code and markup parse as before."""

_SETTINGS = "json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|sh"
SECRET_FILE = re.compile(
    r"(?i)(^|/)("
    r"\.env(rc|[._-][^/]*)?|[^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(\.backup)?|ovpn)"
    r"|id_(rsa|dsa|ecdsa|ed25519)[^/.]*|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|my\.cnf)"
    rf"|kubeconfig|([^/]*[._-])?(secrets?|credentials?|passwords)(([._-][\w-]+)?\.({_SETTINGS}))?"
    rf"|service[_-]?account[^/]*\.json|\.(ssh|aws|gnupg|kube)/.*|\.?secrets/([^/.]*|[^/]*\.({_SETTINGS}))"
    r")$"
)


class Syntax(Enum):
    """How far a value without quotes can be a secret."""

    CODE = "only in a comment or a string, since elsewhere it is a variable"
    PROSE = "if it does not read as a word"
    SETTINGS = "whatever it reads as"


_SETTINGS_FILE = re.compile(rf"(?i)(^|/)\.?[^/.]*$|\.({_SETTINGS}|bash|zsh|bat|cmd|cnf|config|service|mk)$")
_PROSE_FILE = re.compile(r"(?i)\.(md|markdown|mdx|rst|adoc|html?|jsonl|csv|tsv|mbox|log)$")

# Each opening, and what must follow it. The group is the secret; without one, all of it is.
_SHAPES = {
    "akia": r"[a-z2-7]{16}\b",
    "aiza": r"[\w-]{35}",
    "atatt": r"[\w=-]{40,}",
    "eyj": r"(?<![\w-]{3}eyj)[\w-]{8,}\.eyj[\w-]{8,}\.[\w-]{8,}",
    "gh": r"[pousr]_[a-z0-9]{20,}",
    "github_pat_": r"\w{20,}",
    "glpat-": r"[\w-]{16,}",
    "hf_": r"[a-z0-9]{30,}",
    "npm_": r"[a-z0-9]{30,}",
    "pypi-": r"age[\w-]{40,}",
    "sg.": r"[\w-]{20,24}\.[\w-]{40,}",
    "sk": r"(?:_(?:live|test)_[a-z0-9]{10,}|-(?:[a-z0-9]+-){0,3}(?=[a-z_]*\d)\w{20,}[\w-]*)",
    "xox": r"[abeprs]-[\w-]{10,}",
    "hooks.slack.com/services/": r"([\w/]{20,})",
    " -u ": r"[\"']?[\w.@-]+:(?=\S*\d)(?=\S*[a-z]{2})([^\s\"'$]{6,})",
    "bearer ": r"(?=[a-z_.-]*\d)([\w.~+/-]{16,}=*)",
    "authorization": r"\W{1,8}(?:basic|token) ([\w+/]{8,}=*)",
}
_SHAPED = [re.compile(f"{re.escape(opening)}{rest}".encode()) for opening, rest in _SHAPES.items()]
_INSIDE_A_WORD = re.compile(rb"(?<=[a-z\d])(?<!\\[nrt])(?<!%[\da-f]{2})")
_IN_ADDRESS = re.compile(rb"://[^\s/:@\"'`<>]{0,100}:([^\s/,\"'`<>]{3,200})@[\w\[$]")
_IN_GO_ADDRESS = re.compile(rb"[\"`]\w+:([^\s\"`]{3,200})@tcp\(")
_PRIVATE_KEY = re.compile(rb"private key(?: block)?-----(?:(?!-----)[\s\S]){0,20000}")
_BASE64 = re.compile(rb"(?<!\\)[a-z0-9+][a-z0-9+/]{15,}=*|(?<!\\)[a-z0-9+/]{2,}=+(?=[\s\"'\\])")
# A patch can show lines of a key without the unchanged line that opens it, also in the heading of a hunk.
_BASE64_LINE = re.compile(
    rb"(\n(?:@@[^@\n]*+@@|[-+ ])[ \t\"']*+)(?:[A-Za-z0-9+/]{40,}+=*|[A-Za-z0-9+/]{6,}+=++(?=\n|$))"
)


_KEYWORDS = {"pass": "(?:word|wd|phrase)?", "pwd": "", "secret": "", "token": "", "key": "", "credential": "s?"}
_ASSIGNMENT = (
    r"(?P<tail>[\w.-]{0,40}+)(?:"
    r"(?P<sign>[\"'\]\\]*+(?:\[\d*\])?[ \t]*+(?::[ \t]*+[&\w]+[ \t]*+=|[:?!=]?==?>?|:)[ \t]*+|>)"
    r"|[\"']?\s++[-+ ]*+value[=:][ \t]*+|[\"'],[ \t]*+|\(|[ \t]++(?:(?:is|was|to|by):?[ \t]++)?)"
    r"(?:[bru@]?\\?(?P<quote>[\"'`])(?P<quoted>[^\n\"'`]{4,400}?)\\?(?P=quote)"
    r"|(?P<bare>[^\s\"'`,;<>(){}\[\]\\&]{4,400}+)(?![(\[{]))"
)
_ASSIGNMENTS = [re.compile(f"{word}{more}(?={_ASSIGNMENT})".encode()) for word, more in _KEYWORDS.items()]
# Types, wrappers, defaults and markup can stand between a name and its value, and the value may be on the next line.
_NEARBY = [
    re.compile(
        f"{word}(?=(?P<tail>[\\w.-]{{0,40}}+)(?P<rest>[^\\n]{{0,150}}+(?:(?<=[=(:])\\n[^\\n]{{0,150}})?))".encode()
    )
    for word in ("pass(?:word|wd|phrase)?", "secret", "token", "api[ _-]?key")
]
_CANDIDATE = re.compile(rb"(?<![\w.$/\\-])[a-z\d][\w!@#$%^*+-]{7,200}+(?![(/]|\.\w)")
_MADE_UP = re.compile(
    rb"(?![\da-f]+$|.*(?:_.*_|-.*-|base64|utf|sha\d|md5|oauth|x509|pkcs|pbkdf|int\d|ipv\d)).*[a-z]{2}\d+[a-z!@#$%^*].*"
)
TRIGGERS = (*_SHAPES, "://", "@tcp(", *_KEYWORDS)
"""A text that has none of these, in any case, has no secret."""

_NAME_END = re.compile(rb"[\w.-]{0,40}\Z")
_SAME_THING = re.compile(rb"(?:[_.-]?(?:key|value|base|prod|production|dev|test|live|staging|admin|\d+))*")
_SURELY_SECRET = re.compile(
    rb"(?:pass(?:word|wd|phrase)|secret|(?:db|user|admin|root|smtp|mail|sql)[_.-]?(?:pass|pwd)"
    rb"|(?:api|access|private|auth|signing|encryption|master|account|app)[_.-]?key"
    rb"|(?:api|access|auth|refresh|bot|private|github|gitlab|slack|npm|deploy)[_.-]?token)$"
)
_NO_VALUE = re.compile(
    rb"[$%<{*~/#]\D.*|\$\d|\.\.?/.*|.*(?:\$[{(]|\{\{|\{\w*\}|%s|://|redacted).*|.*\.\.|(.)\1*"
    rb"|[a-z_.-]*(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credential)s?(?:[_.-][a-z_.-]*)?"
    rb"|true|false|null|none|string|required|optional|undefined|empty|hidden|write|read|inherit|(?:var)?char\(\d+\)"
    rb"|(?:sha|aes|md|rsa|utf|base|oauth|x|pbkdf|argon|hmac|u?int|ed|[hre]s|pkcs)[-_#]?\d+[\w-]{0,12}"
)
_MIXED = re.compile(rb"(?=.*[a-z].*[a-z].*[a-z])(?!\d+-[a-z]+$).*(?:\d|[!@#$%^*+]\w).*")
_RANDOM = re.compile(rb"(?=(?:\D*\d+[a-z]){2})(?=.*[a-z0-9]{12})[\w+/=.-]{20,}")
_VARIABLE = re.compile(rb"[a-z_]+(?:[._][a-z_]+)+")
_CLOSED_STRING = re.compile(rb"""'static\b|(?<!")"(?:\\.|[^"\\])*+"(?!")|(?<!')'(?:\\.|[^'\\])*+'(?!')""")
_COMMENT_OR_STRING = re.compile(rb"""["'`]|#(?!\s*define)|//|/\*|^[-+]?\s*\*""")


def syntax_of(path: str) -> Syntax:
    return Syntax.SETTINGS if _SETTINGS_FILE.search(path) else Syntax.PROSE if _PROSE_FILE.search(path) else Syntax.CODE


def masked(text: str, syntax: Syntax = Syntax.PROSE) -> str:
    """Put MASK in place of each secret value. The lines stay where they are."""
    return _masked(text.encode(errors="surrogatepass"), syntax).decode(errors="surrogatepass")


def masked_patch(path: str, hunks: bytes) -> bytes:
    """The same for the changes to one file. Nothing is left of a secret file's."""
    if SECRET_FILE.search(path):
        return b""
    return _BASE64_LINE.sub(rb"\1" + MASK.encode(), _masked(hunks, syntax_of(path)))


def _masked(content: bytes, syntax: Syntax) -> bytes:
    parts, position = [], 0
    for start, end in sorted(_secrets(content, syntax)):
        if start >= position:
            parts += [content[position:start], MASK.encode()]
        position = max(position, end)
    clean = b"".join([*parts, content[position:]])
    # Masking one value can bring the next near a telling name, and a second call must change nothing.
    return clean if clean == content else _masked(clean, syntax)


def _secrets(content: bytes, syntax: Syntax) -> Iterator[tuple[int, int]]:
    lower = content.lower()
    for pattern in _SHAPED:
        for found in pattern.finditer(lower):
            if found.lastindex or not _INSIDE_A_WORD.match(lower, found.start()):
                yield found.span(found.lastindex or 0)
    for pattern in (_IN_ADDRESS, _IN_GO_ADDRESS) if b"@tcp(" in lower else (_IN_ADDRESS,):
        yield from (found.span(1) for found in pattern.finditer(lower) if not _NO_VALUE.fullmatch(found[1]))
    for key in _PRIVATE_KEY.finditer(lower):
        if b"-----begin " in lower[max(key.start() - 30, 0) : key.start()] and _is_key_body(key[0]):
            yield from (found.span() for found in _BASE64.finditer(lower, *key.span()))
    for pattern in _ASSIGNMENTS:
        for found in pattern.finditer(lower):
            if _is_secret(found, content, syntax):
                start, end = found.span("quoted" if found["quote"] else "bare")
                yield start, end if found["quote"] else start + len(found["bare"].rstrip(b".:?"))
    yield from _values_nearby(lower, syntax)


def _values_nearby(lower: bytes, syntax: Syntax) -> Iterator[tuple[int, int]]:
    """Find the first word after a telling name that reads as a password and as nothing else."""
    for name in (found for pattern in _NEARBY for found in pattern.finditer(lower)):
        for word in _CANDIDATE.finditer(lower, *name.span("rest")) if _SAME_THING.fullmatch(name["tail"]) else ():
            if _MADE_UP.fullmatch(word[0]) and (syntax is not Syntax.CODE or _is_in_text(lower, word.start())):
                yield word.span()
                break


def _is_in_text(code: bytes, position: int) -> bool:
    """Whether a place in code is in a comment or a string, as far as its line shows."""
    line = code[max(position - 2000, 0) : position].rpartition(b"\n")[2]
    return bool(_COMMENT_OR_STRING.search(_CLOSED_STRING.sub(b"", line)))


def _is_key_body(text: bytes) -> bool:
    """Code that reads keys names their first line too, but is not followed by one."""
    return bool(re.search(rb"(?=[a-z+/]*\d)[a-z0-9+/]{20}", text[:250]))


def _is_secret(found: re.Match[bytes], content: bytes, syntax: Syntax) -> bool:
    """Judge what is assigned to a name with one of the keywords. The surer the name, the less the value must show."""
    value = found["quoted"] or found["bare"].rstrip(b".:?")
    if not value or _NO_VALUE.fullmatch(found["quoted"] or found["bare"].removesuffix(b".")):
        return False
    name = next(_NAME_END.finditer(content, max(found.end() - 40, 0), found.end()))[0]
    is_exported = name.isupper() and found["sign"] == b"="
    is_expression = found["bare"] and syntax is Syntax.CODE and not _is_in_text(content, found.start())
    if is_expression and not (is_exported and _MIXED.fullmatch(value)):
        return False
    if _RANDOM.fullmatch(value):
        return bool(found["sign"] or found["quote"] or _SURELY_SECRET.search(name.lower()))
    if not _SAME_THING.fullmatch(found["tail"]):
        return False
    is_mixed = len(value) >= 6 and b" " not in value and bool(_MIXED.fullmatch(value))
    if not _SURELY_SECRET.search(name.lower()) and not (is_exported and found[0] != b"key"):
        is_own_word = found[0] != b"key" and not name.lower().endswith((b"bypass", b"compass"))
        return is_own_word and is_mixed and len(value) >= 8 and bool(found["sign"])
    if not found["sign"]:
        return is_mixed and b"=" not in value.rstrip(b"=")
    if found["quote"]:
        return b" " not in value or (found[0] not in value and content[slice(*found.span("quoted"))].islower())
    ends_line = not content[found.end("bare") : found.end("bare") + 1].strip(b"\r\n<")
    is_plain_setting = found["sign"] == b"=" or (syntax is Syntax.SETTINGS and ends_line)
    return is_mixed or (is_plain_setting and not _VARIABLE.fullmatch(value))
