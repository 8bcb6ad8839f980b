"""Discord's kinds of channel, message and event."""

from simcord.backend import serializers

from tests.sim.world import until


async def test_history_covers_every_kind_of_channel_and_thread(world):
    ada = world.people["Ada"] = await world.person("Ada")
    general, backend = world.general, world.backend
    forum, voice = await world.channel("ideas", kind="forum"), await world.channel("lounge", kind="voice")
    staff = await world.channel("staff", private_to=[world.admin, ada])
    threads = {f"post {n}": await world.thread(forum, archived=True) for n in range(103)}
    threads["active"] = await world.thread(general)
    threads["archived"] = await world.thread(general, archived=True)
    threads["secret"] = await world.thread(general, private_to=[ada])
    threads["old secret"] = await world.thread(general, private_to=[ada], archived=True)
    for text, place in (threads | {"spoken": voice}).items():
        world.seed(place, [(ada, text)], days_ago=30)
    world.seed(staff, [(ada, "for staff")])
    await world.say(ada, general, f"see <#{voice}> and <#{staff}>, {world.mention(world.member)}")
    await world.say(ada, general, "build passed", bot=True)
    backend.create_system_message(int(general), 7, int(ada))
    await world.start()
    await world.learn()
    assert await world.kept(ada) == {*threads, "spoken", "see #lounge and #channel, @Wren"}

    async def heard(place):
        return int((await world.command(ada, place, "stats", who="Ada")).text.splitlines()[1].split()[0])

    assert await heard(general) == await heard(threads["active"]) == 107
    assert await heard(threads["secret"]) == 108

    # A new session catches up, without reading the threads that have been quiet.
    before = world.history_requests
    await world.drop_socket(resumable=False)
    await until(lambda: world.log.count("Connected to") == 2)
    await world.say(ada, voice, "again")
    await until(lambda: world.history_requests >= before + 8)
    assert "again" in await world.kept(ada)
    assert world.history_requests < before + 20


async def test_events_and_their_look_alikes(world):
    ada = world.people["Ada"] = await world.person("Ada")
    general, backend = world.general, world.backend
    await world.start()
    await world.learn()
    thread = await world.thread(general)
    await world.say(ada, general, "in a thread", thread=thread)
    first, second, linked = [await world.say(ada, general, text) for text in ("one", "two", "a link")]
    preview = serializers.message_payload(backend, backend.get_message(int(general), int(linked)))
    backend.emit("MESSAGE_UPDATE", preview | {"content": "", "embeds": [{"title": "A page"}]})
    assert await world.kept(ada) == {"in a thread", "one", "two", "a link"}

    backend.bulk_delete_messages(int(general), [int(first), int(second)])
    backend.delete_channel(int(thread))
    assert await world.kept(ada) == {"a link"}

    # What happens while the socket is down is replayed, with no new session.
    world.server.gateway.cut()
    await world.edit(general, linked, "edited in the dark")
    assert await world.kept(ada) == {"edited in the dark"}
    assert (world.server.gateway.identifies, world.server.gateway.resumes) == (1, 1)

    await world.command(ada, general, "babble")
    posts = len(world.posts(general))
    await world.say(ada, general, "what about the fair?", reply_to=str(next(backend.newest(int(general))).id))
    await until(lambda: len(world.posts(general)) > posts)


async def test_a_censored_history_is_no_deletion(world):
    await world.start()
    await world.learn()
    admin, general = world.admin, world.general
    kept = await world.kept(admin)

    async def problem():
        await world.command(admin, general, "train start")
        await until(world.has_read)
        return (await world.command(admin, general, "train status")).text

    world.server.content_intent = False
    assert "Message Content Intent" in await problem()
    world.server.content_intent = True

    # The gateway has yet to tell of the lost permission.
    subscribers, world.backend.subscribers = world.backend.subscribers, []
    await world.forbid_history(general)
    world.backend.subscribers = subscribers
    assert "Read Message History" in await problem()
    assert await world.kept(admin) == kept


async def test_a_private_forum_is_not_announced_in_public(world):
    forum = await world.channel("plans", kind="forum", private_to=[world.admin])
    await world.start()
    refusal = await world.command(world.admin, world.general, "train start", channel="plans")
    assert "inside its posts" in refusal.text and not world.posts(world.general)
    post = await world.thread(forum)
    assert "now learns" in (await world.command(world.admin, post, "train start")).text
