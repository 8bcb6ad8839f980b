"""Writing and erasing messages. Every write can be repeated without effect."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, func, literal, select

from bot.store.communities import Change
from bot.store.schema import interruptions, messages, removals, tombstones

Stream = tuple[int, str]  # a room and a thread
m = messages.c

ROWS = 25  # a statement; SQLite's cost is mostly per statement


class Draft(NamedTuple):
    """A row of `messages`, in the table's order."""

    community: int
    version: int
    room: int
    voice: int
    key: str
    thread: str
    reply_to: str
    time: int
    edited: int
    gap: bool
    words: int
    sealed: bytes


_WRITTEN = select(func.count()).where(
    m.community == bindparam("community"), m.version == bindparam("version")
)
_STORED = select(m.id, m.key, m.edited, m.gap, m.sealed).where(
    m.room == bindparam("room"), m.key.in_(bindparam("keys", expanding=True))
)
_BURIED = select(tombstones.c.key, tombstones.c.channel, tombstones.c.certain).where(
    tombstones.c.community == bindparam("community"), tombstones.c.key.in_(bindparam("keys", expanding=True))
)
_INTERRUPTED = select(interruptions).where(interruptions.c.room.in_(bindparam("rooms", expanding=True)))
_inserts: dict[tuple[str, int], str] = {}


async def insert(change: Change, drafts: Sequence[Draft]) -> int:
    """Store those that are new, and return their number. It must be the change's first write of messages."""
    whole, count = len(drafts) - len(drafts) % ROWS, 0
    for size, part in ((ROWS, drafts[:whole]), (1, drafts[whole:])):
        if values := [tuple(chain.from_iterable(part[n : n + size])) for n in range(0, len(part), size)]:
            # Straight to the driver: binding by name would take longer than the insert does.
            count += (await change.connection.exec_driver_sql(_insert_sql(change, size), values)).rowcount
    if drafts and not change.database.sqlite:  # asyncpg does not count
        ((count,),) = await change.read(
            _WRITTEN, community=change.community.id, version=change.community.version
        )
    return count


def _insert_sql(change: Change, rows: int) -> str:
    dialect = change.connection.dialect
    if (dialect.name, rows) not in _inserts:
        blanks: list[dict[str, Any]] = [
            {name: bindparam(f"{name}{row}") for name in Draft._fields} for row in range(rows)
        ]
        statement = change.database.insert(messages).values(blanks).on_conflict_do_nothing()
        _inserts[dialect.name, rows] = str(statement.compile(dialect=dialect))
    return _inserts[dialect.name, rows]


async def stored(change: Change, keys: Collection[tuple[int, str]]) -> dict[tuple[int, str], Any]:
    """The stored rows for these rooms and keys."""
    found = {}
    for room, group in groupby(sorted(keys), key=lambda pair: pair[0]):
        for row in await change.read(_STORED, room=room, keys=[key for _, key in group]):
            found[room, row.key] = row
    return found


async def rewrite(change: Change, number: int, draft: Draft) -> None:
    await _log_removal(change, m.id == number)
    values = {"version": draft.version, "edited": draft.edited, "words": draft.words, "sealed": draft.sealed}
    await change.write(messages.update().filter_by(id=number).values(values))


async def set_gaps(change: Change, numbers: Collection[int], *, gap: bool) -> None:
    if numbers:
        chosen = messages.update().where(m.id.in_(numbers))
        await change.write(chosen.values(gap=gap, version=change.community.version))


async def erase(change: Change, chosen: ColumnElement[bool]) -> None:
    if await _log_removal(change, chosen):
        await _flag_successors(change, chosen & m.gap)
        await change.write(messages.delete().where(chosen))


async def erase_ids(change: Change, numbers: Collection[int]) -> None:
    if numbers:
        await erase(change, m.id.in_(numbers))


async def erase_keys(change: Change, rooms: Collection[int], keys: Collection[str]) -> None:
    await erase(change, m.room.in_(rooms) & m.key.in_(keys))


