"""HTML."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tracegraph.loaders.docs.sections import Outline

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_INLINE_CODE = {"code", "tt", "samp", "var"}
_INLINE = {
    "a",
    "abbr",
    "b",
    "cite",
    "em",
    "font",
    "i",
    "kbd",
    "mark",
    "s",
    "span",
    "strong",
    "sub",
    "sup",
    "u",
}
_NOT_CONTENT = ["script", "style", "nav", "footer", "template", "noscript", "svg"]


def read_html(text: str) -> Outline:
    page = LexborHTMLParser(text)
    page.strip_tags(_NOT_CONTENT)
    outline = Outline()
    # A stack, since pages nest without limit. None closes a block.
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
        elif node.tag in _INLINE_CODE:
            outline.inline_code(node.text())
        else:
            if node.tag not in _INLINE:
                outline.end_paragraph()
                waiting.append(None)
            waiting += reversed(list(node.iter(include_text=True)))
    return outline


def _anchor(heading: LexborNode) -> str | None:
    parent = heading.parent
    return heading.id or (parent.id if parent and parent.tag == "section" else None)
