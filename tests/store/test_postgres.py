import asyncio

import pytest

from tests.postgres import KEY, empty_database, needs_postgres
from tests.sim.discord import DiscordWorld
from tests.sim.slack import SlackWorld
from tests.sim.world import until
from tests.town import Town, lines

pytestmark = needs_postgres


@pytest.fixture
async def url():
    async with empty_database() as url:
        yield url


async def start_two(world, first, second):
    await asyncio.gather(world.start(**first), world.start(**second))
    await until(lambda: world.log.count("Connected to") == 2, 60)


async def test_two_processes_migrate_at_once_and_share_slacks_events(tmp_path, url):
    async with SlackWorld(tmp_path) as world:
        world.settings |= {"MYNA_DATABASE_URL": url, "MYNA_SECRET_KEY": KEY}
        town = Town(world)
        await town.populate()
        await start_two(world, {}, {})
        await town.ask("settings", by=town.admin, cooldown=0)
        await town.ask("privacy join")
        await town.ask("privacy join", by=town.bob)
        await town.ask("train start", by=town.admin)
        said = [await world.say(town.alice, town.general, text) for text in lines("pears", 10)]

        async def both_count(number):  # the simulator deals commands to the two in turn
            return [await town.count(), await town.count()] == [number, number]

        await until(lambda: both_count(70))
        await world.delete(town.general, said[0])
        await until(lambda: both_count(69))
        assert await town.knows("apples") and await town.knows("apples")

        round_ = await town.ask("quiz", by=town.admin)
        await world.press(town.bob, round_, next(iter(round_.buttons)))
        assert "Scoreboard" in (await world.press(town.admin, round_, "Reveal")).text
        await world.press(town.alice, await town.ask("babble", who="alice"), "Remove")

        await world.press(
            town.admin, await town.ask("train forget", by=town.admin, who="alice"), "Yes, erase"
        )
        assert not await town.knows("apples") and not await town.knows("apples")
        assert await world.stop() == [0, 0] and "ERROR" not in world.log


async def test_each_process_serves_its_own_shards(tmp_path, url):
    async with DiscordWorld(tmp_path) as world:
        world.settings |= {"MYNA_DATABASE_URL": url, "MYNA_SECRET_KEY": KEY, "MYNA_DISCORD_SHARD_COUNT": "2"}
        scenes = []
        for shard, word in enumerate(["apples", "boats"]):
            guild = world.guild(shard)
            admin = await world.person("Adele", admin=True, community=guild)
            channel = await world.channel("general", community=guild)
            world.seed(channel, [(admin, text) for text in lines(word)])
            scenes.append((admin, channel, word))
        await start_two(world, {"MYNA_DISCORD_SHARDS": "0"}, {"MYNA_DISCORD_SHARDS": "1"})
        for admin, channel, word in scenes:
            await world.command(admin, channel, "settings", cooldown=0)
            await world.command(admin, channel, "privacy join")
            await world.command(admin, channel, "train start")

            async def speaks(admin=admin, channel=channel, word=word):
                return word in (await world.command(admin, channel, "babble")).text

            await until(speaks)
        assert "ERROR" not in world.log


async def test_a_sqlite_store_moves_whole(tmp_path, url):
    async with DiscordWorld(tmp_path) as world:
        town = Town(world)
        await town.populate()
        await world.start()
        await town.settle()
        await town.ask("block add", text="spring")
        line, before = await town.ask("babble", who="alice"), await town.exported()
        await world.stop()

        code, output, _ = await world.terminal("move", MYNA_DATABASE_URL=url)
        assert code == 0 and "MYNA_SECRET_KEY" in output
        assert "holds a store already" in (await world.terminal("move", MYNA_DATABASE_URL=url))[2]

        key = (town.store.parent / "secret.key").read_text()
        town.store.unlink()
        await world.start(MYNA_DATABASE_URL=url, MYNA_SECRET_KEY=key)
        assert await town.exported() == before
        assert "spring" in (await town.ask("block list")).text
        assert "apples" in (await world.press(town.bob, line, "Again")).text
        await world.say(town.alice, town.general, "new on the server")
        assert await town.count() == 61
