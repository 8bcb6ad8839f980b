"""What a community's turn-taking shows: its speaker chain, its close pairs, and who draws replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, diags_array

from core.chain import MarkovChain, Vector
from core.stationary import Rates, pagerank, with_hub

EVEN_SHARE = 0.25  # of a cast's turns are dealt evenly, so that the quiet get a word in
FEWEST_ANSWERS = 3  # each way, for two people to be a pair
FALSE_ALARMS = 0.05  # the odds that any pair at all is named by luck


class Pair(NamedTuple):
    """Two speakers, how often one answered the other, and how often chance would have it."""

    first: int
    second: int
    answers: int
    expected: float


@dataclass(frozen=True, eq=False)
class Turns:
    """Counts for each speaker, in the order of `speakers`."""

    speakers: list[int]
    answers: Rates  # (i, j): how often i answered j
    messages: NDArray[np.int64]
    turns: NDArray[np.int64]
    starts: NDArray[np.int64]  # turns that answer nobody on record
    ends: NDArray[np.int64]  # turns that the next message does not answer
    opens: NDArray[np.int64]  # starts that break a silence
    closes: NDArray[np.int64]  # ends that a silence follows

    @cached_property
    def index(self) -> dict[int, int]:
        return {speaker: i for i, speaker in enumerate(self.speakers)}

    @cached_property
    def chain(self) -> MarkovChain:
        """Who speaks next. An end leads to those who start, or the last to speak would keep the floor."""
        if not self.speakers:
            raise ValueError("Nobody has spoken yet, so there is no speaker chain.")
        starts = self.starts if self.starts.any() else self.turns
        return _HubChain(with_hub(self.answers, self.ends.astype(float), starts.astype(float)), self.speakers)

    def among(self, cast: Sequence[int]) -> MarkovChain:
        """Who speaks next in a cast, where everyone gets turns and nobody follows themselves."""
        cast = list(dict.fromkeys(cast))
        if not cast:
            raise ValueError("A cast needs at least one speaker.")
        if len(cast) == 1:
            return MarkovChain([[1]], cast)
        known = np.array([speaker in self.index for speaker in cast])
        rows = [self.index[speaker] for speaker in cast if speaker in self.index]
        others = 1 - np.eye(len(cast))
        counts = np.zeros_like(others)
        counts[np.ix_(known, known)] = self.answers[:, rows][rows].toarray()
        # Someone with no record answers as readily as the average of the rest.
        counts[~known] = counts.sum(axis=0) / max(len(rows) - 1, 1)
        counts += others
        learned, even = counts / counts.sum(axis=0), others / (len(cast) - 1)
        return MarkovChain((1 - EVEN_SHARE) * learned + EVEN_SHARE * even, cast)

    def reply_rank(self) -> Vector:
        """PageRank, with each answer as a link to the person answered."""
        given = self.answers.sum(axis=1).clip(1)
        return pagerank(csc_array(self.answers.T @ diags_array(1 / given)), damping=0.85)

    def pairs(self, limit: int, speaker: int | None = None) -> list[Pair]:
        """Those who answer each other more than their talkativeness explains, strongest evidence first."""
        from scipy.special import gammainc

        both_ways = self.answers.minimum(self.answers.T) >= FEWEST_ANSWERS
        mutual = (self.answers + self.answers.T).multiply(both_ways).tocoo()
        keep = mutual.row < mutual.col
        if speaker is not None:
            keep &= (mutual.row == self.index[speaker]) | (mutual.col == self.index[speaker])
        first, second, seen = mutual.row[keep], mutual.col[keep], mutual.data[keep]
        giving, drawing = self._propensities()
        expected = giving[first] * drawing[second] + giving[second] * drawing[first]
        # A Poisson tail, on exchanges of two answers: one answer invites the next, so they are no
        # independent evidence. Bonferroni's correction allows for every pair that might have come up.
        luck = gammainc(seen / 2, expected / 2) * len(self.speakers) * (len(self.speakers) - 1) / 2
        evidence = seen * np.log(seen / expected) - seen + expected
        sound = np.flatnonzero(luck < FALSE_ALARMS)
        return [
            Pair(self.speakers[first[i]], self.speakers[second[i]], int(seen[i]), float(expected[i]))
            for i in sound[np.argsort(-evidence[sound], kind="stable")[:limit]]
        ]

    def _propensities(self) -> tuple[Vector, Vector]:
        """Factors whose products give everyone's totals of answers, given that nobody answers themselves."""
        given: Vector = self.answers.sum(axis=1)
        drawn: Vector = self.answers.sum(axis=0)
        drawing = np.ones(len(self.speakers))
        for _ in range(50):
            giving = given / (drawing.sum() - drawing).clip(1e-12)
            drawing = drawn / (giving.sum() - giving).clip(1e-12)
        return giving, drawing


class _HubChain(MarkovChain):
    """A chain in which some moves pass through a hidden last state.

    Written out, those moves link every closer with every opener: millions of entries in a large community.
    """

    def __init__(self, counts: Rates, labels: list[int]) -> None:
        self.labels = labels
        self._hub = len(labels)
        self._whole = MarkovChain.from_counts(counts)

    @cached_property
    def matrix(self) -> Rates:  # type: ignore[override]
        whole, hub = self._whole._graph, self._hub
        return csc_array(whole[:hub, :hub] + whole[:hub, hub:] @ whole[hub:, :hub])

    def probability(self, source: Any, target: Any) -> float:
        step, j, i = self._whole.probability, self._find(source), self._find(target)
        return step(j, i) + step(j, self._hub) * step(self._hub, i)

    def stationary(self) -> Vector:
        shares = self._whole.stationary()[:-1]
        return shares / float(shares.sum())

    def _leading_to(self, state: int) -> set[int]:
        return self._whole._leading_to(state)

    def _steps(self, state: int, count: int, rng: np.random.Generator) -> list[int]:
        hub, visited = self._hub, list[int]()
        while missing := count - len(visited):
            steps = self._whole._steps(state, missing, rng)
            visited += [i for i in steps if i != hub]
            state = steps[-1]
        return visited
