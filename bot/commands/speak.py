"""New lines and conversations."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Annotated

import core
from bot.commands.context import Context
from bot.commands.definition import About, command
from bot.commands.voices import (
    Blend,
    Splitting,
    Who,
    blend_of,
    explained,
    find_blend,
    find_cast,
    nothing_known,
    require_text,
)
from bot.errors import UserError
from bot.reply import Line, Reply
from bot.wording import counted

Topic = Annotated[str, About("A word that should come up.", "keyword")]

USUAL_CAST = 5
LONGEST_PARAGRAPH = 8  # sentences
MOST_WORDS = 200


@command("babble who:Ada about:tea")
async def babble(
    ctx: Context,
    who: Who = None,
    about: Topic = "",
    start: Annotated[str, About("How the line begins.", "opening")] = "",
    count: Annotated[int, About("How many lines.", low=1, high=5, terminal_high=10_000)] = 1,
    min_words: Annotated[int | None, About("The fewest words.", low=1, high=MOST_WORDS)] = None,
    max_words: Annotated[int | None, About("The most words.", low=1, high=MOST_WORDS)] = None,
    order: Annotated[
        int | None, About("How far the chain looks back: 1 is wild, 5 faithful.", low=1, high=5)
    ] = None,
    unit: Splitting = "words",
    paragraph: Annotated[bool, About("Whole paragraphs, not single lines.")] = False,
) -> Reply:
    """New lines in someone's voice."""
    if min_words and max_words and min_words > max_words:
        raise UserError("min-words is more than max-words; lower it.")
    view = await ctx.view()
    blend = await find_blend(ctx, who)
    ctx.imitated = blend.voices
    wish = core.Wish(about, start, min_words, max_words, order)
    allow = partial(view.directory.allows, blend.ids)
    ending = await _paragraph_odds(ctx, blend) if paragraph else 1.0
    background = await view.background(blend.voices)
    async with view.voices(blend.voices, unit) as models:
        require_text(ctx, view.directory, blend, models)
        compose = partial(core.compose, models, background=background, allow=allow, rng=ctx.rng)

        def write() -> list[str]:
            lines = compose(wish, count=count, recent=ctx.recent[:])
            if not paragraph:
                return lines
            extra = (ctx.rng.geometric(ending, len(lines)).clip(max=LONGEST_PARAGRAPH) - 1).tolist()
            more = compose(core.Wish(order=order), count=sum(extra), recent=lines) if sum(extra) else []
            return _paragraphs(lines, extra, [line for line in more if line not in lines], allow)

        with explained(ctx, blend.label, models, narrowed=wish != core.Wish()):
            texts = await asyncio.to_thread(write)
    return _spoken(
        [Line(blend.label, text, blend.avatar) for text in texts],
        note=f"Only {counted(len(texts), 'new line')} could be made." if len(texts) < count else "",
    )


async def _paragraph_odds(ctx: Context, blend: Blend) -> float:
    """How often a line ends its paragraph. In chat, a paragraph is one person's turn."""
    view = await ctx.view()
    groups = {(voice,) if voice.persona else () for voice in blend.voices} or {()}
    records = [await view.turns(group) for group in groups]
    shares = [
        (record.turns[i], record.messages[i])
        for record in records
        for speaker, i in record.index.items()
        if speaker in blend.ids or not blend.voices
    ]
    return float(sum(turns for turns, _ in shares) / sum(lines for _, lines in shares)) if shares else 1.0


def _paragraphs(
    openers: Sequence[str], extra: Sequence[int], sentences: Sequence[str], allow: Callable[[str], bool]
) -> list[str]:
    supply, paragraphs = iter(sentences), []
    for text, wanted in zip(openers, extra, strict=True):
        for sentence in islice(supply, wanted):
            if allow(f"{text} {sentence}"):  # a blocked phrase can span two sentences
                # A line break stands in where the text has no full stops, as in chat or headlines.
                text += ("\n" if text[-1].isalnum() else " ") + sentence
        paragraphs.append(text)
    return paragraphs


@command("converse cast:Ada,Bram turns:6")
async def converse(
    ctx: Context,
    cast: Annotated[str, About("Who takes part, with commas between. Default: the busiest.", "voices")] = "",
    about: Topic = "",
    turns: Annotated[int, About("How many lines.", low=1, high=40, terminal_high=1000)] = 8,
) -> Reply:
    """A simulated conversation."""
    view = await ctx.view()
    roles = await find_cast(ctx, cast) or await _usual_cast(ctx)
    ctx.imitated = voices = list(dict.fromkeys(voice for role in roles for voice in role.voices))
    # A blend has no record of its own in the speaker chain, and neither has a negative id.
    parts = {role.ids[0] if len(role.ids) == 1 else -n: role for n, role in enumerate(roles, 1)}
    speakers = await asyncio.to_thread((await view.turns()).among, list(parts))
    background = await view.background(voices)
    async with view.voices(voices) as models:
        if cast:
            require_text(ctx, view.directory, blend_of(view.directory, voices), models)
        model_of = dict(zip(voices, models, strict=True))
        with explained(
            ctx, blend_of(view.directory, voices if cast else []).label, models, narrowed=bool(about)
        ):
            said = await asyncio.to_thread(
                core.converse,
                {part: [model_of[voice] for voice in role.voices] for part, role in parts.items()},
                speakers,
                turns,
                background,
                about=about,
                allow=lambda part, text: view.directory.allows(parts[part].ids, text),
                rng=ctx.rng,
            )
    return _spoken(
        [Line(parts[part].label, text, parts[part].avatar) for part, text in said],
        note="The talk ended early: nobody had more that was new." if len(said) < turns else "",
        conversation=True,
    )


async def _usual_cast(ctx: Context) -> list[Blend]:
    view = await ctx.view()
    speakers = await view.speakers()
    people = [voice for voice in speakers if not voice.persona] or speakers
    if not people:
        raise nothing_known(ctx)
    return [blend_of(view.directory, [voice]) for voice in people[:USUAL_CAST]]


def _spoken(lines: list[Line], note: str, *, conversation: bool = False) -> Reply:
    data = {"lines": [{"voice": line.voice, "text": line.text} for line in lines]}
    return Reply(lines=lines, conversation=conversation, note=note, data=data)
