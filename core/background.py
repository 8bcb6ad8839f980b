"""How a whole community writes: the yardstick for what is fluent, and for what is someone's own."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from core.chain import Vector
from core.index import Index
from core.table import Ints, view
from core.tokens import fold, split_words
from core.voice import Voice

MIX = np.uint64(0x9E3779B97F4A7C15)


class Background:
    """Counts of words, pairs and triples. It never changes, so threads may share it."""

    SAMPLE = 30_000  # messages are plenty

    def __init__(self, texts: Sequence[str]) -> None:
        index = Index(map(split_words, dict.fromkeys(texts)))
        self._ids = index.ids
        self._counts = np.append(view(index.counts), 0)  # the last is for every unknown word
        self.words = len(index.tokens)
        self._bits = self.words.bit_length() + 1
        self._grams = [
            np.bincount(b, minlength=1 << self._bits).astype(np.int32)
            for b in self._buckets(view(index.tokens))
        ]
        self.nbytes = index.nbytes

    def numbers(self, words: Sequence[str]) -> Ints:
        return np.fromiter(map(self._ids.get, words, repeat(-1)), np.int64, len(words))

    def counts(self, numbers: Ints) -> Ints:
        return self._counts[numbers]

    def fluency(self, numbers: Ints) -> Vector:
        counts = self._counts[numbers].astype(float)
        odds = (counts + 0.5) / (self.words + 1)
        for grams, buckets in zip(self._grams, self._buckets(numbers), strict=True):
            before = np.roll(counts, 1)
            counts = np.minimum(grams[buckets], np.minimum(before, counts))
            odds = (np.maximum(counts - 0.9, 0) + (5 + 0.3 * before) * odds) / (1.3 * before + 5)
        return np.log(odds)

    def _buckets(self, numbers: Ints) -> list[Ints]:
        own = (numbers + 2).astype(np.uint64)
        mixed, buckets = own * MIX, []
        for _ in range(2):
            mixed = (np.roll(mixed ^ (mixed >> 29), 1) + own) * MIX
            buckets.append((mixed >> (64 - self._bits)).view(np.int64))
        return buckets


def typical_words(voice: Voice, background: Background, limit: int) -> list[tuple[str, float]]:
    """The words that most set a voice apart, each with how many times more often it uses them."""
    words, counts = voice.index.vocabulary, view(voice.index.counts).copy()
    used = np.flatnonzero(counts[1:] >= 2) + 1
    own, spelled = counts[used], [words[token] for token in used.tolist()]
    expected = (background.counts(background.numbers(spelled)) + 1) / background.words * counts.sum()
    times = own / expected
    found: dict[str, tuple[str, float]] = {}
    for i in np.argsort(-np.sqrt(own) * np.log(times), kind="stable").tolist():
        if len(found) >= limit or times[i] <= 1:
            break
        if any(map(str.isalpha, spelled[i])):
            found.setdefault(fold(spelled[i]), (spelled[i], float(times[i])))
    return sorted(found.values(), key=lambda item: -item[1])
