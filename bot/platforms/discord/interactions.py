"""Slash commands, the context menu, autocomplete and buttons."""

import asyncio
import contextlib
import dataclasses
import functools
import logging
from pathlib import Path

import discord

from bot.commands.context import Request
from bot.commands.definition import Command, Upload
from bot.commands.myna import Myna
from bot.corpus.tasks import log_failure
from bot.platforms.discord import slash
from bot.platforms.discord.faults import FAULTS, describe, translated
from bot.platforms.discord.incoming import person_of, place_of, readable
from bot.platforms.discord.markdown import shorten
from bot.platforms.discord.platform import DiscordPlatform, readable_channels, reference_to
from bot.platforms.discord.render import Part, render
from bot.platforms.discord.responder import Responder
from bot.platforms.discord.slash import Json
from bot.platforms.discord.stage import Host, Stage
from bot.reply import Reply
from bot.wording import listed

log = logging.getLogger(__name__)

OUTDATED = Reply("That command has changed. Restart Discord and try again.", private=True)
UNSEEN = Reply(
    "Myna cannot see this channel. Use another, or ask an admin to give it View Channel.", private=True
)
UNDELIVERED = Part("The reply could not be delivered. Try again, and tell an admin if it keeps happening.")


@dataclasses.dataclass
class Exchange:
    """One interaction, from its acknowledgement to the last message of its reply."""

    myna: Myna
    platform: DiscordPlatform
    ready: asyncio.Event  # the servers' channels and roles have arrived
    playing: set[str]  # the channels whose webhook is in use
    interaction: discord.Interaction

    def __post_init__(self) -> None:
        interaction = self.interaction
        assert interaction.guild and interaction.channel
        self._data: Json = dict(interaction.data or {})
        self._responder = Responder(interaction)
        # These come with the interaction, so they hold even where the cache does not.
        admin = interaction.permissions.manage_guild or interaction.permissions.administrator
        place = place_of(interaction.guild, interaction.channel)
        self._request = Request(self.platform, place, person_of(interaction.user, admin=admin))

    async def run(self) -> None:
        if self.interaction.type is discord.InteractionType.autocomplete:
            await self._suggest()
            return
        pressed = self.interaction.message
        try:
            await (self._press(pressed) if pressed else self._invoke())
        except Exception as error:  # or Discord would show "thinking" for a quarter of an hour
            if isinstance(error, FAULTS):
                log.warning("A reply could not be delivered (%s).", describe(error))
            else:
                log_failure("Delivering a reply", error)
            with contextlib.suppress(*FAULTS):
                await self._responder.send(UNDELIVERED, private=True)

    async def _invoke(self) -> None:
        command, options = slash.invoked(self._data)
        if not await self._responder.defer(private=command is None or command.private):
            return
        await self.ready.wait()
        if command is None:
            reply = OUTDATED
        elif not command.private and not self.interaction.app_permissions.view_channel:
            reply = UNSEEN  # Myna could not remove what it posted there
        else:
            reply = await self.myna.invoke(self._request, command, self._given(command, options))
        await self._deliver(reply, private=reply.private or self._responder.private)

    async def _press(self, message: discord.Message) -> None:
        if await self._responder.defer(private=False):
            await self.ready.wait()
            reply = await self.myna.press(self._request, self._data["custom_id"], reference_to(message))
            await self._deliver(reply, private=reply.private or (reply.replaces and self._responder.private))

    async def _suggest(self) -> None:
        command, options = slash.invoked(self._data)
        name, typed = next((option["name"], option["value"]) for option in options if option.get("focused"))
        option = discord.utils.get(command.options, name=name) if command else None
        offers: dict[str, str] = {}
        if option and option.about.role == "channel":
            offers = self._channels(typed)
        elif option and command and self.ready.is_set():
            texts = await self.myna.suggest(self._request, option, typed, self._given(command, options))
            offers = {text: text for text in texts if 0 < len(text) <= 100}
        choices = [discord.app_commands.Choice(name=label, value=value) for value, label in offers.items()]
        with contextlib.suppress(*FAULTS):  # the next keystroke asks again
            await self.interaction.response.autocomplete(choices[:25])

    def _channels(self, typed: str) -> dict[str, str]:
        assert isinstance(self.interaction.user, discord.Member)
        offers = {"all": "all (every channel that everyone can read)"}
        offers |= {c.mention: shorten(f"#{c.name}", 100) for c in readable_channels(self.interaction.user)}
        return {value: label for value, label in offers.items() if typed.casefold() in label.casefold()}

    def _given(self, command: Command, options: list[Json]) -> dict[str, object]:
        assert self.interaction.guild
        given = {option["name"]: option["value"] for option in options}
        resolved = self._data.get("resolved", {})
        names = {
            id: user.get("global_name") or user["username"] for id, user in resolved.get("users", {}).items()
        }
        for option in command.options:
            value = given.get(option.name)
            if option.type is Upload and (file := resolved.get("attachments", {}).get(value)):
                given[option.name] = Upload(
                    file["filename"], file["size"], functools.partial(self._save, file["url"])
                )
            elif isinstance(value, str) and option.about.role not in ("voice", "voices", "channel"):
                given[option.name] = readable(value, self.interaction.guild, self._request.place, names.get)
        return given

    async def _save(self, url: str, path: Path) -> None:
        with translated("Discord would not hand over that file. Attach it again."):
            content = await self.interaction.client.http.get_from_cdn(url)
        await asyncio.to_thread(path.write_bytes, content)

    async def _deliver(self, reply: Reply, *, private: bool) -> None:
        if not private and (host := self._free_host(reply)):
            await self._play(reply, host)
        else:
            await self._send(reply, reply, private=private)

    async def _send(self, reply: Reply, shown: Reply, *, private: bool) -> bool:
        """Send what is to be shown of the reply. False if no more of it is wanted."""
        allowed = discord.Permissions.all() if private else self.interaction.app_permissions
        for index, part in enumerate(await render(shown, allowed, self.interaction.filesize_limit)):
            message = await self._responder.send(part, private=private, replace=shown.replaces and not index)
            if not private and not await self.myna.posted(self._request, reply, [reference_to(message)]):
                return False
        return True

    def _free_host(self, reply: Reply) -> Host | None:
        """The channel whose webhook can play the reply. Two conversations at once would mingle."""
        id = self._request.place.channel
        if (
            not (reply.conversation and self.interaction.app_permissions.manage_webhooks)
            or id in self.playing
        ):
            return None
        channel = self.interaction.client.get_channel(int(id))
        return channel if isinstance(channel, Host) else None

    async def _play(self, reply: Reply, host: Host) -> None:
        place = self._request.place
        cast = listed(list(dict.fromkeys(line.voice for line in reply.lines)))
        header = dataclasses.replace(
            reply,
            lines=(),
            title=reply.title or "A simulated conversation",
            text=reply.text or f"With {cast}.",
        )
        self.playing.add(place.channel)
        try:
            if await self._send(reply, header, private=False):
                stage = Stage(host, place.thread, self.myna.settings.pace)
                if rest := await stage.play(
                    reply.lines, functools.partial(self.myna.posted, self._request, reply)
                ):
                    await self._send(reply, Reply(lines=rest, conversation=True), private=False)
        finally:
            self.playing.discard(place.channel)
