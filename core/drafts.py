"""Candidate lines: walks on a voice's chain, and splices of two such walks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import floor
from operator import itemgetter
from typing import NamedTuple

from core.table import Random, Table, copy_length
from core.voice import Voice

WALKS = 600  # for one round of drafts, at most
UNEVEN = 3.0  # roughness for each token by which one part of a splice is longer than the other


class Draft(NamedTuple):
    tokens: list[str]
    roughness: float  # of all its seams; the fewer tokens two messages agree on, the rougher theirs
    keep: tuple[int, int]  # in a splice, a tail is kept from the first on, and a head up to the second


class Source(NamedTuple):
    """Where drafts come from: a voice's openers, or the places of a phrase in it."""

    voice: Voice
    places: Sequence[int] = ()
    length: int = 0  # of the phrase, in tokens
    lead: tuple[str, ...] | None = None  # what stands before it; None to grow that too


class Stride(NamedTuple):
    """How to walk. Each step is one that the chain of this order can take."""

    order: int
    reach: int  # follow a message for up to this many tokens before trying to leave it
    shortest: int
    longest: int
    whole: bool  # the walk is to be a line as it is, and no part of a splice


def draw(source: Source, stride: Stride, random: Random) -> Iterator[Draft]:
    """Distinct walks, but for those that are too long or, as whole lines, too short or plainly copies."""
    index = source.voice.index
    table, words = index.table(stride.order), index.vocabulary
    places, first, count = source.places, 0, len(source.places)
    if not places:
        places, first, count = table.slots, table.start[table.opening], table.size[table.opening]
    lead, backward, seen = list(source.lead or ()), stride._replace(shortest=0), set()
    for _ in range(WALKS):
        place = places[first + floor(random() * count)]
        line, before = [], 0.0
        if source.length:
            line = index.tokens[place : place + source.length].tolist()
            if source.lead is None:
                line.reverse()
                before, _ = _grow(table, line, place - 1, -1, backward, random)
                line.reverse()
        end = len(lead) + len(line)
        after, copied = _grow(table, line, place + source.length, 1, stride, random)
        length = len(lead) + len(line)
        unfit = stride.whole and (length < stride.shortest or copied >= copy_length(length))
        if not unfit and length <= stride.longest and (key := tuple(line)) not in seen:
            seen.add(key)
            keep = (end - source.length, end) if source.length else (length * 2 // 3, length // 3)
            yield Draft(lead + [words[token] for token in line], before + after, keep)


def _grow(
    table: Table, line: list[int], at: int, step: int, stride: Stride, random: Random
) -> tuple[float, int]:
    """Read on from `at`, forwards or backwards, to the edge of a message.

    Returns the roughness added, and the most tokens that are known to be from one message.
    Backwards needs no table of its own: the run after a line's first tokens lists every place where
    they stand, and so everything that can come before them.
    """
    tokens, run, start, size, slots = table.tokens, table.run, table.start, table.size, table.slots
    order, reach, shortest, longest, _ = stride
    shift = 0 if step > 0 else order + 1
    roughness, copied, since = 0.0, 0, len(line)
    due = (len(line) or order + 1) + floor(random() * reach)
    for length in range(len(line), longest + 1):
        token = tokens[at]
        leaving = length >= due or not (token or length >= shortest)
        if leaving and (step > 0 or 0 not in tokens[at + 1 : at + shift]):
            here = run[at + shift]
            if (choices := size[here]) > 1:
                other = slots[start[here] + floor(random() * choices)] - shift
                if tokens[other] != token and (tokens[other] or length >= shortest):
                    agreed = order if order < length else length
                    while agreed < length and tokens[other - step * (agreed + 1)] == line[~agreed]:
                        agreed += 1
                    roughness += 2 / agreed
                    copied, since = max(copied, length - since), length - agreed
                    at, token, due = other, tokens[other], length + 1 + floor(random() * reach)
        if not token:
            break
        line.append(token)
        at += step
    return roughness, max(copied, len(line) - since)


def splice(heads: list[Draft], tails: list[Draft], order: int) -> list[Draft]:
    """Begin as a head and end as a tail, crossing over where they have `order` tokens in common.

    The two parts are as near to equal as can be, which gives the voices of a blend equal weight.
    """
    crossings = defaultdict(list)
    for tail in tails:
        for at in range(min(tail.keep[0], len(tail.tokens) - order) + 1):
            crossings[tuple(tail.tokens[at : at + order])].append((tail, at))
    drafts = []
    for head in heads:
        ways = [
            (abs(cut + order + at - len(tail.tokens)), cut, at, tail)
            for cut in range(max(head.keep[1] - order, 0), len(head.tokens) - order + 1)
            for tail, at in crossings.get(tuple(head.tokens[cut : cut + order]), ())
        ]
        if ways:
            uneven, cut, at, tail = min(ways, key=itemgetter(0))
            roughness = (head.roughness + tail.roughness) / 2 + 2 / order + UNEVEN * uneven
            keep = head.keep[0], max(cut + order, cut - at + tail.keep[1])
            drafts.append(Draft(head.tokens[:cut] + tail.tokens[at:], roughness, keep))
    return drafts
