"""Walks and steady states: of who speaks, of a voice's words, or of a typed matrix."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

from bot import reports
from bot.commands.context import Context
from bot.commands.definition import About, command
from bot.commands.voices import MARKERS, Who, find_blend, find_voice, nothing_known, require_text, shown
from bot.corpus import kinds
from bot.errors import UserError
from bot.reply import Reply
from bot.wording import listed, quoted
from core import START, STOP, MarkovChain, UnknownWord, Voice, typical_words
from core.loop import WordLoop

if TYPE_CHECKING:
    from core.turns import Turns

Which = Annotated[Literal["speakers", "words"], About("Who speaks next, or which word comes next.")]
Matrix = Annotated[
    str | None, About("Your own chain, row by row, each column summing to 1: 0.7 0.6; 0.3 0.4")
]
Labels = Annotated[str | None, About("Names for the matrix's states: hot,cold")]

USUAL_STEPS = 10
LONGEST_PATH = 100_000
TRIES = 20
TYPICAL = 10


@command("steady-state chain:words who:Ada")
async def steady_state(
    ctx: Context, chain: Which = "speakers", who: Who = None, matrix: Matrix = None, labels: Labels = None
) -> Reply:
    """Who talks most in the long run and who answers whom, or a voice's usual words."""
    if typed := await _typed(matrix, labels):
        return await asyncio.to_thread(reports.chain_report, typed)
    view = await ctx.view()
    if chain == "speakers":
        focus = (await find_voice(ctx, who)).id if who else None
        return await asyncio.to_thread(
            reports.speakers_report, await _turns(ctx), view.directory.labels, focus
        )
    blend = await find_blend(ctx, who)
    background = await view.sample(kinds.BACKGROUND, [])

    def report(models: Sequence[Voice]) -> Reply:
        loop = WordLoop(models)
        small = None
        if len(loop.labels) <= reports.DIAGRAM_STATES:
            small = MarkovChain(loop.matrix, map(shown, loop.labels))
        typical = [
            pair
            for m in models
            if blend.voices
            for pair in typical_words(m, background, TYPICAL // len(models))
        ]
        shares = {shown(state): share for state, share in loop.shares.items()}
        return reports.words_report(blend.label, shares, list(dict(typical).items()), small)

    async with view.voices(blend.voices) as models:
        require_text(ctx, view.directory, blend, models)
        return await asyncio.to_thread(report, models)


@command("walk chain:words who:Bram")
async def walk(
    ctx: Context,
    chain: Which = "speakers",
    who: Who = None,
    from_: Annotated[str | None, About("The first state: a speaker, a word or a label.")] = None,
    to: Annotated[str | None, About("Walk until this state.")] = None,
    steps: Annotated[int | None, About("How many steps.", low=1, high=50, terminal_high=LONGEST_PATH)] = None,
    matrix: Matrix = None,
    labels: Labels = None,
) -> Reply:
    """A random walk through a chain, with the odds of each step."""
    if typed := await _typed(matrix, labels):
        first, last = _label(typed, from_) if from_ else typed.labels[0], _label(typed, to) if to else None
        states, odds = await asyncio.to_thread(_wander, ctx, typed, first, last, steps, str)
        return reports.walk_report("A walk through your chain", states, odds)
    if chain == "speakers":
        return await _walk_speakers(ctx, from_ or who, to, steps)
    return await _walk_words(ctx, who, from_, to, steps)


async def _turns(ctx: Context) -> "Turns":
    roster = ctx.community.roster
    if len(roster.voices) > 1 and not roster.members:
        raise UserError("Personas have never talked with each other; try chain:words, with one as who.")
    turns = await (await ctx.view()).turns()
    if not turns.speakers:
        raise nothing_known(ctx)
    return turns


async def _walk_speakers(ctx: Context, start: str | None, stop: str | None, steps: int | None) -> Reply:
    view = await ctx.view()
    names = view.directory.labels
    first, last = [(await find_voice(ctx, name)).id if name else None for name in (start, stop)]
    turns = await _turns(ctx)
    for speaker in (first, last):
        if speaker and speaker not in turns.index:
            raise UserError(f"{names[speaker]} has taken no turn in a conversation here; try chain:words.")
    first = first or turns.speakers[turns.turns.argmax()]
    states, odds = await asyncio.to_thread(
        lambda: _wander(ctx, turns.chain, first, last, steps, names.__getitem__)
    )
    return reports.walk_report("Who speaks next", states, odds)


async def _walk_words(
    ctx: Context, who: str | None, start: str | None, stop: str | None, steps: int | None
) -> Reply:
    view = await ctx.view()
    blend = await find_blend(ctx, who)

    def wander(models: Sequence[Voice]) -> Reply:
        loop = WordLoop(models)
        first = _word(loop, models, start) if start else START
        last = _word(loop, models, stop) if stop else None if steps else STOP
        for _ in range(TRIES):
            states, odds = _wander(ctx, loop, first, last, steps, shown)
            if view.directory.allows(blend.ids, " ".join(states)):
                reply = reports.walk_report(f"A walk through the words of {blend.label}", states, odds)
                return reply.noting("Simulated.")
        raise UserError("Every walk ran into a blocked phrase; try a shorter one.")

    async with view.voices(blend.voices) as models:
        require_text(ctx, view.directory, blend, models)
        return await asyncio.to_thread(wander, models)


def _wander(
    ctx: Context,
    chain: MarkovChain,
    first: Hashable,
    last: Hashable,
    steps: int | None,
    name: Callable[[Any], str],
) -> tuple[list[str], list[float]]:
    """With `last` it is a path, and `steps` is the most that it may take."""
    if last is None:
        states = chain.walk(first, (steps or USUAL_STEPS) + 1, rng=ctx.rng)
    else:
        try:
            states = chain.path(first, last, limit=steps or LONGEST_PATH, rng=ctx.rng)
        except ValueError:
            ends = f"from {quoted(name(first))} to {quoted(name(last))}"
            within = f"in {steps:,} steps" if steps else "and may never"
            raise UserError(f"The walk did not get {ends} {within}; choose another end.") from None
    odds = {step: chain.probability(*step) for step in set(pairwise(states))}
    return [name(state) for state in states], [odds[step] for step in pairwise(states)]


async def _typed(matrix: str | None, labels: str | None) -> MarkovChain | None:
    if labels and not matrix:
        raise UserError("labels name the states of a matrix; give matrix too, such as 0.7 0.6; 0.3 0.4")
    return await asyncio.to_thread(reports.parse_chain, matrix, labels) if matrix else None


def _label(chain: MarkovChain, text: str) -> Any:
    for fold in (str, str.casefold):
        for label in chain.labels:
            if fold(str(label)) == fold(text):
                return label
    states = listed([str(label) for label in chain.labels[:12]], "or")
    raise UserError(f"{quoted(text)} is not a state of that chain; choose {states}.")


def _word(loop: WordLoop, models: Sequence[Voice], text: str) -> str:
    for marker, name in MARKERS.items():
        if text.lower() == name:
            return marker
    if text in loop.index and text not in MARKERS:
        return text
    for model in models:
        with suppress(UnknownWord):
            return model.find(text)
    raise UserError(f"That voice has not used the word {quoted(text)}; try another, single word.")
