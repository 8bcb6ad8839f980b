"""The Markov chain of a text, and sentences drawn from it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from core.chain import MarkovChain, Matrix, Seed, Vector
from core.errors import NothingNew
from core.index import Index, uniforms
from core.table import Ints, Random, copy_length, view
from core.tokens import START, STOP, Unit, label, tokenizer

TRIES = 500  # at each order, before a novel sentence is given up
LONGEST_PARAGRAPH = 50  # sentences


class TextChain(MarkovChain):
    """An index read as a chain from START to STOP, whose matrix is built only if it is asked for.

    Above order 1, a state's label is its tokens with spaces between them: `$tart I`, then `I am`.
    """

    def __init__(self, index: Index[str], order: int) -> None:
        self.order = order
        self._text, self._table = index, index.table(order)
        if not self._table.size[self._table.opening]:
            raise ValueError("The text has no words; give at least one sentence.")

    @cached_property
    def labels(self) -> list[Any]:  # type: ignore[override]
        table, names = self._table, [START, *map(label, self._text.vocabulary[1:])]
        ends = view(table.slots)[view(table.start)[self._runs]]
        if self.order == 1:
            return [*map(names.__getitem__, view(table.tokens)[ends - 1].tolist()), STOP]
        return [*(" ".join(names[token] for token in table.context(end)) for end in ends.tolist()), STOP]

    @cached_property
    def matrix(self) -> Matrix:  # type: ignore[override]
        from scipy.sparse import csc_array

        table, stop = self._table, len(self._runs)
        sizes = view(table.size)[self._runs]
        sources = np.arange(stop).repeat(sizes)
        slots = np.arange(len(sources)) + (view(table.start)[self._runs] - sizes.cumsum() + sizes)[sources]
        targets = self._targets(view(table.slots)[slots])
        moves = np.append(targets, stop), np.append(sources, stop)
        matrix = csc_array((np.ones(len(sources) + 1), moves), shape=(stop + 1, stop + 1))
        matrix.data /= np.append(sizes, 1).repeat(np.diff(matrix.indptr))
        return matrix

    @cached_property
    def _runs(self) -> Ints:
        """The run of each state but STOP, in ascending order."""
        return np.flatnonzero(view(self._table.size))

    def _targets(self, positions: Ints) -> Ints:
        """The state that reading the token at each position leads to."""
        table = self._table
        runs = view(table.run).take(positions + 1, mode="clip")
        return np.where(view(table.tokens)[positions], self._runs.searchsorted(runs), len(self._runs))

    def _column(self, state: int) -> tuple[Ints, Vector]:
        if state == len(self._runs):
            return np.array([state]), np.ones(1)
        positions = self._table.positions(self._runs[state])
        targets, counts = np.unique(self._targets(positions), return_counts=True)
        return targets, counts / len(positions)


class SentenceGenerator(TextChain):
    """Learns a UTF-8 file with one sentence a line. A blank line ends a paragraph.

    >>> SentenceGenerator.from_lines(["I am Sam", "Sam I am"]).probability("am", "Sam")
    0.5
    """

    def __init__(self, filename: str | PathLike[str], order: int = 1, unit: Unit = "words") -> None:
        with Path(filename).open(encoding="utf-8-sig") as file:
            self._learn(list(file), order, unit)

    @classmethod
    def from_lines(cls, lines: Iterable[str], order: int = 1, unit: Unit = "words") -> Self:
        """Learn the lines as given, with no filter and no deduplication."""
        generator = cls.__new__(cls)
        generator._learn(list(lines), order, unit)
        return generator

    def babble(self, *, novel: bool = False, rng: Seed = None) -> str:
        """One exact draw from the chain, or with `novel` a sentence that is no near copy of a learned one.

        That lowers the order where the text is too thin, and raises NothingNew if order 1 fails as well.
        """
        if novel:
            return self._novel(uniforms(rng))
        tokens, words = self._text.tokens, self._text.vocabulary
        return self._join([words[tokens[position]] for position in self._table.walk(uniforms(rng))])

    def paragraph(self, *, novel: bool = False, rng: Seed = None) -> str:
        """Sentences, each of which is the last as often as a learned one ends its paragraph."""
        generator = np.random.default_rng(rng)
        count = min(generator.geometric(self._paragraph_end), LONGEST_PARAGRAPH)
        return " ".join(self.babble(novel=novel, rng=generator) for _ in range(count))

    def _learn(self, lines: list[str], order: int, unit: Unit) -> None:
        split, self._join, *_ = tokenizer(unit)
        super().__init__(Index(map(split, lines)), order)
        filled = bytes(map(bool, map(str.strip, lines))) + b"\0"
        self._paragraph_end = filled.count(b"\1\0") / filled.count(1)

    def _novel(self, random: Random) -> str:
        tokens, words = self._text.tokens, self._text.vocabulary
        for order in range(self.order, 0, -1):
            table = self._text.table(order)
            run = table.run
            for _ in range(TRIES):
                path = table.walk(random)
                length = copy_length(len(path))
                # A walk copies its order and one more at every step, and all that it read with no jump.
                if length <= order + 1 or path[length - 1] - path[0] == length - 1:
                    continue
                line = [tokens[position] for position in path]
                if not table.shares(line, [run[position + 1] for position in path], length):
                    return self._join([words[token] for token in line])
        raise NothingNew
