"""The sections of a document, in one notation for every format: plain text, with code in backticks and fences."""

import re
from dataclasses import dataclass, field


@dataclass
class Section:
    title: str = ""
    anchor: str | None = None
    parts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return re.sub(r"\n\s*\n", "\n\n", "".join(self.parts)).strip()


class Outline:
    """An outline collects sections while a format's reader walks through a document."""

    def __init__(self) -> None:
        self.sections = [Section()]

    def heading(self, title: str, anchor: str | None = None) -> None:
        self.sections.append(Section(" ".join(title.split()), anchor))

    def prose(self, text: str) -> None:
        self.sections[-1].parts.append(re.sub(r"\s+", " ", text).replace("`", "'"))

    def inline_code(self, code: str) -> None:
        if code := " ".join(code.replace("`", " ").split()):
            self.sections[-1].parts.append(f"`{code}`")

    def code_block(self, code: str) -> None:
        self.sections[-1].parts.append("\n\n```\n" + code.replace("```", "'''").strip("\n") + "\n```\n\n")

    def end_paragraph(self) -> None:
        self.sections[-1].parts.append("\n\n")
