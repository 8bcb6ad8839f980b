"""Events as they happen: kept in order, and held until the store has taken them."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from bot.corpus import learning
from bot.corpus.platform import Person
from bot.corpus.tasks import Tasks, log_failure, persist
from bot.errors import Unavailable
from bot.message import Message
from bot.store import roster
from bot.store.communities import Change, Communities

log = logging.getLogger(__name__)

BATCH = 500
BACKLOG = 100  # batches a community may have waiting; a catch-up fetches new messages dropped past that
REST = 4  # after storing new messages that nobody waits for, as a multiple of the time it took
LONGEST_REST = 0.1  # seconds
PATIENCE = 2.0  # seconds that a command waits for the events before it


@dataclass
class Job:
    """Either new messages, or something that takes text away."""

    messages: list[Message] = field(default_factory=list)
    erasure: Callable[[Change], Awaitable[object]] | None = None
    begun: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Live:
    def __init__(self, communities: Communities, tasks: Tasks) -> None:
        self._communities = communities
        self._tasks = tasks
        self._queues: dict[str, deque[Job]] = {}

    def learn(self, community: str, message: Message) -> None:
        """A new message, or an edited one."""
        queue = self._queues.get(community) or deque()
        if not message.text.strip():
            if message.edited:
                self.delete(community, message.channel, [message.id])
        elif message.edited:
            self._add(community, Job(erasure=partial(learning.learn, batch=[message], origin="live")))
        elif queue and not queue[-1].begun and 0 < len(queue[-1].messages) < BATCH:
            queue[-1].messages.append(message)
        elif len(queue) < BACKLOG:
            self._add(community, Job([message]))

    def delete(self, community: str, channel: str | None, ids: Collection[str]) -> None:
        self._add(community, Job(erasure=partial(learning.unlearn, channel=channel, ids=ids)))

    def delete_thread(self, community: str, thread: str) -> None:
        self._add(community, Job(erasure=partial(learning.unlearn_thread, thread=thread)))

    def delete_channel(self, community: str, channel: str) -> None:
        self._add(community, Job(erasure=partial(roster.erase_channels, channels=[channel])))

    async def meet(self, community: str, person: Person) -> None:
        """Follow a member's new name or picture."""
        voice = self._communities.cached(community).roster.members.get(person.id)
        if voice and person.name and (voice.name, voice.avatar) != (person.name, person.avatar):
            async with self._communities.change(community) as change:
                if person.id in change.roster.members:
                    await roster.put_voices(change, [(person.id, person.name, person.avatar)])

    async def settled(self, community: str, *, erasures_only: bool = False) -> None:
        """Wait for the events so far. A command may go on without new messages, but not past an erasure."""
        if jobs := [job for job in self._queues.get(community, ()) if job.erasure or not erasures_only]:
            try:
                self._hurry(community)
                await asyncio.wait_for(jobs[-1].done.wait(), PATIENCE)
            except TimeoutError:
                if any(job.erasure and not job.done.is_set() for job in jobs):
                    raise Unavailable(
                        "The store is busy, and an edit or a deletion still waits for it."
                    ) from None

    async def drain(self, seconds: float) -> None:
        """Before the process stops. What is left is found again by the next start's catch-up."""
        if workers := [self._hurry(community) for community in self._queues]:
            _, unfinished = await asyncio.wait(workers, timeout=seconds)
            if unfinished:
                log.warning("Stopping with events that the store has not taken.")

    def _add(self, community: str, job: Job) -> None:
        self._queues.setdefault(community, deque()).append(job)
        if job.erasure:
            self._hurry(community)
        elif not self._tasks.running("sweep"):
            self._tasks.start(self._sweep(), "sweep")

    def _hurry(self, community: str) -> asyncio.Task[None]:
        name = "live", community
        return self._tasks.running(name) or self._tasks.start(self._work(community), name)

    async def _sweep(self) -> None:
        """Take the communities in turn. Under heavy traffic the batches grow, and the load does not."""
        while self._queues:
            for community in list(self._queues):
                if community in self._queues:
                    began = time.monotonic()
                    await asyncio.wait([self._hurry(community)], timeout=PATIENCE)
                    await asyncio.sleep(min(REST * (time.monotonic() - began), LONGEST_REST))

    async def _work(self, community: str) -> None:
        queue = self._queues[community]
        while queue:
            queue[0].begun = True
            try:
                await persist(partial(self._apply, community, queue[0]))
            except Exception as error:  # one bad event must not hold up the rest
                log_failure("Storing an event", error)
            queue.popleft().done.set()
        del self._queues[community]

    async def _apply(self, key: str, job: Job) -> None:
        # Most traffic is in channels that are not enabled, and a look is cheaper than the lock.
        if not self._concerns(key, job):
            await self._communities.get(key)
            if not self._concerns(key, job):
                return
        async with self._communities.change(key) as change:
            await (job.erasure(change) if job.erasure else learning.learn(change, job.messages, "live"))

    def _concerns(self, key: str, job: Job) -> bool:
        community = self._communities.cached(key)
        channels = community.roster.channels
        if job.erasure:
            return bool(community.id)
        return any(m.channel in channels and channels[m.channel].enabled for m in job.messages)
