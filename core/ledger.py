"""Which message is where in an index, so that any of them can be taken out again."""

from array import array
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from core.index import Index
from core.table import Ints, view

COPIES = 3  # of one text that count, so that spam cannot take a voice over
GONE = -1  # in place of the hash of a removed message; no hash is -1


class Ledger:
    """A row for each message, in flat arrays: dictionaries would weigh as much as the text.

    Of the messages with one text, the first COPIES are shown in the index and the others hidden.
    A small change patches the index. After a large one, it is put right when it is next read.
    """

    def __init__(self, split: Callable[[str], list[str]]) -> None:
        self.messages = self.tokens = 0
        self.wear = 0  # tokens patched in or left behind
        self._split = split
        self._index: Index[str] = Index()
        self._ids, self._hashes, self._starts = array("q"), array("q"), array("q")
        self._settled = False

    @property
    def index(self) -> Index[str]:
        if not self._settled:
            self._index.show_only(self._first_copies())
            self._settled = True
        return self._index

    @property
    def nbytes(self) -> int:
        return self._index.nbytes + 24 * len(self._ids)

    def update(self, added: Mapping[int, str], removed: Iterable[int]) -> None:
        rows = self._rows(np.array([*removed, *added], np.int64)).tolist()
        texts = {key: text for key, text in added.items() if text and not text.isspace()}
        if self._settled and (not self._ids or len(rows) + len(texts) > 20 + self.messages // 2000):
            self._index.show_only(np.empty(0, int))
            self._settled = False
        for row in rows:
            self._remove(row)
        self._add(texts)

    def _rows(self, ids: Ints) -> Ints:
        """The rows of those of `ids` that are here."""
        if not len(ids):
            return ids
        known = view(self._ids)
        rows = np.flatnonzero((known >= ids.min()) & (known <= ids.max()))
        return rows.compress(np.isin(known[rows], ids) & (view(self._hashes)[rows] != GONE))

    def _twins(self, row: int) -> list[int]:
        return np.flatnonzero(view(self._hashes) == self._hashes[row]).tolist()

    def _first_copies(self) -> Ints:
        """The starts of the messages to show."""
        rows = view(self._hashes).argsort(kind="stable")
        hashes = view(self._hashes)[rows]
        shown = hashes != GONE
        shown[COPIES:] &= hashes[COPIES:] != hashes[:-COPIES]
        return view(self._starts).take(rows.compress(shown))

    def _remove(self, row: int) -> None:
        start = self._starts[row]
        if self._settled and row in (twins := self._twins(row))[:COPIES]:
            if len(twins) > COPIES:
                self._starts[twins[COPIES]] = start  # the first hidden copy inherits the shown tokens
            else:
                self._index.hide(start)
        self._hashes[row] = GONE
        length = self._index.tokens.index(0, start) - start
        self.messages -= 1
        self.tokens -= length
        self.wear += length

    def _add(self, texts: Mapping[int, str]) -> None:
        index, first, rows = self._index, len(self._index.tokens), len(self._ids)
        index.extend(map(self._split, texts.values()))
        self._ids.fromlist(list(texts))
        self._hashes.fromlist(list(map(hash, texts.values())))
        self._starts.frombytes(index.starts(first).astype(np.int64).tobytes())
        self.messages += len(texts)
        self.tokens += len(index.tokens) - first - len(texts)
        if self._settled:
            self.wear += len(index.tokens) - first
            for row in range(rows, len(self._ids)):
                if row not in self._twins(row)[:COPIES]:
                    index.hide(self._starts[row])
