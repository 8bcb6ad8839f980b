"""Sequences of tokens as one array of numbers, on which every text model stands."""

from __future__ import annotations

import random
import struct
import sys
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain, count, islice, repeat
from typing import Any, Generic, TypeVar

import numpy as np

from core.chain import Seed
from core.table import BLOCK, Ints, Random, Table, pack, view

Token = TypeVar("Token", bound=Hashable)

EDGE: Any = object()  # token 0, which stands before and after every sequence


def uniforms(rng: Seed) -> Random:
    """A function that draws from [0, 1), many times faster than a NumPy call for each number."""
    if rng is None:
        return random.random
    blocks = map(np.random.default_rng(rng).random, repeat(32))
    return chain.from_iterable(map(np.ndarray.tolist, blocks)).__next__


class Index(Generic[Token]):
    """`tokens` holds every sequence by number, each closed by a 0; `vocabulary` spells the numbers.

    A sequence is known by its start in `tokens`. A hidden one keeps its place there, but is in no
    table and no count. Tables are built on first use, and from then on patched at every change.
    """

    def __init__(self, sequences: Iterable[Iterable[Token]] = ()) -> None:
        self.tokens = array("i", [0])
        self.vocabulary: list[Token] = [EDGE]
        self._live = bytearray(1)
        self._tables: dict[int, Table] = {}
        self._counts: array[int] | None = None
        self._spelling = 0  # the bytes of the vocabulary as far as `_measured`
        self._measured = 0
        self.extend(sequences)
        del self.ids  # as large as all the rest, and a model that only draws never asks for it again

    @cached_property
    def ids(self) -> defaultdict[Token, int]:
        """Each token's number. Read it with `get`: to index it with a new token numbers that token."""
        return defaultdict(count(len(self.vocabulary)).__next__, zip(self.vocabulary, count()))

    @property
    def counts(self) -> array[int]:
        """How often each token is used; for 0, the number of sequences."""
        if self._counts is None:
            tokens, live, size = view(self.tokens), np.frombuffer(self._live, bool), len(self.vocabulary)
            blocks = (slice(first, first + BLOCK) for first in range(0, len(tokens), BLOCK))
            self._counts = pack(
                reduce(np.add, (np.bincount(tokens[b][live[b]], minlength=size) for b in blocks))
            )
        return self._counts

    @property
    def nbytes(self) -> int:
        self._spelling += sum(map(sys.getsizeof, self.vocabulary[self._measured :]))
        self._measured = len(self.vocabulary)
        vocabulary = self._spelling + 48 * len(self.vocabulary) + sys.getsizeof(self.ids)
        return 5 * len(self.tokens) + vocabulary + sum(table.nbytes for table in self._tables.values())

    def table(self, order: int) -> Table:
        if order not in self._tables:
            if order < 1:
                raise ValueError("The order must be at least 1.")
            self._tables[order] = Table(self.tokens, self._live, order)
        return self._tables[order]

    def extend(self, sequences: Iterable[Iterable[Token]]) -> None:
        """Append sequences, leaving out empty ones."""
        ids, first = self.ids, len(self.tokens)
        number = ids.__getitem__
        numbers = [0]
        for sequence in sequences:
            numbers += map(number, sequence)
            if numbers[-1]:
                numbers.append(0)
                if len(numbers) > 50_000:
                    self._append(numbers)
        self._append(numbers)
        self.vocabulary += [*islice(reversed(ids), len(ids) - len(self.vocabulary))][::-1]
        for table in self._tables.values():
            table.insert(range(first, len(self.tokens)))
        if self._counts is not None:
            self._counts.extend(repeat(0, len(ids) - len(self._counts)))
            for token in self.tokens[first:]:
                self._counts[token] += 1

    def starts(self, first: int = 1) -> Ints:
        """Where each sequence begins, hidden or not, from the one at `first` on."""
        starts: Ints = np.flatnonzero(view(self.tokens)[first - 1 : -1] == 0) + first
        return starts

    def hide(self, start: int) -> None:
        span = range(start, self.tokens.index(0, start) + 1)
        self._live[span.start : span.stop] = bytes(len(span))
        for table in self._tables.values():
            table.delete(span)
        if self._counts is not None:
            for position in span:
                self._counts[self.tokens[position]] -= 1

    def show_only(self, starts: Ints) -> None:
        """Hide all other sequences, and drop what was derived: for changes too large to patch."""
        self._tables, self._counts = {}, None
        if len(starts):
            every = self.starts()
            shown = np.zeros(len(self.tokens), bool)
            shown[starts] = True
            self._live[1:] = shown[every].repeat(np.diff(every, append=len(self.tokens))).tobytes()
        else:
            self._live = bytearray(len(self.tokens))

    def places(self, phrase: Sequence[Sequence[int]]) -> Ints:
        """Where a phrase begins. Each of its tokens is given as the numbers that may stand there."""
        counts, table = self.counts, self.table(1)
        rarest = min(range(len(phrase)), key=lambda i: sum(counts[token] for token in phrase[i]))
        after = [table.positions(table.find([token])) for token in phrase[rarest]]
        places: Ints = np.concatenate([np.empty(0, np.intc), *after]) - 1 - rarest
        for i, choices in enumerate(phrase):
            if i != rarest:
                places = places[np.isin(view(self.tokens).take(places + i, mode="clip"), choices)]
        return places

    def _append(self, numbers: list[int]) -> None:
        """Move all but the leading 0 of `numbers` into `tokens`."""
        self.tokens.frombytes(struct.Struct(f"{len(numbers)}i").pack(*numbers)[4:])
        self._live += b"\1" * (len(numbers) - 1)
        del numbers[1:]
