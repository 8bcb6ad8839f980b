"""A chain of any order over any tokens, which learns one sequence at a time."""

from collections.abc import Hashable, Iterable, Sequence
from threading import Lock
from typing import Any

from core.chain import Seed
from core.errors import NothingNew
from core.index import EDGE, Index, uniforms
from core.table import view


class NGramChain:
    """Safe to use from several threads. `NGramChain.EDGE` stands before and after every sequence.

    >>> grams = NGramChain(order=1)
    >>> grams.add(["I", "am", "Sam"])
    >>> grams.probability(NGramChain.EDGE, ["Sam"])
    1.0
    """

    EDGE = EDGE

    def __init__(self, order: int = 1) -> None:
        if order < 1:
            raise ValueError("The order must be at least 1.")
        self.order = order
        self._index: Index[Hashable] = Index()
        self._lock = Lock()

    def add(self, sequence: Iterable[Hashable]) -> None:
        """Learn one sequence."""
        tokens = list(sequence)
        if EDGE in set(tokens):  # which also refuses unhashable tokens before anything has changed
            raise ValueError("EDGE is added around every sequence, and cannot be part of one.")
        with self._lock:
            self._index.extend([tokens])

    def probability(self, token: Hashable, context: Sequence[Hashable]) -> float:
        """The probability of `token` after the `order` tokens of `context`; 0 if they were never seen."""
        if len(context) != self.order:
            raise ValueError(f"The context must be {self.order} tokens, like the order, not {len(context)}.")
        with self._lock:
            ids, table = self._index.ids, self._index.table(self.order)
            numbers = [ids.get(item, -1) for item in context]
            while numbers[:2] == [0, 0]:
                del numbers[0]
            if 0 in numbers[1:]:
                return 0.0
            following = view(table.tokens)[table.positions(table.find(numbers))]
            return float((following == ids.get(token, -1)).mean()) if len(following) else 0.0

    def generate(self, *, rng: Seed = None) -> list[Any]:
        """Draw one sequence."""
        with self._lock:
            index, table = self._index, self._index.table(self.order)
            if not table.size[table.opening]:
                raise NothingNew
            return [index.vocabulary[index.tokens[position]] for position in table.walk(uniforms(rng))]
