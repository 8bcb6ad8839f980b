"""Guessing who wrote a text, from how often each speaker uses its runs of up to five characters.

The model is nothing but counts, so a message comes out again exactly, with no training to redo.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from core.tokens import fold, split_words

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

ORDER = 5
BITS = 12  # for each character of a run, so that a run is one number
LONGEST = 1000  # characters read of one text
BATCH = 20_000  # messages
CLUES = 3

# Fitted by maximum likelihood to held-out messages of public chat logs, with much and with little data.
BACKOFF = 20
CHAIN_WEIGHT, HABIT_WEIGHT, BULK_WEIGHT, PRIOR_WEIGHT = 0.75, 0.15, 0.1, 0.85


class Guess(NamedTuple):
    speaker: int
    probability: float
    words: list[str]  # of the text: those that the speaker has used and that point to them most


class Attributor:
    """Learns and unlearns messages by id. Not safe from several threads."""

    worn = False

    def __init__(self) -> None:
        self._ids = self._speakers = np.empty(0, np.int64)
        self._texts = np.empty(0, object)
        self._text_bytes = 0
        self._added: dict[int, tuple[int, str]] = {}
        self._removed: list[int] = []
        self._profiles: defaultdict[int, _Profile] = defaultdict(_Profile)

    def update(self, added: Mapping[int, tuple[int, str]], removed: Iterable[int] = ()) -> None:
        """Remove messages by id, then add or replace others, each as its speaker and text."""
        for key in removed:
            self._added.pop(key, None)
            self._removed.append(key)
        self._added |= added
        if self._removed or len(self._added) >= BATCH:  # what is removed leaves memory at once
            self.prepare()

    def prepare(self) -> None:
        """Count the changes so far. It touches every table, so it pays to do many at once."""
        added, removed, self._added, self._removed = self._added, self._removed, {}, []
        if not (added or removed):
            return
        gone = np.isin(self._ids, np.array([*removed, *added], np.int64))
        ids = np.fromiter(added, np.int64)
        speakers = np.fromiter((speaker for speaker, _ in added.values()), np.int64)
        texts = np.fromiter((_tidy(text) for _, text in added.values()), object)
        self._count(self._speakers[gone], self._texts[gone], -1)
        self._count(speakers, texts, +1)
        self._ids = np.concatenate([self._ids[~gone], ids])
        self._speakers = np.concatenate([self._speakers[~gone], speakers])
        self._texts = np.concatenate([self._texts[~gone], texts])

    @property
    def nbytes(self) -> int:
        tables = sum(profile.runs.nbytes + profile.before.nbytes for profile in self._profiles.values())
        return tables + self._text_bytes + 24 * len(self._ids)

    def guess(self, text: str, limit: int = 5) -> list[Guess]:
        """The likeliest speakers first; none if nobody has used any word of the text."""
        self.prepare()
        text, speakers = _tidy(text), sorted(self._profiles)
        if not speakers:
            return []
        profiles = [self._profiles[speaker] for speaker in speakers]
        counts = _counts(text, profiles)
        spans = [(span, used) for span in _word_spans(text) if (used := _used(span, counts)).any()]
        if not spans:
            return [] if text == text.lower() else self.guess(text.lower(), limit)

        sizes = np.array([profile.before[-1] for profile in profiles], float)
        evidence = _evidence(counts, sizes)
        # Neighbouring runs repeat each other's evidence, so certainty grows only with the root of the length.
        scores = evidence.sum(axis=0) / np.sqrt(len(evidence)) + PRIOR_WEIGHT * np.log(counts[0, 0])
        sureness = (sizes.mean() / 100_000) ** 0.1  # the more it has read, the less a lead is luck
        odds = np.exp(sureness * (scores - scores.max()))
        lead = evidence - evidence.mean(axis=1, keepdims=True)
        guesses = []
        for who in np.argsort(-scores, kind="stable")[:limit]:
            clues = {text[a:b]: lead[a : b + 1, who].sum() for (a, b), used in spans if used[who]}
            words = sorted((word for word in clues if clues[word] > 1), key=lambda word: -clues[word])
            guesses.append(Guess(speakers[who], float(odds[who] / odds.sum()), words[:CLUES]))
        return guesses

    def _count(self, speakers: Ints, texts: NDArray[np.object_], sign: int) -> None:
        self._text_bytes += sign * sum(map(sys.getsizeof, texts))
        for speaker in np.unique(speakers).tolist():
            self._profiles[speaker].add(_runs(texts[speakers == speaker]), sign)
            if not len(self._profiles[speaker].runs):
                del self._profiles[speaker]


class _Profile:
    """One speaker's distinct runs in order, and how many uses come before each.

    The runs that begin alike are neighbours, so the same table counts the shorter runs too.
    """

    def __init__(self) -> None:
        self.runs = np.empty(0, np.int64)
        self.before = np.zeros(1, np.int32)

    def add(self, runs: Ints, sign: int) -> None:
        runs, change = np.unique(runs, return_counts=True)
        places, uses = self.runs.searchsorted(runs), np.diff(self.before)
        known = places < len(uses)
        known[known] = self.runs[places[known]] == runs[known]
        uses[places[known]] += sign * change[known]
        uses = np.insert(uses, places[~known], change[~known])
        self.runs = np.insert(self.runs, places[~known], runs[~known])[uses > 0]
        self.before = np.cumulative_sum(uses[uses > 0], dtype=np.int32, include_initial=True)


def _tidy(text: str) -> str:
    return text[:LONGEST].replace("\0", " ")


def _runs(texts: Iterable[str]) -> Ints:
    """The run that begins at each character. A 0 stands before each text, and fills a run past its end."""
    joined = "\0".join(["", *texts]) + "\0" * (ORDER - 1)
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<i4")
    if not joined.isascii():
        codes = np.where(codes < 128, codes, 128 + codes % (2**BITS - 128))
    size = len(codes) - ORDER + 1
    runs, going = codes[:size].astype(np.int64), np.ones(size, dtype=bool)
    for offset in range(1, ORDER):
        following = codes[offset : offset + size]
        going &= following != 0
        runs <<= BITS
        runs |= following * going
    return runs


def _counts(text: str, profiles: list[_Profile]) -> Floats:
    """Entry (n, i, s): how often speaker s has used the n + 1 characters from place i of the text.

    Place 0 is its beginning and the last is its end, so the text's own characters count from 1.
    """
    runs = _runs([text, ""])
    spare = BITS * np.arange(ORDER)[::-1, None]
    bounds = np.array([runs >> spare, (runs >> spare) + 1]) << spare
    edges = np.stack([profile.before[profile.runs.searchsorted(bounds)] for profile in profiles], axis=-1)
    within = np.add.outer(np.arange(ORDER), np.arange(len(runs))) < len(runs)
    return np.asarray((edges[1] - edges[0]) * within[..., None], float)


def _evidence(counts: Floats, sizes: Floats) -> Floats:
    """Entry (i, s): how much place i speaks for speaker s. Two views that err differently are added up."""
    # Each speaker's Markov chain on characters, in which a rare context leans on a shorter one.
    chain = (counts[0] + 0.1) / (sizes + 10)
    for n in range(1, min(ORDER, len(chain))):
        chain[n:] = (counts[n, :-n] + BACKOFF * chain[n:]) / (counts[n - 1, :-n] + BACKOFF)
    # Whose habit each run is. This is bounded, so that no single run decides.
    rates = np.sqrt(counts[1:] / (sizes / sizes.sum()))
    habit = (rates / (rates.mean(axis=-1, keepdims=True) + 1)).sum(axis=0)
    # Whoever has written more has seen more of any text, which is no sign of having written it.
    return np.asarray(CHAIN_WEIGHT * np.log(chain) + HABIT_WEIGHT * habit - BULK_WEIGHT * np.log(sizes))


def _word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each word starts and ends, without the punctuation around it."""
    end = 0
    for word in filter(str.strip, split_words(text)):
        start = text.index(word, end)
        end = start + len(word)
        inset = word.lower().find(fold(word))
        yield (start + inset, min(end, start + inset + len(fold(word)))) if inset >= 0 else (start, end)


def _used(span: tuple[int, int], counts: Floats) -> NDArray[np.bool_]:
    """Which speakers have used every run of the word at `span`."""
    start, end = span
    length = min(ORDER, end - start)
    return np.asarray(counts[length - 1, start + 1 : end + 2 - length].all(axis=0))
