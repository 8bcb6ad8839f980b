"""The cache of models. Each is brought up to the community's version before it is used."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bot.corpus.directory import directory_of
from bot.corpus.kinds import Kind, M, Reader, S, SampleKind
from bot.corpus.tasks import Tasks
from bot.store import reading
from bot.store.communities import Community
from bot.store.database import Database
from bot.store.reading import Selection

REST = 200  # a sample is renewed once it is this many times older than it took to build


class Key(NamedTuple):
    community: str
    era: tuple[int, int]  # the community's id and epoch
    kind: object
    selection: Selection


@dataclass
class Entry:
    model: Any = None
    version: int = 0
    size: int = 0
    fresh_until: float = 0.0
    users: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Models:
    def __init__(self, database: Database, tasks: Tasks, budget: int) -> None:
        self._database = database
        self._tasks = tasks
        self._budget = budget
        self._entries: OrderedDict[Key, Entry] = OrderedDict()  # least recently used first
        self._eras: dict[str, tuple[int, int]] = {}
        self._building = asyncio.Lock()  # every busy thread slows the event loop, so builds take turns
        self.size = 0

    @asynccontextmanager
    async def hold(
        self, community: Community, kind: Kind[M], selections: Sequence[Selection]
    ) -> AsyncIterator[list[M]]:
        """A current model for each selection. They are the caller's alone until the block ends."""
        models = {}
        async with AsyncExitStack() as stack:
            for selection in sorted(set(selections)):  # one order for everybody, so no deadlock
                key = self._key(community, kind, selection)
                entry = await stack.enter_async_context(self._locked(key))
                if entry.model is None or entry.version < community.version:
                    await self._bring_up(entry, community, kind, selection)
                    if entry.model.worn and not self._tasks.running(key):
                        self._tasks.start(self._rebuild(key, community, kind), key)
                models[selection] = entry.model
            yield [models[selection] for selection in selections]

    async def sample(
        self, community: Community, kind: SampleKind[S], selection: Selection, *, exact: bool
    ) -> S:
        """A model of the newest messages. It may lag behind; if `exact`, it holds nothing that was erased."""
        key = self._key(community, kind, selection)
        async with self._locked(key) as entry:
            behind = entry.version < community.version
            if entry.model is None or (behind and exact and await self._removed(entry, community, selection)):
                await self._take_sample(entry, community, kind, selection)
            elif behind and time.monotonic() > entry.fresh_until and not self._tasks.running(key):
                self._tasks.start(self._resample(key, community, kind), key)
            model: S = entry.model
            return model

    def drop_void(self, community: Community) -> None:
        era = self._eras[community.key] = community.id, community.epoch
        for key in [key for key in self._entries if key.community == community.key and key.era != era]:
            self.size -= self._entries.pop(key).size

    def _key(self, community: Community, kind: object, selection: Selection) -> Key:
        era = community.id, community.epoch
        if era > self._eras.get(community.key, (0, 0)):
            self.drop_void(community)
        return Key(community.key, era, kind, selection)

    @asynccontextmanager
    async def _locked(self, key: Key) -> AsyncIterator[Entry]:
        entry = self._entries.get(key) or Entry()
        if key.era == self._eras.get(
            key.community
        ):  # a command that was overtaken by an erasure caches nothing
            self._entries[key] = entry
            self._entries.move_to_end(key)
        entry.users += 1
        try:
            async with entry.lock:
                try:
                    yield entry
                finally:
                    self._weigh(key, entry)
        finally:
            entry.users -= 1

    def _weigh(self, key: Key, entry: Entry) -> None:
        """Models grow as they are used, so the budget is checked after each use."""
        if self._entries.get(key) is not entry:
            return
        size = 0 if entry.model is None else entry.model.nbytes
        self.size += size - entry.size
        entry.size = size
        if self.size > self._budget:
            for idle in [key for key, other in self._entries.items() if not other.users]:
                self.size -= self._entries.pop(idle).size
                if self.size <= self._budget:
                    break

    async def _bring_up(
        self, entry: Entry, community: Community, kind: Kind[Any], selection: Selection
    ) -> None:
        # Rows newer than `community.version` may come too. They come again next time, to no effect.
        reader, cold = self._reader(community), entry.model is None
        if cold:
            model, removed = kind.new(), []
            chunks = reading.everything(self._database, kind.columns, selection)
        else:
            model, removed = entry.model, await self._removed(entry, community, selection)
            chunks = reading.written_since(self._database, kind.columns, selection, community, entry.version)

        def feed(rows: Sequence[Any], gone: Sequence[int]) -> None:
            model.update(kind.extract(reader, rows), gone)

        if removed:
            await asyncio.to_thread(feed, [], removed)
        async for rows in chunks:
            async with self._building if cold else nullcontext():
                await asyncio.to_thread(feed, rows, [])
        if cold:
            await asyncio.to_thread(model.prepare)
        entry.model, entry.version = model, community.version

    async def _take_sample(
        self, entry: Entry, community: Community, kind: SampleKind[Any], selection: Selection
    ) -> None:
        began, reader = time.monotonic(), self._reader(community)
        rows = [
            row
            async for chunk in reading.newest(self._database, selection, community, kind.limit)
            for row in chunk
        ]
        entry.model = await asyncio.to_thread(
            lambda: kind.new([text for _, _, text in reader.texts(rows[::-1])])
        )
        entry.version, entry.fresh_until = community.version, began + REST * (time.monotonic() - began)

    async def _rebuild(self, key: Key, community: Community, kind: Kind[Any]) -> None:
        fresh = Entry()
        await self._bring_up(fresh, community, kind, key.selection)
        await self._replace(key, fresh)

    async def _resample(self, key: Key, community: Community, kind: SampleKind[Any]) -> None:
        fresh = Entry()
        await self._take_sample(fresh, community, kind, key.selection)
        await self._replace(key, fresh)

    async def _replace(self, key: Key, fresh: Entry) -> None:
        async with self._locked(key) as entry:
            entry.model, entry.version, entry.fresh_until = fresh.model, fresh.version, fresh.fresh_until

    async def _removed(self, entry: Entry, community: Community, selection: Selection) -> list[int]:
        return await reading.removed_since(self._database, community, entry.version, selection.voices)

    def _reader(self, community: Community) -> Reader:
        return Reader(self._database.vault, directory_of(community.roster, self._database.vault))
