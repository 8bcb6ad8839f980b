"""Admins choose what Myna learns from, and what it forgets."""

import tempfile
from pathlib import Path
from typing import Annotated

from bot import importers
from bot.commands.channels import Where, find_channels, find_stored_channels, named
from bot.commands.context import Context
from bot.commands.definition import About, Upload, command
from bot.commands.voices import find_voice
from bot.corpus import progress
from bot.corpus.importing import Import, Summary
from bot.corpus.learning import NOT_ENABLED, NOT_JOINED, STORED
from bot.corpus.platform import Channel, Place, Room
from bot.errors import UserError
from bot.reply import Reply
from bot.wording import counted, listed

MOST_PROBLEMS = 10


@command("train start channel:all", admin=True, private=True, chat_only=True)
async def train_start(ctx: Context, channel: Where = None) -> Reply:
    """Learn from a channel: read its history, and follow it from now on."""
    opened, problems = [], []
    for candidate in await find_channels(ctx, channel):
        try:
            await ctx.platform.open_channel(ctx.key, candidate.id)
            opened.append(candidate)
        except UserError as problem:
            problems.append(str(problem))
    left_out = "\n".join(list(dict.fromkeys(problems))[:MOST_PROBLEMS])
    if not opened:
        raise UserError(left_out)
    notice = await _post_notice(ctx, opened)
    await ctx.corpus.consent.enable(ctx.platform, ctx.key, opened, notice)
    text = (
        f"Myna now learns in {named(opened)}, from members who join. The notice there has a Join button "
        f"and shows the progress, as does {ctx.spell('train status')}."
    )
    return Reply(f"{text}\nLeft out:\n{left_out}" if problems else text)


async def _post_notice(ctx: Context, channels: list[Channel]) -> list[str]:
    """In the channel itself where it takes posts, which a forum does not; else where the admin is."""
    title = progress.name_channels([channel.name for channel in channels])
    notice = progress.notice(title, ctx.platform.prefix, "Reading history.")
    here = ctx.request.place

    async def post(place: Place) -> list[str]:
        return [place.channel, place.thread, (await ctx.platform.post(place, notice))[-1]]

    if len(channels) == 1 and channels[0].id != here.channel:
        try:
            return await post(Place(ctx.key, channels[0].id))
        except UserError as problem:
            # The notice names the channel and counts its messages.
            if not await ctx.platform.audience(here, [Room(channels[0].id)]):
                raise UserError(f"The notice could not be posted. {problem}") from None
    return await post(here)


@command("train stop", admin=True, private=True, chat_only=True)
async def train_stop(ctx: Context, channel: Where = None) -> Reply:
    """Stop learning from a channel, and keep what was learned."""
    channels = await find_stored_channels(ctx, channel)
    await ctx.corpus.consent.disable(ctx.key, [found.id for found in channels])
    return Reply(
        f"Myna no longer learns in {named(channels)}. "
        f"What it learned stays until {ctx.spell('train forget')}."
    )


@command("train status", admin=True, private=True)
async def train_status(
    ctx: Context, channel: Annotated[str | None, About("A channel. Default: every one.", "channel")] = None
) -> Reply:
    """See which channels Myna learns from, and how far it has read."""
    roster = ctx.community.roster
    rooms = list(roster.channels.values())
    if channel:
        chosen = {found.id for found in await find_channels(ctx, channel)}
        shown = rooms = [room for room in rooms if room.channel in chosen]
    else:
        audible = (await ctx.view()).rooms
        shown = [room for room in rooms if room.id in audible]
    passes = {
        p.room: p for p in await ctx.corpus.backfill.full_passes(ctx.community, {room.id for room in rooms})
    }
    lines = [
        f"#{room.name}: {'learning' if room.enabled else 'stopped'}. {progress.describe([passes[room.id]])}"
        for room in shown
        if room.id in passes
    ]
    if hidden := len(passes) - len(lines):
        lines.append(f"{counted(hidden, 'channel')} with other readers: ask there, or name one as channel.")
    if not lines:
        lines = [f"No channel is read live. An admin can choose one in chat with {ctx.spell('train start')}."]
    ctx.viewed = None  # the progress is in the reply already
    states = {room.name: room.enabled for room in shown}
    reading = any(p.under_way for p in passes.values())
    return Reply(
        "\n".join(lines),
        note=f"Voices that have joined: {len(roster.members):,}.",
        data={"channels": states, "joined": len(roster.members), "reading": reading},
    )


@command("train import as:Yoda", admin=True, private=True)
async def train_import(
    ctx: Context,
    file: Annotated[Upload | None, About("An export of this community, or a text for a persona.")] = None,
    as_: Annotated[str | None, About("The persona's name. Default: the file's.")] = None,
    prose: Annotated[bool, About("Split running text into sentences.")] = False,
) -> Reply:
    """Load a chat export, or a text that becomes a persona."""
    from_terminal = f"the operator can load it in the terminal: myna import PATH --community {ctx.key}"
    if file is None:
        raise UserError(f"Attach a file. Where commands carry no files, {from_terminal}")
    if file.size > importers.UPLOAD_LIMIT:
        raise UserError(f"That file is over {importers.UPLOAD_LIMIT // 2**20} MiB; {from_terminal}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(file.name).name[-200:].lstrip(".") or "upload")
        await file.save(path)
        sources = importers.read([path], prose=prose)
        run = Import(ctx.corpus.communities, ctx.key, as_ or "", ctx.request.platform)
        return import_reply(await run.store(sources))


def import_reply(summary: Summary) -> Reply:
    tally = summary.tally
    lines = [f"{progress.describe_tally(tally)}."] if tally or not summary.problems else []
    if summary.personas:
        lines.append(f"{listed(summary.personas)} can now be named as who.")
    if tally[NOT_JOINED] or tally[NOT_ENABLED]:
        lines.append(
            "Only enabled channels and people who have joined are stored; import again once they are."
        )
    problems = summary.problems[:MOST_PROBLEMS]
    if more := len(summary.problems) - len(problems):
        problems.append(f"And {counted(more, 'more problem')}.")
    skipped = {reason: count for reason, count in tally.items() if count and reason != STORED}
    return Reply(
        "\n".join(lines + problems),
        failed=bool(problems),
        data={
            "read": tally.total(),
            "stored": tally[STORED],
            "skipped": skipped,
            "problems": summary.problems,
        },
    )


@command("train forget who:Bram", admin=True, private=True)
async def train_forget(
    ctx: Context,
    channel: Where = None,
    who: Annotated[str | None, About("A member or persona to erase, in place of a channel.", "voice")] = None,
) -> Reply:
    """Erase a channel and disable it, or erase a voice and withdraw its consent."""
    if who and channel:
        raise UserError("Name either a channel or a voice to forget, not both.")
    voice = await find_voice(ctx, who) if who else None
    channels = [] if voice else await find_stored_channels(ctx, channel)
    subject = f"the voice {voice.name}" if voice else f"what it learned in {named(channels)}"
    ctx.confirm(f"Shall Myna erase {subject}?")
    await ctx.corpus.consent.forget(ctx.key, [found.id for found in channels], voice)
    return Reply(f"Myna erased {subject}.")


@command("train reset", admin=True, private=True)
async def train_reset(ctx: Context) -> Reply:
    """Erase everything learned here, disable every channel and withdraw every consent."""
    if not ctx.community.id:
        raise UserError("Myna has learned nothing here, so there is nothing to erase.")
    ctx.confirm("Shall Myna erase every message, voice and score of this community?")
    await ctx.corpus.consent.reset(ctx.key)
    return Reply("Myna erased everything that it had learned here.")
