"""The lines that the bot posts: the best of many drafts, and never a near copy."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice, product
from math import floor

from core.background import Background
from core.chain import Seed
from core.drafts import Draft, Source, Stride, draw, splice
from core.errors import NothingNew
from core.flaws import has_loop, is_balanced
from core.index import uniforms
from core.keywords import about_sources, start_sources
from core.ranking import rank
from core.table import Random
from core.tokens import GAP, split_words
from core.voice import Voice

DRAFTS = 64  # ranked for one line
WALKS = 600  # made to get them, at most
REACH = 9
PATIENCE = 3  # rounds of drafts that bring no line, before the next best way is tried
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

    def lines(self, batch: int) -> Iterator[str]:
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
                drafts = self._drafts(self._sources(wanted, blend), order, reach)
                misses += 1
                for line in islice(self._best(drafts), batch):
                    misses = 0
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

    def _drafts(self, sources: list[Source], order: int, reach: int) -> list[Draft]:
        low, high = self.tokenizer.per_word
        stride = Stride(order, reach * low, self.fewest * low, self.most * high, len(sources) == 1)
        walks = (islice(draw(source, stride, self.random), WALKS) for source in sources)
        parts = (list(islice(filter(None, walk), DRAFTS)) for walk in walks)
        return reduce(partial(splice, order=order, random=self.random), parts)

    def _best(self, drafts: list[Draft]) -> Iterator[str]:
        """The drafts that are fit to say, best first."""
        join, voice = self.tokenizer.join, self.voices[0]
        lines = [(d.tokens if voice.unit == "words" else split_words(join(d.tokens)), d) for d in drafts]
        lines = [(words, draft) for words, draft in lines if self.fewest <= len(words) <= self.most]
        # Left to itself, ranking would make every line a long one.
        usual = voice.words / voice.messages / self.tokenizer.per_word[0]
        ideal = self.most if self.bounded else max(usual * (0.6 + self.random()), 8)
        for place in rank(
            [(words, draft.roughness) for words, draft in lines], ideal, self.voices, self.background
        ):
            words, draft = lines[place]
            text = join(draft.tokens)
            if text not in self.seen and self._accept(text, words):
                yield text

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
