"""What people write on Discord, as Myna's records."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import discord

from bot.corpus.platform import Person, Place
from bot.markup.discord import from_discord
from bot.message import Message
from bot.platforms.discord.audience import Audience

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def microseconds(time: datetime | None) -> int:
    return (time - EPOCH) // MICROSECOND if time else 0


def place_of(guild: discord.Guild, channel: discord.abc.Snowflake) -> Place:
    if isinstance(channel, discord.Thread):
        return Place(str(guild.id), str(channel.parent_id), str(channel.id))
    return Place(str(guild.id), str(channel.id))


def person_of(user: discord.User | discord.Member, *, admin: bool = False) -> Person:
    return Person(str(user.id), user.display_name, user.display_avatar.url, admin)


def reason_to_skip(message: discord.Message) -> str:
    if message.author.bot or message.webhook_id:
        return "bot"
    if message.type not in (discord.MessageType.default, discord.MessageType.reply):
        return "system message"
    return ""


def record(guild: discord.Guild, channel: discord.abc.Snowflake, message: discord.Message) -> Message:
    """The record of a person's message. A poll, a forward or a bare picture has a blank text."""
    place = place_of(guild, channel)
    names = {str(user.id): user.display_name for user in message.mentions}
    answered = message.reference if message.type is discord.MessageType.reply else None
    return Message(
        channel=place.channel,
        author=str(message.author.id),
        text=readable(message.content, guild, place, names.get),
        time=microseconds(message.created_at),
        id=str(message.id),
        thread=place.thread,
        reply_to=str(answered.message_id or "") if answered else "",
        edited=microseconds(message.edited_at),
        private=isinstance(channel, discord.Thread) and channel.is_private(),
    )


def readable(text: str, guild: discord.Guild, place: Place, user_name: Callable[[str], str | None]) -> str:
    """The text with names for its mentions. A channel is named only to those who can read it."""

    def channel_name(id: str) -> str | None:
        here, named = guild.get_channel(int(place.channel)), guild.get_channel(int(id))
        return named.name if here and named and Audience(here).may_read(named) else None

    def role_name(id: str) -> str | None:
        role = guild.get_role(int(id))
        return role.name if role else None

    return from_discord(text, user_name, channel_name, role_name)


def addresses_myna(guild: discord.Guild, message: discord.Message) -> bool:
    # Discord's mention picker offers Myna's role beside Myna, and the two look alike.
    if guild.me in message.mentions or guild.self_role in message.role_mentions:
        return True
    answered = message.reference and message.reference.resolved
    return isinstance(answered, discord.Message) and guild.me.id in (
        answered.author.id,
        answered.application_id,
    )
