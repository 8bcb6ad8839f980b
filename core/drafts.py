"""Candidate lines: walks on a voice's chain, and splices of two such walks."""

from collections import defaultdict
from collections.abc import Sequence
from math import floor
from typing import NamedTuple

from core.table import Random, Table
from core.voice import Voice

SMOOTH = 4  # two messages that agree on this many tokens before a seam show no seam
ROUGHNESS = (0.0, 1.6, 1.0, 0.5, 0.2)  # of a seam, by the tokens agreed on


class Draft(NamedTuple):
    tokens: list[str]
    roughness: float  # summed over the seams between messages
    keep: tuple[int, int]  # the tokens that were asked for, which no splice may cut off


class Source(NamedTuple):
    """Where drafts come from: a voice's openers, or the places of a phrase in it."""

    voice: Voice
    places: Sequence[int] = ()
    length: int = 0  # of the phrase
    lead: tuple[str, ...] | None = None  # what stands before it; None to grow that too


class Stride(NamedTuple):
    """How to walk. Each step is one that the chain of this order can take."""

    order: int
    reach: int  # follow a message for up to this many tokens before trying to leave it
    shortest: int
    longest: int


def draw(source: Source, stride: Stride, count: int, random: Random) -> list[Draft]:
    """Walk `count` times, and keep the walks that are short enough and not all from one message."""
    index = source.voice.index
    table, words = index.table(stride.order), index.vocabulary
    opening = table.start[table.opening]
    first, choices = (0, len(source.places)) if source.length else (opening, table.size[table.opening])
    places = source.places if source.length else table.slots
    lead = list(source.lead or ())
    drafts = []
    for _ in range(count):
        place = places[first + floor(random() * choices)]
        line = index.tokens[place : place + source.length].tolist()
        roughness = 0.0
        if source.length and source.lead is None:
            line.reverse()
            roughness = _grow(table, line, place - 1, -1, stride._replace(shortest=0), random)
            line.reverse()
        end = len(lead) + len(line)
        roughness += _grow(table, line, place + source.length, 1, stride, random)
        if len(line) <= stride.longest:
            tokens = lead + [words[token] for token in line]
            middle = len(tokens) // 2
            keep = (
                (end - source.length, end) if source.length else (middle + middle // 3, middle - middle // 3)
            )
            drafts.append(Draft(tokens, roughness, keep))
    return drafts


def _grow(table: Table, line: list[int], at: int, step: int, stride: Stride, random: Random) -> float:
    """Read on from `at`, forwards or backwards, to the edge of a message. Returns the roughness added.

    Backwards needs no table of its own: the run after a line's first tokens lists every place where
    they stand, and so everything that can come before them.
    """
    tokens, run, start, size, slots = table.tokens, table.run, table.start, table.size, table.slots
    order, reach, shortest, longest = stride
    shift = 0 if step > 0 else order + 1
    roughness, length = 0.0, len(line)
    due = length + floor(random() * reach) + (step > 0 and not length) * min(reach, order + 1)
    while length <= longest:
        token = tokens[at]
        leaving = length >= due or (not token and length < shortest)
        if leaving and (step > 0 or 0 not in tokens[at + 1 : at + shift]):
            here = run[at + shift]
            if (choices := size[here]) > 1:
                other = slots[start[here] + floor(random() * choices)] - shift
                if tokens[other] != token and (tokens[other] or length >= shortest):
                    agreed = min(order, length, SMOOTH)
                    while (
                        agreed < min(length, SMOOTH) and tokens[other - step * (agreed + 1)] == line[~agreed]
                    ):
                        agreed += 1
                    roughness += ROUGHNESS[agreed]
                    at, token, due = other, tokens[other], length + 1 + floor(random() * reach)
        if not token:
            break
        line.append(token)
        length += 1
        at += step
    return roughness


def splice(heads: list[Draft], tails: list[Draft], order: int, random: Random) -> list[Draft]:
    """Begin as a head and end as a tail, crossing over where they have `order` tokens in common."""
    crossings = defaultdict(list)
    for tail in tails:
        for at in range(min(tail.keep[0], len(tail.tokens) - order) + 1):
            crossings[tuple(tail.tokens[at : at + order])].append((tail, at))
    drafts = []
    for head in heads:
        cuts = range(max(head.keep[1] - order, 0), len(head.tokens) - order + 1)
        ways = [(cut, way) for cut in cuts if (way := crossings.get(tuple(head.tokens[cut : cut + order])))]
        if ways:
            cut, way = ways[floor(random() * len(ways))]
            tail, at = way[floor(random() * len(way))]
            roughness = (head.roughness + tail.roughness) / 2 + ROUGHNESS[min(order, SMOOTH)]
            keep = head.keep[0], max(cut + order, cut - at + tail.keep[1])
            drafts.append(Draft(head.tokens[:cut] + tail.tokens[at:], roughness, keep))
    return drafts
