"""Events as they happen: kept in order, and held until the store has taken them."""

import asyncio
import logging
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
PATIENCE = 2.0  # seconds that a command waits for the events before it


@dataclass
class Job:
    """Either new messages, or something that takes text away."""

    messages: list[Message] = field(default_factory=list)
    erasure: Callable[[Change], Awaitable[object]] | None = None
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
        elif len(queue) > 1 and 0 < len(queue[-1].messages) < BATCH:  # the first job is under way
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

    async def settled(self, community: str) -> None:
        """Wait for the events so far. A command may go on without new messages, but not past an erasure."""
        if jobs := list(self._queues.get(community, ())):
            try:
                await asyncio.wait_for(jobs[-1].done.wait(), PATIENCE)
            except TimeoutError:
                if any(job.erasure and not job.done.is_set() for job in jobs):
                    raise Unavailable(
                        "The store is busy, and an edit or a deletion still waits for it."
                    ) from None

    async def drain(self, seconds: float) -> None:
        """Before the process stops. What is left is found again by the next start's catch-up."""
        try:
            async with asyncio.timeout(seconds):
                for queue in list(self._queues.values()):
                    if queue:
                        await queue[-1].done.wait()
        except TimeoutError:
            log.warning("Stopping with events that the store has not taken.")

    def _add(self, community: str, job: Job) -> None:
        if community not in self._queues:
            self._queues[community] = deque()
            self._tasks.start(self._work(community))
        self._queues[community].append(job)

    async def _work(self, community: str) -> None:
        queue = self._queues[community]
        while queue:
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
