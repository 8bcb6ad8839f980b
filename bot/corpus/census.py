"""How much each voice has said in each room, without counting a whole community twice."""

import asyncio
from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.store import reading
from bot.store.communities import Community
from bot.store.database import CHUNK, Database


class Amount(NamedTuple):
    messages: int = 0
    words: int = 0


@dataclass
class _Counts:
    era: tuple[int, int]
    version: int = 0
    voices: dict[int, dict[int, Amount]] = field(default_factory=dict)  # by voice, then by room
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Census:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counts: dict[str, _Counts] = {}

    async def of(self, community: Community, rooms: Container[int]) -> dict[int, Amount]:
        """The voices that have spoken in these rooms, busiest first."""
        era = community.id, community.epoch
        counts = self._counts.get(community.key)
        if counts is None or counts.era != era:
            counts = self._counts[community.key] = _Counts(era)
        async with counts.lock:
            if counts.version < community.version:
                await self._recount(counts, community)
        totals = {}
        for voice, by_room in counts.voices.items():
            amounts = [amount for room, amount in by_room.items() if room in rooms]
            if amounts and voice in community.roster.voices:
                totals[voice] = (
                    amounts[0] if len(amounts) == 1 else Amount(*map(sum, zip(*amounts, strict=True)))
                )
        return dict(sorted(totals.items(), key=lambda item: (-item[1].messages, item[0])))

    async def _recount(self, counts: _Counts, community: Community) -> None:
        stale = list(community.roster.voices)
        if counts.version:
            stale = await reading.voices_changed_since(self._database, community, counts.version)
        fresh: dict[int, dict[int, Amount]] = {voice: {} for voice in stale}
        for start in range(0, len(stale), CHUNK):
            for voice, room, messages, words in await reading.count(
                self._database, stale[start : start + CHUNK]
            ):
                fresh[voice][room] = Amount(messages, words)
        counts.voices.update(fresh)
        counts.version = community.version
