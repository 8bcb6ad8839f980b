"""Telling names and words from keyboard mash, with a Markov chain on letters."""

import re
import string
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.chain import Vector

FEWEST_WORDS = 50
FALSE_ALARMS = 0.015  # the threshold flags at most this share of held-out words
LEAST_DOUBT = -2.0  # and only words for which mash is about seven times as likely, or more
FOLDS = 5
DISCOUNT = 0.9

# A word is spelled in these symbols: its edge, any digit, a to z, and the commonest other letters.
SYMBOLS = 64
_EDGE, _DIGIT, _A, _OTHER = 0, 1, 2, 28
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


class Verdict(NamedTuple):
    """The score is below zero for gibberish, and the higher the more word-like."""

    gibberish: bool
    score: float


class GibberishDetector:
    """Asks which explains a word better: the letters of the texts it learned, or fingers on a keyboard."""

    def __init__(self, texts: Iterable[str]) -> None:
        words = sorted(set(_words("\n".join(texts))))
        if len(words) < FEWEST_WORDS:
            raise ValueError(f"Judging takes at least {FEWEST_WORDS} different words, not {len(words)}.")
        codes = _code_points(words)
        uses = np.bincount(codes)
        uses[:128] = 0
        others = np.argsort(-uses, kind="stable")[: SYMBOLS - _OTHER - 1]
        self._others = others[uses[others] > 0]

        trigrams, word_of = self._trigrams(codes)
        fold_of = word_of % FOLDS
        counts = np.bincount(trigrams, minlength=SYMBOLS**3)
        scores = np.zeros(len(words))
        for fold in range(FOLDS):  # each word is scored by a model that has not seen it
            held_out = trigrams[fold_of == fold]
            model = _smooth(counts - np.bincount(held_out, minlength=SYMBOLS**3))
            scores[fold::FOLDS] = self._scores(model, held_out, word_of[fold_of == fold] // FOLDS)
        self._threshold = min(LEAST_DOUBT, float(np.quantile(scores, FALSE_ALARMS, method="lower")))
        self._model = _smooth(counts)

    @property
    def nbytes(self) -> int:
        return self._model.nbytes

    def judge(self, text: str) -> Verdict:
        """Judge a name or a word. Of several, the average counts. One or two letters always pass."""
        words = [word for word in _words(text) if len(word) > 2]
        scores = self._scores(self._model, *self._trigrams(_code_points(words))) if words else np.zeros(1)
        score = float(scores.mean()) - self._threshold
        return Verdict(score < 0, score)

    def _trigrams(self, codes: NDArray[np.uint32]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        """Each symbol with the two before it as one number, and which word it belongs to."""
        table = np.full(max(codes.max(), self._others.max(initial=127)) + 1, _OTHER, np.int32)
        table[list(b" .")] = _EDGE
        table[list(string.digits.encode())] = _DIGIT
        table[list(string.ascii_lowercase.encode())] = range(_A, _OTHER)
        table[self._others] = _OTHER + 1 + np.arange(len(self._others))
        symbols = table[codes]
        last = np.roll(symbols, 1)
        first = np.where(last == _EDGE, _EDGE, np.roll(symbols, 2))
        return (first * SYMBOLS + last) * SYMBOLS + symbols, np.cumsum(np.roll(codes, 1) == ord(" ")) - 1

    def _scores(self, model: Vector, trigrams: NDArray[np.int32], word_of: NDArray[np.intp]) -> Vector:
        """For each word, the log odds that it came from the model rather than from some kind of mash."""
        own, pairs = model[trigrams], trigrams % SYMBOLS**2
        # A letter that the model has no symbol for is evidence of nothing.
        telling = pairs % SYMBOLS != _OTHER
        mash = [np.bincount(word_of, (kind[pairs] - own) * telling) for kind in _mashes(len(self._others))]
        return np.asarray(np.log(len(mash)) - np.logaddexp.reduce(mash))


def _words(text: str) -> list[str]:
    """Words in lower case, without accents or punctuation but for one dot between the parts of a name."""
    plain = re.sub(r"[^\w\s.-]", "", unicodedata.normalize("NFKD", text).casefold())
    return re.findall(r"[^\s.]+(?:\.[^\s.]+)*", re.sub(r"[._-]+", ".", plain))


def _code_points(words: list[str]) -> NDArray[np.uint32]:
    return np.frombuffer(f"{' '.join(words)} ".encode("utf-32-le"), "<u4")


def _smooth(counts: NDArray[np.intp]) -> Vector:
    """The log probability of each trigram's last symbol, by interpolated Kneser-Ney smoothing."""
    three = counts.reshape(SYMBOLS, SYMBOLS, SYMBOLS)
    two = np.count_nonzero(three, axis=0)
    odds = np.full(SYMBOLS, 1 / SYMBOLS)
    for seen in np.count_nonzero(two, axis=0), two, three:
        kept = (seen - DISCOUNT).clip(0)
        total = seen.sum(axis=-1, keepdims=True) + 1
        odds = (kept + (total - kept.sum(axis=-1, keepdims=True)) * odds) / total
    return np.asarray(np.log(odds).ravel())


@cache
def _mashes(other_letters: int) -> list[Vector]:
    """Ways to hit keys without thought, each as the log probability of a symbol after another."""
    place = {key: complex(x + 0.4 * y, y) for y, row in enumerate(_ROWS) for x, key in enumerate(row)}
    keys = np.array([place[key] for key in string.ascii_lowercase])
    step = keys - keys[:, None]
    habits = (
        np.ones(26),  # any key
        np.where(keys.imag == 1, 1, 0.08),  # the home row
        np.where(keys.real < 5, 1, 0.02),  # one hand
        np.where([key in "aeiou" for key in string.ascii_lowercase], 0.03, 1),  # no vowels
        np.where(abs(step) < 1.7, 1, 0.02),  # a key near the last
        np.where(abs(step) == 1, 1, 0.008),  # along a row
    )
    kinds = np.full((len(habits) + 1, SYMBOLS, SYMBOLS), 0.02)
    for kind, habit in zip(kinds, habits, strict=False):
        kind[:, _A:_OTHER] = 1
        kind[_A:_OTHER, _A:_OTHER] = habit
    kinds[-1, :, _OTHER + 1 : _OTHER + 1 + other_letters] = 1  # any key of another script
    kinds[:, :, _DIGIT] = kinds[:, :, _EDGE] = 0
    kinds *= 0.85 / kinds.sum(axis=-1, keepdims=True)
    kinds[:, :, _DIGIT], kinds[:, :, _EDGE] = 0.05, 0.1
    return list(np.log(kinds).reshape(len(kinds), -1))
