"""The parts of a report as plain data, from which both its tables and its chart are made."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from bot.reply import Chart, Table

if TYPE_CHECKING:
    from core.chain import MarkovChain

DIAGRAM_STATES = 20
NAME_LENGTH = 40


def percent(share: float) -> str:
    """A share to one decimal, so that a column lines up. It looks like none or all only if it is."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    return f"{share:.1%}"


def whole_percent(share: float) -> str:
    """A share above none, where a chart has no room for decimals."""
    return "<1%" if share < 0.0095 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= NAME_LENGTH else line[: NAME_LENGTH - 1] + "…"


class Label(NamedTuple):
    """A state's name. Its number picks its colour, and stands in for it where no font has its letters."""

    number: int
    name: str

    @property
    def numbered(self) -> bool:
        """Whether the name goes beyond Latin, Greek and Cyrillic, which every installation can draw."""
        return any(letter >= "\u0500" and not "\u2010" <= letter <= "\u2027" for letter in self.name)

    def __str__(self) -> str:
        return one_line(self.name) + (f" (#{self.number})" if self.numbered else "")


@dataclass(frozen=True)
class Bars:
    """A ranking, highest first."""

    title: str
    columns: tuple[str, str]
    rows: Sequence[tuple[Label, float]]
    figure: Callable[[float], str] = percent
    plain: bool = False  # one colour for all, where no other panel shows the same labels

    def tables(self) -> list[Table]:
        return [Table(self.title, self.columns, [(str(who), self.figure(size)) for who, size in self.rows])]

    def describe(self) -> str:
        return f"{self.title}: {', '.join(f'{who} {self.figure(size)}' for who, size in self.rows[:3])}."


@dataclass(frozen=True)
class Podiums:
    """Short rankings, side by side."""

    rows: Sequence[Bars]

    def tables(self) -> list[Table]:
        return [table for ranking in self.rows for table in ranking.tables()]

    def describe(self) -> str:
        return " ".join(f"{ranking.title}: {ranking.rows[0][0]} leads." for ranking in self.rows)


@dataclass(frozen=True)
class Pairs:
    """Two people, their answers to each other, and the answers that chance would give."""

    title: str
    rows: Sequence[tuple[Label, Label, int, float]]

    def tables(self) -> list[Table]:
        rows = [(f"{a} & {b}", f"{seen:,}", self.figure(chance)) for a, b, seen, chance in self.rows]
        return [Table(self.title, ("Pair", "Answers", "By chance"), rows)]

    def describe(self) -> str:
        return f"{self.title}: {self.rows[0][0]} and {self.rows[0][1]} lead."

    @staticmethod
    def figure(chance: float) -> str:
        return "<1" if chance < 1 else f"{chance:,.0f}"


@dataclass(frozen=True)
class Moves:
    """`rows[a][b]` is the probability of moving from `labels[a]` to `labels[b]`."""

    title: str
    labels: Sequence[Label]
    rows: Sequence[Sequence[float]]

    def tables(self) -> list[Table]:
        return []

    def describe(self) -> str:
        odds, source, target = max(
            (odds, source, target)
            for source, row in zip(self.labels, self.rows, strict=True)
            for target, odds in zip(self.labels, row, strict=True)
        )
        return f"{self.title}: the likeliest step is from {source} to {target}, at {percent(odds)}."


class HeatMap(Moves):
    """Moves as a grid."""


class Diagram(Moves):
    """Moves as arrows."""


Panel: TypeAlias = Bars | Podiums | Pairs | Moves


def odds_among(chain: MarkovChain, states: Sequence[object]) -> list[list[float]]:
    return [[chain.probability(source, target) for target in states] for source in states]


def tables(panels: Sequence[Panel]) -> list[Table]:
    return [table for panel in panels if panel.rows for table in panel.tables()]


def chart(title: str, subtitle: str, panels: Sequence[Panel]) -> Chart:
    """One picture of the panels that have something to show."""
    shown = [panel for panel in panels if panel.rows]

    def draw() -> bytes:
        from bot.reports.drawing import picture

        return picture(title, subtitle, shown)

    alt = " ".join([f"Chart: {title}.", *(panel.describe() for panel in shown)])
    return Chart(alt[:1000], draw)
