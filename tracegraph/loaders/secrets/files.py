"""Tells from a file's name whether the file is secret, and how values are written in it."""

import re
from enum import Enum

_SETTINGS = "json|ya?ml|toml|ini|cfg|conf|properties|xml|txt"
SECRET_FILE = re.compile(
    r"(?i)(^|/)("
    r"\.env(rc|[._-][^/]*)?|[^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(\.backup)?|ovpn)"
    r"|id_(rsa|dsa|ecdsa|ed25519)[^/.]*|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|my\.cnf)"
    rf"|kubeconfig|\.?(secrets?|credentials)\.sh"
    rf"|([^/]*[._-])?(secrets?|credentials?|passwords)(([._-][\w-]+)?\.({_SETTINGS}))?"
    rf"|service[_-]?account[^/]*\.json|\.(ssh|aws|gnupg|kube)/.*|\.?secrets/([^/.]*|[^/]*\.({_SETTINGS}))"
    r")$"
)


class Syntax(Enum):
    """The syntax of a file decides when a value without quotes can be a secret."""

    CODE = "only in a comment or a string, since elsewhere it is a variable"
    PROSE = "if it does not read as a word"
    SETTINGS = "whatever it reads as"


_SETTINGS_FILE = re.compile(rf"(?i)(^|/)\.?[^/.]*$|\.({_SETTINGS}|sh|bash|zsh|bat|cmd|cnf|config|service|mk)$")
_PROSE_FILE = re.compile(r"(?i)\.(md|markdown|mdx|rst|adoc|html?|jsonl|csv|tsv|mbox|log)$")


def syntax_of(path: str) -> Syntax:
    return Syntax.SETTINGS if _SETTINGS_FILE.search(path) else Syntax.PROSE if _PROSE_FILE.search(path) else Syntax.CODE
