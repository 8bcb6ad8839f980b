"""CSV as spreadsheets save it: any common separator, a title above the header, blank rows."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from bot.errors import UserError
from bot.importers.files import File
from bot.importers.limits import RECORD_LIMIT
from bot.importers.source import BadRow, Source
from bot.importers.times import Clock
from bot.message import Message

_HEADER_WITHIN = 30  # lines

csv.field_size_limit(RECORD_LIMIT)


def column_name(label: str) -> str:
    """The same name for `Reply To`, `reply-to` and `reply_to`."""
    return re.sub(r"[\s_-]", "", label).lower()


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether most rows fit the header, as they do not after a sentence that merely reads like one."""
    widths = [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
    return 2 * widths.count(width) >= len(widths)


@dataclass
class Table:
    file: File
    separator: str
    header_line: int
    columns: list[str]

    @classmethod
    def find(cls, file: File, head: str, required: set[str]) -> "Table | None":
        """The table whose header has the required columns, if the file starts with one."""
        lines = head.split("\n")
        for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
            for separator in ",;\t|":
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if required <= set(columns := [column_name(cell) for cell in cells]) and (
                    file.suffix != ".txt" or _are_rows(lines[number:], separator, len(columns))
                ):
                    if repeated := [name for name in sorted(required) if columns.count(name) > 1]:
                        raise UserError(
                            f"{file.name}, line {number}: two columns are named {repeated[0]}; rename one."
                        )
                    return cls(file, separator, number, columns)
        return None

    def messages(self, source: Source, to_message: Callable[[dict[str, str]], Message]) -> Iterator[Message]:
        return source.convert(self._rows(), lambda cells: to_message(self._named(cells)))

    def clock(self, time_of: Callable[[dict[str, str]], str]) -> Clock:
        def all_times() -> Iterator[str]:
            for _, cells in self._rows():
                with suppress(BadRow):
                    yield time_of(self._named(cells))

        return Clock(all_times)

    def _named(self, cells: list[str] | None) -> dict[str, str]:
        if cells is None:
            raise BadRow('a quotation mark is out of place; inside a quoted cell, write it as ""')
        if any(cell.strip() for cell in cells[len(self.columns) :]):
            raise BadRow(
                f"the row has more cells than the header; put quotes around text with {self.separator!r}"
            )
        return dict(zip(self.columns, map(str.strip, cells), strict=False))

    def _rows(self) -> Iterator[tuple[int, list[str] | None]]:
        """Each row with its first line; None for one that is not CSV."""
        lines = (line + "\n" for line in islice(self.file.lines(), self.header_line, None))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        while True:
            line = self.header_line + reader.line_num + 1
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if "expected after" not in str(error):
                    raise UserError(
                        f"{self.file.name}, line {line}: the file is cut off inside a quoted cell; "
                        "close the quote or export it again."
                    ) from None
                yield line, None
            else:
                if "".join(cells).strip() and not self._is_header(cells):
                    yield line, cells

    def _is_header(self, cells: list[str]) -> bool:
        """Files that were joined end to end repeat their header."""
        cells[0] = cells[0].removeprefix("\ufeff")
        return all(column_name(cell) == name for cell, name in zip(cells, self.columns, strict=False))
