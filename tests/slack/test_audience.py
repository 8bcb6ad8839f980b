import pytest

from bot.corpus.platform import Channel, Place, Room
from bot.errors import UserError
from tests.sim.slack_api import BOT


async def heard(slack, channel, sources):
    rooms = await slack.audience(Place(slack.team, channel), [Room(source) for source in sources])
    return {room.channel for room in rooms}


async def test_public_text_goes_only_where_everyone_is_a_full_member(world, slack):
    ada = await world.person("Ada")
    general, lobby, partners = [await world.channel(name) for name in ("general", "lobby", "partners")]
    staff, board = [await world.channel(name, private_to=[ada]) for name in ("staff", "board")]
    world.invite(await world.person("Gus", guest=True), lobby)
    world.invite(await world.person("Oz", outsider=True), partners)
    public = {general, lobby, partners}
    everything = {*public, staff, board, "C0FORGOTTEN"}

    assert await heard(slack, general, everything) == public
    assert await heard(slack, staff, everything) == {*public, staff}
    assert await heard(slack, lobby, everything) == {lobby}
    assert await heard(slack, partners, everything) == {partners}
    assert await heard(slack, await world.channel("new", with_bot=False), everything) == public
    assert await heard(slack, await world.channel("hidden", [ada], with_bot=False), everything) == set()
    assert await heard(slack, world.direct(ada), everything) == set()
    assert await heard(slack, world.direct(ada, await world.person("Bo")), everything) == set()


async def test_changes_hold_at_once_without_any_event(world, slack):
    ada, bo = await world.person("Ada"), await world.person("Bo")
    here, source = await world.channel("here"), await world.channel("source")
    assert await heard(slack, here, [source]) == {source}

    await world.change(bo, is_ultra_restricted=True)
    assert await heard(slack, here, [source]) == set()
    await world.depart(bo)
    assert await heard(slack, here, [source]) == {source}
    await world.make_private(source, [ada])
    assert await heard(slack, here, [source]) == set()


async def test_a_large_workspace_is_listed_once_and_newcomers_are_looked_up(world, slack):
    for number in range(2500):
        await world.person(f"Member {number}")
    here, *sources = [await world.channel(f"room-{number}") for number in range(30)]
    assert await heard(slack, here, sources) == set(sources)

    world.slack.calls.clear()
    world.invite(await world.person("Gus", guest=True), here)
    assert await heard(slack, here, sources) == set()
    assert world.slack.calls.keys() == {"users.conversations", "conversations.members", "users.info"}
    assert world.slack.calls["users.conversations"] == world.slack.calls["users.info"] == 1


async def test_a_burst_stays_within_the_rate_of_users_list(world, slack):
    await world.person("Ada")
    here, source = await world.channel("here"), await world.channel("source")
    for _ in range(30):
        assert await heard(slack, here, [source]) == {source}
    assert world.slack.calls["users.list"] <= 20


async def test_what_slack_will_not_tell_is_left_out(world, slack):
    here, source = await world.channel("here"), await world.channel("source")
    world.slack.scopes.remove("users:read")
    assert await heard(slack, here, [here, source]) == {here}


async def test_finding_and_opening_channels(world, slack):
    ada, bo = await world.person("Ada"), await world.person("Bo")
    general, new = await world.channel("general"), await world.channel("new", with_bot=False)
    staff, hidden = await world.channel("staff", [ada]), await world.channel("hidden", [ada], with_bot=False)
    place = Place(slack.team, general)

    for text in ("#New", "new", new, f"<#{new}|>", f"<#{new}|old name>"):
        assert await slack.find_channels(place, bo, text) == [Channel(new, "new")]
    assert await slack.find_channels(place, bo, "") == [Channel(general, "general")]
    assert {channel.id for channel in await slack.find_channels(place, ada, "All")} == {general, new}
    assert await slack.find_channels(place, ada, "staff") == [Channel(staff, "staff")]
    assert await slack.find_channels(place, bo, f"<#{staff}>") == []
    with pytest.raises(UserError, match="/invite @Myna"):
        await slack.find_channels(place, ada, f"<#{hidden}>")
    with pytest.raises(UserError, match="direct message"):
        await slack.find_channels(Place(slack.team, world.direct(ada)), ada, "")

    await slack.open_channel(slack.team, new)
    assert BOT in world.slack.channels[new].members
    world.slack.scopes.remove("groups:history")
    with pytest.raises(UserError, match="lacks the scope groups:history"):
        await slack.open_channel(slack.team, staff)


async def test_members_and_removal_are_certain_or_not_claimed(world, slack):
    ada = await world.person("Ada")
    await world.change(ada, is_owner=True)
    assert (await slack.member(slack.team, ada)).admin
    await world.change(ada, team_id="T0SISTER", enterprise_user={"teams": ["T0SISTER", slack.team]})
    assert (await slack.member(slack.team, ada)).name == "Ada"
    await world.depart(ada)
    for user in (ada, BOT, await world.person("Oz", outsider=True), "U0NOBODY"):
        assert await slack.member(slack.team, user) is None

    for error, installed in ("", True), ("invalid_auth", True), ("token_revoked", False):
        world.slack.token_error = error
        assert await slack.is_installed(slack.team) is installed
    with pytest.raises(UserError):
        await slack.member(slack.team, ada)
