"""Commands, menus, autocomplete, files and conversations, through the real process."""

import asyncio

from tests.sim.world import until


def spoken(world, channel):
    return [message for message in world.backend.newest(int(channel)) if message.webhook_id]


async def test_commands_menus_and_files(world):
    staff = await world.channel("staff", private_to=[world.admin])
    await world.start()
    await world.learn()
    admin, member, general = world.admin, world.member, world.general

    registered = {name: command for (name, _), command in world.backend.commands[None].items()}
    assert all(command["contexts"] == [0] for command in registered.values())
    assert (
        registered["train"]["default_member_permissions"]
        and not registered["privacy"]["default_member_permissions"]
    )
    assert "Only admins" in (await world.command(member, general, "train reset")).text
    chief = await world.person("Chief", roles=[world.role("Chiefs", administrator=True)])
    assert "#general" in (await world.command(chief, general, "train status")).text

    before = len(world.posts(general))
    mistake = await world.command(member, general, "babble", who="Nobody")
    assert mistake.private and "Nobody" in mistake.text
    assert len(world.posts(general)) == before

    like = await world.menu(admin, general, "Babble like", member)
    assert not like.private and like.text.startswith("Wren\n") and "Simulated" in like.text

    assert "Wren" in await world.suggestions(member, general, "babble", who="wr")
    assert await until(lambda: world.suggestions(member, general, "babble", who="Cleo", start="The "))
    assert [*(await world.suggestions(member, general, "train start", channel="")).values()] == [
        "all",
        f"<#{general}>",
    ]
    assert await world.suggestions(admin, general, "train start", channel="sta") == {"#staff": f"<#{staff}>"}

    poem = "\n".join(
        f"the {a} heron waits by the {b} pond" for a in ("grey", "old") for b in ("still", "cold")
    )
    loaded = await world.command(
        admin, general, "train import", file=("heron.txt", poem.encode()), as_="Heron"
    )
    assert "4 stored" in loaded.text
    await world.person("Egret")  # who has not joined
    taken = await world.command(admin, general, "train import", file=("egret.txt", poem.encode()))
    assert "member's name" in taken.text

    assert (await world.command(member, general, "steady-state")).files["chart.png"].startswith(b"\x89PNG")
    world.server.upload_limit = 5000
    export = await world.command(member, general, "privacy export")
    assert export.private and len(export.files) > 1

    world.permit(general, world.bot, attach_files=False, embed_links=False, manage_webhooks=False)
    report = await world.command(member, general, "steady-state")
    assert not report.private and not report.files and "Attach Files" in report.text
    transcript = await world.command(member, general, "converse", turns=4)
    assert "Simulated" in transcript.text and not spoken(world, general)

    world.permit(general, world.bot, view_channel=False)
    for person, name in ((member, "babble"), (admin, "train start")):
        refusal = await world.command(person, general, name)
        assert refusal.private and "View Channel" in refusal.text
    assert "You have left" in (await world.command(member, general, "privacy leave")).text


async def test_conversations_share_one_webhook_and_can_be_removed_after_a_restart(world):
    await world.start()
    await world.learn()
    member, general = world.member, world.general
    thread = await world.thread(general)

    talks = [await world.command(member, place, "converse", turns=4) for place in (general, thread)]
    for place in (general, thread):
        assert len(spoken(world, place)) == 4
        assert all(m.author_name.endswith(" (simulated)") and m.author_avatar for m in spoken(world, place))
    assert len(world.backend.webhooks) == 1

    assert await world.stop() == [0]
    await world.start(MYNA_PACE="0.1")
    assert world.server.syncs == 1
    for talk in talks:
        assert "Removed" in (await world.press(member, talk, "Remove")).text
    assert not spoken(world, general) and not world.posts(general, thread)

    playing = asyncio.create_task(world.command(member, general, "converse", turns=5))
    await until(lambda: spoken(world, general))
    world.backend.delete_webhook(*world.backend.webhooks)
    orphaned = await playing
    assert len(spoken(world, general)) == 5 and len(world.backend.webhooks) == 1
    assert "moderator" in (await world.press(member, orphaned, "Remove")).text

    playing = asyncio.create_task(world.command(member, thread, "converse", turns=40))
    await until(lambda: spoken(world, thread))
    assert "Removed" in (await world.press(member, world.posts(general, thread)[0], "Remove")).text
    await playing
    assert not world.posts(general, thread)


async def test_a_late_reply_keeps_its_audience(world):
    await world.start()
    await world.learn()

    async def late(name, **options):
        world.fail("post", 429)  # the wait for the retry outlasts the interaction
        asked = asyncio.create_task(world.command(world.member, world.general, name, **options))
        await until(lambda: not world.server.faults["post"])
        world.expire_interactions()
        return await asked

    export, mistake, line = (
        await late("privacy export"),
        await late("babble", who="Nobody"),
        await late("babble"),
    )
    assert export.private and export.files
    assert mistake.private and "Nobody" in mistake.text
    assert not line.private and "Simulated" in line.text
    assert not any(post.files or "Nobody" in post.text for post in world.posts(world.general))

    world.fail("post", 403)  # as when AutoMod blocks the text
    refused = await world.command(world.member, world.general, "babble")
    assert refused.private and "could not be delivered" in refused.text

    world.fail("any", 404)  # not even the acknowledgement arrives
    left = await world.command(world.member, world.general, "privacy leave")
    assert left.private and "You have left" in left.text
