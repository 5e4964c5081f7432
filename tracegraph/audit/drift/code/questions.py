"""Notes what a verdict asked about the project, so that it can be kept for as long as the answers stay the same."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

Answering = TypeVar("Answering", bound=Callable[..., Any])
Question = tuple[Any, ...]
"""A function's name, and then its arguments, which are texts, numbers or tuples of them."""


class Questions:
    def __init__(self) -> None:
        self._functions: dict[str, Callable[..., Any]] = {}
        self._answers: dict[Question, Any] = {}
        self._asked: set[Question] | None = None

    def noted(self, function: Answering) -> Answering:
        """Return the function with its answers remembered and its calls noted. It takes no keywords."""
        name = function.__name__.lstrip("_")
        self._functions[name] = function

        def ask(*arguments: Any) -> Any:
            self.note(question := (name, *arguments))
            return self.answer(question)

        return cast(Answering, ask)

    def note(self, question: Question) -> None:
        if self._asked is not None:
            self._asked.add(question)

    def answer(self, question: Question) -> Any:
        """What it takes to find an answer is not noted, since only the answer can bear on a verdict."""
        if question not in self._answers:
            with self.noting(None):
                self._answers[question] = self._functions[question[0]](*question[1:])
        return self._answers[question]

    @contextmanager
    def noting(self, asked: set[Question] | None) -> Iterator[None]:
        outer, self._asked = self._asked, asked
        try:
            yield
        finally:
            self._asked = outer
