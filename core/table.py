"""The positions of a text, grouped by the tokens that come just before them."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import floor
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Ints: TypeAlias = "NDArray[np.integer[Any]]"
Random: TypeAlias = Callable[[], float]

NO_RUN = 0  # always empty: the run of every context that the text does not have
BLOCK = 1 << 19  # positions at a time, where all at once would need as much memory as the table


def view(numbers: array[int]) -> Ints:
    """The same memory for NumPy. Never keep it: the array cannot grow while a view lives."""
    return np.frombuffer(numbers, numbers.typecode)


def pack(numbers: Ints) -> array[int]:
    """A copy for Python loops, which read an array several times faster than an ndarray."""
    packed = array("i")
    packed.frombytes(np.ascontiguousarray(numbers, np.intc).view(np.uint8).data)
    return packed


@cache
def copy_length(tokens: int) -> int:
    """How many of a line's tokens, found in a row in one message, make it a near copy."""
    return min(15, round(0.7 * tokens), tokens - 1) + 1


class Table:
    """A Markov chain of one order, without a single probability.

    A position's context is the `order` tokens before it, cut short at the 0 that opens its sequence.
    Positions with one context form a run: `slots[start[r]:][:size[r]]`, where `r = run[position]`.
    To pick one of them uniformly and read the token there is an exact draw from the chain.
    """

    def __init__(self, tokens: array[int], live: bytearray, order: int) -> None:
        self.tokens, self.order = tokens, order
        slots, fresh = _sort(view(tokens), np.frombuffer(live, bool), order)
        bounds = np.concatenate(([0], np.flatnonzero(fresh), [len(slots)]), dtype=np.intc)
        self.start, self.size = pack(bounds[:-1]), pack(bounds[1:] - bounds[:-1])
        self.slots = pack(slots)
        del slots, bounds
        self.run = array("i", [NO_RUN]) * len(tokens)
        runs = 0
        for first in range(0, len(fresh), BLOCK):
            block = slice(first, first + BLOCK)
            numbers = fresh[block].cumsum(dtype=np.intc) + runs
            view(self.run)[view(self.slots)[block]] = numbers
            runs = numbers[-1]
        self._sorted = len(self.start)  # the runs before this one are in the order of their contexts
        self._later: dict[tuple[int, ...], int] = {}  # the others, by context
        self._room: dict[int, int] = {}  # the capacity of each run that has had to move
        self.opening = self._make([0])

    @property
    def nbytes(self) -> int:
        numbers = len(self.run) + len(self.slots) + 2 * len(self.start)
        return 4 * numbers + 180 * len(self._later) + 100 * len(self._room)

    def find(self, context: Sequence[int]) -> int:
        """The run after `context`, which is `order` tokens or begins with 0."""
        tokens, slots, start, length = self.tokens, self.slots, self.start, len(context)

        def key(run: int) -> array[int]:
            # Even a run that has been emptied keeps one old position, and so its place in the order.
            end = slots[start[run]]
            return tokens[end - 1 : end - 1 - length if end > length else None : -1]

        wanted = array("i", context[::-1])
        run = bisect_left(range(self._sorted), wanted, 1, key=key)
        return run if run < self._sorted and key(run) == wanted else self._later.get(tuple(context), NO_RUN)

    def context(self, position: int) -> list[int]:
        context = self.tokens[max(position - self.order, 0) : position].tolist()
        while 0 in context[1:]:
            del context[0]
        return context

    def positions(self, run: int) -> Ints:
        start = self.start[run]
        return view(self.slots[start : start + self.size[run]])

    def walk(self, random: Random) -> list[int]:
        """Draw one sequence, as the position of each of its tokens. The text must not be empty."""
        tokens, run, start, size, slots = self.tokens, self.run, self.start, self.size, self.slots
        position = slots[start[self.opening] + floor(random() * size[self.opening])]
        path = []
        while tokens[position]:
            path.append(position)
            position += 1
            here = run[position]
            if (choices := size[here]) > 1:
                position = slots[start[here] + floor(random() * choices)]
        return path

    def shares(self, line: Sequence[int], runs: Sequence[int], length: int) -> bool:
        """Whether `length` tokens of `line`, no fewer than the order, stand in a row in the text.

        `runs[i]` is the run after `line[:i + 1]`. Wherever a stretch stands, so does its rarest context.
        """
        tokens, size, order, count = self.tokens, self.size, self.order, len(line)
        first, last = 0, count - length
        while first <= last:
            low = min(last, first + (length - order + 1) // 2) + order - 1
            rarest = min(runs[low : first + length], key=size.__getitem__)
            anchor = runs.index(rarest, low)
            start = self.start[rarest]
            for position in self.slots[start : start + size[rarest]]:
                offset = position - anchor - 1
                left, right = anchor - order, anchor + 1
                while left >= 0 and tokens[offset + left] == line[left]:
                    left -= 1
                while right < count and tokens[offset + right] == line[right]:
                    right += 1
                if right - left > length:
                    return True
            first = anchor - order + 2
        return False

    def insert(self, positions: Iterable[int]) -> None:
        """Take in the positions that were just appended to the text."""
        slots, start, size = self.slots, self.start, self.size
        for position in positions:
            run = self._make(self.context(position))
            count = size[run]
            if count >= self._room.get(run, 0):
                spare = count // 4 + 1
                self._room[run] = count + spare
                moved = slots[start[run] : start[run] + count] + array("i", [0]) * spare
                start[run] = len(slots)
                slots += moved
            slots[start[run] + count] = position
            size[run] += 1
            self.run.append(run)

    def delete(self, positions: Iterable[int]) -> None:
        slots = self.slots
        for position in positions:
            run = self.run[position]
            end = self.start[run] + self.size[run]
            slot = bisect_left(slots, position, self.start[run], end)
            slots[slot : end - 1] = slots[slot + 1 : end]
            self.size[run] -= 1

    def _make(self, context: list[int]) -> int:
        """The run after `context`, new and empty if there was none."""
        run = self.find(context)
        if run == NO_RUN:
            run = self._later[tuple(context)] = len(self.start)
            self.start.append(0)
            self.size.append(0)
        return run


def _sort(tokens: Ints, live: NDArray[np.bool_], order: int) -> tuple[Ints, NDArray[np.bool_]]:
    """The live positions by context, nearest token first, then by position; and where each run begins."""
    token_bits, position_bits = int(tokens.max()).bit_length(), len(tokens).bit_length()
    keys = np.zeros(len(tokens), np.uint64)
    column = np.ones(len(tokens), np.uint32)
    bits = 0
    for depth in range(1, order + 1):
        if bits + token_bits > 64:
            keys, bits = _ranks(keys), position_bits
        # Once a context has met the 0 before its sequence, it goes on in zeros.
        np.multiply(column[depth:] != 0, tokens[:-depth], out=column[depth:], casting="unsafe")
        column[:depth] = 0
        keys <<= token_bits
        keys |= column
        bits += token_bits
    del column
    if bits + position_bits > 64:
        keys = _ranks(keys)
    # Sorting the positions as the low bits of their keys is several times faster than argsort.
    keys <<= position_bits
    keys |= np.arange(len(tokens), dtype=np.uint32)
    keys[~live] = 2**64 - 1  # to the end, without a copy
    keys.sort()
    keys = keys[: np.count_nonzero(live)]
    slots = keys.astype(np.uint32)
    slots &= (1 << position_bits) - 1
    keys >>= position_bits
    fresh = np.ones(len(keys), bool)
    fresh[1:] = keys[1:] != keys[:-1]
    return slots.view(np.intc), fresh


def _ranks(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Smaller keys in the same order."""
    return np.unique(keys, return_inverse=True)[1].view(np.uint64)
