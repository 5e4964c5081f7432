"""Reads Markdown into sections. It is rendered to HTML first, since it may contain HTML."""

import re

from markdown_it import MarkdownIt

from tracegraph.loaders.docs.html import read_html
from tracegraph.loaders.docs.sections import Outline

PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A---\r?\n(?=[\w#]).*?\n---\r?\n", re.DOTALL)
# Left open in prose, as in "the <script> tag", these would swallow the rest of the page.
_SWALLOWING_TAG = re.compile(r"</?(script|style|title|textarea|template|iframe|noscript|svg|nav|footer)\b", re.I)


def read_markdown(text: str) -> Outline:
    tokens = PARSER.parse(_FRONT_MATTER.sub("", text))
    for token in tokens:
        for child in token.children or []:
            if child.type == "html_inline" and _SWALLOWING_TAG.match(child.content):
                child.type = "code_inline"
    return read_html(PARSER.renderer.render(tokens, PARSER.options, {}))
