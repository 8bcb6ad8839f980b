import asyncio
import os
import random
import resource
import signal
import sqlite3
from contextlib import closing

import pytest

from bot.clock import DAY, now
from tests.sim.world import until

KILLS = int(os.environ.get("SOAK_KILLS", "2"))


def chatter(town, count, tag="history"):
    return [((town.alice, town.bob, town.carol)[n % 3], f"{tag} number {n}") for n in range(count)]


async def test_sigkill_in_a_backfill_and_live_traffic_loses_and_doubles_nothing(town, world):
    rng, expected = random.Random(1), 60
    for kill in range(KILLS):
        channel = await world.channel(f"archive-{kill}")
        world.seed(channel, chatter(town, 1500), days_ago=30)
        expected += 1000
        await town.ask("train start", by=town.admin, at=channel)
        said = []
        for n in range(rng.randrange(2, 30)):
            said.append(await world.say(town.alice, town.general, f"live {kill} {n}"))
            await asyncio.sleep(rng.random() / 100)
        await world.delete(town.general, said[0])
        expected += len(said) - 1
        await world.stop(signal.SIGKILL)
        await world.start()
    await until(lambda: town.stored() == expected, 120)
    await town.finished()
    assert await town.count() == expected
    assert town.sql("PRAGMA integrity_check") == [("ok",)] and not town.sql("PRAGMA foreign_key_check")


async def test_a_backfill_resumes_where_it_was(town, world):
    archive = await world.channel("archive")
    world.seed(archive, chatter(town, 3000), days_ago=30)
    before = world.history_requests
    await town.train(archive)
    pages = world.history_requests - before

    before = world.history_requests
    world.fail("history", 429, after=pages - 3, times=1000)
    await town.ask("train start", by=town.admin, at=archive)
    await until(lambda: world.history_requests - before >= pages - 3)
    assert await town.count() == 2060
    assert await world.stop() == [0]
    world.recover()
    before = world.history_requests
    await world.start()
    await town.finished()
    assert world.history_requests - before < pages - 3
    assert town.stored() == 2060


async def test_downtime_is_made_up_for(town, world):
    old, thread = await world.channel("old"), await world.thread(town.general)
    ancient = world.seed(old, chatter(town, 1500, "ancient"), days_ago=30)
    await town.train(old)
    await world.stop()

    await world.say(town.alice, town.general, "posted meanwhile")
    await world.say(town.alice, town.general, "threaded aside", thread=thread)
    await world.edit(town.general, town.history[0], "reworded since")
    await world.delete(town.general, town.history[3])
    await world.delete(old, ancient[0])
    await world.start()
    await until(lambda: town.knows("threaded"))
    await town.finished()
    assert await town.knows("meanwhile") and await town.knows("reworded")
    assert await town.count() == 1061

    await town.train(old)
    assert await town.count() == 1060


async def test_a_lost_permission_is_no_deletion(town, world):
    await world.stop()
    await world.forbid_history(town.general)
    await world.start()
    await until(lambda: "cannot be read" in world.log)
    assert town.stored() == 60
    assert "history" in (await town.ask("train status", by=town.admin)).text.lower()


async def test_rate_limits_server_errors_and_a_dropped_socket(town, world):
    archive = await world.channel("archive")
    world.seed(archive, chatter(town, 900))
    world.fail("history", 429, after=2)
    await town.train(archive)
    assert town.stored() == 660
    for status in (429, 502):
        world.fail("post", status)
        assert "apples" in (await town.ask("babble", who="alice", about="apples")).text

    dropping = asyncio.create_task(world.drop_socket())
    await asyncio.sleep(0)
    await world.say(town.alice, town.general, "said into the void")
    await dropping
    await until(lambda: town.stored() == 661)


async def test_a_locked_store_loses_nothing_and_says_nothing_deleted(town, world):
    with closing(sqlite3.connect(town.store)) as other:
        other.execute("BEGIN IMMEDIATE")
        await world.say(town.alice, town.general, "waiting for the lock")
        await world.delete(town.general, town.history[0])
        reply = await town.ask("babble")
        assert reply.private and "try again" in reply.text
    await until(lambda: town.knows("waiting"))
    assert await town.count() == 60


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_a_full_disk_loses_nothing(town, world):
    pid, unlimited = world.processes[0].pid, resource.RLIM_INFINITY
    # No file of the bot's may grow past this, which the store's log has done and the text log has not.
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (20_000, unlimited))
    await world.say(town.alice, town.general, "waiting for space")
    await until(lambda: "Trying again" in world.log)
    refusal = await town.ask("privacy join", by=town.carol)
    assert "try again" in refusal.text
    assert "disk" in world.log and "disk" not in refusal.text  # the driver's words are for the operator
    assert await town.knows("apples")
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    await until(lambda: town.stored() == 61)
    assert town.sql("PRAGMA integrity_check") == [("ok",)]


async def test_members_who_left_and_communities_that_removed_the_bot_are_erased(town, world):
    await world.stop()
    await world.depart(town.bob)
    await world.start()
    await until(lambda: town.stored() == 30)

    await world.remove_bot()
    await until(lambda: town.sql("SELECT 1 FROM communities WHERE removed"))
    await world.stop()
    assert town.stored() == 30
    town.sql("UPDATE communities SET removed = ?", now() - 8 * DAY)
    await world.start()
    await until(lambda: not town.sql("SELECT 1 FROM communities"))
    assert town.stored() == 0
    (world.folder / "bot.log").write_text("")  # a revoked token is rightly logged as an error


async def test_a_backup_of_the_running_bot_restores(town, world):
    code, output, _ = await world.terminal("backup", "copy.db")
    assert code == 0 and "secret.key" in output
    restored = world.folder / "restored"
    restored.mkdir()
    (world.folder / "copy.db").rename(restored / "myna.db")
    (restored / "secret.key").write_bytes((town.store.parent / "secret.key").read_bytes())
    await world.stop()
    await world.start(MYNA_DATA_DIR=str(restored))
    assert await town.count() == 60


async def test_a_message_deleted_after_a_strangers_is_found_missing(town, world):
    last = await world.say(town.alice, town.general, "regretted at once")  # Carol spoke just before
    assert await town.knows("regretted")
    await world.stop()
    await world.delete(town.general, last)
    await world.start()
    await until(lambda: town.stored() == 60)


async def test_a_late_joiner_does_not_set_a_long_pass_back(town, world):
    archive = await world.channel("archive")
    world.seed(archive, chatter(town, 3000), days_ago=30)
    world.seed(archive, [(town.carol, "said lately")])
    world.fail("history", 429, after=12, times=1000)
    await town.ask("train start", by=town.admin, at=archive)
    await until(lambda: town.stored() > 800)
    reading = town.sql("SELECT max(id) FROM passes")[0][0]
    await town.ask("privacy join", by=town.carol)
    assert town.sql("SELECT again FROM passes WHERE id = ?", reading) == [(1,)]
    world.recover()
    await town.finished()
    assert town.stored() == 3091
