"""Conversations played out through a webhook, each line under its speaker's name and picture."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Sequence

import discord
from discord.utils import MISSING

from bot.platforms.discord import markdown
from bot.platforms.discord.faults import FAULTS, UNKNOWN_WEBHOOK, code, describe
from bot.platforms.discord.render import CONTENT_LIMIT
from bot.reply import Line

log = logging.getLogger(__name__)

Host = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel | discord.StageChannel

MARK = " (simulated)"
RESERVED = re.compile(r"(?i)(d)(?=iscord)|(c)(?=lyde)")


async def own_webhook(channel: Host) -> discord.Webhook | None:
    """Looked up every time, because an admin may have deleted it or moved it to another audience."""
    return next(
        (hook for hook in await channel.webhooks() if hook.token and hook.user == channel.guild.me), None
    )


def speaker_name(voice: str) -> str:
    """Discord refuses a webhook's name that is over 80 characters long or holds `discord` or `clyde`."""
    return markdown.shorten(RESERVED.sub(r"\g<0>·", voice), 80 - len(MARK)) + MARK


class Stage:
    def __init__(self, channel: Host, thread: str, pace: float) -> None:
        self._channel = channel
        self._thread = discord.Object(thread) if thread else MISSING
        self._pace = pace
        self._webhook: discord.Webhook | None = None

    async def play(
        self, lines: Sequence[Line], posted: Callable[[list[str]], Awaitable[bool]]
    ) -> Sequence[Line]:
        """Post the lines for as long as `posted` agrees. Return those that Discord would not take."""
        for index, line in enumerate(lines):
            if index:
                # About two seconds a line, which is also what a channel's webhooks may send.
                await asyncio.sleep(self._pace * min(1.2 + len(line.text) / 60, 3))
            for page in markdown.pages([markdown.INERT + markdown.escape(line.text)], CONTENT_LIMIT):
                if not await posted([]):
                    return ()
                try:
                    message = await self._say(line, page)
                except FAULTS as error:
                    log.warning("A webhook failed (%s), so a transcript follows.", describe(error))
                    return lines[index:]
                if not await posted([f"{message.channel.id}/{message.id}/{message.webhook_id}"]):
                    return ()
        return ()

    async def _say(self, line: Line, content: str) -> discord.WebhookMessage:
        try:
            return await self._send(line, content)
        except discord.NotFound as error:
            if code(error) != UNKNOWN_WEBHOOK:
                raise
            self._webhook = None
            return await self._send(line, content)

    async def _send(self, line: Line, content: str) -> discord.WebhookMessage:
        if self._webhook is None:
            self._webhook = await own_webhook(self._channel) or await self._channel.create_webhook(
                name="Myna"
            )
        return await self._webhook.send(
            content,
            username=speaker_name(line.voice),
            avatar_url=line.avatar or MISSING,
            thread=self._thread,
            wait=True,
        )
