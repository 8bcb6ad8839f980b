"""The lines that the bot posts: the best of many drafts, and never a near copy."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from math import floor

import numpy as np

from core.background import Background
from core.chain import Seed
from core.drafts import Draft, Source, Stride, draw, splice
from core.errors import NothingNew
from core.flaws import has_loop, is_balanced
from core.index import uniforms
from core.keywords import about_sources, start_sources
from core.ranking import score
from core.table import Random
from core.tokens import GAP, split_words
from core.voice import Voice

DRAFTS = 64  # ranked for one line
REACH = 9
ROUNDS = 4  # of drafts that bring no line, before the next best way is tried
LAST_ROUNDS = 24  # the same for the last way
USUAL_LONGEST = 30  # words
BLEND = 3  # voices in one line, at most


@dataclass(frozen=True)
class Wish:
    """What is asked of a line. Keywords match in any case and with any punctuation."""

    about: str = ""  # words to have anywhere
    start: str = ""  # words to begin with
    min_words: int | None = None
    max_words: int | None = None
    order: int | None = None  # lowered where it gives nothing new


def compose(
    voices: Sequence[Voice],
    wish: Wish,
    background: Background,
    *,
    count: int = 1,
    allow: Callable[[str], bool] = bool,
    recent: Collection[str] = (),
    rng: Seed = None,
) -> list[str]:
    """Up to `count` distinct new lines, in one voice or in several with equal weight.

    `allow` has a veto on each line. Lines in `recent` are said only if no others can be.
    Raises UnknownWord for a keyword that no voice uses, and NothingNew rather than return no line.
    """
    speaking = [voice for voice in voices if voice.messages]
    if not speaking:
        raise NothingNew
    writer = _Writer(speaking, wish, background, allow, set(recent), uniforms(rng))
    if lines := list(islice(writer.lines(), count)) or writer.repeats[:count]:
        return lines
    raise NothingNew


class _Writer:
    """One request, and what has been tried for it."""

    def __init__(
        self,
        voices: list[Voice],
        wish: Wish,
        background: Background,
        allow: Callable[[str], bool],
        recent: set[str],
        random: Random,
    ) -> None:
        self.voices, self.background, self.allow, self.recent = voices, background, allow, recent
        self.random, self.tokenizer = random, voices[0].tokenizer
        self.order = wish.order or self.tokenizer.order
        self.fewest = wish.min_words or 1
        self.most, self.bounded = wish.max_words or USUAL_LONGEST + 2 * self.fewest, bool(wish.max_words)
        self.opening = start_sources(voices, wish.start)
        self.topics = about_sources(voices, wish.about)
        self.most += 0 if self.bounded else len(split_words(f"{wish.start} {wish.about}"))
        self.seen: set[str] = set()
        self.repeats: list[str] = []  # good lines, had they not been said lately

    def lines(self) -> Iterator[str]:
        """Lines from the best way of drafting until it runs dry, then from the next best."""
        needs = [self.opening] * bool(self.opening) + self.topics
        least = bool(self.opening) + bool(self.topics)
        voices = min(len(self.voices), BLEND)
        # Where not all can be had in one line, the blend gives way first, and then the lesser topics.
        plans = [(needs, blend) for blend in range(voices, 0, -1)]
        plans += [(needs[:kept], 1) for kept in range(len(needs) - 1, least - 1, -1)]
        low, high = self.tokenizer.per_word
        for wanted, blend in plans:
            ways = [(order, REACH * low, ROUNDS) for order in range(self.order, 0, -1)]
            for order, reach, rounds in [*ways, (1, 0, LAST_ROUNDS)]:
                stride = Stride(order, reach, self.fewest * low, self.most * high)
                misses = 0
                while misses < rounds:
                    line = self._best(self._sources(wanted, blend), stride)
                    misses = 0 if line else misses + 1
                    if line:
                        yield line

    def _sources(self, needs: list[dict[Voice, Source]], blend: int) -> list[Source]:
        """One for each part of a line. Voices are cast before ranking, which would favour the largest."""
        cast = sorted(self.voices, key=lambda _: self.random())
        sources = []
        for need in needs:
            voice = next(voice for voice in cast if voice in need)
            sources.append(need[voice])
            cast.append(cast.pop(cast.index(voice)))
        for voice in cast[: max(blend - len({source.voice for source in sources}), 0)]:
            earliest = bool(needs and needs[0] is self.opening)
            sources.insert(earliest + floor(self.random() * (len(sources) + 1 - earliest)), Source(voice))
        return sources

    def _best(self, sources: list[Source], stride: Stride) -> str:
        """The best acceptable line from one round of drafts, or the empty string."""
        random, join = self.random, self.tokenizer.join

        def cross(heads: list[Draft], tails: list[Draft]) -> list[Draft]:
            return splice(heads, tails, stride.order, random)

        drafts = reduce(cross, (draw(source, stride, DRAFTS, random) for source in sources))
        drafts = [draft for draft in drafts if draft.roughness or sources[0].lead]
        if self.voices[0].unit == "words":
            lines = [draft.tokens for draft in drafts]
        else:
            lines = [split_words(join(draft.tokens)) for draft in drafts]
        fitting = [i for i, line in enumerate(lines) if self.fewest <= len(line) <= self.most]
        if not fitting:
            return ""
        scores = score(
            [lines[i] for i in fitting], [drafts[i].roughness for i in fitting], self.voices, self.background
        )
        for rank in np.argsort(-scores, kind="stable").tolist():
            words = lines[fitting[rank]]
            text = join(drafts[fitting[rank]].tokens)
            if text not in self.seen and self._accept(text, words):
                return text
        return ""

    def _accept(self, text: str, words: list[str]) -> bool:
        self.seen.add(text)
        spaced = text.count(" ") + 1 == len(words) and GAP not in words
        if has_loop(words, 2 if spaced else 4) or not is_balanced(text):
            return False
        if any(voice.is_copy(text) for voice in self.voices) or not self.allow(text):
            return False
        if text in self.recent:
            self.repeats.append(text)
        return text not in self.recent
