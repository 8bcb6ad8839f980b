"""The lines that the bot posts: the best of many drafts, and never a near copy."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain, islice, product
from math import floor

from core.background import Background
from core.chain import Seed
from core.drafts import Draft, Source, Stride, draw, splice
from core.errors import NothingNew
from core.flaws import has_loop, is_balanced, stretches
from core.index import uniforms
from core.keywords import about_sources, start_sources
from core.ranking import rank
from core.table import Random
from core.tokens import is_unspaced, split_words
from core.voice import Voice

DRAFTS = 48  # ranked for one line
REACH = 7  # words that a walk may follow one message for, before it tries to leave
PATIENCE = 3  # rounds of drafts that bring no line, before the next best way is tried
LONGEST = 300  # words that a voice of very long messages may run to, where no limit is given
ECHO, MEMORY = 3, 8  # so many words in a row are not said again within so many lines, if it can be helped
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
    recent: Sequence[str] = (),
    rng: Seed = None,
) -> list[str]:
    """Up to `count` distinct new lines, in one voice or in several with equal weight.

    `allow` has a veto on each line. Lines in `recent`, oldest first, are said only if no others can be,
    and the phrases of the last few are avoided.
    Raises UnknownWord for a keyword that no voice uses, and NothingNew rather than return no line.
    """
    speaking = [voice for voice in voices if voice.messages]
    if not speaking:
        raise NothingNew
    writer = _Writer(speaking, wish, background, allow, recent, uniforms(rng))
    if lines := list(islice(writer.lines(1 + count // 500), count)) or writer.repeats[:count]:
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
        recent: Sequence[str],
        random: Random,
    ) -> None:
        self.voices, self.background, self.allow, self.recent = voices, background, allow, recent
        self.random, self.tokenizer = random, voices[0].tokenizer
        self.order = wish.order or self.tokenizer.order
        self.fewest = wish.min_words or 1
        tokens = sum(voice.words / voice.messages for voice in voices) / len(voices)
        self.usual = tokens / self.tokenizer.per_word[0]  # words in a message
        asked = self.fewest + len(split_words(f"{wish.start} {wish.about}"))
        self.most = wish.max_words or min(round(2 * self.usual), LONGEST) + 2 * asked + 15
        self.opening = start_sources(voices, wish.start)
        self.topics = about_sources(voices, wish.about)
        self.echoes = deque((_phrases(split_words(line)) for line in recent[-MEMORY:]), MEMORY)
        self.seen: set[str] = set()
        self.repeats: list[str] = []  # good lines, had they not been said lately

    def lines(self, batch: int) -> Iterator[str]:
        """Voices lead by lot, since ranking would favour the largest. `batch` lines may share one round."""
        streams = [self._led_by(voice, batch) for voice in self.voices]
        while streams:
            stream = streams[floor(self.random() * len(streams))]
            if line := next(stream, ""):
                yield line
            else:
                streams.remove(stream)

    def _led_by(self, leader: Voice, batch: int) -> Iterator[str]:
        """Lines from the best way of drafting until it runs dry, then from the next best."""
        needs = [self.opening] * bool(self.opening) + self.topics
        least = bool(self.opening) + bool(self.topics)
        # Where not all can be had in one line, the blend gives way first, and then the lesser topics.
        plans = [(needs, blend) for blend in range(min(len(self.voices), BLEND), 0, -1)]
        plans += [(needs[:kept], 1) for kept in range(len(needs) - 1, least - 1, -1)]
        ways = [*((order, REACH) for order in range(self.order, 0, -1)), (1, 0)]
        for (wanted, blend), (order, reach) in product(plans, ways):
            misses = 0
            while misses < PATIENCE:
                drafts = self._drafts(self._sources(leader, wanted, blend), order, reach)
                misses += 1
                for line in islice(self._best(drafts), batch):
                    misses = 0
                    yield line

    def _sources(self, leader: Voice, needs: list[dict[Voice, Source]], blend: int) -> list[Source]:
        """One for each part of a line: first for what it needs, then for more voices, up to `blend`."""
        cast = sorted(self.voices, key=lambda voice: (voice is not leader, self.random()))
        sources = []
        for need in needs:
            voice = next(voice for voice in cast if voice in need)
            sources.append(need[voice])
            cast.remove(voice)
            cast.append(voice)
        first = bool(self.opening)  # nothing may come before a start
        for voice in cast[: max(blend - len({source.voice for source in sources}), 0)]:
            sources.insert(first + floor(self.random() * (len(sources) + 1 - first)), Source(voice))
        return sources

    def _drafts(self, sources: list[Source], order: int, reach: int) -> list[Draft]:
        low, high = self.tokenizer.per_word
        stride = Stride(order, reach * low, self.fewest * low, self.most * high, len(sources) == 1)
        parts = (list(islice(draw(source, stride, self.random), DRAFTS)) for source in sources)
        return reduce(partial(splice, order=order), parts)

    def _best(self, drafts: list[Draft]) -> Iterator[str]:
        """The drafts that are fit to say, best first."""
        join, voice = self.tokenizer.join, self.voices[0]
        lines = [(d.tokens if voice.unit == "words" else split_words(join(d.tokens)), d) for d in drafts]
        lines = [(words, draft) for words, draft in lines if self.fewest <= len(words) <= self.most]
        # Left to itself, ranking would make every line a long one.
        ideal = max(self.usual * (0.6 + self.random()), self.fewest + 8)
        scored = [(words, draft.roughness) for words, draft in lines]
        ranked = [lines[place] for place in rank(scored, ideal, self.voices, self.background)]
        # Ranking loves a voice's stock phrases, and would put one in every other line.
        for words, draft in chain((line for line in ranked if self._is_fresh(line[0])), ranked):
            text = join(draft.tokens)
            if text not in self.seen and self._accept(text, words):
                self.echoes.append(_phrases(words))
                yield text

    def _is_fresh(self, words: list[str]) -> bool:
        return all(map(_phrases(words).isdisjoint, self.echoes))

    def _accept(self, text: str, words: list[str]) -> bool:
        self.seen.add(text)
        if has_loop(words, 4 if is_unspaced(text) else 2 + len(words) // 40) or not is_balanced(text):
            return False
        if any(voice.is_copy(text) for voice in self.voices) or not self.allow(text):
            return False
        if text in self.recent:
            self.repeats.append(text)
        return text not in self.recent


def _phrases(words: Sequence[str]) -> set[tuple[str, ...]]:
    return set(stretches(words, ECHO))
