"""Starting up: shards, outages, refusals, and the doctor."""

import pytest
from discord.http import Route

from bot.config import Settings
from bot.corpus.platform import Place
from bot.platforms.discord import diagnose, setup_steps
from tests.sim.discord import INVITED_WITH


async def test_each_process_answers_for_its_own_shards(world):
    far = world.guild(shard=2)
    person, channel = await world.person("Ada", community=far), await world.channel("far", community=far)
    world.fail("any", 503)  # an outage at the start
    await world.start(MYNA_DISCORD_SHARD_COUNT="3", MYNA_DISCORD_SHARDS="1-2")
    assert "out of reach" in world.log and world.server.syncs == 0
    await world.start(MYNA_DISCORD_SHARD_COUNT="3", MYNA_DISCORD_SHARDS="0")
    assert "You have joined" in (await world.command(person, channel, "privacy join")).text
    assert "You have joined" in (await world.command(world.member, world.general, "privacy join")).text
    assert len(world.server.acknowledgements) == 2
    assert await world.stop() == [0, 0]
    assert world.server.token not in world.log and "Traceback" not in world.log


async def test_a_bad_token_or_intent_ends_the_run_with_its_fix(world):
    code, _, errors = await world.terminal("run", MYNA_DISCORD_TOKEN="not.the.token")
    assert code and "Reset the token" in errors and "not.the.token" not in errors
    world.server.content_intent = False
    code, _, errors = await world.terminal("run")
    assert code and "Message Content Intent" in errors and "Traceback" not in errors
    assert world.server.gateway.identifies == 1


async def test_the_doctor_names_what_is_missing(world, monkeypatch):
    monkeypatch.setattr(Route, "BASE", f"{world.server.url}/api")
    channels = [world.general, *[await world.channel(name) for name in ("mute", "blind", "hidden", "gone")]]
    world.permit(channels[1], world.bot, attach_files=False)
    await world.forbid_history(channels[2])
    world.permit(channels[3], world.bot, view_channel=False)
    await world.delete_channel(channels[4])
    world.server.content_intent = False

    places = [Place(world.community, channel) for channel in channels]
    findings = await diagnose(Settings(discord_token=world.server.token), places)
    expected = [
        "",
        "Message Content",
        "",
        "",
        "Attach Files",
        "Read Message History",
        "View Channel",
        "deleted",
    ]
    for (_, problem), words in zip(findings, expected, strict=True):
        assert words in problem if words else not problem
    ((_, problem),) = await diagnose(Settings(discord_token="wrong"), places)
    assert "Reset the token" in problem


@pytest.mark.parametrize(
    ("token", "client"),
    [
        ("MTIzNDU2Nzg5MDEyMzQ1Njc4OQ.a.b", "1234567890123456789"),
        (None, "APPLICATION_ID"),
        ("é", "APPLICATION_ID"),
    ],
)
async def test_the_invitation_asks_for_the_least_permissions(token, client):
    steps = await setup_steps(Settings(discord_token=token))
    assert f"client_id={client}&" in steps and f"permissions={INVITED_WITH.value}" in steps
