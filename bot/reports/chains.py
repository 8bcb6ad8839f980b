"""Reports on a voice's words, on a typed chain, and on a walk."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from heapq import nlargest
from typing import TYPE_CHECKING

from bot.reply import Reply, Table
from bot.reports.panels import (
    DIAGRAM_STATES,
    Bars,
    Diagram,
    Label,
    Panel,
    chart,
    odds_among,
    one_line,
    percent,
    tables,
)
from bot.wording import counted

if TYPE_CHECKING:
    from core.chain import MarkovChain

TOP_WORDS = 10
WALK_ROWS = 200


def words_report(
    voice_name: str,
    distribution: Mapping[str, float],
    typical: Sequence[tuple[str, float]],
    small: MarkovChain | None,
) -> Reply:
    """`typical` pairs a word with how many times as often the voice uses it as other people do."""
    commonest = nlargest(DIAGRAM_STATES if small else TOP_WORDS, distribution, key=distribution.__getitem__)
    typical = typical[:TOP_WORDS]
    labels = _numbered([*commonest, *(word for word, _ in typical), *(small.labels if small else ())])
    shares = [(labels[word], distribution[word]) for word in commonest]
    panels: list[Panel] = [
        Bars("Long-run share", ("Word", "Share"), shares, plain=not small),
        Bars(
            "Typical words, against everyone else",
            ("Word", "As often"),
            [(labels[word], times) for word, times in sorted(typical, key=lambda row: -row[1])],
            lambda times: f"{times:,.{1 if times < 10 else 0}f}×",
            plain=True,
        ),
    ]
    if small:
        panels.insert(0, _diagram(small, [labels[word] for word in small.labels]))
    title = f"The words of {one_line(voice_name)}"
    size = counted(len(distribution), "state")
    return Reply(
        title=title,
        text=f"How often each word would come up if the talk never stopped. The chain has {size}.",
        tables=tables(panels),
        chart=chart(title, f"A chain of {size}", panels),
        data={"distribution": dict(distribution), "typical": dict(typical)},
    )


def chain_report(chain: MarkovChain) -> Reply:
    """The long-run distribution of any chain, with its diagram if it is small."""
    shares = dict(zip(map(str, chain.labels), chain.stationary().tolist(), strict=True))
    ranked = sorted(shares, key=lambda state: -round(shares[state], 12))
    labels = _numbered(ranked)
    rows = [(labels[state], shares[state]) for state in ranked]
    panels: list[Panel] = [Bars("Long-run share", ("State", "Share"), rows[:DIAGRAM_STATES])]
    if len(shares) <= DIAGRAM_STATES:
        panels.insert(0, _diagram(chain, [labels[state] for state in shares]))
    return Reply(
        title="Steady state",
        text="The share of time spent in each state in the long run, starting from a random one.",
        tables=Bars("Long-run share", ("State", "Share"), rows).tables(),
        chart=chart("Steady state", f"A chain of {counted(len(shares), 'state')}", panels),
        data={"distribution": shares},
    )


def walk_report(title: str, states: Sequence[str], probabilities: Sequence[float]) -> Reply:
    """The states visited. There is one probability for each step, so one fewer than states."""
    figures = ["", *map(percent, probabilities[: WALK_ROWS - 1])]
    rows = [(one_line(state), figure) for state, figure in zip(states[:WALK_ROWS], figures, strict=True)]
    return Reply(
        title=title,
        text=f"{counted(len(probabilities), 'step')} from {one_line(states[0])} to {one_line(states[-1])}.",
        tables=[Table("", ("State", "Chance"), rows)],
        note=f"Only the first {WALK_ROWS} states are shown." if len(states) > WALK_ROWS else "",
        data={"states": list(states), "probabilities": list(probabilities)},
    )


def _numbered(names: Sequence[str]) -> dict[str, Label]:
    return {name: Label(number, name) for number, name in enumerate(dict.fromkeys(names), 1)}


def _diagram(chain: MarkovChain, labels: Sequence[Label]) -> Diagram:
    return Diagram("State diagram", labels, odds_among(chain, chain.labels))
