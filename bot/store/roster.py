"""Changes to who has joined, which channels are read, what is blocked and what is set."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from sqlalchemy import Table, select

from bot.store import messages
from bot.store.communities import Change, RoomRow, VoiceRow
from bot.store.database import Rows
from bot.store.schema import blocks, communities, posts, rooms, scores, voices, votes

Details = tuple[str, str, str]


async def put_voices(change: Change, people: Iterable[Details], *, persona: bool = False) -> None:
    """Add voices, or renew their names and pictures. Each is an id, a name and a picture."""
    mark = ["persona"] if persona else []
    new = {change.vault.digest(person[0], *mark): person for person in people}
    if new:
        rows = await _put(change, voices, new, persona=persona)
        added = {row.id: VoiceRow(row.id, persona, *new[row.digest]) for row in rows}
        await change.roster_changed(replace(change.roster, voices={**change.roster.voices, **added}))


async def erase_voice(change: Change, voice: VoiceRow, *, keep_out: bool = False) -> int:
    """Erase a voice and return how many messages it had. `keep_out` bars it from later imports."""
    count = await messages.erase_voice(change, voice.id)
    statement = voices.update().values(sealed=None) if keep_out else voices.delete()
    await change.write(statement.filter_by(id=voice.id))
    await change.roster_changed(void_models=True)
    return count


async def add_rooms(change: Change, places: Iterable[Details]) -> None:
    """Add rooms, or renew their names. Each is a channel, a private thread and a name."""
    new = {change.vault.digest(*place[:2]): place for place in places}
    if new:
        rows = await _put(change, rooms, new, enabled=False, chance=0.0)
        added = {new[r.digest][:2]: RoomRow(r.id, r.enabled, r.chance, *new[r.digest]) for r in rows}
        await change.roster_changed(replace(change.roster, rooms={**change.roster.rooms, **added}))


async def _put(change: Change, table: Table, sealed: Mapping[str, Details], **initial: object) -> Rows:
    """Insert rows by digest, or seal them anew, and return them in the order of their ids."""
    community, insert = change.community.id, change.database.insert(table)
    rows = [
        {"community": community, "digest": digest, "sealed": change.vault.pack(details), **initial}
        for digest, details in sealed.items()
    ]
    renew = {"sealed": insert.excluded.sealed}
    await change.write(insert.on_conflict_do_update(index_elements=["community", "digest"], set_=renew), rows)
    chosen = select(table).filter_by(community=community).where(table.c.digest.in_(sealed))
    return await change.read(chosen.order_by(table.c.id))


async def set_channels(change: Change, channels: Collection[str], **values: bool | float) -> None:
    numbers = [room.id for channel, room in change.roster.channels.items() if channel in channels]
    await change.write(rooms.update().where(rooms.c.id.in_(numbers)).values(values))
    await change.roster_changed()


async def erase_channels(change: Change, channels: Collection[str]) -> None:
    if numbers := [number for channel in channels for number in change.roster.rooms_of(channel)]:
        await change.write(rooms.delete().where(rooms.c.id.in_(numbers)))
        await change.roster_changed(void_models=True)


async def erase_everything(change: Change) -> None:
    """Erase all that was learned and every consent. Blocks, settings and tombstones stay."""
    for table in (rooms, voices, scores):
        await change.write(table.delete().filter_by(community=change.community.id))
    rounds = select(posts.c.token).filter_by(community=change.community.id)
    await change.write(votes.delete().where(votes.c.post.in_(rounds)))
    await change.write(posts.update().filter_by(community=change.community.id).values(sealed=None))
    await change.roster_changed(void_models=True)


async def add_block(change: Change, owner: str, phrase: str) -> None:
    row = {"owner": owner, "digest": change.vault.digest(phrase), "sealed": change.vault.seal(phrase)}
    insert = change.database.insert(blocks).on_conflict_do_nothing()
    await change.write(insert, {"community": change.community.id, **row})
    await change.roster_changed(void_models=True)


async def remove_blocks(change: Change, owner: str, phrases: Iterable[str]) -> None:
    chosen = blocks.c.digest.in_([change.vault.digest(phrase) for phrase in phrases])
    if await change.write(
        blocks.delete().filter_by(community=change.community.id, owner=owner).where(chosen)
    ):
        await change.roster_changed(void_models=True)


async def put_settings(change: Change, values: dict[str, float]) -> None:
    settings = {**change.roster.settings, **values}
    await change.write(communities.update().filter_by(id=change.community.id).values(settings=settings))
    await change.roster_changed()
