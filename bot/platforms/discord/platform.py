"""Discord behind the Platform protocol.

A reference to a post is `channel/message`, with `/webhook` added for a line of a conversation.
"""

import contextlib
import re
from collections.abc import Collection, Sequence

import discord
from discord.utils import MISSING

from bot.corpus.platform import Channel, Page, Person, Place, Room
from bot.errors import Unavailable, UserError
from bot.platforms.discord import faults
from bot.platforms.discord.audience import HIDDEN, Audience, can_read
from bot.platforms.discord.faults import code, translated
from bot.platforms.discord.history import NO_ACCESS, read_page, require_readable
from bot.platforms.discord.incoming import person_of
from bot.platforms.discord.render import Part, render
from bot.platforms.discord.stage import Host, own_webhook
from bot.reply import Reply

NO_POSTING = "Myna cannot post in that channel. Give it View Channel and Send Messages there."
NO_REMOVING = "Myna lacks the permission to delete some of that post. A moderator can delete the rest."
NOT_IN_SERVER = "Myna is not a member of this server. Invite it with the link that myna init prints."


def reference_to(message: discord.Message) -> str:
    return f"{message.channel.id}/{message.id}"


def readable_channels(reader: discord.Member) -> list[Host]:
    channels = sorted(reader.guild.channels, key=lambda channel: channel.position)
    return [channel for channel in channels if isinstance(channel, Host) and can_read(channel, reader)]


class DiscordPlatform:
    name = "discord"
    prefix = "/"

    client: discord.AutoShardedClient  # a client cannot be reopened, so the next one puts itself here

    def __init__(self) -> None:
        # The cache is no proof of membership: it keeps a server that removed Myna between two sessions.
        self.delivered: set[int] = set()

    def serves(self, community: str) -> bool:
        shards, count = self.client.shard_ids, self.client.shard_count
        return not shards or not count or (int(community) >> 22) % count in shards

    async def is_installed(self, community: str) -> bool:
        cached = self.client.get_guild(int(community))
        offline = self.client.is_closed() or not self.client.user
        if int(community) in self.delivered or offline or (cached and cached.unavailable):
            return True
        try:
            await self.client.fetch_guild(int(community), with_counts=False)
        except faults.FAULTS as error:
            return code(error) not in (faults.UNKNOWN_GUILD, faults.MISSING_ACCESS)
        return True

    async def member(self, community: str, user: str) -> Person | None:
        member = await self._member(community, user)
        return person_of(member, admin=member.guild_permissions.manage_guild) if member else None

    async def has_member_named(self, community: str, name: str) -> bool:
        with translated(NOT_IN_SERVER):  # a search by name needs no privileged intent
            found = await self._guild(community).query_members(name, limit=100, cache=False)
        return name.casefold() in {n.casefold() for m in found for n in (m.name, m.global_name, m.nick) if n}

    async def audience(self, place: Place, rooms: Collection[Room]) -> set[Room]:
        shared = {Room(place.channel), Room(place.channel, place.thread)}.intersection(rooms)
        guild = self.client.get_guild(int(place.community))
        if guild and (destination := guild.get_channel(int(place.channel))):
            audience = Audience(destination)
            for room in rooms:
                source = guild.get_channel(int(room.channel)) if room.channel.isdecimal() else None
                if not room.private_thread and audience.may_read(source):
                    shared.add(room)
        return shared

    async def find_channels(self, place: Place, user: str, text: str) -> list[Channel]:
        member = await self._member(place.community, user)
        channels = readable_channels(member) if member else []
        if text.lower() == "all":
            found = [channel for channel in channels if can_read(channel, channel.guild.default_role)]
        else:
            wanted = re.sub(r"^<#(\d+)>$|^#", r"\1", text or place.channel).casefold()
            if wanted.isdecimal():
                named = self._guild(place.community).get_channel_or_thread(int(wanted))
                if named and named.name == HIDDEN:
                    raise UserError(NO_ACCESS)
                wanted = str(named.parent_id) if isinstance(named, discord.Thread) else wanted
            found = [channel for channel in channels if wanted in (str(channel.id), channel.name.casefold())]
        return [Channel(str(channel.id), channel.name) for channel in found]

    async def open_channel(self, community: str, channel: str) -> None:
        await self._readable(Place(community, channel))

    async def history(self, place: Place, cursor: str, since: int) -> Page:
        channel = await self._readable(place)
        with translated(NO_ACCESS):
            thread = await self._thread(channel.guild, int(place.thread)) if place.thread else None
            return await read_page(self.client, channel, thread, cursor, since)

    async def post(self, place: Place, reply: Reply) -> list[str]:
        if not place.thread and isinstance(await self._channel(place), discord.ForumChannel):
            raise UserError("A forum takes messages only inside its posts. Try this in one of them.")
        target = self.client.get_partial_messageable(int(place.thread or place.channel))
        with translated(NO_POSTING):
            return [
                reference_to(await target.send(**part.to_send())) for part in await self._render(place, reply)
            ]

    async def edit(self, place: Place, reference: str, reply: Reply) -> None:
        part, *_ = await self._render(place, reply)
        with translated(NO_POSTING), contextlib.suppress(discord.NotFound):
            await self._message(reference).edit(**part.to_edit())

    async def remove(self, place: Place, references: Sequence[str]) -> None:
        webhook, refused = None, False
        with translated(NO_REMOVING):
            if any(reference.count("/") == 2 for reference in references):
                with contextlib.suppress(discord.Forbidden, discord.NotFound):
                    webhook = await own_webhook(await self._channel(place))
            for reference in references:
                message = self._message(reference)
                try:
                    if webhook and reference.endswith(f"/{webhook.id}"):
                        await webhook.delete_message(
                            message.id, thread=message.channel if place.thread else MISSING
                        )
                    else:
                        await message.delete()
                except discord.NotFound:
                    pass
                except discord.Forbidden:
                    refused = True
        if refused:
            raise UserError(NO_REMOVING)

    def _guild(self, community: str) -> discord.Guild:
        guild = self.client.get_guild(int(community))
        if guild is None or guild.unavailable or self.client.is_closed():
            raise Unavailable("Discord has not delivered this server.")
        return guild

    async def _member(self, community: str, user: str) -> discord.Member | None:
        with translated(NOT_IN_SERVER):
            try:
                return await self._guild(community).fetch_member(int(user))
            except discord.NotFound as error:
                if code(error) in (faults.UNKNOWN_MEMBER, faults.UNKNOWN_USER):
                    return None
                raise

    async def _channel(self, place: Place) -> Host:
        guild = self._guild(place.community)
        with translated(NO_ACCESS):
            channel = guild.get_channel(int(place.channel)) or await guild.fetch_channel(int(place.channel))
        assert isinstance(channel, Host)
        return channel

    async def _readable(self, place: Place) -> Host:
        channel = await self._channel(place)
        require_readable(channel, channel.guild.me)
        return channel

    async def _thread(self, guild: discord.Guild, id: int) -> discord.Thread:
        thread = guild.get_thread(id) or await guild.fetch_channel(id)
        assert isinstance(thread, discord.Thread)
        return thread

    async def _render(self, place: Place, reply: Reply) -> list[Part]:
        channel = await self._channel(place)
        return await render(reply, channel.permissions_for(channel.guild.me), channel.guild.filesize_limit)

    def _message(self, reference: str) -> discord.PartialMessage:
        channel, message, *_ = map(int, reference.split("/"))
        return self.client.get_partial_messageable(channel).get_partial_message(message)
