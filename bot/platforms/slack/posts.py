"""Myna's own messages and files. A reference is a message's timestamp, or `file:` and a file's id."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from bot.corpus.platform import Place
from bot.platforms.slack.blocks import render, without_pictures
from bot.platforms.slack.client import Client, Json, Refused, translated
from bot.reply import Reply

T = TypeVar("T")

FILE = "file:"
LARGEST_UPLOAD = 50 * 2**20
SHUT_OUT = ("not_in_channel", "channel_not_found", "restricted_action")  # how such refusals begin
NO_MARKUP: Json = {"parse": "none", "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


class Posts:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def publish(self, place: Place, reply: Reply, asker: str = "") -> AsyncIterator[str]:
        """Post a reply part by part, and yield each part's reference."""
        # Slack takes a moment to share a file, so the chart goes first and lands beside its text.
        if chart := reply.chart:
            picture = await asyncio.to_thread(chart.draw)
            try:
                yield FILE + await self._upload(place, "chart.png", picture, chart.alt)
            except Refused as refusal:
                if refusal.code.startswith(SHUT_OUT):
                    raise
                reply = reply.noting(f"The chart is missing. {refusal}")
        for body in render(reply, asker):
            yield await with_or_without_pictures(lambda body: self._post(place, body), body)

    async def edit(self, place: Place, reference: str, reply: Reply) -> None:
        body = render(reply)[0]
        with _unless_deleted():
            await self._client.chat_update(channel=place.channel, ts=reference, parse="none", **body)

    async def remove(self, place: Place, references: Sequence[str]) -> None:
        for reference in references:
            with _unless_deleted():
                if reference.startswith(FILE):
                    await self._client.files_delete(file=reference.removeprefix(FILE))
                else:
                    await self._client.chat_delete(channel=place.channel, ts=reference)

    async def send_files(self, community: str, user: str, reply: Reply) -> None:
        """Give a reply's files to one person. A file cannot be ephemeral, so they go as a direct message."""
        direct = Place(community, (await self._client.conversations_open(users=user))["channel"]["id"])
        if chart := reply.chart:
            await self._upload(direct, "chart.png", await asyncio.to_thread(chart.draw), chart.alt)
        for part in await asyncio.to_thread(reply.download.parts, LARGEST_UPLOAD) if reply.download else ():
            await self._upload(direct, part.name, part.content or b"\n")  # Slack takes no empty file

    async def _post(self, place: Place, body: Json) -> str:
        where: Json = {"channel": place.channel, "thread_ts": place.thread or None}
        return str((await self._client.chat_postMessage(**where, **body, **NO_MARKUP))["ts"])

    async def _upload(self, place: Place, name: str, content: bytes, alt: str = "") -> str:
        with translated():
            response = await self._client.files_upload_v2(
                channel=place.channel,
                thread_ts=place.thread or None,
                filename=name,
                content=content,
                alt_txt=alt[:1000] or None,
            )
        return str(response["file"]["id"])


async def with_or_without_pictures(send: Callable[[Json], Awaitable[T]], body: Json) -> T:
    """Slack refuses a whole message if it cannot fetch one picture."""
    try:
        return await send(body)
    except Refused as refusal:
        if refusal.code != "invalid_blocks":
            raise
    return await send(without_pictures(body))


@contextmanager
def _unless_deleted() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        if refusal.code not in ("message_not_found", "file_not_found", "file_deleted"):
            raise
