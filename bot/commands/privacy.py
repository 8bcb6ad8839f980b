"""Consent, erasure and a copy of one's own data. Open to everyone, always."""

from typing import Annotated

from bot.commands.context import Context
from bot.commands.definition import About, command
from bot.commands.voices import find_voice
from bot.corpus.export import export
from bot.corpus.progress import JOIN, terms
from bot.errors import UserError
from bot.reply import Download, Reply
from bot.store.communities import VoiceRow
from bot.wording import counted

Whom = Annotated[str | None, About("The person for whom the operator acts.", "voice", terminal_only=True)]


@command("privacy join", private=True, chat_only=True)
async def privacy_join(ctx: Context) -> Reply:
    """Let Myna learn your voice, from your earlier messages too."""
    if not await ctx.corpus.consent.join(ctx.platform, ctx.key, ctx.person):
        return Reply(
            f"You have joined already. Try {ctx.spell('babble')}, or see {ctx.spell('privacy status')}."
        )
    if any(room.enabled for room in ctx.community.roster.channels.values()):
        step = f"Myna is reading your earlier messages now. Try {ctx.spell('babble')} with your name as who."
    else:
        step = f"No channel is enabled yet; an admin can choose one with {ctx.spell('train start')}."
    return Reply(f"You have joined. {step}", note=terms(ctx.platform.prefix))


@command("privacy leave", private=True)
async def privacy_leave(ctx: Context, who: Whom = None) -> Reply:
    """Erase your messages, voice, scores and blocks at once, and stop learning from you."""
    voice = await _subject(ctx, who)
    count = await ctx.corpus.consent.leave(ctx.key, voice.user if voice else ctx.person.id)
    erased = f"Myna erased {counted(count, 'message')}"
    if ctx.operator:
        text = f"{erased}, and will store no more from that person."
    elif voice:
        text = f"You have left. {erased}, and stores nothing more from you unless you join again."
    else:
        text = "You had not joined, so Myna held no messages of yours. Any scores and blocks are erased."
    return Reply(text, data={"erased": count})


@command("privacy status", private=True)
async def privacy_status(ctx: Context, who: Whom = None) -> Reply:
    """See whether you have joined, and how much Myna keeps of you."""
    voice = await _subject(ctx, who)
    if voice is None:
        text = f"You have not joined, so none of your messages are stored. {terms(ctx.platform.prefix)}"
        return Reply(text, buttons=[JOIN], data={"joined": False, "messages": 0})
    every_room = {room.id for room in ctx.community.roster.rooms.values()}
    amount = (await ctx.corpus.census.of(ctx.community, every_room)).get(voice.id)
    count = amount.messages if amount else 0
    kept = f"Myna keeps {counted(count, 'message')}"
    text = f"{kept} by {voice.name}." if ctx.operator else f"You have joined. {kept} of yours, encrypted."
    note = f"{ctx.spell('privacy export')} gives a copy, and {ctx.spell('privacy leave')} erases them."
    return Reply(text, note=note, data={"joined": True, "messages": count})


@command("privacy export", private=True)
async def privacy_export(ctx: Context, who: Whom = None) -> Reply:
    """Get a copy of every message that Myna keeps of you."""
    voice = await _subject(ctx, who)
    content = await export(ctx.corpus.database, ctx.community, voice) if voice else b""
    if not content:
        raise UserError(f"Myna keeps no messages to export; see {ctx.spell('privacy status')}.")
    count = content.count(b"\n")
    return Reply(
        f"Here is all that Myna keeps: {counted(count, 'message')}.",
        download=Download("myna-export.jsonl", content),
        data={"messages": count},
    )


async def _subject(ctx: Context, who: str | None) -> VoiceRow | None:
    if not ctx.operator:
        return ctx.community.roster.members.get(ctx.person.id)
    if who is None:
        raise UserError(f"Say whom it is for, as in: {ctx.spell('privacy status who:Ada')}")
    voice = await find_voice(ctx, who)
    if voice.persona:
        raise UserError(
            f"{voice.name} is a persona, not a person; erase it with {ctx.spell('train forget')}."
        )
    return voice
