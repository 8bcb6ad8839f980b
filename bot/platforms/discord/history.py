"""Reading a channel's or a thread's past, a page at a time."""

from collections import Counter
from collections.abc import AsyncIterator

import discord
from discord.abc import GuildChannel

from bot.corpus.platform import Page
from bot.errors import UserError
from bot.platforms.discord.audience import CONNECT, HIDDEN, HISTORY, VIEW, needed_to_read
from bot.platforms.discord.faults import NO_INTENT
from bot.platforms.discord.incoming import microseconds, reason_to_skip, record

PAGE = 100
NAMES = {VIEW: "View Channel", HISTORY: "Read Message History", CONNECT: "Connect"}
NO_ACCESS = "Myna cannot see that channel. Give it View Channel and Read Message History there."


def require_readable(channel: GuildChannel, me: discord.Member) -> None:
    held = channel.permissions_for(me).value
    if channel.name == HIDDEN or not held & VIEW:
        raise UserError(NO_ACCESS)
    if missing := [NAMES[flag] for flag in needed_to_read(channel) if not held & flag]:
        raise UserError(
            f"Myna cannot read the history of #{channel.name}. Give it {' and '.join(missing)} there."
        )


async def fetch_afresh(client: discord.Client, guild_id: int) -> tuple[discord.Guild, discord.Member]:
    """A server's roles and Myna's own as they are now, whatever the gateway has yet to deliver."""
    assert client.user
    guild = await client.fetch_guild(guild_id, with_counts=False)
    return guild, await guild.fetch_member(client.user.id)


def has_content_intent(application: discord.AppInfo) -> bool:
    return application.flags.gateway_message_content or application.flags.gateway_message_content_limited


async def read_page(
    client: discord.Client, channel: GuildChannel, thread: discord.Thread | None, cursor: str, since: int
) -> Page:
    source = thread or channel
    found: list[discord.Message] = []
    if isinstance(source, discord.abc.Messageable):  # a forum has nothing but threads
        before = discord.Object(cursor) if cursor else None
        found = [message async for message in source.history(limit=PAGE, before=before)]
        await _rule_out_censorship(client, channel, found)

    messages, skipped = [], Counter[str]()
    recent = [message for message in found if microseconds(message.created_at) >= since]
    for message in recent:
        if reason := reason_to_skip(message) or ("" if message.content else "no text"):
            skipped[reason] += 1
        else:
            messages.append(record(channel.guild, source, message))
    older = str(recent[-1].id) if len(recent) == PAGE else ""
    threads = [] if thread or cursor else await _threads(channel, since)
    return Page(messages, older, skipped, threads)


async def _rule_out_censorship(
    client: discord.Client, channel: GuildChannel, found: list[discord.Message]
) -> None:
    """Without a permission Discord returns no messages, and without the intent blank ones: never an error."""
    if not found:
        guild, me = await fetch_afresh(client, channel.guild.id)
        current = await guild.fetch_channel(channel.id)
        assert isinstance(current, GuildChannel)
        require_readable(current, me)
    elif any(map(_is_blank, found)) and not has_content_intent(await client.application_info()):
        raise UserError(NO_INTENT)


def _is_blank(message: discord.Message) -> bool:
    return not (reason_to_skip(message) or message.content or message.attachments or message.stickers)


async def _threads(channel: GuildChannel, since: int) -> list[str]:
    """The threads in which something was said since then, latest first."""
    if not isinstance(channel, discord.TextChannel | discord.ForumChannel):
        return []
    # Active ones first: a thread that is archived meanwhile then shows up twice, rather than never.
    threads = [thread for thread in await channel.guild.active_threads() if thread.parent_id == channel.id]
    threads += await _archived_since(channel.archived_threads(limit=None), since)
    if isinstance(channel, discord.TextChannel) and not channel.is_news():
        if channel.permissions_for(channel.guild.me).manage_threads:
            threads += await _archived_since(channel.archived_threads(private=True, limit=None), since)
        else:  # this listing is ordered by id, so it cannot be cut short
            threads += [one async for one in channel.archived_threads(private=True, joined=True, limit=None)]
    latest = {thread.id: thread.last_message_id or thread.id for thread in threads}
    recent = [id for id, last in latest.items() if microseconds(discord.utils.snowflake_time(last)) >= since]
    return list(map(str, sorted(recent, key=latest.__getitem__, reverse=True)))


async def _archived_since(archive: AsyncIterator[discord.Thread], since: int) -> list[discord.Thread]:
    threads = []
    async for thread in archive:
        if microseconds(thread.archive_timestamp) < since:
            break
        threads.append(thread)
    return threads
