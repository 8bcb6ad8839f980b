"""How far each reading of history has come. It moves in the same transaction as the messages read."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import exists, select

from bot.store.communities import Change, Community
from bot.store.database import Database
from bot.store.schema import passes, rooms, streams

FOREVER = 2**62
p, s = passes.c, streams.c


class Pass(NamedTuple):
    id: int
    room: int
    since: int
    started: int
    tally: Mapping[str, int]
    notice: Sequence[str]
    problem: str
    unfinished: bool

    @property
    def under_way(self) -> bool:
        """Whether it is a full pass that is still reading."""
        return not self.since and self.unfinished and not self.problem


async def listed(database: Database | Change, community: Community) -> list[Pass]:
    unfinished = exists().where(s.reading == p.id, ~s.done)
    query = select(p.id, p.room, p.since, p.started, p.tally, p.notice, p.problem, unfinished).join(rooms)
    return [
        Pass(*row)._replace(problem=database.vault.open(row.problem) if row.problem else "")
        for row in await database.read(query.where(rooms.c.community == community.id))
    ]


async def begin(change: Change, room: int, since: int, now: int, notice: Sequence[str] = ()) -> None:
    """Start from the newest message, in place of the channel's last pass of the same kind."""
    same_kind = p.since > 0 if since else p.since == 0
    previous = await change.read(passes.delete().filter_by(room=room).where(same_kind).returning(p.notice))
    shown = notice or (previous[0].notice if previous else [])
    row = passes.insert().values(room=room, since=since, started=now, tally={}, notice=shown, again=False)
    ((number,),) = await change.read(row.returning(p.id))
    await add_streams(change, number, [""])


async def repeat(change: Change, reading: int) -> None:
    await change.write(passes.update().filter_by(id=reading).values(again=True))


async def repeat_if_due(change: Change, reading: int, now: int) -> None:
    finished = ~exists().where(s.reading == reading, ~s.done)
    for (room,) in await change.read(select(p.room).filter_by(id=reading).where(p.again, finished)):
        await begin(change, room, 0, now)


async def add_streams(change: Change, reading: int, threads: Collection[str]) -> None:
    rows = [{"reading": reading, "thread": t, "cursor": "", "until": FOREVER, "done": False} for t in threads]
    if rows:
        await change.write(change.database.insert(streams).on_conflict_do_nothing(), rows)


async def next_stream(database: Database, community: Community) -> Any:
    """The channel or thread whose unread history is the newest, or None."""
    waiting = select(streams, p.room, p.since, p.tally).join_from(streams, passes).join(rooms)
    query = waiting.where(rooms.c.community == community.id, p.problem.is_(None), ~s.done)
    rows = await database.read(query.order_by(s.until.desc(), s.id).limit(1))
    return rows[0] if rows else None


async def advance(change: Change, stream: Any, cursor: str, until: int) -> bool:
    """Move on to `cursor`, or finish if it is empty. False if the pass was replaced or has moved already."""
    unmoved = streams.update().filter_by(id=stream.id, cursor=stream.cursor, done=False)
    return bool(await change.write(unmoved.values(cursor=cursor, until=until, done=not cursor)))


async def put_tally(change: Change, reading: int, tally: Mapping[str, int]) -> None:
    await change.write(passes.update().filter_by(id=reading).values(tally=tally))


async def put_problem(change: Change, reading: int, problem: str) -> None:
    """A pass rests while it has a problem. The text is sealed because it may name a channel."""
    sealed = change.vault.seal(problem) if problem else None
    await change.write(passes.update().filter_by(id=reading).values(problem=sealed))


async def abandon(change: Change, room: int) -> None:
    """End the full pass of a channel where it stands."""
    full = select(p.id).filter_by(room=room, since=0)
    await change.write(streams.delete().where(s.reading.in_(full)))
