"""Defines the base class of the commit ranker, the requirement ranker and the salience model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from tracegraph.linking.shipped import model_path, read_model, write_model
from tracegraph.linking.trees import Trees


@dataclass(frozen=True)
class TreeModel:
    """A model made of boosted trees. Its file holds each of its fields, except those that are keyword-only."""

    kind: ClassVar[str]
    """The model's file is named after this."""
    trained_on: Collection[str]
    """The projects that trained the model. A ranker maps each to a sample that identifies it under another name."""

    @classmethod
    def shipped(cls) -> Self:
        return cls.from_json(read_model(model_path(cls.kind)))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        trees = {each.name: Trees.from_json(stored[each.name]) for each in fields(cls) if each.type is Trees}
        return cls(**{**stored, **trees})

    def to_json(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self) if not each.kw_only}
        return {name: value.to_json() if isinstance(value, Trees) else value for name, value in values.items()}

    def save(self, without: str | None = None) -> None:
        """Replace the shipped model's file, or that of the variant trained `without` a project."""
        write_model(model_path(self.kind, without), self.to_json())