async def erase_thread(change: Change, rooms: Collection[int], thread: str) -> None:
    await erase(change, m.room.in_(rooms) & (m.thread == thread))


async def erase_voice(change: Change, voice: int) -> int:
    await _flag_successors(change, m.voice == voice)
    return await change.write(messages.delete().filter_by(voice=voice))


async def keys_between(
    change: Change, rooms: Collection[int], thread: str, times: range, version: int
) -> list[str]:
    """The messages of a channel or thread in a span of time that were already stored at `version`."""
    span = (m.time >= times.start) & (m.time < times.stop) & (m.version <= version)
    return [
        key for (key,) in await change.read(select(m.key).where(m.room.in_(rooms), m.thread == thread, span))
    ]


async def threads_since(change: Change, rooms: Collection[int], time: int) -> list[str]:
    query = select(m.thread).where(m.room.in_(rooms), m.thread > "", m.time + 0 >= time).distinct()
    return [thread for (thread,) in await change.read(query)]


async def bury(change: Change, channel: str, keys: Collection[str], *, certain: bool) -> None:
    rows = [
        {"community": change.community.id, "key": k, "channel": channel, "certain": certain} for k in keys
    ]
    await change.write(change.database.insert(tombstones).on_conflict_do_nothing(), rows)


async def buried(change: Change, keys: Collection[str], *, certain_only: bool) -> set[tuple[str, str]]:
    """The keys among these that were deleted, each with its channel."""
    rows = await change.read(_BURIED, community=change.community.id, keys=list(keys))
    return {(key, channel) for key, channel, certain in rows if certain or not certain_only}


async def interrupted(change: Change, rooms: Collection[int]) -> dict[Stream, int]:
    return {(room, thread): time for room, thread, time in await change.read(_INTERRUPTED, rooms=list(rooms))}


async def resume(change: Change, stream: Stream) -> None:
    await change.write(interruptions.delete().filter_by(room=stream[0], thread=stream[1]))


async def interrupt(change: Change, strangers: Mapping[Stream, int]) -> None:
    """Note that someone who has not joined spoke at these times, on whichever message comes next."""
    for (room, thread), time in strangers.items():
        later = select(m.id).filter_by(room=room, thread=thread).where(m.time > time)
        if following := await change.read(later.order_by(m.time, m.id).limit(1)):
            await set_gaps(change, following[0], gap=True)
        else:
            await _await_successors(change, [{"room": room, "thread": thread, "time": time}])


async def _await_successors(change: Change, rows: Sequence[Mapping[str, object]]) -> None:
    insert = change.database.insert(interruptions)
    later = {"time": insert.excluded.time}
    await change.write(insert.on_conflict_do_update(index_elements=["room", "thread"], set_=later), rows)


async def _log_removal(change: Change, chosen: ColumnElement[bool]) -> int:
    entries = select(m.community, literal(change.community.version), m.id, m.voice).where(chosen)
    if count := await change.write(removals.insert().from_select(list(removals.c), entries)):
        await change.text_erased()
    return count


async def _flag_successors(change: Change, chosen: ColumnElement[bool]) -> None:
    """Give a gap to the message after each chosen one, as reading the history anew would."""
    n = messages.alias().c
    stream = select(n.id).where(n.room == m.room, n.thread == m.thread).limit(1).correlate(messages)
    # Two seeks, because SQLite would scan every message of the same minute for `(time, id) > (?, ?)`.
    tied = stream.where(n.time == m.time, n.id > m.id).order_by(n.id).scalar_subquery()
    later = stream.where(n.time > m.time).order_by(n.time, n.id).scalar_subquery()
    successor = func.coalesce(tied, later)
    flag = messages.update().where(
        m.id.in_(select(successor).select_from(messages).where(chosen).correlate(None))
    )
    await change.write(flag.values(gap=True, version=change.community.version))
    if last := await change.read(select(m.room, m.thread, m.time).where(chosen, successor.is_(None))):
        await _await_successors(change, [row._asdict() for row in last])
