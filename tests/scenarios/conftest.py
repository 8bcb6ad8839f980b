"""Each scenario runs on both platforms, against the real `myna run` process."""

import pytest

from tests.sim.discord import DiscordWorld
from tests.sim.slack import SlackWorld
from tests.town import Town


@pytest.fixture(params=[DiscordWorld, SlackWorld], ids=["discord", "slack"])
async def world(request, tmp_path):
    async with request.param(tmp_path) as world:
        yield world
        assert "ERROR" not in world.log


@pytest.fixture
async def new_town(world):
    """The bot has just been invited."""
    town = Town(world)
    await town.populate()
    await world.start()
    return town


@pytest.fixture
async def town(new_town):
    await new_town.settle()
    return new_town
