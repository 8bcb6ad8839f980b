"""How a whole community writes: the yardstick for what is fluent, and for what is someone's own."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from math import log, sqrt

import numpy as np

from core.index import Index
from core.table import Ints, view
from core.tokens import fold, split_words
from core.voice import Voice

MIX = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which spreads numbers evenly


class Background:
    """Counts of a community's words, pairs and triples. It never changes, so threads may share it.

    Pairs and triples are counted by hash, in tables a few times the size of the text: a rare collision
    only nudges a draft's rank.
    """

    SAMPLE = 20_000  # messages; more rank no better

    def __init__(self, texts: Sequence[str]) -> None:
        index = Index(map(split_words, dict.fromkeys(texts)))
        self.words = len(index.tokens) - 1 - index.counts[0]
        self._ids = index.ids
        self._counts = np.append(view(index.counts), 0)  # the last is for every unknown word
        self._bits = self.words.bit_length() + 1
        self._grams = [
            np.bincount(buckets, minlength=1 << self._bits).clip(max=2**16 - 1).astype(np.uint16)
            for buckets in self._buckets(view(index.tokens))
        ]
        self.nbytes = index.nbytes - 5 * len(index.tokens) + sum(grams.nbytes for grams in self._grams)

    def counts(self, words: Sequence[str]) -> Ints:
        """Three rows: how often each word was seen, and the pair and the triple that end with it."""
        numbers = np.fromiter(map(self._ids.get, words, repeat(-1)), np.intp, len(words))
        rows = np.zeros((3, len(words)), np.intp)
        rows[0] = self._counts[numbers]
        for row, (grams, buckets) in enumerate(zip(self._grams, self._buckets(numbers), strict=True), 1):
            # Nothing is commoner than its parts, which undoes most collisions.
            rows[row, row:] = np.minimum(
                grams[buckets], np.minimum(rows[row - 1, row:], rows[row - 1, row - 1 : -1])
            )
        return rows

    def folded(self) -> Counter[str]:
        """Each word's count, whatever its case and punctuation."""
        return _folded(list(self._ids)[1:], self._counts[1:-1].tolist())

    def _buckets(self, numbers: Ints) -> Iterator[Ints]:
        """The hash of every pair, and then of every triple."""
        own = (numbers + 2).astype(np.uint64)
        mixed = own * MIX
        for before in (1, 2):
            mixed = ((mixed ^ (mixed >> 29))[:-1] + own[before:]) * MIX
            yield (mixed >> (64 - self._bits)).view(np.int64)


def typical_words(voice: Voice, background: Background, limit: int) -> list[tuple[str, float]]:
    """The words that most set a voice apart, each with how many times more often it uses them."""
    if not background.words or not voice.words:
        return []
    index, usual, scale = voice.index, background.folded(), voice.words / background.words
    own = _folded(index.vocabulary[1:], index.counts[1:])
    times = {
        word: count / (max(usual[word], 1) * scale)
        for word, count in own.items()
        if count > 1 and word[0].isalpha()
    }
    # Weighed by use, since the highest ratios belong to words that are simply rare or out of date.
    best = sorted(times, key=lambda word: (-sqrt(own[word]) * log(min(times[word], 8)), word))[:limit]
    return sorted(((word, times[word]) for word in best if times[word] > 1), key=lambda item: -item[1])


def _folded(words: Iterable[str], counts: Iterable[int]) -> Counter[str]:
    folded: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        folded[fold(word)] += count
    return folded
