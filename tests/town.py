"""A small invented community, ready for a scenario on any platform."""

import json
import random
import re
import sqlite3
from contextlib import closing

from tests.sim.world import until

OPENINGS = ["I think the", "we all know the", "they say the", "maybe the", "today the", "honestly the"]
MIDDLES = ["is really", "was never", "looks quite", "seems rather", "got very"]
ENDINGS = [
    "good for lunch",
    "nice in spring",
    "cheap at night",
    "odd on Mondays",
    "good in spring",
    "nice for us",
]


def lines(word, count=30):
    """Different lines that recombine well, each of which holds `word`."""
    every = [f"{a} {word} {b} {c}" for a in OPENINGS for b in MIDDLES for c in ENDINGS]
    return random.Random(word).sample(every, count)


class Town:
    """Alice talks of apples and Bob of boats, and both have joined. Carol talks of cactus, and has not."""

    def __init__(self, world):
        self.world = world

    async def populate(self):
        world = self.world
        self.admin = await world.person("Adele", admin=True)
        self.alice, self.bob, self.carol = [await world.person(name) for name in ("Alice", "Bob", "Carol")]
        self.general = await world.channel("general")
        rounds = zip(lines("apples"), lines("boats"), lines("cactus"), strict=True)
        people = self.alice, self.bob, self.carol
        self.history = world.seed(
            self.general, [pair for texts in rounds for pair in zip(people, texts, strict=True)]
        )

    async def settle(self):
        await self.ask("settings", by=self.admin, cooldown=0)
        for person in (self.alice, self.bob):
            await self.ask("privacy join", by=person)
        await self.train(self.general)

    async def ask(self, name, /, *, by=None, at=None, **options):
        return await self.world.command(by or self.alice, at or self.general, name, **options)

    async def train(self, channel):
        reply = await self.ask("train start", by=self.admin, at=channel)
        assert "now learns" in reply.text
        await self.finished()

    async def finished(self):
        await until(
            lambda: (
                not self.sql(
                    "SELECT 1 FROM streams JOIN passes p ON p.id = reading WHERE NOT done AND problem IS NULL"
                )
            ),
            120,
        )

    async def count(self, **options):
        """How many messages may be used in a channel."""
        text = (await self.ask("stats", **options)).text
        return int(re.search(r"([\d,]+) messages? with", text)[1].replace(",", ""))

    async def knows(self, word, **options):
        reply = await self.ask("odds", text=word, **options)
        assert not reply.private or re.search(
            "used the word|knows no messages|no voice|try again", reply.text
        )
        return not reply.private

    async def exported(self, person=None):
        reply = await self.ask("privacy export", by=person)
        return [json.loads(line) for content in reply.files.values() for line in content.splitlines()]

    @property
    def store(self):
        return self.world.folder / "data" / "myna.db"

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.store, timeout=30)) as database, database:
            return database.execute(query, values).fetchall()

    def stored(self):
        return self.sql("SELECT count(*) FROM messages")[0][0]

    def on_disk(self):
        return b"".join(path.read_bytes() for path in self.store.parent.glob("myna.db*"))
