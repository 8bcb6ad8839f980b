"""Building and mending models without holding anybody else up.

While a thread computes, every other thread waits for the interpreter at each step, and one query takes
dozens of steps. So builds take turns, and in a busy bot they work in short slices between the queries.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from typing import Any, TypeVar

from bot.corpus.directory import directory_of
from bot.corpus.kinds import Kind, M, Reader, S, SampleKind
from bot.store import reading
from bot.store.communities import Community
from bot.store.database import CHUNK, Database, Rows
from bot.store.reading import Selection

T = TypeVar("T")

SLICE = 250  # messages; about two milliseconds
LARGE = 150_000  # messages; past this only one build goes on at a time, to bound the memory
LONGEST_WAIT = 0.02  # seconds, so that a build ends however busy the bot is


class Builder:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._turn = asyncio.Lock()
        self._large = asyncio.Lock()

    async def build(
        self, community: Community, kind: Kind[M], selection: Selection, grew: Callable[[int], None]
    ) -> M:
        """Rows newer than the community's version may get in. Mending puts them in again, to no effect."""
        model, reader = await asyncio.to_thread(kind.new), self._reader(community)
        async with AsyncExitStack() as stack:
            count = 0
            async for rows in self._sliced(reading.everything(self._database, kind.columns, selection)):
                if count <= LARGE < (count := count + len(rows)):
                    await stack.enter_async_context(self._large)
                await self._in_turn(_feed, model, kind, reader, rows, [])
                grew(model.nbytes)
            await self._in_turn(model.prepare)
        return model

    async def mend(
        self, model: M, version: int, community: Community, kind: Kind[M], selection: Selection
    ) -> bool:
        """Bring a model of `version` up to date. False if so much has changed that it needs a new build."""
        removed = await reading.removed_since(self._database, community, version, selection.voices)
        rows = await reading.written_since(self._database, kind.columns, selection, community, version)
        if rows is None:
            return False
        if rows or removed:
            await asyncio.to_thread(_feed, model, kind, self._reader(community), rows, removed)
        return True

    async def sample(self, community: Community, kind: SampleKind[S], selection: Selection) -> S:
        reader, texts = self._reader(community), list[str]()
        async for rows in self._sliced(reading.newest(self._database, selection, community, kind.limit)):
            await self._in_turn(texts.extend, (text for _, _, text in reader.texts(rows)))
        return await self._in_turn(kind.new, texts[::-1])

    async def _sliced(self, chunks: AsyncIterator[Rows]) -> AsyncIterator[Rows]:
        traffic = self._database.traffic
        before = traffic.count
        while True:
            async with self._turn:
                rows = await anext(chunks, None)
            if rows is None:
                return
            size = CHUNK if traffic.count == before else SLICE
            for start in range(0, len(rows), size):
                yield rows[start : start + size]

    async def _in_turn(self, work: Callable[..., T], *arguments: object) -> T:
        async with self._turn:
            await self._database.traffic.lull(LONGEST_WAIT)
            return await asyncio.to_thread(work, *arguments)

    def _reader(self, community: Community) -> Reader:
        return Reader(self._database.vault, directory_of(community.roster, self._database.vault))


def _feed(model: Any, kind: Kind[Any], reader: Reader, rows: Rows, removed: list[int]) -> None:
    model.update(kind.extract(reader, rows), removed)
