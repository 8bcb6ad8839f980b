from tests.sim.world import until


async def test_buttons_outlive_a_restart(town, world):
    before = len(world.posts(town.general))
    line = await town.ask("babble", by=town.carol, who="alice")
    talk = await town.ask("converse", by=town.carol, cast="alice,bob", turns=4)
    await world.stop()
    await world.start()

    again = await world.press(town.bob, line, "Again")
    assert "apples" in again.text
    assert "Only the person imitated" in (await world.press(town.bob, line, "Remove")).text
    await world.press(town.alice, line, "Remove")
    await world.press(town.carol, talk, "Remove")
    await world.press(town.admin, again, "Remove")
    assert len(world.posts(town.general)) == before


async def test_talking_back(town, world):
    def said():
        return [post.text for post in world.posts(town.general)[1:]]

    await world.say(town.carol, town.general, "does anyone like boats")
    await world.say(town.carol, town.general, f"{world.mention()} boats", bot=True)
    await world.say(town.carol, town.general, f"{world.mention()} tell me of apples")
    assert "apples" in (await until(said))[0]

    assert "0.5%" in (await town.ask("settings", by=town.admin, reply_chance=0.5)).text
    await town.ask("settings", by=town.admin, reply_chance=100)
    await world.say(town.carol, town.general, "a bot likes apples", bot=True)
    await world.say(town.carol, town.general, "I like boats")
    await until(lambda: len(said()) == 2)
    await world.say(town.carol, town.general, "and this comes inside the cooldown")
    await town.ask("help")
    await world.stop()
    assert len(said()) == 2 and "boats" in said()[1]


async def test_blocks(town, world):
    await town.ask("block add", text="SPRING")
    assert not await town.knows("spring", who="alice") and await town.knows("spring", who="bob")
    assert "spring" not in (await town.ask("block list", by=town.bob)).text

    await town.ask("block add", by=town.admin, text="for lunch")
    for name, options in [("babble", {"count": 5}), ("converse", {"turns": 20}), ("odds", {"text": "for"})]:
        reply = await town.ask(name, **options)
        assert not reply.private and "lunch" not in reply.text
    assert (await town.ask("gibberish", text="for Lunch")).private
    assert "not on your list" in (await town.ask("block remove", text="for lunch")).text

    await town.ask("block add", by=town.bob, text="bob")
    assert "Someone" in (await town.ask("stats")).text
    await town.ask("block remove", text="spring")
    assert await town.knows("spring", who="alice")


async def test_quiz(town, world):
    round_ = await town.ask("quiz")
    choices = [label for label in round_.buttons if label not in ("Reveal", "Remove")]
    assert len(choices) == 2 and "cactus" not in round_.text
    for person, choice in zip((town.bob, town.carol), choices, strict=True):
        assert "Your vote is in" in (await world.press(person, round_, choice)).text
    assert "already" in (await world.press(town.bob, round_, choices[1])).text
    assert (await world.press(town.bob, round_, "Reveal")).private

    answer = await world.press(town.alice, round_, "Reveal")
    assert not answer.private and "Scoreboard" in answer.text
    assert sorted(town.sql("SELECT points, rounds FROM scores")) == [(0, 1), (1, 1)]
    assert "over" in (await world.press(town.admin, round_, choices[0])).text

    await town.ask("privacy leave", by=town.carol)
    assert len(town.sql("SELECT 1 FROM scores")) == 1


async def test_a_cooldown_holds_one_member_but_never_privacy(town):
    await town.ask("settings", by=town.admin, cooldown=600)
    replies = [await town.ask("stats", by=town.carol) for _ in range(11)]
    assert [reply.private for reply in replies] == [False] * 10 + [True]
    assert "Try again in" in replies[-1].text
    assert "not joined" in (await town.ask("privacy status", by=town.carol)).text
    assert not (await town.ask("stats", by=town.bob)).private
