"""The cache of models. Each is brought up to the community's version before it is used."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from bot.corpus.builder import Builder
from bot.corpus.kinds import Kind, M, S, SampleKind
from bot.corpus.tasks import Tasks
from bot.store import reading
from bot.store.communities import Community
from bot.store.database import Database
from bot.store.reading import Selection

REST = 500  # a sample is renewed once it is this many times older than it took to build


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
    used: float = 0.0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Models:
    def __init__(self, database: Database, tasks: Tasks, budget: int) -> None:
        self._database = database
        self._tasks = tasks
        self._budget = budget
        self._entries: dict[Key, Entry] = {}
        self._eras: dict[str, tuple[int, int]] = {}
        self._builder = Builder(database)
        self.size = 0

    @asynccontextmanager
    async def hold(
        self, community: Community, kind: Kind[M], selections: Sequence[Selection]
    ) -> AsyncIterator[list[M]]:
        """A current model for each selection. They are the caller's alone until the block ends."""
        models = {}
        if len(selections) > 1:
            for selection in selections:  # so that no warm model is held while a cold one is built
                async with self.hold(community, kind, [selection]):
                    pass
        async with AsyncExitStack() as stack:
            for selection in sorted(set(selections)):  # one order for everybody, so no deadlock
                key = self._key(community, kind, selection)
                entry = await stack.enter_async_context(self._locked(key))
                if entry.model is None or entry.version < community.version:
                    bring_up = partial(self._bring_up, key, community=community, kind=kind)
                    await bring_up(entry)
                    if entry.model.worn and not self._tasks.running(key):
                        self._tasks.start(self._renew(key, bring_up), key)
                models[selection] = entry.model
            yield [models[selection] for selection in selections]

    async def sample(
        self, community: Community, kind: SampleKind[S], selection: Selection, *, exact: bool
    ) -> S:
        """A model of the newest messages. It may lag behind; if `exact`, it holds nothing that was erased."""
        key = self._key(community, kind, selection)
        take = partial(self._take_sample, key, community=community, kind=kind)
        async with self._locked(key) as entry:
            behind = entry.version < community.version
            if entry.model is None or (behind and exact and await self._removed(entry, community, selection)):
                await take(entry)
            elif behind and time.monotonic() > entry.fresh_until and not self._tasks.running(key):
                self._tasks.start(self._renew(key, take), key)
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
        entry.users += 1
        try:
            async with entry.lock:
                try:
                    yield entry
                finally:
                    self._weigh(key, entry, 0 if entry.model is None else entry.model.nbytes)
        finally:
            entry.users, entry.used = entry.users - 1, time.monotonic()

    def _weigh(self, key: Key, entry: Entry, size: int) -> None:
        """The budget is checked as a model is built, and after each use, by which it can grow."""
        if self._entries.get(key) is not entry:
            return
        self.size += size - entry.size
        entry.size = size
        if self.size > self._budget:
            self._evict()

    def _evict(self) -> None:
        """The least recently used go first. One large build does not push out all the rest."""
        idle = {key: entry for key, entry in self._entries.items() if not entry.users}
        spare = sum(entry.size for entry in idle.values())
        for key in sorted(idle, key=lambda key: idle[key].used):
            if self.size <= self._budget or spare <= self._budget / 2:
                break
            del self._entries[key]
            self.size -= idle[key].size
            spare -= idle[key].size

    async def _bring_up(self, key: Key, entry: Entry, community: Community, kind: Kind[Any]) -> None:
        builder, selection = self._builder, key.selection
        if entry.model is None or not await builder.mend(
            entry.model, entry.version, community, kind, selection
        ):
            entry.model = None
            entry.model = await builder.build(community, kind, selection, partial(self._weigh, key, entry))
        entry.version = community.version

    async def _take_sample(self, key: Key, entry: Entry, community: Community, kind: SampleKind[Any]) -> None:
        began = time.monotonic()
        entry.model = await self._builder.sample(community, kind, key.selection)
        entry.version, entry.fresh_until = community.version, began + REST * (time.monotonic() - began)

    async def _renew(self, key: Key, fill: Callable[[Entry], Awaitable[None]]) -> None:
        """Make a new model while the old one goes on serving."""
        fresh = Entry()
        await fill(fresh)
        async with self._locked(key) as entry:
            entry.model, entry.version, entry.fresh_until = fresh.model, fresh.version, fresh.fresh_until

    async def _removed(self, entry: Entry, community: Community, selection: Selection) -> list[int]:
        return await reading.removed_since(self._database, community, entry.version, selection.voices)
