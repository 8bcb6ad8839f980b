"""Looking words up as people type them: in any case, without punctuation, or unfinished."""

import sys
from array import array
from bisect import bisect
from itertools import accumulate

from core.index import Index
from core.tokens import GAP, fold, is_unspaced


class Lexicon:
    """An index's vocabulary, folded, a word a line. One string is a tenth the size of a dictionary."""

    def __init__(self, index: Index[str]) -> None:
        self._index = index
        self._lines = "\n"
        self._ends = array("q", [0])  # the line break after each token

    @property
    def nbytes(self) -> int:
        return sys.getsizeof(self._lines) + sys.getsizeof(self._ends)

    def spellings(self, word: str) -> list[int]:
        """The tokens in use that `word` could mean, commonest first."""
        return self._search(f"\n{fold(word)}\n")

    def beginning(self, prefix: str) -> list[int]:
        return self._search(f"\n{fold(prefix)}")

    def around(self, word: str) -> list[int]:
        """The tokens that hold `word`, for scripts in which a word's ends are a guess."""
        return self._search(fold(word)) if is_unspaced(word) and word != GAP else []

    def _search(self, needle: str) -> list[int]:
        if new := [fold(word) for word in self._index.vocabulary[len(self._ends) :]]:
            self._lines += "\n".join(new) + "\n"
            self._ends.extend(accumulate((len(word) + 1 for word in new), initial=self._ends.pop()))
        counts, words, found = self._index.counts, self._index.vocabulary, []
        at = self._lines.find(needle)
        while at >= 0:
            token = bisect(self._ends, at)
            if counts[token]:
                found.append(token)
            at = self._lines.find(needle, self._ends[token])
        return sorted(found, key=lambda token: (-counts[token], words[token]))
