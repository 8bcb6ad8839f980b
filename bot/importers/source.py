"""What every importer returns, and the bookkeeping that they share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, TypeVar

from bot.errors import UserError
from bot.importers.limits import PROBLEM_LIMIT
from bot.message import Message

Row = TypeVar("Row")
Record = dict[str, Any]

_UNDECODED = re.compile("[\udc80-\udcff]")
_RESPELLED = re.compile(r"\d{1,20}\.0|\d([.,]\d{1,20})?E\+\d\d")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Skip(Exception):
    """The row is sound, but holds nobody's writing. The argument is the reason to count it under."""


class BadRow(Exception):
    """The row cannot be read, though the next one may be. The argument names the cause and the fix."""


@dataclass
class Source:
    """One export or text. `skipped` and `problems` fill up as `messages` is read.

    At a fault, `messages` raises UserError, having yielded every whole message before it.
    """

    name: str  # the file, for messages to the user
    title: str  # the persona's name, if the messages have no authors
    origin: Literal["discord", "slack", "myna", "text"] = "text"
    has_ids: bool = False
    community: str = ""  # the server or workspace, where the export states it
    messages: Iterator[Message] = field(default_factory=lambda: iter(()))
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def report(self, problem: str) -> None:
        self.skipped["unreadable"] += 1
        if len(self.problems) < PROBLEM_LIMIT:
            self.problems.append(problem)

    def convert(
        self, rows: Iterable[tuple[int, Row]], to_message: Callable[[Row], Message], file: str = ""
    ) -> Iterator[Message]:
        """Turn numbered rows into messages, and account for each row that gives none."""
        for line, row in rows:
            try:
                message = to_message(row)
            except Skip as reason:
                self.skipped[str(reason)] += 1
            except BadRow as cause:
                self.report(f"{file or self.name}, line {line}: {cause}.")
            except UserError as cause:
                raise UserError(f"{file or self.name}, line {line}: {cause}") from None
            else:
                if message.text.strip():
                    yield message
                else:
                    self.skipped["empty"] += 1


def failed(name: str, error: UserError) -> Source:
    """A source that raises when it is read, so that the sources after it are not lost."""

    def messages() -> Iterator[Message]:
        yield from ()
        raise error

    return Source(name, name, messages=messages())


def string(value: object) -> str:
    """A field as valid Unicode. Numbers are spelled out, and a missing field is empty."""
    if isinstance(value, str):
        if value.isascii():
            return value
        if _UNDECODED.search(value):
            raise BadRow("the text is not UTF-8; save the file as UTF-8")
        return _SURROGATE.sub("\ufffd", value)  # half an emoji, left by a tool that cut the text
    if isinstance(value, dict | list):
        raise BadRow("a field holds a list or an object; write it as text")
    return "" if value is None else str(value)


def identifier(value: object) -> str:
    """An id, which a spreadsheet or a data frame may have taken for a number."""
    text = string(value).strip()
    if not _RESPELLED.fullmatch(text):
        return text
    number = Decimal(text.replace(",", "."))
    if "E" in text and number >= 10**11:
        raise BadRow(f"a spreadsheet has rounded an id to {text}; import the original, or save ids as text")
    return str(int(number))


def record(value: object) -> Record:
    """A field as a JSON object. A missing one is empty."""
    if value is None or isinstance(value, dict):
        return value or {}
    raise BadRow("a JSON object is expected here; correct or remove the entry")
