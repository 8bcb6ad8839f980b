"""The real bot on simulated Discord: 200 communities, live traffic and commands, during a backfill."""

import asyncio
import gc
import random
import sqlite3
import time
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.stores import fill, recast, timed
from benchmarks.tables import duration
from bot.commands.myna import Myna
from bot.config import Settings
from tests.sim.discord import DiscordWorld
from tests.sim.world import until

COMMUNITIES = 200
SECONDS = 60
MESSAGES_A_SECOND, COMMANDS_A_SECOND = 200, 20
BACKFILL = 100_000
# Half of the commands are a babble in a voice that is warm. The others may each need a model first.
OTHERS = [
    ("converse", {"turns": 4}),
    ("stats", {}),
    ("walk", {}),
    ("odds", {"text": "the", "who": "p1"}),
    ("whosaid", {"text": "sounds good to me"}),
    ("quiz", {}),
    ("babble", {}),
    ("babble", {"who": "p2"}),
]
ACTIVE = 20  # communities in which commands are given; messages come in all


class Scene(NamedTuple):
    guild: str
    channel: str
    people: dict


async def rows(messages, folder):
    rng, texts = (
        random.Random(0),
        [message.text[:2000] for message in messages[:BACKFILL] if message.text.strip()],
    )
    async with DiscordWorld(folder) as world:
        world.launcher = ("-m", "benchmarks.watched")
        scenes = await _populate(world, messages)
        busy, archived = scenes[:ACTIVE], scenes[1]
        archive = await world.channel("archive", community=archived.guild)
        authors = list(archived.people.values())
        world.seed(archive, [(authors[n % len(authors)], text) for n, text in enumerate(texts)], days_ago=30)
        gc.freeze()  # or the simulator's own pauses would count as the bot's
        bot = psutil.Process((await world.start()).pid)
        await until(lambda: _idle(bot), 300)

        def command(scene, name, given):
            return timed(world.command(scene.people["p0"], scene.channel, name, **given))

        def babble():
            return command(rng.choice(busy), "babble", {"who": "p0"})

        (folder / "stalls.txt").write_text("")
        for scene in busy:
            await command(scene, "settings", {"cooldown": 0})
            await command(scene, "babble", {"who": "p0"})
        idle = await _paced(babble, COMMANDS_A_SECOND / 2, SECONDS / 2)

        def say():
            scene = scenes[0] if rng.random() < 1 / 3 else rng.choice(scenes)
            return world.say(rng.choice(list(scene.people.values())), scene.channel, rng.choice(texts))

        async def chat():
            return await _paced(say, MESSAGES_A_SECOND, SECONDS), world.history_requests

        before, peak = _stored(folder), bot.memory_info().rss
        await world.command(archived.people["p0"], archive, "train start")
        traffic = asyncio.gather(
            chat(),
            _paced(babble, COMMANDS_A_SECOND / 2, SECONDS),
            _paced(lambda: command(rng.choice(busy), *rng.choice(OTHERS)), COMMANDS_A_SECOND / 2, SECONDS),
        )
        while not traffic.done():
            peak = max(peak, bot.memory_info().rss)
            await asyncio.sleep(0.05)
        (said, pages), loaded, others = traffic.result()
        expected = before + len(said) + len(texts)
        await until(lambda: _idle(bot), 900)
        acknowledgements = world.server.acknowledgements
        stalls = [float(line.strip("\0")) for line in (folder / "stalls.txt").read_text().split()]
        assert "ERROR" not in world.log, world.log
        return [
            ("Stored before the run", f"{before:,}"),
            ("Live messages sent", f"{len(said):,}"),
            ("History read during the traffic", f"{min(100 * pages, len(texts)):,} of {len(texts):,}"),
            ("Messages lost", f"{expected - _stored(folder):,}"),
            (
                "Acknowledgements over 3 s",
                f"{sum(a > 3 for a in acknowledgements)} of {len(acknowledgements):,}",
            ),
            ("Slowest acknowledgement", duration(max(acknowledgements))),
            ("Warm babble, idle: median, 99th percentile", _spread(idle)),
            ("Warm babble, under load", _spread(loaded)),
            (
                "Loaded over idle, at the 99th percentile",
                f"{np.percentile(loaded, 99) / np.percentile(idle, 99):.1f}x",
            ),
            ("Other commands, cold ones too", _spread(others)),
            ("Peak memory", f"{peak / 2**20:,.0f} MiB"),
            ("Longest stall of the event loop", duration(max(stalls, default=0.01))),
        ]


async def _populate(world, messages):
    """The first community holds a third of the messages, and the others share the rest."""
    edges = [0, *np.linspace(len(messages) // 3, len(messages), COMMUNITIES, dtype=int)]
    scenes = []
    async with Myna.open(Settings(data_dir=world.folder / "data")) as myna:
        for start, stop in pairwise(edges):
            said, guild = recast(messages[start:stop], 15 if start else 200), world.guild()
            names = sorted({message.author for message in said})
            people = {name: await world.person(name, admin=name == "p0", community=guild) for name in names}
            scenes.append(Scene(guild, await world.channel("general", community=guild), people))
            await fill(myna, guild, "discord", scenes[-1].channel, people, said)
    return scenes


async def _paced(work, rate, seconds):
    """Start `work` at a steady rate, however long each one takes, and return all the results."""
    began, tasks = time.monotonic(), []
    for number in range(int(rate * seconds)):
        await asyncio.sleep(began + number / rate - time.monotonic())
        tasks.append(asyncio.ensure_future(work()))
    return await asyncio.gather(*tasks)


async def _idle(process):
    process.cpu_percent()
    await asyncio.sleep(2)
    return process.cpu_percent() < 2


def _spread(times):
    return ", ".join(map(duration, np.percentile(times, [50, 99])))


def _stored(folder):
    with closing(sqlite3.connect(folder / "data" / "myna.db")) as database:
        return database.execute("SELECT count(*) FROM messages").fetchone()[0]
