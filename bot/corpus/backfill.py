"""Reading history: to learn it, and to find what was edited or deleted while Myna was away."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import Any

from bot import clock
from bot.corpus import learning, progress
from bot.corpus.platform import Gone, Page, Place, Platform
from bot.corpus.tasks import Tasks, log_failure, persist
from bot.errors import Unavailable, UserError
from bot.store import messages, passes, roster
from bot.store.communities import Change, Communities, Community

log = logging.getLogger(__name__)

LOOK_BACK = 7 * clock.DAY
NOTICE_EVERY = 5.0  # seconds
FAR = 1000  # messages
GIVE_WAY = 1.0  # seconds after a command, in which history rests between pages
REST, LONGEST_REST = 15, 0.4  # as a multiple of a page's time, and in seconds


async def read_again(change: Change) -> None:
    """Read every enabled channel for someone who has just joined, in a pass that others share."""
    enabled = {room.id for room in change.roster.channels.values() if room.enabled}
    known = await passes.listed(change, change.community)
    # Restarting a long pass at each join would keep it from ever reaching the old messages.
    far = [p for p in known if p.room in enabled and p.under_way and sum(p.tally.values()) > FAR]
    for reading in far:
        await passes.repeat(change, reading.id)
    await _read_lately(change, [p for p in known if any(p.room == reading.room for reading in far)])
    for room in enabled - {reading.room for reading in far}:
        await passes.begin(change, room, 0, clock.now())


async def _read_lately(change: Change, known: Collection[passes.Pass]) -> None:
    """Read what is new since each channel's last finished pass began, and at least the last seven days."""
    now = clock.now()
    # A channel's last catch-up, where it has one, is sorted after its full pass and counts instead.
    covered = {
        p.room: p.since if p.since and p.unfinished else p.started
        for p in sorted(known, key=lambda p: p.since)
    }
    for room, since in covered.items():
        await passes.begin(change, room, min(since, now - LOOK_BACK), now)


