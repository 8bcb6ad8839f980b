"""Stores filled as if a bot had learned the messages long ago, and stopwatches."""

import statistics
import time
from collections import Counter

from bot.corpus import learning
from bot.corpus.importing import BATCH
from bot.store import roster

LONG_AGO = 1_500_000_000 * 10**6


async def fill(myna, key, platform, channel, people, messages):
    """`people` maps each author to their platform id."""
    communities = myna.corpus.communities
    await communities.add(key, platform)
    async with communities.change(key) as change:
        await roster.put_voices(change, {user: (user, name, "") for name, user in people.items()}.values())
        await roster.add_rooms(change, [(channel, "", "general")])
        await roster.set_channels(change, [channel], enabled=True)
    for start in range(0, len(messages), BATCH):
        batch = [
            m._replace(channel=channel, author=people[m.author], id=str(n), time=LONG_AGO + n * 10**7)
            for n, m in enumerate(messages[start : start + BATCH], start)
        ]
        async with communities.change(key) as change:
            await learning.learn(change, batch, "file")


def recast(messages, count):
    """The same messages by at most `count` people, of whom `p0` is the busiest."""
    busiest = Counter(message.author for message in messages).most_common()
    names = {author: f"p{rank % count}" for rank, (author, _) in enumerate(busiest)}
    return [message._replace(author=names[message.author]) for message in messages]


async def timed(work):
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def typical(work, times):
    """The median seconds of `work()`."""
    return statistics.median([await timed(work()) for _ in range(times)])
