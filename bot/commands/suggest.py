"""Autocomplete: the voices that can speak here, and predictive text in one of them."""

import asyncio
from collections.abc import Mapping
from itertools import chain, zip_longest

from bot.commands.context import Context
from bot.commands.definition import Option
from bot.commands.voices import find_blend

MOST = 25


async def suggest(ctx: Context, option: Option, typed: str, given: Mapping[str, object]) -> list[str]:
    match option.about.role:
        case "voice":
            return await _voices(ctx, typed, "+")
        case "voices":
            return await _voices(ctx, typed, "+,")
        case "opening" | "keyword":
            return await _words(
                ctx, typed, str(given.get("who") or ""), opening=option.about.role == "opening"
            )
    return []


async def _voices(ctx: Context, typed: str, separators: str) -> list[str]:
    view = await ctx.view()
    cut = max(map(typed.rfind, separators)) + 1
    before, wanted = typed[:cut], typed[cut:].strip().removeprefix("@").casefold()
    taken = {name.strip() for name in before.replace("+", ",").split(",")}
    labels = [view.directory.labels[voice] for voice in await view.census()]
    matches = [label for label in labels if wanted in label.casefold() and label not in taken]
    matches.sort(key=lambda label: not label.casefold().startswith(wanted))
    return [before + label for label in matches[:MOST]]


async def _words(ctx: Context, typed: str, who: str, *, opening: bool) -> list[str]:
    view = await ctx.view()
    blend = await find_blend(ctx, who)
    async with view.voices(blend.voices) as models:
        offers = await asyncio.to_thread(lambda: [m.complete(typed, MOST, opening=opening) for m in models])
    in_turn = dict.fromkeys(chain.from_iterable(zip_longest(*offers)))
    return [text for text in in_turn if text and view.directory.allows(blend.ids, text)][:MOST]