class Backfill:
    def __init__(self, communities: Communities, tasks: Tasks) -> None:
        self._communities = communities
        self._database = communities.database
        self._tasks = tasks
        self._wanted: set[str] = set()
        self._busy_until = 0.0

    def reading(self, key: str) -> bool:
        return bool(self._tasks.running(("backfill", key)))

    def give_way(self) -> None:
        """Someone is waiting for a reply."""
        self._busy_until = time.monotonic() + GIVE_WAY

    def resume(self, platform: Platform, key: str) -> None:
        """Work through the community's unfinished passes."""
        self._wanted.add(key)
        if not self.reading(key):
            self._tasks.start(self._run(platform, key), ("backfill", key))

    def halt(self, key: str) -> None:
        self._tasks.stop(("backfill", key))

    async def full_passes(self, community: Community, rooms: Collection[int]) -> list[passes.Pass]:
        return [p for p in await passes.listed(self._database, community) if not p.since and p.room in rooms]

    async def catch_up(self, platform: Platform, key: str) -> None:
        if not (await self._communities.get(key)).roster.channels:
            return
        async with self._communities.change(key) as change:
            known = await passes.listed(change, change.community)
            await _read_lately(change, known)
            for stopped in (p for p in known if p.problem):
                await passes.put_problem(change, stopped.id, "")
        self.resume(platform, key)

    async def _run(self, platform: Platform, key: str) -> None:
        while key in self._wanted:
            self._wanted.remove(key)
            began = shown = time.monotonic()
            news = set()
            while stream := await persist(partial(self._step, platform, key)):
                news.add(stream.reading)
                if time.monotonic() < self._busy_until:
                    await asyncio.sleep(min(REST * (time.monotonic() - began), LONGEST_REST))
                if time.monotonic() - shown > NOTICE_EVERY:
                    await self._show_progress(platform, key, news)
                    shown, news = time.monotonic(), set()
                began = time.monotonic()
            await self._show_progress(platform, key, news)

    async def _step(self, platform: Platform, key: str) -> Any:
        """Read one page, and return the stream that it was from."""
        community = await self._communities.get(key)
        stream = await passes.next_stream(self._database, community)
        for room in community.roster.channels.values():
            if stream and room.id == stream.room:
                await self._read(platform, community, Place(key, room.channel, stream.thread), stream)
        return stream

    async def _read(self, platform: Platform, community: Community, place: Place, stream: Any) -> None:
        try:
            page = await _fetch(platform, place, stream)
            async with self._communities.change(community.key) as change:
                await _absorb(change, place, stream, page, community.version)
        except Unavailable:
            raise
        except Gone:
            async with self._communities.change(community.key) as change:
                if place.thread:
                    await learning.unlearn_thread(change, place.thread, place.channel)
                    await passes.advance(change, stream, "", 0)
                    await passes.repeat_if_due(change, stream.reading, clock.now())
                else:
                    await roster.erase_channels(change, [place.channel])
        except Exception as error:
            if not isinstance(error, UserError):
                log_failure("Reading history", error)
            problem = str(error) if isinstance(error, UserError) else "Something went wrong; see Myna's log."
            log.warning("The history of channel %s cannot be read; train status says why.", place.channel)
            async with self._communities.change(community.key) as change:
                await passes.put_problem(change, stream.reading, problem)

    async def _show_progress(self, platform: Platform, key: str, news: Collection[int]) -> None:
        with suppress(Unavailable, UserError, Gone):  # the next edit, or train status, will tell
            community = await self._communities.get(key)
            names = {room.id: room.name for room in community.roster.rooms.values()}
            notices = defaultdict(list)
            for reading in await self.full_passes(community, names):
                notices[tuple(reading.notice)].append(reading)
            for where, group in notices.items():
                if where and any(reading.id in news for reading in group):
                    channel, thread, reference = where
                    title = progress.name_channels([names[reading.room] for reading in group])
                    reply = progress.notice(title, platform.prefix, progress.describe(group))
                    await platform.edit(Place(key, channel, thread), reference, reply)


async def _fetch(platform: Platform, place: Place, stream: Any) -> Page:
    try:
        return await platform.history(place, stream.cursor, stream.since)
    except UserError:
        if not place.thread:
            raise
    # One closed thread does not stop a channel that is still readable.
    await platform.history(place._replace(thread=""), "", stream.since)
    return Page([], skipped={"unreadable thread": 1}, truncated=True)


async def _absorb(change: Change, place: Place, stream: Any, page: Page, version: int) -> None:
    """Make the store agree with a page that was fetched when the community was at `version`."""
    said = sorted(page.messages, key=lambda message: (message.time, message.id))
    oldest = min(said[0].time, stream.until) if said else stream.until
    # With nobody to learn from, one page is enough to say so. A join starts the pass again.
    older = page.older if change.roster.members else ""
    if not await passes.advance(change, stream, older, oldest):
        return
    rooms = change.roster.rooms_of(place.channel)
    # Messages of the very same time may lie on either side of a page's edge.
    stretch = range(oldest + 1 if page.older or page.truncated else stream.since, stream.until)
    stored = await messages.keys_between(change, rooms, place.thread, stretch, version)
    await learning.unlearn(change, place.channel, set(stored) - {m.id for m in said}, certain=False)
    tally = await learning.learn(change, said, "history")
    threads = list(page.threads) if change.roster.members else []
    if not place.thread and not page.older:
        # The platform no longer lists a thread that was deleted, so ask after each that is stored.
        threads += await messages.threads_since(change, rooms, stream.since)
    await passes.add_streams(change, stream.reading, threads)
    await passes.put_tally(change, stream.reading, Counter(stream.tally) + tally + Counter(page.skipped))
    await passes.repeat_if_due(change, stream.reading, clock.now())
