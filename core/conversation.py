"""Several voices taking turns, each picking up a word from the line before."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from core.background import Background
from core.chain import MarkovChain, Seed
from core.composer import Wish, compose
from core.errors import NothingNew, UnknownWord
from core.keywords import about_sources
from core.sentences import SentenceGenerator
from core.tokens import fold, is_unspaced, split_words
from core.voice import Voice

Speaker = TypeVar("Speaker", bound=Hashable)

RARE = 1 / 5000  # the share of all words below which one word is as telling as another
LOOKED_UP, TRIED = 12, 3  # words of a prompt


class Conversation:
    """A generator for each person, and a chain over the same labels that says who speaks next."""

    def __init__(self, generators: Mapping[Any, SentenceGenerator], speakers: MarkovChain) -> None:
        if missing := [label for label in speakers.labels if label not in generators]:
            raise ValueError(f"The speaker {missing[0]!r} has no generator; give one for every label.")
        self.generators, self.speakers = generators, speakers

    def simulate(self, turns: int, *, rng: Seed = None) -> list[tuple[Any, str]]:
        """`turns` pairs of a speaker and a sentence."""
        generator = np.random.default_rng(rng)
        return _take_turns(
            self.speakers, turns, lambda who: self.generators[who].babble(rng=generator), generator
        )


def respond(
    voices: Sequence[Voice],
    prompt: str,
    background: Background,
    *,
    allow: Callable[[str], bool] = bool,
    recent: Sequence[str] = (),
    rng: Seed = None,
) -> str:
    """A line with a telling word of `prompt` if the voices know one, and otherwise any line."""
    generator = np.random.default_rng(rng)
    for word in _telling(voices, prompt, background, generator)[:TRIED]:
        with suppress(NothingNew, UnknownWord):
            [line] = compose(voices, Wish(about=word), background, allow=allow, recent=recent, rng=generator)
            if line not in recent:
                return line
    return compose(voices, Wish(), background, allow=allow, recent=recent, rng=generator)[0]


def converse(
    voices: Mapping[Speaker, Voice | Sequence[Voice]],
    speakers: MarkovChain,
    turns: int,
    background: Background,
    *,
    about: str = "",
    allow: Callable[[Speaker, str], bool] = lambda who, line: True,
    rng: Seed = None,
) -> list[tuple[Speaker, str]]:
    """Up to `turns` pairs of a speaker, who is a voice or a blend, and a new line.

    The first line is `about` the topic. Whoever has nothing new to say is passed over.
    """
    generator = np.random.default_rng(rng)
    blends = {who: [voice] if isinstance(voice, Voice) else voice for who, voice in voices.items()}
    about_sources([voice for blend in blends.values() for voice in blend], about)  # someone must know it
    said: list[str] = []

    def speak(who: Speaker) -> str:
        def fit(line: str) -> bool:
            return line not in said and allow(who, line)

        blend = blends.get(who, [])
        if about and not said:
            said.extend(compose(blend, Wish(about=about), background, allow=fit, rng=generator))
        else:
            prompt = "".join(said[-1:])
            said.append(respond(blend, prompt, background, allow=fit, recent=said, rng=generator))
        return said[-1]

    return _take_turns(speakers, turns, speak, generator)


def _take_turns(
    speakers: MarkovChain, turns: int, speak: Callable[[Any], str], rng: np.random.Generator
) -> list[tuple[Any, str]]:
    lines: list[tuple[Any, str]] = []
    able = list(speakers.labels)
    who = able[rng.integers(len(able))]
    while len(lines) < turns and able:
        if who not in able:
            others = [label for label in able if not lines or label != lines[-1][0]] or able
            who = others[rng.integers(len(others))]
        try:
            lines.append((who, speak(who)))
        except (NothingNew, UnknownWord):
            able.remove(who)
        else:
            if len(lines) == 1:
                able = list(speakers.labels)  # those who could not open may yet answer
        who = speakers.transition(who, rng=rng)
    if turns > 0 and not lines:
        raise NothingNew
    return lines


def _telling(
    voices: Sequence[Voice], prompt: str, background: Background, rng: np.random.Generator
) -> list[str]:
    """The words of `prompt` that are worth picking up and that some voice uses, best first."""
    words = [
        word
        for word in dict.fromkeys(fold(word) for word in split_words(prompt) if word[0] != "@")
        if word[0].isalpha() and "'" not in word and len(word) >= (2 if is_unspaced(word) else 4)
    ]
    usual = background.counts(words)[0] / (background.words + 1)
    weights = {}
    for i in usual.argsort(kind="stable")[:LOOKED_UP].tolist():
        uses = sum(voice.index.counts[token] for voice in voices for token in voice.spellings(words[i]))
        if uses:
            # A word that the voice used only once or twice leaves it little to say.
            share = max(usual[i], uses / sum(voice.words for voice in voices))
            weights[words[i]] = min(uses, 6) / (share + RARE) * rng.uniform(0.3, 1)
    return sorted(weights, key=weights.__getitem__, reverse=True)
