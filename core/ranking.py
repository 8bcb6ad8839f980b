"""Putting drafts in order: fluent, like their voice, and with few seams."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from core.background import Background
from core.chain import Vector
from core.index import EDGE
from core.table import Ints, view
from core.voice import Voice

FAMILIARITY = 0.25  # for the log of the community's count of each word, pair and triple
LIKENESS = 1.0
SEAM = 1.0
EXCESS = 0.04  # for each word beyond the ideal length
STRONGEST = 2.0  # evidence from one word; less in a blend, where the larger voice would have more to give
PRIOR = 3  # uses of a word that the voice and the community are both credited with


def rank(
    lines: Sequence[tuple[list[str], float]], ideal: float, voices: Sequence[Voice], background: Background
) -> list[int]:
    """The positions of `lines`, each its words and its roughness, from best to worst."""
    if not lines:
        return []
    words = [EDGE]
    for line, _ in lines:
        words += line
        words.append(EDGE)
    lengths = np.array([len(line) + 1 for line, _ in lines])
    # A line that ends in a colon or a comma has lost its end, often a link, and reads like one more seam.
    roughness = np.array([roughness + 3 * line[-1].endswith((":", ",")) for line, roughness in lines])
    firsts = lengths.cumsum() - lengths + 1
    counts = background.counts(words)
    fluency = np.add.reduceat(FAMILIARITY * np.log1p(counts).sum(axis=0), firsts) - SEAM * roughness
    evidence = np.max([_likeness(words, counts[0], voice, background) for voice in voices], axis=0)
    likeness = np.add.reduceat(evidence.clip(max=STRONGEST / len(voices) ** 2), firsts) / np.sqrt(lengths)
    scores = fluency / lengths + LIKENESS * likeness - EXCESS * np.maximum(lengths - ideal, 0)
    return sorted(range(len(lines)), key=scores.tolist().__getitem__, reverse=True)


def _likeness(words: list[str], usual: Ints, voice: Voice, background: Background) -> Vector:
    """For each word, the log of how much more the voice uses it than the community would."""
    index = voice.index
    tokens = np.fromiter(map(index.ids.get, words, repeat(0)), np.intp, len(words))
    expected = (usual + 1) * (voice.words / (background.words + 1))
    return np.where(tokens, np.log((view(index.counts)[tokens] - 1 + PRIOR) / (expected + PRIOR)), 0)
