"""A walk through a large JSON file, one record at a time.

The standard decoder reads each record. Unlike an event parser, it can name the line of a fault, and it
gives up at once on absurd nesting.
"""

import json
import re
from collections.abc import Iterator

from bot.errors import UserError
from bot.importers.files import File
from bot.importers.limits import RECORD_LIMIT

_decode = json.JSONDecoder(strict=False).raw_decode
_SPACE = re.compile(r"\s*")
_MARGIN = 16  # a token that ends this near the end of the buffer may go on in the next chunk


class JsonStream:
    def __init__(self, file: File) -> None:
        self._file = file
        self._chunks = file.chunks()
        self._text = ""
        self._at = 0
        self._line = 1

    def items(self) -> Iterator[tuple[int, object]]:
        """Each element of the array that starts here, with its line."""
        for _ in self._entries("[", "]"):
            yield self._line, self.value()

    def keys(self) -> Iterator[object]:
        """Each key of the object that starts here. The caller reads its value before asking for the next."""
        for _ in self._entries("{", "}"):
            key = self.value()
            self._expect(":")
            yield key

    def value(self) -> object:
        """The whole value that starts here."""
        self._peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                unfinished = error.msg.startswith("Unterminated") or error.pos + _MARGIN > len(self._text)
                if unfinished and self._fill():
                    continue
                self._move(error.pos)
                raise self._broken() from None
            except (RecursionError, ValueError):
                raise self._fault("an entry is nested too deeply or holds an endless number") from None
            if not (isinstance(value, int | float) and end + _MARGIN > len(self._text) and self._fill()):
                self._move(end)
                return value

    def finish(self) -> None:
        """Check that nothing follows, such as a second export pasted after the first."""
        if self._peek():
            raise self._fault("more text follows the end of the JSON")

    def _entries(self, opener: str, closer: str) -> Iterator[None]:
        self._expect(opener)
        while self._peek() != closer:
            yield
            if self._peek() != closer:
                self._expect(",")
        self._expect(closer)

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._broken()
        self._at += 1

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._move(space.end())
            if self._at < len(self._text) or not self._fill():
                return self._text[self._at : self._at + 1]

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _fill(self) -> bool:
        """Read on, doubling what is held so that a long record is decoded only a few times."""
        text = self._text[self._at :]
        held = len(text)
        if held > RECORD_LIMIT:
            raise self._file.too_long(self._line)
        for chunk in self._chunks:
            text += chunk
            if len(text) > min(2 * held, RECORD_LIMIT):
                break
        if len(text) == held:
            return False
        self._text, self._at = text, 0
        return True

    def _broken(self) -> UserError:
        return self._fault("the JSON is cut off or broken")

    def _fault(self, cause: str) -> UserError:
        return UserError(
            f"{self._file.name}, line {self._line}: {cause}; repair the file or export it again."
        )


def array(file: File) -> Iterator[tuple[int, object]]:
    """Each element of a file that is one JSON array, with its line."""
    stream = JsonStream(file)
    yield from stream.items()
    stream.finish()
