"""A person's own messages, in the format that `myna import` reads."""

import asyncio

from bot.corpus.keys import MADE_UP
from bot.importers import to_json_line
from bot.message import Message
from bot.store import reading
from bot.store.communities import Community, VoiceRow
from bot.store.database import Database


async def export(database: Database, community: Community, voice: VoiceRow) -> bytes:
    """All of them, from every room: they go to their author alone."""
    rooms = {room.id: room for room in community.roster.rooms.values()}
    selection = reading.Selection(tuple(rooms), (voice.id,))
    rows = [row async for chunk in reading.everything(database, reading.WHOLE, selection) for row in chunk]

    def lines() -> bytes:
        messages = (
            Message(
                channel=rooms[row.room].channel,
                author=voice.user,
                text=database.vault.open(row.sealed),
                time=row.time,
                id="" if row.key.startswith(MADE_UP) else row.key,
                thread=row.thread,
                reply_to=row.reply_to,
                name=voice.name,
                channel_name=rooms[row.room].name,
                edited=row.edited,
                private=bool(rooms[row.room].private_thread),
            )
            for row in sorted(rows, key=lambda row: (row.time, row.id))
        )
        return b"".join(map(to_json_line, messages))

    return await asyncio.to_thread(lines)
