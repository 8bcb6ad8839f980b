"""Reading messages, to build models and to keep them up to date."""

from collections.abc import AsyncIterator, Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, func, select, tuple_

from bot.store.communities import Community
from bot.store.database import CHUNK, Database, Rows
from bot.store.schema import messages, removals

m = messages.c
Columns = tuple[ColumnElement[Any], ...]

LARGEST_PATCH = 20_000  # messages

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


async def everything(database: Database, columns: Columns, selection: Selection) -> AsyncIterator[Rows]:
    """In chunks, each a query of its own: an open cursor would keep erased text in the write-ahead log."""
    order: Columns = (m.room, m.id) if selection.voices else (m.key,)
    by_voice = [_within(columns, selection).where(m.voice == voice) for voice in selection.voices]
    for part in by_voice or [select(*columns).where(m.room == room) for room in selection.rooms]:
        async for rows in _chunks(database, part, order):
            yield rows


async def newest(
    database: Database, selection: Selection, community: Community, limit: int
) -> AsyncIterator[Rows]:
    chosen = m.voice.in_(selection.voices) if selection.voices else m.community == community.id
    # Voices have no index by time, and their last-stored messages will do.
    order = (m.voice, m.room, m.id) if selection.voices else (m.time, m.id)
    async for rows in _chunks(database, _within(TEXT, selection).where(chosen), order, backwards=True):
        yield rows[:limit]
        if (limit := limit - len(rows)) <= 0:
            return


async def _chunks(
    database: Database, query: Select[Any], order: Columns, *, backwards: bool = False
) -> AsyncIterator[Rows]:
    """Rows get the columns of the order too, so that each chunk can go on from the last."""
    place = tuple_(*order)
    query = query.add_columns(*(c for c in order if not query.selected_columns.contains_column(c))).limit(
        CHUNK
    )
    rest = query = query.order_by(*(column.desc() if backwards else column for column in order))
    while rows := await database.read_in_bulk(rest):
        yield rows
        if len(rows) < CHUNK:
            return
        last = tuple(rows[-1]._mapping[column] for column in order)
        rest = query.where(place < last if backwards else place > last)


async def written_since(
    database: Database, columns: Columns, selection: Selection, community: Community, version: int
) -> Rows | None:
    """The messages that are new or changed, or None if they are too many to patch in."""
    query = _within(columns, selection).where(m.community == community.id, m.version > version)
    rows = await database.read(query.limit(LARGEST_PATCH + 1))
    return rows if len(rows) <= LARGEST_PATCH else None


_REMOVED = select(removals.c.message, removals.c.voice).where(
    removals.c.community == bindparam("community"), removals.c.version > bindparam("version")
)


async def removed_since(
    database: Database, community: Community, version: int, voices: Collection[int]
) -> list[int]:
    """The messages of these voices, or of all, that were deleted or rewritten after `version`."""
    if community.erased <= version:
        return []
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
