"""Finding in each voice the words that a line must begin with, or be about."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from core.drafts import Source
from core.errors import UnknownWord
from core.table import Ints, pack, view
from core.tokens import fold, is_unspaced
from core.voice import Voice

TOPICS = 4  # separate words that one line tries to hold
OPENERS = 5  # messages that open with a phrase are preferred to other places once there are this many


def start_sources(voices: Sequence[Voice], start: str) -> dict[Voice, Source]:
    """The voices that can begin with `start`. Each must have used every two of its words side by side."""
    return _among(voices, start, _opening) if start.strip() else {}


def about_sources(voices: Sequence[Voice], about: str) -> list[dict[Voice, Source]]:
    """For `about` as a phrase if it is one, or else for each of its words, the voices that use it."""
    if not about.strip():
        return []
    with suppress(UnknownWord):
        return [_among(voices, about, _topic)]
    topics = [_among(voices, word, _topic) for word in dict.fromkeys(about.split())]
    return sorted(topics, key=lambda topic: sum(len(source.places) for source in topic.values()))[:TOPICS]


def _among(voices: Sequence[Voice], text: str, find: Callable[[Voice, str], Source]) -> dict[Voice, Source]:
    sources, unknown = {}, []
    for voice in voices:
        try:
            sources[voice] = find(voice, text)
        except UnknownWord as error:
            unknown.append(error.word)
    if not sources:
        raise UnknownWord(max(unknown, key=text.find, default=text))
    return sources


def _topic(voice: Voice, text: str) -> Source:
    for tokens in _readings(voice, text):
        if len(places := _whole(voice, voice.places(tokens), len(tokens))):
            return Source(voice, pack(places), len(tokens))
    raise UnknownWord(text.strip())


def _opening(voice: Voice, text: str) -> Source:
    try:
        source = _topic(voice, text)._replace(lead=())
    except UnknownWord:
        source = _pieced(voice, text)
    places = np.asarray(source.places)
    openers = places[view(voice.index.tokens)[places - 1] == 0]
    return source._replace(places=pack(openers)) if len(openers) >= OPENERS and not source.lead else source


def _pieced(voice: Voice, text: str) -> Source:
    """A start that no one message has, but that the chain can walk."""
    for word in text.split():
        _topic(voice, word)
    tokens, index, lead = voice.tokenizer.split(text), voice.index, []
    for at in range(len(tokens) - 1):
        places = voice.places(tokens[at : at + 2])
        if not len(places):
            raise UnknownWord(voice.tokenizer.join(tokens[at : at + 2]))
        lead.append(index.vocabulary[index.tokens[places[0]]])
    return Source(voice, pack(places), 2, tuple(lead[:-1]))


def _readings(voice: Voice, text: str) -> list[list[str]]:
    """The ways to cut a keyword into tokens. In Japanese, a lone noun is cut unlike one in a sentence."""
    bare = " ".join(map(fold, text.split()))
    readings = [[bare], voice.tokenizer.split(bare), voice.tokenizer.split(text)]
    return [tokens for i, tokens in enumerate(readings) if tokens not in readings[:i]]


def _whole(voice: Voice, places: Ints, length: int) -> Ints:
    """Those of `places` that are not inside a longer word, as they can be among letters."""
    if voice.unit != "letters":
        return places
    index = voice.index
    inside = np.array(
        [False, *(token.isalnum() and not is_unspaced(token) for token in index.vocabulary[1:])]
    )
    tokens = view(index.tokens)
    return np.compress(~(inside[tokens[places - 1]] | inside[tokens[places + length]]), places)
