"""Socket Mode's connection.

The library's own client retries a spent address or a dead token for ever, and does not tell when it
has reconnected, which is when missed events have to be made up for.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic

import aiohttp
from slack_bolt.async_app import AsyncApp, AsyncBoltRequest

from bot.corpus.tasks import LONGEST_PAUSE, Tasks, persist
from bot.errors import Unavailable
from bot.platforms.slack.client import Client, translated

log = logging.getLogger(__name__)

HEARTBEAT = 20  # seconds
SHORTEST_PAUSE = 0.1  # seconds


async def listen(
    client: Client, app: AsyncApp, tasks: Tasks, connected: Callable[[], Awaitable[None]]
) -> None:
    """Feed Bolt for ever. `connected` is called whenever events may have been missed."""
    pause, previous = SHORTEST_PAUSE, None
    while True:
        socket = await persist(lambda: _connect(client))
        opened, retired = monotonic(), asyncio.Event()
        # Slack warns before it closes a socket, so the old one is read until the new one is there.
        gapless = previous is not None and not previous.closed
        tasks.start(_read(socket, app, retired))
        if not gapless:
            await connected()
        await retired.wait()
        if socket.closed:
            log.warning("The connection to Slack was lost.")
        pause = SHORTEST_PAUSE if monotonic() - opened > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
        await asyncio.sleep(pause)
        previous = socket


async def _connect(client: Client) -> aiohttp.ClientWebSocketResponse:
    assert client.session
    address = await client.socket_address()
    with translated():
        return await client.session.ws_connect(address, heartbeat=HEARTBEAT, proxy=client.proxy)


async def _read(socket: aiohttp.ClientWebSocketResponse, app: AsyncApp, retired: asyncio.Event) -> None:
    try:
        with suppress(Unavailable), translated():
            async for frame in socket:
                envelope = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
                if envelope.get("type") == "disconnect":
                    retired.set()
                elif "envelope_id" in envelope:
                    await socket.send_json({"envelope_id": envelope["envelope_id"]})
                    context = {"retry": bool(envelope.get("retry_attempt"))}
                    request = AsyncBoltRequest(mode="socket_mode", body=envelope["payload"], context=context)
                    await app.async_dispatch(request)
    finally:
        retired.set()
        await socket.close()
