"""Voices that never stop talking: the end of each line leads back to the start."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from core.chain import MarkovChain, Matrix, Vector
from core.table import Ints
from core.tokens import START, STOP
from core.voice import Voice


class WordLoop(MarkovChain):
    """The order-1 chain of one voice, or of several with equal weight. It is good until a voice changes.

    Its stationary distribution is `shares`, which takes no matrix to find.
    """

    def __init__(self, voices: Sequence[Voice]) -> None:
        self._voices = voices
        self._chains = [voice.chain() for voice in voices]
        self._columns: dict[int, tuple[Ints, Vector]] = {}
        self.labels = list(dict.fromkeys(label for chain in self._chains for label in chain.labels))

    @cached_property
    def shares(self) -> dict[str, float]:
        """The long-run share of each state, largest first."""
        if len(self._voices) == 1:
            return self._long_runs[0]
        means = {s: sum(run.get(s, 0) for run in self._long_runs) / len(self._voices) for s in self.labels}
        return dict(sorted(means.items(), key=lambda item: -item[1]))

    @cached_property
    def matrix(self) -> Matrix:  # type: ignore[override]
        from scipy.sparse import csc_array

        targets, odds = zip(*map(self._column, range(len(self.labels))), strict=True)
        edges = np.cumsum([0, *map(len, targets)])
        return csc_array((np.concatenate(odds), np.concatenate(targets), edges), shape=(len(targets),) * 2)

    @cached_property
    def _long_runs(self) -> list[dict[str, float]]:
        return [voice.long_run() for voice in self._voices]

    def _leading_to(self, state: int) -> set[int]:
        return set(range(len(self.labels)))  # every word is on a line, and every line follows the last

    def _column(self, state: int) -> tuple[Ints, Vector]:
        if state not in self._columns:
            flows = {START: 1.0} if self.labels[state] == STOP else self._flows(self.labels[state])
            odds = np.array(list(flows.values()))
            self._columns[state] = np.array([self.index[label] for label in flows]), odds / odds.sum()
        return self._columns[state]

    def _flows(self, word: str) -> dict[Any, float]:
        """The more of a voice's talk a word is, the more say that voice has in what follows it."""
        flows: dict[Any, float] = {}
        for i, chain in enumerate(self._chains):
            if word in chain.index:
                weight = self._long_runs[i][word] if len(self._chains) > 1 else 1.0
                targets, odds = chain._column(chain.index[word])
                for target, chance in zip(targets.tolist(), odds.tolist(), strict=True):
                    flows[chain.labels[target]] = flows.get(chain.labels[target], 0) + weight * chance
        return flows
