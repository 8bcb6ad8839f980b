import json

import pytest

from tests.sim.discord import DiscordWorld
from tests.sim.world import ROOT, until


class Aviary(DiscordWorld):
    """A server whose #general holds the bundled sample. Cleo is its admin."""

    async def open(self):
        await super().open()
        sample = [json.loads(line) for line in (ROOT / "bot/sample.jsonl").read_text("utf-8").splitlines()]
        names = dict.fromkeys(message["author"] for message in sample)
        self.people = {name: await self.person(name, admin=name == "Cleo") for name in names}
        self.admin, self.member = self.people["Cleo"], self.people["Wren"]
        self.general = await self.channel("general")
        self.seed(self.general, [(self.people[message["author"]], message["text"]) for message in sample])

    async def learn(self, channel=None):
        """Let everyone join, and wait until the channel's history is read."""
        for person in self.people.values():
            await self.command(person, self.general, "privacy join")
        await self.command(self.admin, self.general, "settings", cooldown=0)
        await self.command(self.admin, self.general, "train start", channel=channel or "all")
        await until(self.has_read)

    async def has_read(self):
        return not (await self.operator("train", "status"))["reading"]

    async def kept(self, person):
        """The texts that Myna holds of a person."""
        export = await self.command(person, self.general, "privacy export")
        return {json.loads(line)["text"] for data in export.files.values() for line in data.splitlines()}


@pytest.fixture
async def world(tmp_path):
    async with Aviary(tmp_path) as world:
        yield world
