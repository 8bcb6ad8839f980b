"""Answering a message on its own topic."""

import asyncio
import re
from functools import partial

from bot.commands import buttons
from bot.commands.context import Context
from bot.commands.voices import explained, find_blend, require_text
from bot.reply import Line, Reply
from core import respond

MENTIONS = re.compile(r"@\S+")


async def answer(ctx: Context, heard: str) -> Reply:
    view = await ctx.view()
    blend = await find_blend(ctx, None)
    background = await view.background(blend.voices)
    topic = MENTIONS.sub(" ", heard)  # being called by name is no topic
    allow = partial(view.directory.allows, blend.ids)
    async with view.voices(blend.voices) as models:
        require_text(ctx, view.directory, blend, models)
        with explained(ctx, blend.label, models):
            text = await asyncio.to_thread(
                respond, models, topic, background, allow=allow, recent=ctx.recent[:], rng=ctx.rng
            )
    # Again gives any line: the message answered may be by someone who has not joined, so it is not kept.
    return buttons.repeatable(
        Reply(lines=[Line(blend.label, text)]), ctx.post({"command": "babble", "given": {}})
    )
