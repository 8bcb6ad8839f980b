import pytest

from bot.config import Settings
from bot.platforms.slack.client import Client, new_session
from bot.platforms.slack.platform import Slack
from tests.sim.slack import SlackWorld


@pytest.fixture
async def world(tmp_path, monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    async with SlackWorld(tmp_path) as world:
        yield world


@pytest.fixture
def settings(world):
    return Settings(**{name.removeprefix("MYNA_").lower(): value for name, value in world.settings.items()})


@pytest.fixture
async def slack(world, settings):
    """The adapter in this process. It has no socket, so no event ever reaches it."""
    async with new_session() as session:
        yield Slack(Client(settings, session), world.community)
