"""Discord and Slack in one process."""

from tests.sim.discord import DiscordWorld
from tests.sim.slack import SlackWorld
from tests.sim.world import until
from tests.town import Town


async def test_an_outage_of_one_platform_does_not_stop_the_other(tmp_path):
    async with SlackWorld(tmp_path) as slack, DiscordWorld(tmp_path) as discord:
        discord.settings |= slack.settings
        towns = Town(discord), Town(slack)
        for town in towns:
            await town.populate()
        await discord.start()
        await until(lambda: discord.log.count("Connected to") == 2)
        await towns[0].settle()
        assert await towns[1].count() == 0
        await towns[1].settle()

        discord.fail("any", 503, times=10_000)
        discord.server.gateway.cut(resumable=False)
        assert "apples" in (await towns[1].ask("babble", who="alice")).text
        discord.recover()
        await until(lambda: discord.log.count("Connected to Discord") == 2, 90)

        slack.fail("apps.connections.open", 500, times=10_000)
        for transport in slack.slack.sockets.values():
            transport.abort()
        await until(lambda: "connection to Slack was lost" in discord.log)
        assert "apples" in (await towns[0].ask("babble", who="alice")).text
        assert (tmp_path / "data" / "heartbeat").exists()
        assert await discord.stop() == [0]
