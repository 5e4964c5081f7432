"""Keeps the verdicts between runs, with the questions that led to them. Without it a check is only slower."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import sha256
from typing import Any

from tracegraph.audit.drift.code.checkout import ABOUT_A_WORD, Checkout
from tracegraph.audit.drift.code.questions import Question, Questions
from tracegraph.audit.drift.verdicts import Verdict
from tracegraph.versions.memory import Memory

Piece = list[tuple[int, Verdict]]
"""The verdicts on some claims that are judged together, each with its claim's place among them."""


class Remembered:
    """`conditions` is what every verdict depends on. `state` is the rest of the project, apart from its code."""

    def __init__(self, memory: Memory, checkout: Checkout, conditions: object, state: object) -> None:
        self._memory, self._checkout, self._state = memory, checkout, digest_of(state)
        self._key, self._conditions = f"drift {checkout.folder.path}", digest_of(conditions)
        self._summary = memory.get(self._key, self._conditions) or {"state": None, "files": {}}
        files = {path: checkout.digest(path) for path in (*checkout.searched, *self._summary["files"])}
        self._changed = {path for path, digest in files.items() if digest != self._summary["files"].get(path)}
        self._is_same: dict[int, bool] = {}
        self._pieces: dict[str, tuple[Piece, list[Question]]] = {}
        self._answers: dict[Question, Any] = {}

    def everything(self) -> list[Verdict] | None:
        """Return all the verdicts, if nothing at all has changed."""
        is_same = self._summary["state"] == self._state and not self._changed
        return list(map(Verdict.read, self._summary["verdicts"])) if is_same else None

    def of_piece(self, name: str) -> Piece | None:
        """Return the verdicts on some claims, if the answers to all their questions are as they were."""
        verdicts, numbers = self._details["pieces"].get(name, (None, ()))
        if verdicts is None or not all(map(self._still_holds, numbers)):
            return None
        questions = [self._details["questions"][each] for each in numbers]
        self._answers.update(questions)
        piece = [(place, Verdict.read(each)) for place, each in verdicts]
        self._pieces[name] = piece, [question for question, _ in questions]
        return piece

    def add(self, name: str, piece: Piece, asked: Iterable[Question]) -> None:
        self._pieces[name] = piece, (questions := list(asked))
        self._answers.update((each, self._answer(each)) for each in questions if each not in self._answers)

    def save(self, verdicts: list[Verdict]) -> None:
        numbers = {question: number for number, question in enumerate(self._answers)}
        read = (question[1] for question in numbers if question[0] == "digest")
        files = {path: self._checkout.digest(path) for path in (*self._checkout.searched, *read)}
        pieces = {name: (piece, [numbers[each] for each in asked]) for name, (piece, asked) in self._pieces.items()}
        details = {"pieces": pieces, "questions": list(self._answers.items())}
        self._memory.put({f"{self._key} details": details}, self._version(files))
        self._memory.put({self._key: {"state": self._state, "files": files, "verdicts": verdicts}}, self._conditions)

    @cached_property
    def _details(self) -> dict[str, Any]:
        held = self._memory.get(f"{self._key} details", self._version(self._summary["files"]))
        questions = [_frozen(each) for each in held["questions"]] if held else []
        return {"pieces": held["pieces"] if held else {}, "questions": questions}

    def _version(self, files: Mapping[str, str]) -> str:
        """The answers hold for these very files, which another process may have replaced meanwhile."""
        return digest_of((self._conditions, sorted(files.items())))

    def _still_holds(self, number: int) -> bool:
        """A search is repeated only if the changed files answer it otherwise than they did."""
        if number not in self._is_same:
            question, answer = self._details["questions"][number]
            is_untouched = question[0] in ABOUT_A_WORD and (
                self._of_changed.answer(question) == [each for each in answer if each in self._changed]
            )
            self._is_same[number] = is_untouched or self._answer(question) == answer
        return self._is_same[number]

    @cached_property
    def _of_changed(self) -> Questions:
        return self._checkout.narrowed(self._changed).questions

    def _answer(self, question: Question) -> Any:
        answer = self._checkout.questions.answer(question)
        return tuple(answer) if question[0] in ABOUT_A_WORD else digest_of(answer)


def digest_of(value: object) -> str:
    """Hash plain data, which must have no sets."""
    return sha256(ascii(value).encode()).hexdigest()[:24]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
