"""A transition matrix as people type it."""

from __future__ import annotations

import re
from math import isclose, isqrt
from typing import TYPE_CHECKING

from bot.errors import UserError
from bot.reports.panels import one_line
from bot.wording import counted

if TYPE_CHECKING:
    from core.chain import MarkovChain

MAX_STATES = 100
MAX_LENGTH = 25 * MAX_STATES**2
EXAMPLE = "type it row by row, like 0.7 0.6; 0.3 0.4"


def parse_chain(matrix: str, labels: str | None) -> MarkovChain:
    """The chain of a column stochastic matrix. Without `labels`, its states are "0", "1" and so on."""
    from core.chain import MarkovChain

    if len(matrix) > MAX_LENGTH or len(rows := _cells(matrix)) > MAX_STATES:
        raise UserError(f"That matrix is too large; use at most {MAX_STATES} states.")
    if not rows:
        raise UserError(f"The matrix is empty; {EXAMPLE}.")
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows):
            raise UserError(
                f"The matrix must be square, but it has {counted(len(rows), 'row')}"
                f" and row {number} has {counted(len(row), 'number')}; {EXAMPLE}."
            )
    columns = [_unrounded([_number(cell) for cell in column]) for column in zip(*rows, strict=True)]
    states = _names(labels) if labels else [str(i) for i in range(len(rows))]
    try:
        return MarkovChain(list(zip(*columns, strict=True)), states)
    except ValueError as error:
        raise UserError(str(error)) from None


def _cells(matrix: str) -> list[list[str]]:
    text = re.sub(r" ?([/%])", r"\1", re.sub(r"[^\S\n]+", " ", matrix)).replace("/ ", "/")
    lines = [line for part in re.split(r"[;|\n\])}]", text) if (line := part.strip(" ,[({`\"'"))]
    rows = [[cell.strip(",") for cell in line.split()] for line in lines]
    if all(len(row) == len(rows) > 1 and all(row) for row in rows):
        return rows  # spaces alone make it square, so a comma inside a number is a decimal one
    rows = [line.replace(",", " ").split() for line in lines]
    if len(rows) == 1 and (size := isqrt(len(rows[0]))) ** 2 == len(rows[0]):
        # Discord turns pasted line breaks into spaces.
        return [rows[0][start : start + size] for start in range(0, size**2, size)]
    return rows


def _number(cell: str) -> float:
    top, slash, bottom = cell.replace(",", ".").removesuffix("%").partition("/")
    try:
        return float(top) / (float(bottom) if slash else 1) / (100 if cell.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise UserError(f"“{one_line(cell)}” is not a number; write it like 0.25, 1/4 or 25%.") from None


def _unrounded(column: list[float]) -> list[float]:
    """Read 0.33 as a third, and the like, where that is what makes the column sum to 1."""
    if not isclose(sum(column), 1) and all(0 <= entry <= 1 for entry in column):
        for parts in (3, 6, 7, 8, 9, 12):
            exact = [round(entry * parts) / parts for entry in column]
            if isclose(sum(exact), 1) and all(abs(a - b) < 0.007 for a, b in zip(exact, column, strict=True)):
                return exact
    return column


def _names(labels: str) -> list[str]:
    parts = re.split("[,;\n]", labels.strip(" []"))
    names = [part.strip().strip("\"'") for part in (parts if len(parts) > 1 else parts[0].split())]
    return [name for name in names if name]
