"""Putting drafts in order: fluent, like their voice, and with few seams."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from core.background import Background
from core.chain import Vector
from core.index import EDGE
from core.table import view
from core.voice import Voice

LIKENESS, ROUGHNESS = 1.5, 2.0


def score(
    lines: Sequence[list[str]], roughness: Sequence[float], voices: Sequence[Voice], background: Background
) -> Vector:
    words = [EDGE]
    for line in lines:
        words += line
        words.append(EDGE)
    numbers = background.numbers(words)
    usual = (background.counts(numbers) + 1) / background.words
    rate = np.zeros(len(words))
    for voice in voices:
        index = voice.index
        ids = np.fromiter(map(index.ids.get, words, repeat(0)), np.int64, len(words))
        own = np.where(ids, view(index.counts)[ids], 0)
        rate += np.where(own > 2, (own + 500 * usual) / (voice.words + voice.messages + 500), usual)
    likeness = np.log(rate / len(voices) / usual).clip(-1.5, 1.5)
    lengths = np.array([len(line) + 1 for line in lines])
    totals = np.add.reduceat(
        (background.fluency(numbers) + LIKENESS * likeness)[1:], lengths.cumsum() - lengths
    )
    return (totals - ROUGHNESS * np.array(roughness)) / lengths
