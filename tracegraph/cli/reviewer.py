"""The interactive `review`, which shows two texts side by side and takes one key for each decision."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import click
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.segment import SegmentLines
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from tracegraph.audit.snapshot import Snapshot
from tracegraph.cli.output import printable, short_id
from tracegraph.decisions.queue import with_texts
from tracegraph.decisions.review import Review
from tracegraph.graph.refs import Ref, ends_of

_KEYS = "y confirm   n reject   s skip   u undo   r reason   m more text   t retrain   q quit"
_DIFF_LINES = 8
_LEAST_LINES = 6
QueuedLink = dict[str, Any]


class Reviewer:
    def __init__(self, by: str | None) -> None:
        self.tally: Counter[str] = Counter()
        self._by = by
        self._console = Console(highlight=False)
        self._skipped: set[tuple[Ref, Ref]] = set()

    def go_through(self, review: Review[Snapshot], links: Sequence[QueuedLink]) -> bool:
        """Show the links one by one, and return whether the user asked to retrain and rank the rest again."""
        links = [link for link in links if ends_of(link) not in self._skipped]
        done: list[str] = []
        reason, page, remark = None, 0, ""
        while links:
            link = links[len(done)] if len(done) < len(links) else None
            if link:
                self._draw(
                    with_texts(link, review.snapshot.artifacts),
                    f"{len(done) + 1:,} of {len(links):,}",
                    page,
                    reason,
                    remark,
                )
            else:
                self._console.print("That was the last.   u undo   t retrain   q quit")
            key, remark = _key(), ""
            page = page + 1 if key == "m" else 0
            if key in ("q", "t"):
                return key == "t"
            if key == "r" and link:
                reason = click.prompt("Reason", default="", show_default=False)
            elif key == "u" and done:
                self._take_back(review, links[len(done) - 1], done.pop())
            elif key in ("y", "n") and link and any(end not in review.snapshot.artifacts for end in ends_of(link)):
                remark = "One end is gone. Edit the doc, or take the decision back with `tracegraph undo A B`."
            elif key in ("y", "n", "s") and link:
                done.append(self._decide(review, link, key, reason))
                reason = None
        return False

    def _decide(self, review: Review[Snapshot], link: QueuedLink, key: str, reason: str | None) -> str:
        ends = ends_of(link)
        if key == "s":
            self._skipped.add(ends)
            return "skipped"
        (review.confirm if key == "y" else review.reject)(*ends, by=self._by, reason=reason)
        verdict = "confirmed" if key == "y" else "rejected"
        self.tally[verdict] += 1
        return verdict

    def _take_back(self, review: Review[Snapshot], link: QueuedLink, verdict: str) -> None:
        self._skipped.discard(ends_of(link))
        if verdict != "skipped":
            review.undo(*ends_of(link), by=self._by)
            self.tally[verdict] -= 1

    def _draw(self, link: QueuedLink, position: str, page: int, reason: str | None, remark: str) -> None:
        console = self._console
        score = f"score {link['score']:.2f}" if link["score"] is not None else None
        origin = "candidate" if link["relationship"] == "CANDIDATE" else link["origin"]
        below = Text("".join(f"- {printable(each)}\n" for each in link["evidence"]))
        changed = [each for each in (link.get("diff") or "").splitlines() if each.startswith(("+", "-"))]
        for line in changed[:_DIFF_LINES]:
            below.append(f"  {printable(line.expandtabs(4))}\n", "green" if line[0] == "+" else "red")
        below.append("  ... `suspect` shows the whole diff.\n" * (len(changed) > _DIFF_LINES), "dim")
        below.append(f"Reason: {printable(reason)}\n" if reason else "").append(remark and f"{remark}\n", "yellow")
        below.append(f"\n{_KEYS}", "bold")
        height = max(_LEAST_LINES, console.height - len(console.render_lines(below)) - 4)
        sides = Table.grid(expand=True)
        panels = []
        for side in ("source", "target"):
            sides.add_column(ratio=1)
            panels.append(self._panel(link, side, page, height))
        sides.add_row(*panels)
        console.clear()
        console.print(Text("   ".join(filter(None, (position, origin, link["kind"], score))), "bold"), sides, below)

    def _panel(self, link: QueuedLink, side: str, page: int, height: int) -> Panel:
        name, label, text = link[side], link[f"{side}_label"], printable(link[f"{side}_text"])
        body: RenderableType = Text(text)
        if label == "CodeElement":
            lexer = Syntax.guess_lexer(name.partition("::")[0])
            body = Syntax(text, lexer, theme="ansi_dark", word_wrap=True, dedent=True)
        heading = name if label == "CodeElement" else f"{short_id(label, name)}  {link[f'{side}_title']}"
        options = self._console.options.update_width(self._console.width // 2 - 4)
        lines = self._console.render_lines(Group(Text(printable(heading), "bold"), "", body), options)
        pages = -(-len(lines) // height)
        shown = lines[page % pages * height :][:height]
        more = f"{page % pages + 1} of {pages}" if pages > 1 else None
        return Panel(SegmentLines(shown, new_lines=True), title=label, title_align="left", subtitle=more)


def _key() -> str:
    """Read one key from the terminal or from a pipe. The end of input and Ctrl-C count as quitting."""
    try:
        key = click.getchar() if sys.stdin.isatty() else sys.stdin.read(1)
    except (KeyboardInterrupt, EOFError):
        return "q"
    return key.lower() or "q"
