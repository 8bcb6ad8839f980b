"""How often a line shares a content word with the one before: in Myna's conversations, and in a real log."""

import re
from collections import Counter
from itertools import pairwise
from statistics import fmean

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from bot.corpus.filter import clean
from core import Background, Voice, converse
from core.speakers import SpeakerLog

CAST, CONVERSATIONS, TURNS = 5, 30, 11


def shares(messages):
    """Myna's share, and the log's."""
    said = [message._replace(text=text) for message in messages if (text := clean(message.text))]
    by_channel = sorted(said, key=lambda message: message.channel)
    real = [_related(a.text, b.text) for a, b in pairwise(by_channel) if a.channel == b.channel]

    voices = {}
    for number, (author, _) in enumerate(Counter(message.author for message in said).most_common(CAST)):
        voices[number] = Voice()
        voices[number].update({n: message.text for n, message in enumerate(said) if message.author == author})
    newest = sorted(said, key=lambda message: message.time)[-Background.SAMPLE :]
    background, speakers = Background([m.text for m in newest]), SpeakerLog().summary().among(list(voices))
    talks = (converse(voices, speakers, TURNS, background, rng=seed) for seed in range(CONVERSATIONS))
    return fmean(_related(a, b) for talk in talks for (_, a), (_, b) in pairwise(talk)), fmean(real)


def _related(first, second):
    return bool(_content_words(first) & _content_words(second))


def _content_words(text):
    return {
        word for word in re.findall(r"[a-z']+", text.lower()) if len(word) > 3 and "'" not in word
    } - ENGLISH_STOP_WORDS
