"""Invented chat for the text models' tests, and the copy rule written the slow, plain way."""

import random

from core import Voice

PARTS = [
    ["I think", "maybe", "honestly", "well,", "Today", "we know"],
    ["the cat", "my sister", "the old kettle", "our team", "that pigeon", "the new printer"],
    ["really wants to", "will never", "is going to", "would like to", "has to"],
    ["fix", "paint", "borrow", "hide", "sell"],
    ["the garden gate", "a blue teapot", "the last biscuit", "a wooden boat", "some maps"],
    ["before lunch", "in the morning.", "at the market", "again!", "for the party"],
]


def chatter(count, seed=0, tag=""):
    """Lines that recombine. Each word of more than three letters ends in `tag`."""
    rng = random.Random(seed)
    lines = (" ".join(map(rng.choice, PARTS)).split() for _ in range(count))
    return [" ".join(word + tag * (len(word) > 3) for word in line) for line in lines]


def voice_of(lines, unit="words"):
    voice = Voice(unit)
    voice.update(dict(enumerate(lines)))
    voice.prepare()
    return voice


def is_copy(line, messages):
    words = line.split()
    run = min(15, round(0.7 * len(words))) + 1
    text = "\n".join(f" {message} " for message in messages)
    return any(f" {' '.join(words[i : i + run])} " in text for i in range(max(len(words) - run + 1, 1)))
