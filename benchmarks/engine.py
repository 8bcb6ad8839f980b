"""The text engine beside markovify, on the same lines in the same process, by CPU time."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import markovify

from core import Background, SentenceGenerator, Voice, Wish, compose

ROUNDS = 3
ROUND_SECONDS = 0.3

Row = tuple[str, str, float, float]


def rows(lines: list[str]) -> Iterator[Row]:
    """The work, the peer's name, and our seconds (or bytes, for memory) and the peer's."""

    def build() -> SentenceGenerator:
        generator = SentenceGenerator.from_lines(lines, order=2)
        generator.babble(novel=True)
        return generator

    def build_peer() -> markovify.Text:
        model = markovify.Text(None, parsed_sentences=[line.split() for line in lines], well_formed=False)
        model.make_sentence()
        return model

    yield "Build, through the first novel sentence", "markovify", *race(build, build_peer)
    yield "Memory held", "markovify, compiled", held(build), held(lambda: build_peer().compile(inplace=True))

    ours, peer = build(), build_peer()
    voice, background = Voice(), Background(lines[-Background.SAMPLE :])
    voice.update(dict(enumerate(lines)))
    voice.prepare()
    ranked = partial(compose, [voice], Wish(), background)
    yield "One ranked line", "make_sentence()", *race(ranked, peer.make_sentence)

    edits = count()

    def edit_and_rank() -> None:
        voice.update({0: lines[next(edits) % len(lines)]})
        ranked()

    yield "An edit, then one ranked line", "make_sentence()", *race(edit_and_rank, peer.make_sentence)

    peer.compile(inplace=True)
    novel, raw = partial(ours.babble, novel=True), partial(peer.make_sentence, test_output=False)
    yield "babble(novel=True)", "make_sentence(), compiled", *race(novel, peer.make_sentence)
    yield "babble()", "make_sentence(), compiled, no overlap test", *race(ours.babble, raw)


def race(ours: Callable[[], object], peer: Callable[[], object]) -> tuple[float, float]:
    """Seconds a call for each: the median of alternating rounds."""
    mine, theirs = zip(*((seconds(ours), seconds(peer)) for _ in range(ROUNDS)), strict=True)
    return sorted(mine)[ROUNDS // 2], sorted(theirs)[ROUNDS // 2]


def seconds(work: Callable[[], object]) -> float:
    gc.collect()
    began, calls = time.process_time(), 0
    while time.process_time() - began < ROUND_SECONDS:
        batch = calls // 4 + 1  # reading the clock costs as much as the quickest work
        for _ in range(batch):
            work()
        calls += batch
    return (time.process_time() - began) / calls


def held(build: Callable[[], object]) -> float:
    """The bytes that the result of `build` keeps alive."""
    tracemalloc.start()
    model = build()
    gc.collect()
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del model
    return size
