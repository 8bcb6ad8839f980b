"""The parts of the corpus, wired together over one database."""

import logging
from collections.abc import Collection
from functools import partial

from bot.corpus.backfill import Backfill
from bot.corpus.census import Census
from bot.corpus.consent import Consent
from bot.corpus.live import Live
from bot.corpus.models import Models
from bot.corpus.platform import Place, Platform, Room
from bot.corpus.tasks import Tasks, persist
from bot.corpus.upkeep import Upkeep
from bot.corpus.view import View
from bot.store import reading
from bot.store.communities import Communities, Community
from bot.store.database import Database

log = logging.getLogger(__name__)


class Corpus:
    def __init__(self, database: Database, memory: int) -> None:
        self.database = database
        self.tasks = Tasks()
        self.communities = Communities(database)
        self.models = Models(database, self.tasks, memory)
        self.census = Census(database)
        self.live = Live(self.communities, self.tasks)
        self.backfill = Backfill(self.communities, self.tasks)
        self.consent = Consent(self.communities, self.backfill, self.models, self.tasks)
        self.upkeep = Upkeep(self.communities, self.backfill, self.consent, self.live)

    async def close(self) -> None:
        await self.live.drain(seconds=5)
        await self.tasks.close()

    async def connected(self, platform: Platform) -> None:
        """Resume unfinished passes, and make up for whatever was missed."""
        self.tasks.start(self.upkeep.run(platform), ("upkeep", platform.name))
        log.info("Connected to %s.", platform.name.capitalize())

    async def check(self, platform: Platform) -> None:
        """The bot was added to a community, or removed from one."""
        self.tasks.start(persist(partial(self.upkeep.check_removals, platform)), ("check", platform.name))

    async def channels(self, platform: str) -> list[Place]:
        """Every enabled channel."""
        return [
            Place(key, channel)
            for key, removed in (await self.communities.listed(platform)).items()
            for channel, room in (await self.communities.get(key)).roster.channels.items()
            if room.enabled and not removed
        ]

    async def current(self, key: str) -> Community:
        """The community after every event so far."""
        await self.live.settled(key)
        return await self.communities.get(key)

    async def view(self, community: Community, platform: Platform | None, place: Place) -> View:
        """What may be heard at a place. With no platform that is everything: the terminal is the operator."""
        rooms = community.roster.rooms
        audible = list(rooms.values())
        if platform:
            # A private thread is heard nowhere else, so there is no need to ask about the others.
            asked = [
                Room(channel, thread) for channel, thread in rooms if channel and thread in ("", place.thread)
            ]
            allowed = await platform.audience(place, asked) if asked else set()
            audible = [room for key, room in rooms.items() if not room.channel or key in allowed]
        return View(self.database, self.models, self.census, community, audible)

    async def erased_since(self, key: str, version: int, voices: Collection[int]) -> bool:
        """Whether text by these voices (0 for everyone) was taken away after `version`."""
        await self.live.settled(key, erasures_only=True)
        community = await self.communities.get(key)
        if community.epoch > version or not voices:
            return community.epoch > version
        return bool(
            await reading.removed_since(self.database, community, version, () if 0 in voices else voices)
        )
