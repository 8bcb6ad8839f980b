import re

from tests.sim.world import until
from tests.town import lines

PNG = b"\x89PNG"


async def test_from_the_invitation_to_leaving(new_town, world):
    town = new_town
    assert "privacy join" in (await town.ask("help")).text
    early = await town.ask("babble")
    assert early.private and "train start" in early.text
    assert "Only admins" in (await town.ask("train start")).text

    await town.ask("settings", by=town.admin, cooldown=0)
    await town.train(town.general)
    assert town.stored() == 0
    assert "nobody who wrote there has joined" in (await town.ask("train status", by=town.admin)).text

    (notice,) = [post for post in world.posts(town.general) if "Join" in post.buttons]
    assert "quiz" in notice.text
    for person in (town.alice, town.bob):
        joined = await world.press(person, notice, "Join")
        assert joined.private and "You have joined" in joined.text
    await town.finished()
    assert await town.count() == 60
    await until(lambda: re.search(r"History read: \d+ read, [1-9]", world.posts(town.general)[0].text))

    line = await town.ask("babble", who=world.mention(town.alice))
    assert not line.private and "apples" in line.text and "boats" not in line.text
    assert "simulated" in line.text.lower()
    assert not any(f"{said}\n" in line.text + "\n" for said in lines("apples"))

    talk = await town.ask("converse", cast="alice,bob", turns=6)
    assert talk.text.count("apples") == talk.text.count("boats") == 3
    assert "Alice" in talk.text and "Bob" in talk.text and "simulated" in talk.text.lower()

    report = await town.ask("steady-state")
    assert "Alice" in report.text and "Carol" not in report.text
    await until(lambda: any(f.startswith(PNG) for p in world.posts(town.general) for f in p.files.values()))
    assert "apples" in (await town.ask("walk", chain="words", who="alice")).text
    assert "Bob" in (await town.ask("whosaid", text="lovely boats")).text

    message = await world.say(town.alice, town.general, "I think the quince is really tart")
    assert "quince" in (await town.ask("babble", who="alice", about="quince")).text
    await world.edit(town.general, message, "I think the medlar is really tart")
    assert not await town.knows("quince") and await town.knows("medlar")
    await world.delete(town.general, message)
    assert not await town.knows("medlar")

    assert "30 messages" in (await town.ask("privacy leave")).text
    assert not await town.knows("apples")
    assert await town.count() == 30
    assert await world.stop() == [0]


async def test_threads_are_learned_and_answered_under_their_channel(town, world):
    thread = await world.thread(town.general)
    world.seed(town.general, [(town.alice, text) for text in lines("looms", 10)], thread=thread)
    await town.train(town.general)
    assert await town.knows("looms")

    message = await world.say(town.bob, town.general, "maybe the kiln is really hot", thread=thread)
    assert await town.knows("kiln")
    await world.delete(town.general, message, thread=thread)
    assert not await town.knows("kiln")

    await world.say(town.carol, town.general, f"{world.mention()} what about looms?", thread=thread)
    (answer,) = await until(lambda: world.posts(town.general, thread))
    assert "looms" in answer.text


async def test_erasing_asks_first_and_stop_keeps_what_was_learned(town, world):
    question = await town.ask("train reset", by=town.admin)
    assert question.private
    assert "Nothing was erased" in (await world.press(town.admin, question, "Cancel")).text

    await town.ask("train stop", by=town.admin)
    await world.say(town.alice, town.general, "too late to be learned")
    await world.edit(town.general, town.history[0], "edited after the stop")
    assert await town.count() == 59
    assert not await town.knows("edited")

    question = await town.ask("train forget", by=town.admin, who="bob")
    assert await town.count() == 59
    await world.press(town.admin, question, "Yes, erase")
    assert await town.count() == 29
    assert "not joined" in (await town.ask("privacy status", by=town.bob)).text

    await world.press(town.admin, await town.ask("train forget", by=town.admin), "Yes, erase")
    assert town.stored() == 0
    await town.train(town.general)
    await world.press(town.admin, await town.ask("train reset", by=town.admin), "Yes, erase")
    assert town.stored() == 0 and not town.sql("SELECT 1 FROM voices")


async def test_train_start_names_a_missing_permission(town, world):
    closed = await world.channel("closed")
    await world.forbid_history(closed)
    reply = await town.ask("train start", by=town.admin, at=closed)
    assert "history" in reply.text.lower() and "now learns" not in reply.text
