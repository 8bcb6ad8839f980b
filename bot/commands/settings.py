"""A community's options."""

from typing import Annotated

from bot.commands.channels import Where, find_channels
from bot.commands.context import Context
from bot.commands.cooldowns import Limits
from bot.commands.definition import About, command
from bot.reply import Reply, Table
from bot.store import roster


@command("settings reply-chance:0.5", admin=True, private=True)
async def settings(
    ctx: Context,
    reply_chance: Annotated[
        float | None, About("Percent of a channel's messages that Myna answers unasked; 0 is off.", high=100)
    ] = None,
    channel: Where = None,
    reply_cooldown: Annotated[
        int | None, About("Seconds between unasked replies in a channel.", high=86_400)
    ] = None,
    burst: Annotated[int | None, About("Commands that a member may send in a row.", low=1, high=100)] = None,
    cooldown: Annotated[
        float | None, About("Seconds until a member gets one of those back.", high=3600)
    ] = None,
) -> Reply:
    """Show or change unprompted replies and cooldowns."""
    wanted = {"reply_cooldown": reply_cooldown, "burst": burst, "cooldown": cooldown}
    changes = {name: value for name, value in wanted.items() if value is not None}
    channels = [] if reply_chance is None else await find_channels(ctx, channel)
    current = ctx.community.roster
    if changes or channels:
        async with ctx.corpus.communities.change(ctx.key) as change:
            await roster.put_settings(change, changes)
            await roster.add_rooms(change, [(found.id, "", found.name) for found in channels])
            await roster.set_channels(change, [found.id for found in channels], chance=reply_chance or 0.0)
        current = change.roster
    limits = Limits.of(current)
    chances = {room.name: room.chance for room in current.channels.values() if room.chance}
    rows = [(f"reply-chance in #{name}", f"{chance:g}%") for name, chance in chances.items()]
    rows = rows or [("reply-chance", "off")]
    rows += [
        ("reply-cooldown", f"{limits.reply_cooldown:g} s"),
        ("burst", f"{limits.burst:g}"),
        ("cooldown", f"{limits.cooldown:g} s"),
    ]
    return Reply(
        "Saved." if changes or channels else "",
        tables=[Table("Settings", ("Setting", "Value"), rows)],
        note=f"Change one like this: {ctx.spell('settings reply-chance:0.5')}",
        data={**limits._asdict(), "reply_chance": chances},
    )
