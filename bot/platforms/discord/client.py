"""The connection to Discord, and the events that arrive on it."""

import asyncio
import contextlib
import logging
import sys

import discord

from bot.commands.context import Request
from bot.commands.myna import Myna
from bot.corpus.tasks import log_failure
from bot.errors import UserError
from bot.platforms.discord import faults, incoming, slash
from bot.platforms.discord.interactions import Exchange
from bot.platforms.discord.platform import DiscordPlatform

log = logging.getLogger(__name__)

LONGEST_WAIT = 300  # seconds; at this rate an outage cannot use up the 1,000 logins of a day
BAD_SHARDS = "Discord refused the shard settings. Raise discord_shard_count, or remove it and discord_shards."
FATAL_CLOSES = {4004: faults.BAD_TOKEN, 4010: BAD_SHARDS, 4011: BAD_SHARDS}

# Myna has no use for voice, so its missing libraries are not worth a warning.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


async def serve(myna: Myna) -> None:
    """Run until cancelled. Only a fault that the operator must put right is raised."""
    assert myna.settings.discord_token
    logging.getLogger("discord").setLevel(logging.WARNING)  # below this it logs whole events
    platform, wait = DiscordPlatform(), 1
    while True:
        try:
            async with Client(myna, platform) as client:
                await client.start(myna.settings.discord_token.get_secret_value())
        except discord.LoginFailure:
            raise UserError(faults.BAD_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise UserError(faults.NO_INTENT) from None
        except Exception as error:
            if isinstance(error, discord.ConnectionClosed) and error.code in FATAL_CLOSES:
                raise UserError(FATAL_CLOSES[error.code]) from None
            log.warning("Discord is out of reach (%s). Trying again in %d s.", faults.describe(error), wait)
        await asyncio.sleep(wait)
        wait = min(2 * wait, LONGEST_WAIT)


class Client(discord.AutoShardedClient):
    """Each event runs as a task, in order of arrival, so handlers queue their change before they wait."""

    def __init__(self, myna: Myna, platform: DiscordPlatform) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, message_content=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            shard_count=myna.settings.discord_shard_count,
        )
        self.shard_ids = list(myna.settings.discord_shards or ()) or None
        self._myna = myna
        self._live = myna.corpus.live
        self._platform = platform
        platform.client = self
        platform.delivered.clear()
        self._ready_shards: set[int] = set()
        self._usable = asyncio.Event()
        self._playing: set[str] = set()

    async def setup_hook(self) -> None:
        if not self.shard_ids or 0 in self.shard_ids:
            await slash.sync(self)

    async def on_error(self, event: str, /, *arguments: object, **options: object) -> None:
        if error := sys.exception():
            log_failure(event, error)

    async def on_shard_connect(self, shard: int) -> None:
        """A session began. Unlike one that is resumed, it does not replay what was missed."""
        self._ready_shards.discard(shard)
        self._platform.delivered -= {guild.id for guild in self.guilds if guild.shard_id == shard}

    async def on_shard_ready(self, shard: int) -> None:
        self._ready_shards.add(shard)
        if len(self._ready_shards) == len(self.shard_ids or range(self.shard_count or 1)):
            self._usable.set()
            await self._myna.corpus.connected(self._platform)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self._platform.delivered.add(guild.id)
        if self._usable.is_set() and guild.shard_id in self._ready_shards:  # it is back from an outage
            await self._myna.corpus.connected(self._platform)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._platform.delivered.add(guild.id)
        if self._usable.is_set():
            await self._myna.corpus.check(self._platform)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._platform.delivered.discard(guild.id)
        await self._myna.corpus.check(self._platform)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.guild:
            await Exchange(self._myna, self._platform, self._usable, self._playing, interaction).run()

    async def on_message(self, message: discord.Message) -> None:
        if (guild := message.guild) and (channel := await self._origin(message)):
            request = Request(
                self._platform, incoming.place_of(guild, channel), incoming.person_of(message.author)
            )
            await self._myna.heard(
                request, incoming.record(guild, channel, message), incoming.addresses_myna(guild, message)
            )

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        # A link's preview and a pin arrive as updates too, but with no time of editing.
        if message.edited_at and (guild := message.guild) and not incoming.reason_to_skip(message):
            if channel := await self._origin(message):
                self._live.learn(str(guild.id), incoming.record(guild, channel, message))
            else:  # the new wording cannot be placed, and the old one may not stay
                self._live.delete(str(guild.id), None, [str(message.id)])

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self._live.delete(str(event.guild_id), None, [str(event.message_id)])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        self._live.delete(str(event.guild_id), None, list(map(str, event.message_ids)))

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self._live.delete_thread(str(event.guild_id), str(event.thread_id))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self._live.delete_channel(str(channel.guild.id), str(channel.id))

    async def _origin(self, message: discord.Message) -> discord.abc.Snowflake | None:
        """Where a person wrote this, or None if no person did. It waits only for an uncached thread."""
        if incoming.reason_to_skip(message):
            return None
        if not isinstance(message.channel, discord.PartialMessageable):
            return message.channel
        with contextlib.suppress(*faults.FAULTS):
            return await self.fetch_channel(message.channel.id)
        return None
