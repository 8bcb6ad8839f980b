import json
import stat

from tests.sim.world import until
from tests.town import lines


async def test_only_joined_people_in_enabled_channels_are_stored(town, world):
    elsewhere = await world.channel("elsewhere")
    await world.say(town.alice, elsewhere, "not an enabled channel")
    await world.say(town.carol, town.general, "I never joined")
    await world.say(town.alice, town.general, "the build is green", bot=True)
    assert await town.count() == town.stored() == 60
    assert "has not joined" in (await town.ask("babble", who=world.mention(town.carol))).text

    # Carol spoke between Bob and Alice every time, so Alice never answered Bob.
    await world.say(town.alice, town.general, "and I come after her")
    await town.count()
    assert town.sql("SELECT count(*) FROM messages WHERE gap") == [(30,)]

    await town.ask("privacy join", by=town.carol)
    await town.finished()
    assert await town.count() == 92
    assert town.sql("SELECT count(*) FROM messages WHERE gap") == [(0,)]


async def test_an_import_obeys_consent_and_deletions(town, world):
    rows = await town.exported()
    await world.delete(town.general, rows[0]["id"])
    assert await town.count() == 59
    extra = [
        rows[1] | {"id": "101", "text": "older than the history"},
        rows[1] | {"id": "102", "author_id": town.carol},
        rows[1] | {"id": "103", "channel_id": "999"},
    ]
    rows[2] |= {"text": "forged wording", "edited": "2099-01-01T00:00:00Z"}
    path = world.folder / "export.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows + extra))
    result = await world.operator("import", path)
    assert result["stored"] == 1
    assert result["skipped"] == {
        "already known": 29,
        "deleted": 1,
        "author has not joined": 1,
        "channel not enabled": 1,
    }
    assert await town.knows("older") and not await town.knows("forged")

    (world.folder / "export.csv").write_text("author,text\nAlice,hello there\n")
    (world.folder / "poet.txt").write_text("\n".join(lines("sonnet")))
    for arguments, cause in [
        (["export.csv"], "no message ids"),
        (["poet.txt", "--as", "ALICE"], "member's name"),
    ]:
        code, _, errors = await world.terminal("import", *arguments, "--community", world.community)
        assert code == 1 and cause in errors
    await world.operator("import", "poet.txt")
    talk = await town.ask("converse", cast="poet,alice", turns=4)
    assert "sonnet" in talk.text and "apples" in talk.text


async def test_private_text_stays_private_as_permissions_are_now(town, world):
    insiders = [town.admin, town.alice]
    staff, lounge = await world.channel("staff", private_to=insiders), await world.channel("lounge")
    world.seed(staff, [(town.alice, text) for text in lines("layoffs")])
    world.seed(lounge, [(town.alice, text) for text in lines("sofas")])
    await town.train(staff)
    await town.train(lounge)

    assert await town.count(at=staff) == 120 and await town.knows("layoffs", at=staff)
    assert await town.count() == 90 and await town.knows("sofas")
    for name, options in [
        ("babble", {"who": "alice", "count": 5}),
        ("converse", {"turns": 20}),
        ("steady-state", {"chain": "words", "who": "alice"}),
        ("odds", {"text": "the"}),
        *[("quiz", {})] * 5,
    ]:
        reply = await town.ask(name, **options)
        assert not reply.private and "layoffs" not in reply.text
    assert (await town.ask("whosaid", text="layoffs")).text.count("layoffs") <= 1
    assert "staff" not in (await town.ask("train status", by=town.admin)).text

    await world.make_private(lounge, insiders)
    assert not await town.knows("sofas")

    export = await town.ask("privacy export")
    assert export.private and len(await town.exported()) == 90
    assert not any(name.endswith("jsonl") for post in world.posts(town.general) for name in post.files)

    await world.delete_channel(staff)
    await until(lambda: town.stored() == 90)


async def test_leaving_is_final_and_leaves_nothing_on_disk(town, world):
    assert await town.knows("apples")
    sealed = [row[0] for row in town.sql("SELECT sealed FROM messages WHERE voice = 1")]
    assert len(sealed) == 30 and all(text in town.on_disk() for text in sealed)

    world.history_open.clear()
    await town.ask("train start", by=town.admin)
    assert "Reading history" in (await town.ask("babble", who="bob")).text
    await town.ask("privacy leave")
    world.history_open.set()
    await town.finished()
    assert town.stored() == 30
    await until(lambda: not any(text in town.on_disk() for text in sealed))

    await world.stop()
    await world.start()
    await town.train(town.general)
    assert not await town.knows("apples")
    assert "Alice" not in (await town.ask("steady-state", by=town.bob)).text

    await world.operator("privacy", "leave", "--who", "bob")
    assert await town.count() == 0


async def test_text_and_names_are_encrypted_and_never_logged(town, world):
    await town.ask("block add", text="rhubarb")
    await town.ask("babble", who="Alice", about="apples")
    await world.press(town.bob, round_ := await town.ask("quiz"), next(iter(round_.buttons)))
    tokens = [value for name, value in world.settings.items() if "TOKEN" in name]
    for secret in ["apples", "Alice", "Bob", "general", "rhubarb", town.alice, *tokens]:
        assert secret.encode() not in town.on_disk()
        assert secret not in world.log
    assert stat.S_IMODE((town.store.parent / "secret.key").stat().st_mode) == 0o600


async def test_output_never_pings_or_repeats_secrets(town, world):
    mallory = await world.person("@everyone <!channel> `x")
    await town.ask("privacy join", by=mallory)
    await town.finished()
    noise = ["https://example.com/a", "me@example.com", "||spoiled||", "`rm -rf`\n```\nsecret_code()\n```"]
    for n, text in enumerate(lines(f"{world.mention(town.bob)} @everyone @here")):
        await world.say(mallory, town.general, text)
        await world.say(mallory, town.general, f"{text} {noise[n % 4]}")
    await world.say(mallory, town.general, "!play loudsong")

    who = world.mention(mallory)
    replies = [await town.ask("babble", who=who, count=5), await town.ask("converse", cast=f"{who},alice")]
    assert all("@Bob" in reply.text for reply in replies)
    for name in ("steady-state", "stats", "walk"):
        await town.ask(name)
    assert not [ping for post in world.posts(town.general) for ping in post.pings]
    for word in ("https://example.com/a", "me@example.com", "spoiled", "secret_code()", "loudsong"):
        assert not await town.knows(word)

    refusal = await town.ask("babble", who="alice", start="boats")
    assert refusal.private and "Alice has not used the word “boats”" in refusal.text
