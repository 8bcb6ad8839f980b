"""The report on who talks, and to whom."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from bot.errors import UserError
from bot.reply import Reply
from bot.reports.panels import (
    Bars,
    Diagram,
    HeatMap,
    Label,
    Pairs,
    Panel,
    Podiums,
    chart,
    odds_among,
    one_line,
    percent,
    tables,
)
from bot.wording import counted

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from core.turns import Turns

TOP_SPEAKERS = 8
DIAGRAM_SPEAKERS = 6  # nearly everyone answers everyone, so the arrows soon become a tangle


def speakers_report(turns: Turns, names: Mapping[int, str], focus: int | None = None) -> Reply:
    """The whole community, or one person's place in it. `names` gives each speaker a name of their own."""
    if focus is not None and focus not in turns.index:
        raise UserError("That voice has taken no turns in a conversation here; try chain:words.")
    speakers = _Speakers(turns, names)
    if focus is None:
        title, panels = "Who talks, and to whom", speakers.overview()
        summary = (
            f"{counted(len(turns.speakers), 'speaker')} took {counted(turns.turns.sum(), 'turn')}"
            f" in {counted(turns.messages.sum(), 'message')}"
        )
    else:
        i = turns.index[focus]
        title, panels = f"{one_line(names[focus])} in conversation", speakers.portrait(i)
        summary = (
            f"{percent(speakers.shares[i])} of turns in the long run,"
            f" number {speakers.label(i).number:,} of {counted(len(turns.speakers), 'speaker')}"
        )
    distribution = {names[turns.speakers[i]]: float(speakers.shares[i]) for i in speakers.order}
    return Reply(
        title=title,
        text=f"{summary}.",
        tables=tables(panels),
        chart=chart(title, summary, panels),
        data={"distribution": distribution},
    )


class _Speakers:
    """Panels about speakers, who are numbered by their long-run share."""

    def __init__(self, turns: Turns, names: Mapping[int, str]) -> None:
        self.turns, self.names = turns, names
        self.shares = turns.chain.stationary()
        self.order = _highest_first(self.shares)
        self.places = {i: place for place, i in enumerate(self.order, 1)}

    def label(self, i: int) -> Label:
        return Label(self.places[i], self.names[self.turns.speakers[i]])

    def overview(self) -> list[Panel]:
        turns, top = self.turns, self.order[:TOP_SPEAKERS]
        labels = [self.label(i) for i in top]
        odds = odds_among(turns.chain, [turns.speakers[i] for i in top])
        panels: list[Panel] = [self._ranking("Long-run share of turns", self.shares, TOP_SPEAKERS)]
        if len(self.order) <= DIAGRAM_SPEAKERS:
            panels.append(Diagram("State diagram", labels, odds))
        if turns.answers.nnz:
            roles = [
                self._ranking("Draws replies", turns.reply_rank(), 3, "PageRank"),
                self._ranking("Opens", turns.opens, 3),
                self._ranking("Closes", turns.closes, 3),
            ]
            podiums = Podiums([role for role in roles if role.rows])
            panels += [HeatMap("Who speaks next", labels, odds), self._pairs(None), podiums]
        return panels

    def portrait(self, i: int) -> list[Panel]:
        answers = self.turns.answers
        return [
            Bars("Long-run share of turns", ("Speaker", "Share"), self._around(i)),
            self._ranking("Whom they answer", answers[[i]].toarray()[0], 5),
            self._ranking("Who answers them", answers[:, [i]].toarray()[:, 0], 5),
            self._pairs(self.turns.speakers[i]),
        ]

    def _around(self, i: int) -> list[tuple[Label, float]]:
        """The three busiest speakers, and this one."""
        return [(self.label(j), float(self.shares[j])) for j in dict.fromkeys([*self.order[:3], i])]

    def _ranking(self, title: str, amounts: NDArray[Any], limit: int, column: str = "Share") -> Bars:
        top = [i for i in _highest_first(amounts)[:limit] if amounts[i]]
        return Bars(title, ("Speaker", column), [(self.label(i), amounts[i] / amounts.sum()) for i in top])

    def _pairs(self, speaker: int | None) -> Pairs:
        index = self.turns.index
        rows = [
            (self.label(index[first]), self.label(index[second]), answers, expected)
            for first, second, answers, expected in self.turns.pairs(3, speaker)
        ]
        return Pairs("Answer each other more than chance", rows)


def _highest_first(amounts: NDArray[Any]) -> list[int]:
    """Rounded, so that equal shares keep their order."""
    return [int(i) for i in (-amounts.round(12)).argsort(kind="stable")]
