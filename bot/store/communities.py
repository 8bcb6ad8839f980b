"""A community's roster and version, and the lock under which everything in it changes."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import Executable, bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store.database import Database, Rows
from bot.store.schema import blocks, communities, rooms, voices

LOCAL = "local"


class VoiceRow(NamedTuple):
    id: int
    persona: bool
    user: str  # the platform's id; for a persona, its name in lower case
    name: str
    avatar: str


class RoomRow(NamedTuple):
    id: int
    enabled: bool
    chance: float
    channel: str  # empty for the personas' texts
    private_thread: str
    name: str


@dataclass(frozen=True, eq=False)
class Roster:
    """Everything about a community that is small enough to keep decrypted in memory."""

    voices: Mapping[int, VoiceRow] = field(default_factory=dict)
    rooms: Mapping[tuple[str, str], RoomRow] = field(default_factory=dict)  # by channel and private thread
    blocks: Mapping[str, list[str]] = field(default_factory=dict)  # by owner
    settings: Mapping[str, float] = field(default_factory=dict)
    stayed_out: frozenset[str] = frozenset()  # digests

    @cached_property
    def members(self) -> dict[str, VoiceRow]:
        return {voice.user: voice for voice in self.voices.values() if not voice.persona}

    @cached_property
    def channels(self) -> dict[str, RoomRow]:
        return {channel: room for (channel, thread), room in self.rooms.items() if channel and not thread}

    def rooms_of(self, channel: str) -> list[int]:
        return [room.id for room in self.rooms.values() if room.channel == channel]


class Community(NamedTuple):
    """A community at one version. One that Myna has never stored anything for has the id 0."""

    key: str
    id: int
    version: int
    epoch: int
    erased: int
    roster_version: int
    roster: Roster


class Change:
    """One transaction on a community. No other process changes it meanwhile, so `roster` is the truth."""

    def __init__(self, database: Database, connection: AsyncConnection, community: Community) -> None:
        self.database = database
        self.vault = database.vault
        self.connection = connection
        self.community = community

    @property
    def roster(self) -> Roster:
        return self.community.roster

    async def read(self, query: Executable, **values: object) -> Rows:
        return (await self.connection.execute(query, values)).all()

    async def write(self, statement: Executable, values: Any = None) -> int:
        """Run a statement, and return how many rows it touched."""
        return (await self.connection.execute(statement, values)).rowcount

    async def text_erased(self) -> None:
        now = self.community
        await self.write(communities.update().filter_by(id=now.id).values(erased=now.version))
        self.community = now._replace(erased=now.version)

    async def roster_changed(self, roster: Roster | None = None, *, void_models: bool = False) -> None:
        """Tell every process to read the roster again, and perhaps to drop every model.

        A caller that knows the new roster passes it, which saves decrypting the whole of it.
        """
        now = self.community
        epoch = now.version if void_models else now.epoch
        await self.write(communities.update().filter_by(id=now.id).values(roster=now.version, epoch=epoch))
        roster = roster or await _load_roster(self.database, self.read, now.id)
        self.community = now._replace(epoch=epoch, roster_version=now.version, roster=roster)


_STAMP = (
    communities.c.id,
    communities.c.version,
    communities.c.epoch,
    communities.c.erased,
    communities.c.roster,
)
_NAMED = communities.c.key == bindparam("name")
_LOOK = select(*_STAMP).where(_NAMED)
_LOCK = communities.update().where(_NAMED).values(version=communities.c.version + 1).returning(*_STAMP)

Read = Callable[[Executable], Awaitable[Rows]]


class Communities:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._known: dict[str, Community] = {}

    def cached(self, key: str) -> Community:
        """The community as this process last saw it."""
        return self._known.get(key) or Community(key, 0, 0, 0, 0, 0, Roster())

    async def get(self, key: str) -> Community:
        """The community as it is now, whichever process changed it."""
        for stamp in await self.database.read(_LOOK, name=key):
            self._known[key] = community = await self._at(key, stamp, self.database.read)
            return community
        self._known.pop(key, None)
        return self.cached(key)

    async def add(self, key: str, platform: str) -> None:
        if not (await self.get(key)).id:
            row: dict[str, object] = {"key": key, "platform": platform, "settings": {}}
            row |= dict.fromkeys(("version", "roster", "epoch", "erased"), 0)
            async with self.database.transaction() as connection:
                await connection.execute(self.database.insert(communities).on_conflict_do_nothing(), row)

    @asynccontextmanager
    async def change(self, key: str) -> AsyncIterator[Change]:
        """Lock a community that exists. Versions therefore become visible in order."""
        async with self.database.transaction() as connection:
            change = Change(self.database, connection, self.cached(key))
            (stamp,) = await change.read(_LOCK, name=key)
            change.community = await self._at(key, stamp, change.read)
            yield change
        self._known[key] = change.community

    async def listed(self, platform: str | None = None) -> dict[str, int | None]:
        """Each community, with the time since which the bot has been missing there."""
        query = select(communities.c.key, communities.c.removed)
        return dict(await self.database.read(query.filter_by(platform=platform) if platform else query))

    async def mark_removed(self, key: str, time: int | None) -> None:
        async with self.database.transaction() as connection:
            await connection.execute(communities.update().filter_by(key=key).values(removed=time))

    async def erase(self, key: str) -> None:
        async with self.database.transaction() as connection:
            await connection.execute(communities.delete().filter_by(key=key))
        self._known.pop(key, None)

    async def _at(self, key: str, stamp: Any, read: Read) -> Community:
        number, version, epoch, erased, roster_version = stamp
        known = self.cached(key)
        current = (known.id, known.roster_version) == (number, roster_version)
        roster = known.roster if current else await _load_roster(self.database, read, number)
        return Community(key, number, version, epoch, erased, roster_version, roster)


async def _load_roster(database: Database, read: Read, community: int) -> Roster:
    unpack = database.vault.unpack
    voice_rows = await read(select(voices).filter_by(community=community).order_by(voices.c.id))
    room_rows = [
        RoomRow(row.id, row.enabled, row.chance, *unpack(row.sealed))
        for row in await read(select(rooms).filter_by(community=community).order_by(rooms.c.id))
    ]
    phrases: dict[str, list[str]] = {}
    for row in await read(select(blocks).filter_by(community=community)):
        phrases.setdefault(row.owner, []).append(database.vault.open(row.sealed))
    settings = await read(select(communities.c.settings).filter_by(id=community))
    return Roster(
        voices={
            n: VoiceRow(n, persona, *unpack(sealed)) for n, _, _, persona, sealed in voice_rows if sealed
        },
        rooms={(room.channel, room.private_thread): room for room in room_rows},
        blocks=phrases,
        settings=settings[0].settings if settings else {},
        stayed_out=frozenset(digest for _, _, digest, _, sealed in voice_rows if not sealed),
    )
