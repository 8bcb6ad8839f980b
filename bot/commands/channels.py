"""From what was typed for `channel` to channels."""

from typing import Annotated

from bot.commands.context import Context
from bot.commands.definition import About
from bot.corpus.platform import Channel
from bot.errors import UserError
from bot.wording import counted, listed, quoted

Where = Annotated[str | None, About("A channel, or all. Default: this one.", "channel")]

MOST_NAMED = 5


async def find_channels(ctx: Context, text: str | None) -> list[Channel]:
    """Channels as the platform has them now; for the operator, those in the store."""
    if ctx.operator:
        found = _stored(ctx, text or "")
    else:
        found = await ctx.platform.find_channels(ctx.request.place, ctx.person.id, text or "")
    if not found:
        subject = f"Myna sees no channel {quoted(text)}" if text else "No channel is named"
        raise UserError(f"{subject}; give channel as its name, or as all.")
    if len(found) > 1 and (text or "").lower() != "all":
        raise UserError("Several channels have that name; mention the one you mean, or give its id.")
    return found


async def find_stored_channels(ctx: Context, text: str | None) -> list[Channel]:
    """Like `find_channels`, but also one that Myna learned from and can no longer see."""
    try:
        return await find_channels(ctx, text)
    except UserError:
        if found := _stored(ctx, text or ""):
            return found
        raise


def _stored(ctx: Context, text: str) -> list[Channel]:
    known = [Channel(room.channel, room.name) for room in ctx.community.roster.channels.values()]
    if text.lower() == "all":
        return known
    name = text.removeprefix("<").removeprefix("#").removesuffix(">").partition("|")[0]
    exact = [channel for channel in known if name in channel]
    return exact or [channel for channel in known if channel.name.casefold() == name.casefold()]


def named(channels: list[Channel]) -> str:
    if len(channels) > MOST_NAMED:
        return counted(len(channels), "channel")
    return listed([f"#{channel.name}" for channel in channels])
