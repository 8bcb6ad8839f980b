"""Reading messages, to build models and to keep them up to date."""

from collections.abc import AsyncIterator, Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, func, select

from bot.store.communities import Community
from bot.store.database import Database, Rows
from bot.store.schema import messages, removals

m = messages.c
Columns = tuple[ColumnElement[Any], ...]

TEXT: Columns = (m.id, m.voice, m.sealed)
TURNS: Columns = (m.id, m.voice, m.room, m.thread, m.time, m.key, m.reply_to, m.gap)
WHOLE: Columns = (m.id, m.room, m.key, m.thread, m.reply_to, m.time, m.edited, m.sealed)


class Selection(NamedTuple):
    """The messages of some voices in some rooms."""

    rooms: tuple[int, ...]
    voices: tuple[int, ...] = ()  # empty for all


def _within(columns: Columns, selection: Selection) -> Select[Any]:
    # The `+ 0` keeps the planner off these columns' indexes: each caller adds a narrower condition.
    query = select(*columns).where((m.room + 0).in_(selection.rooms))
    return query.where((m.voice + 0).in_(selection.voices)) if selection.voices else query


def everything(database: Database, columns: Columns, selection: Selection) -> AsyncIterator[Rows]:
    chosen = m.voice.in_(selection.voices) if selection.voices else m.room.in_(selection.rooms)
    return database.stream(_within(columns, selection).where(chosen))


def written_since(
    database: Database, columns: Columns, selection: Selection, community: Community, version: int
) -> AsyncIterator[Rows]:
    return database.stream(
        _within(columns, selection).where(m.community == community.id, m.version > version)
    )


def newest(database: Database, selection: Selection, community: Community, limit: int) -> AsyncIterator[Rows]:
    chosen = m.voice.in_(selection.voices) if selection.voices else m.community == community.id
    return database.stream(
        _within(TEXT, selection).where(chosen).order_by(m.time.desc(), m.id.desc()).limit(limit)
    )


_REMOVED = select(removals.c.message, removals.c.voice).where(
    removals.c.community == bindparam("community"), removals.c.version > bindparam("version")
)


async def removed_since(
    database: Database, community: Community, version: int, voices: Collection[int]
) -> list[int]:
    """The messages of these voices, or of all, that were deleted or rewritten after `version`."""
    rows = await database.read(_REMOVED, community=community.id, version=version)
    return [message for message, voice in rows if not voices or voice in voices]


async def voices_changed_since(database: Database, community: Community, version: int) -> list[int]:
    written, removed = (
        select(table.c.voice).where(table.c.community == community.id, table.c.version > version)
        for table in (messages, removals)
    )
    return [voice for (voice,) in await database.read(written.union(removed))]


async def count(database: Database, voices: Collection[int]) -> Rows:
    """Voice, room, messages and words, for each room in which one of these voices has spoken."""
    query = select(m.voice, m.room, func.count(), func.sum(m.words)).where(m.voice.in_(voices))
    return await database.read(query.group_by(m.voice, m.room))


async def of_length(database: Database, selection: Selection, words: range, skip: float, limit: int) -> Rows:
    """Some messages with that many words, from `skip` (0 to 1) of the way through them."""
    chosen = _within(TEXT, selection).where(
        m.voice.in_(selection.voices), m.words >= words.start, m.words < words.stop
    )
    ((total,),) = await database.read(chosen.with_only_columns(func.count()))
    return await database.read(chosen.offset(int(skip * max(total - limit + 1, 0))).limit(limit))
