"""What no event tells: missed messages, members who left, communities that removed the bot."""

import asyncio
import logging
import time
from collections.abc import Collection
from functools import partial

from bot import clock
from bot.corpus.backfill import Backfill
from bot.corpus.consent import Consent
from bot.corpus.live import Live
from bot.corpus.platform import Platform
from bot.corpus.tasks import persist
from bot.errors import Unavailable, UserError
from bot.store import posts
from bot.store.communities import Communities

log = logging.getLogger(__name__)

ROUND = 12 * 3600  # seconds; twice a day keeps the promise of "within a day"
RETRY = 60  # seconds
GRACE = 7 * clock.DAY
POSTS_KEPT = 365 * clock.DAY


class Upkeep:
    def __init__(self, communities: Communities, backfill: Backfill, consent: Consent, live: Live) -> None:
        self._communities = communities
        self._backfill = backfill
        self._consent = consent
        self._live = live
        self._members_checked: dict[str, int] = {}

    async def run(self, platform: Platform) -> None:
        while True:
            installed = await persist(partial(self.check_removals, platform))
            for key in installed:
                await persist(partial(self._backfill.catch_up, platform, key))
            due = time.monotonic() + ROUND
            while time.monotonic() < due:
                if await self._check_members(platform, installed):
                    break
                await asyncio.sleep(RETRY)
            await asyncio.sleep(due - time.monotonic())

    async def check_removals(self, platform: Platform) -> list[str]:
        """Erase the communities that removed the bot a week ago, and return those that still have it."""
        installed = []
        for key, removed in (await self._communities.listed(platform.name)).items():
            if not platform.serves(key):
                continue
            if await platform.is_installed(key):
                installed.append(key)
                if removed:
                    await self._communities.mark_removed(key, None)
                    await self._backfill.catch_up(platform, key)
            elif not removed:
                self._backfill.halt(key)
                await self._communities.mark_removed(key, clock.now())
            elif clock.now() - removed >= GRACE:
                await self._consent.erase_community(key)
                log.info("Erased community %s, which removed Myna a week ago.", key)
        return installed

    async def _check_members(self, platform: Platform, keys: Collection[str]) -> bool:
        """False if some of it has to be tried again soon."""
        complete = True
        for key in keys:
            # Reconnections start a round too, and should not cost a look-up for every member.
            if clock.now() - self._members_checked.get(key, 0) < ROUND * clock.SECOND // 2:
                continue
            try:
                await self._tidy(platform, key)
                self._members_checked[key] = clock.now()
            except (Unavailable, UserError):
                log.warning("The members of community %s could not be looked up.", key)
                complete = False
        return complete

    async def _tidy(self, platform: Platform, key: str) -> None:
        for user in (await self._communities.get(key)).roster.members:
            if person := await platform.member(key, user):
                await self._live.meet(key, person)
            else:
                await self._consent.leave(key, user)
        async with self._communities.change(key) as change:
            await posts.prune(change, clock.now() - POSTS_KEPT)
