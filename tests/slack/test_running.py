"""What is particular to Slack, on the real `myna run`."""

import asyncio
import json
import random
import sqlite3
from contextlib import closing

from tests.sim.slack_api import BOT
from tests.sim.slack_server import APP_TOKEN, BOT_TOKEN
from tests.sim.world import until

WORDS = "we all like the new old green tea more than a cold soup on most rainy days at home".split()  # noqa: SIM905


async def settle_in(world, **settings):
    """A running bot that has learned 200 messages by an admin, in a channel that it had to join."""
    ada = await world.person("Ada O'Neil", admin=True)
    channel = await world.channel("general", with_bot=False)
    rng = random.Random(1)
    world.seed(channel, [(ada, " ".join(rng.sample(WORDS, 8))) for _ in range(200)])
    await world.start(**settings)
    await world.command(ada, channel, "settings", burst=100)
    await world.command(ada, channel, "train start")
    await world.press(ada, world.posts(channel)[0], "Join")

    async def learned():
        return len(await stored(world, ada, channel)) == 200

    await until(learned)
    return ada, channel


async def stored(world, person, channel):
    files = (await world.command(person, channel, "privacy export")).files
    return [json.loads(line)["text"] for content in files.values() for line in content.splitlines()]


async def test_typing_and_where_replies_go(world):
    # With these two, Bolt would drop a plain token.
    ada, channel = await settle_in(world, SLACK_CLIENT_ID="1.2", SLACK_CLIENT_SECRET="unused")
    bo = await world.person("Bo")

    for who in (f"<@{ada}|ada o'neil>", "“Ada O'Neil”", "ada o'neil"):
        seen = await world.type(bo, channel, f"Babble\xa0who:{who} min–words:3")
        assert "Ada O'Neil (simulated)" in seen.text
        assert not (seen.private or seen.pings)
    assert world.posts(channel)[-1].asker == "Bo"
    mistake = await world.type(bo, channel, "babel <!channel>")
    assert mistake.private
    assert "/myna babble" in mistake.text
    assert "/myna privacy join" in (await world.type(bo, channel, "")).text

    new = await world.channel("new", with_bot=False)
    await world.press(bo, await world.command(bo, new, "babble"), "Remove")
    assert world.posts(new) == []

    chain = {"matrix": "0.7 0.6; 0.3 0.4", "labels": "hot,cold"}
    for place in (await world.channel("hidden", [bo], with_bot=False), world.direct(bo, ada)):
        seen = await world.command(bo, place, "steady-state", **chain)
        assert seen.private
        assert "/invite @Myna" in seen.text
        assert seen.files["chart.png"].startswith(b"\x89PNG")
        assert world.posts(place) == []

    for place in (world.direct(ada), world.direct(ada, bo)):
        assert len(await stored(world, ada, place)) == 200
        assert "0 messages" in (await world.command(ada, place, "stats")).text
    assert not any(post.files for post in world.posts(channel))

    world.slack.links_expire = True
    assert (await world.command(bo, channel, "privacy status")).private
    world.slack.links_expire = False

    await world.change(bo, is_admin=True)
    assert "Only admins" not in (await world.command(bo, channel, "train status")).text
    world.slack.users[bo]["is_admin"] = False  # with no event
    assert "Only admins" in (await world.command(bo, channel, "train status")).text

    oz = await world.person("Oz", outsider=True)
    world.invite(oz, channel)
    assert "only the members" in (await world.press(oz, world.posts(channel)[0], "Join")).text

    world.fail("users.info", "internal_error")
    assert "erased 200 messages" in (await world.command(ada, channel, "privacy leave")).text
    assert not any(secret in world.log for secret in (BOT_TOKEN, APP_TOKEN, "rainy", "Traceback"))


async def test_events_keep_their_order_and_are_answered_once(world):
    ada, channel = await settle_in(world)

    async def added():
        return {text for text in await stored(world, ada, channel) if text.startswith("!")}

    # The first message needs a look-up, which is held up while its edit and a command arrive.
    gate = world.slack.gates["users.info"] = asyncio.Event()
    asked = world.slack.calls["users.info"]
    first = await world.say(ada, channel, f"! hello {world.mention(await world.person('Cy'))}")
    await until(lambda: world.slack.calls["users.info"] > asked)
    del world.slack.gates["users.info"]
    await world.edit(channel, first, "! changed")
    export = asyncio.create_task(added())
    await until(lambda: world.slack.calls["users.info"] > asked + 1)
    gate.set()
    assert await export == {"! changed"}

    await world.say(ada, channel, "! a reply", first)
    broadcast = await world.say(ada, channel, "! a broadcast", first, subtype="thread_broadcast")
    await world.edit(channel, broadcast, "! an edited broadcast", first)
    await world.delete(channel, first)
    assert await added() == {"! a reply", "! an edited broadcast"}

    post = world.slack.channels[channel].top[200]
    assert world.slack.channels[channel].messages[post]["user"] == BOT
    await world.say(ada, channel, "green tea", post)
    await until(lambda: world.posts(channel, post))

    await world.start()  # from here on, events are split between two processes
    oz = await world.person("Oz", outsider=True)
    await world.say(oz, channel, f"{world.mention()} tea", first)
    await world.say(ada, channel, f"{world.mention()} tea", first, bot=True)
    await world.say(ada, channel, f"{world.mention()} soup", first)
    event = world.slack.last_event
    await until(lambda: world.posts(channel, first))
    for _ in world.processes:
        await world.repeat_event(event)
    for _ in world.processes:
        assert (await stored(world, ada, channel)).count("@myna soup") == 1
    await asyncio.sleep(0.5)
    assert len(world.posts(channel, first)) == 1

    await world.slack.emit(
        {"type": "channel_id_changed", "old_channel_id": channel, "new_channel_id": "C0NEW"}
    )
    await until(lambda: "new id" in world.log)
    await world.stop()
    assert (await world.operator("stats"))["messages"] == 0


async def test_the_connection_outlasts_slack_but_not_a_dead_token(world):
    world.fail("auth.test", "service_unavailable", times=2)
    world.fail("apps.connections.open", 503)
    ada, channel = await settle_in(world)

    await world.refresh_socket()
    assert not (await world.command(ada, channel, "babble")).private
    assert world.log.count("Connected to") == 1  # nothing was missed, so nothing is read again
    world.fail("apps.connections.open", "internal_error")
    await world.drop_socket()
    await until(lambda: world.log.count("Connected to") == 2)
    assert await world.stop() == [0]

    for name in ("MYNA_SLACK_BOT_TOKEN", "MYNA_SLACK_APP_TOKEN"):
        code, _, errors = await world.terminal("run", **{name: "mistyped"})
        assert code != 0
        assert errors.count(name) == 1
    assert removal_time(world) is None

    await world.remove_bot()
    code, _, errors = await world.terminal("run")
    assert code != 0
    assert "removed from the workspace" in errors
    assert removal_time(world)

    world.slack.token_error = ""  # installed again
    await world.start()
    await until(lambda: removal_time(world) is None)
    await world.remove_bot()
    await until(lambda: removal_time(world))


def removal_time(world):
    with closing(sqlite3.connect(world.folder / "data/myna.db")) as store:
        return store.execute("SELECT removed FROM communities WHERE key = ?", [world.community]).fetchone()[0]
