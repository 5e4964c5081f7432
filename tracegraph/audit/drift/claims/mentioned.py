"""What the claims that rest on one mention of a name have in common."""

from dataclasses import dataclass

from tracegraph.audit.drift.docs.blocks import Block
from tracegraph.audit.drift.docs.mentions import Mention
from tracegraph.audit.drift.docs.pages import Page


@dataclass(eq=False)
class MentionClaim:
    mention: Mention

    @property
    def page(self) -> Page:
        return self.mention.page

    @property
    def block(self) -> Block:
        return self.mention.block

    @property
    def subject(self) -> str:
        return self.mention.name

    @property
    def identity(self) -> object:
        return self.mention.start
