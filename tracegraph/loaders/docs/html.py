"""Reads HTML into sections."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tracegraph.loaders.docs.sections import Outline

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_INLINE_CODE = {"code", "tt", "samp", "var"}
_INLINE = set("a abbr b cite em font i kbd mark s span strong sub sup u".split())
_JAVADOC = re.compile(
    r"/(?P<package>(?:[a-z][a-z0-9_]*/){2,})(?:(?P<type>[A-Z][\w.]*)|package-summary)\.html(?:#(?P<member>\w+))?"
)
_ABOVE_PACKAGES = re.compile(r"^(.*/)?(api|apidocs?|javadocs?|docs?|reference|latest|current)/")
_NOT_CONTENT = ["script", "style", "nav", "footer", "template", "noscript", "svg"]


def read_html(text: str) -> Outline:
    page = LexborHTMLParser(text)
    page.strip_tags(_NOT_CONTENT)
    outline = Outline()
    # Pages can nest too deeply for recursion, so this is a stack. None marks the end of a block.
    waiting: list[LexborNode | None] = [page.body]
    while waiting:
        node = waiting.pop()
        if node is None:
            outline.end_paragraph()
        elif node.tag == "-text":
            outline.prose(node.text())
        elif node.tag in _HEADINGS:
            outline.heading(node.text().strip().rstrip("¶"), _anchor(node))
        elif node.tag == "pre":
            outline.code_block(node.text())
        elif target := _javadoc_target(node):
            _javadoc_link(outline, target, node.text().strip())
        elif node.tag in _INLINE_CODE:
            outline.inline_code(node.text())
        else:
            if node.tag not in _INLINE:
                outline.end_paragraph()
                waiting.append(None)
            waiting += reversed(list(node.iter(include_text=True)))
    return outline


def _javadoc_target(node: LexborNode) -> str | None:
    """Return the qualified name that a link to Javadoc points to. The link may be wrapped in `<code>`."""
    link = node if node.tag == "a" else node.css_first("a") if node.tag in _INLINE_CODE else None
    found = (
        _JAVADOC.search(link.attributes.get("href") or "")
        if link and link.text().strip() == node.text().strip()
        else None
    )
    if not found:
        return None
    package = _ABOVE_PACKAGES.sub("", found["package"]).replace("/", ".")
    return (package + (found["type"] or "") + (f".{found['member']}" if found["member"] else "")).strip(".")


def _javadoc_link(outline: Outline, target: str, shown: str) -> None:
    """Add a Javadoc link as code. If its text is the end of the target's name, the full name replaces the text."""
    ending = ".".join(re.findall(r"\w+", shown.partition("(")[0]))
    if ending and f".{target}".endswith(f".{ending}"):
        outline.inline_code(target.removesuffix(ending) + shown)
    else:
        outline.prose(f"{shown} ")
        outline.inline_code(target)


def _anchor(heading: LexborNode) -> str | None:
    parent = heading.parent
    return heading.id or (parent.id if parent and parent.tag == "section" else None)
