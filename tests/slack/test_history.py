import pytest

from bot import clock
from bot.corpus.platform import Gone, Place
from bot.errors import Unavailable, UserError
from bot.platforms.slack.platform import Slack
from tests.sim.slack_api import BOT


async def test_pages_go_on_after_a_restart_a_429_and_a_502(world, slack):
    ada, channel = await world.person("Ada"), await world.channel("general")
    ids = world.seed(channel, [(ada, f"line {n}") for n in range(700)])
    world.slack.failures["history"] = [None, 429, None, 502]

    read, cursor = [], ""
    while cursor or not read:
        page = await Slack(slack.client, slack.team).history(Place(slack.team, channel), cursor, 0)
        read, cursor = read + page.messages, page.older
    assert [message.id for message in read] == ids[::-1]
    assert all(message.time == int(message.id.replace(".", "")) for message in read)


async def test_only_the_workspaces_own_people_are_passed_on(world, slack):
    ada, oz = await world.person("Ada"), await world.person("Oz", outsider=True)
    channel = await world.channel("general")
    parent = await world.say(ada, channel, "soon deleted")
    for thread in ("", parent):
        await world.say(ada, channel, "waves", thread, subtype="me_message")
        await world.say(ada, channel, "through an app", thread, bot=True)
        await world.say(BOT, channel, "a bot with no bot_id", thread)
        await world.say(oz, channel, "from elsewhere", thread)
    await world.say(ada, channel, "has joined", subtype="channel_join")
    await world.say(ada, channel, "also to the channel", parent, subtype="thread_broadcast")
    await world.delete(channel, parent)

    page = await slack.history(Place(slack.team, channel), "", 0)
    assert [(m.text, m.thread) for m in page.messages] == [("waves", "")]
    assert page.skipped == {"bot": 2, "outsider": 1, "system message": 2}
    assert page.threads == [parent]
    page = await slack.history(Place(slack.team, channel, parent), "", 0)
    assert [(m.text, m.thread) for m in page.messages] == [("waves", parent), ("also to the channel", parent)]


async def test_a_channel_is_named_only_to_readers_who_can_see_it(world, slack):
    ada = await world.person("Ada")
    general, lobby = await world.channel("general"), await world.channel("lobby")
    staff = await world.channel("staff", [ada])
    world.invite(await world.person("Gus", guest=True), lobby)
    for channel, shown in (general, "@Ada & #general #channel"), (lobby, "@Ada & #channel #channel"):
        await world.say(ada, channel, f"<@{ada}> & <#{general}|> <#{staff}|staff>")
        assert (await slack.history(Place(slack.team, channel), "", 0)).messages[0].text == shown


async def test_a_catch_up_finds_new_replies_to_old_messages(world, slack):
    ada, channel = await world.person("Ada"), await world.channel("general")
    old = world.seed(channel, [(ada, f"old {n}") for n in range(300)], days_ago=30)
    world.seed(channel, [(ada, "old reply")], thread=old[1], days_ago=29)
    replies = world.seed(channel, [(ada, f"reply {n}") for n in range(450)], thread=old[0])
    new = await world.say(ada, channel, "new")

    since = clock.now() - 7 * clock.DAY
    page = await slack.history(Place(slack.team, channel), "", since)
    assert ([m.id for m in page.messages], page.threads, page.older) == ([new], [old[0]], "")
    page = await slack.history(Place(slack.team, channel, old[0]), "", since)
    assert [m.id for m in page.messages] == replies


async def test_what_cannot_be_seen_is_never_an_empty_page(world, slack):
    ada, channel = await world.person("Ada"), await world.channel("general")
    hidden, shown, deleted = world.seed(channel, [(ada, "hidden"), (ada, "shown"), (ada, "deleted")])
    await world.delete(channel, deleted)
    world.slack.channels[channel].hidden_before = shown
    place = Place(slack.team, channel)

    assert (await slack.history(place, "", 0)).truncated
    assert (await slack.history(place._replace(thread=hidden), "", 0)).truncated
    with pytest.raises(Gone):
        await slack.history(place._replace(thread=deleted), "", 0)

    world.fail("history", "internal_error")
    with pytest.raises(Unavailable):
        await slack.history(place, "", 0)
    world.slack.channels[channel].members.remove(BOT)
    with pytest.raises(UserError, match="not in that channel"):
        await slack.history(place, "", 0)
    await world.forbid_history(channel)
    with pytest.raises(UserError, match="lacks the scope channels:history"):
        await slack.history(place, "", 0)
