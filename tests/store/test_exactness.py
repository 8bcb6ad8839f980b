"""Whatever happens to the messages, cached models equal a fresh build, in every process."""

import asyncio
import random

import pytest

from bot.commands import COMMANDS
from bot.commands.context import Request
from bot.commands.myna import Myna
from bot.corpus import learning
from bot.corpus.platform import Place
from bot.message import Message
from bot.platforms.terminal.session import OPERATOR
from bot.store import roster
from tests.sim.world import until
from tests.town import lines

PEOPLE = ["ann", "ben", "cy"]
QUESTIONS = [
    ("steady-state", {}),
    ("steady-state", {"chain": "words"}),
    ("steady-state", {"chain": "words", "who": "ann"}),
    ("odds", {"text": "red", "who": "ben"}),
    ("stats", {}),
    ("whosaid", {"text": "red fox"}),
]


async def set_up(myna, key):
    await myna.corpus.communities.add(key, "test")
    async with myna.corpus.communities.change(key) as change:
        await roster.put_voices(change, [(person, person, "") for person in PEOPLE])
        await roster.add_rooms(change, [("hall", "", "hall")])
        await roster.set_channels(change, ["hall"], enabled=True)


async def learn(myna, key, messages, origin="history"):
    async with myna.corpus.communities.change(key) as change:
        return await learning.learn(change, messages, origin)


async def ask(myna, key, name, given):
    return await myna.invoke(Request(None, Place(key), OPERATOR), COMMANDS[name], given)


async def answers(myna, key):
    found = {}
    for number, (name, given) in enumerate(QUESTIONS):
        reply = await ask(myna, key, name, given)
        assert "went wrong" not in reply.text
        for field in reply.data.keys() & {"distribution", "next", "voices", "messages"}:
            values = reply.data[field]
            found |= {
                (number, field, k): v
                for k, v in (values if isinstance(values, dict) else {"": values}).items()
            }
    return found


@pytest.mark.parametrize("seed", range(3))
async def test_any_sequence_of_changes_equals_a_fresh_build(settings, seed):
    rng, standing = random.Random(seed), {}

    def text():
        return " ".join(rng.choices(["red", "fox", "ran", "home", "late", f"once{rng.random():.4f}"], k=4))

    async with Myna.open(settings) as writer, Myna.open(settings) as reader:
        await set_up(writer, "live")
        for step in range(1, 91):
            roll, target = rng.random(), standing and rng.choice(list(standing.values()))
            if roll < 0.6 or not target:
                author, reply_to = (
                    rng.choice([*PEOPLE, "stranger"]),
                    target.id if target and roll < 0.1 else "",
                )
                message = standing[str(step)] = Message(
                    "hall", author, text(), step, str(step), reply_to=reply_to
                )
                writer.corpus.live.learn("live", message)
            elif roll < 0.8:
                standing[target.id] = target._replace(text=text(), edited=step)
                writer.corpus.live.learn("live", standing[target.id])
            elif target.author in (
                PEOPLE if step <= 60 else PEOPLE[:2]
            ):  # nothing is kept of a stranger's message, so its gap stays
                writer.corpus.live.delete("live", "hall", [standing.pop(target.id).id])
            if step == 60:
                await writer.corpus.live.settled("live")
                await writer.corpus.consent.leave("live", "cy")
            if step % 10 == 0:
                await writer.corpus.live.settled("live")
                key = f"fresh {step}"
                await set_up(writer, key)
                if step >= 60:
                    await writer.corpus.consent.leave(key, "cy")
                await learn(writer, key, list(standing.values()))
                assert await answers(reader, "live") == pytest.approx(await answers(writer, key))


async def test_writes_repeat_without_effect_and_old_copies_lose(settings):
    async with Myna.open(settings) as myna:
        await set_up(myna, "c")
        first, gone = (
            Message("hall", "ann", "first wording", 1, "1"),
            Message("hall", "ann", "regretted", 2, "2"),
        )
        myna.corpus.live.learn("c", first._replace(text="second wording", edited=5))
        myna.corpus.live.delete("c", None, ["2"])
        await myna.corpus.live.settled("c")
        for origin in ("history", "file", "live"):
            assert await learn(myna, "c", [first, gone], origin) == {"already known": 1, "deleted": 1}
        assert (await ask(myna, "c", "odds", {})).data["next"] == {"second": 1}


async def test_leaving_during_a_model_build_stays_left(settings):
    async with Myna.open(settings) as myna, Myna.open(settings) as other:
        await set_up(myna, "c")
        said = [
            Message("hall", "ann", f"{text} {n}", n, str(n)) for n, text in enumerate(lines("apples") * 500)
        ]
        for start in range(0, len(said), 5000):
            await learn(myna, "c", said[start : start + 5000])
        await learn(myna, "c", [Message("hall", "ben", "boats", 10**6, "b")])
        await other.corpus.communities.get("c")
        building = asyncio.create_task(ask(myna, "c", "steady-state", {"chain": "words"}))
        await asyncio.sleep(0.01)
        async with other.corpus.communities.change("c") as change:
            await roster.erase_voice(change, change.roster.members["ann"])
        overtaken = not building.done()
        assert "apples" not in (await building).data["distribution"] or not overtaken
        assert (await ask(myna, "c", "odds", {})).data["next"] == {"boats": 1}


async def test_communities_never_mix_and_the_cache_keeps_its_budget(settings):
    async with Myna.open(settings.model_copy(update={"memory_mb": 1})) as myna:
        words = [f"word{n}" for n in range(12)]
        for word in words:
            await set_up(myna, word)
            await learn(
                myna, word, [Message("hall", "ann", f"{word} {n} x{n}", n, str(n)) for n in range(1000)]
            )
        for word in words * 2:
            assert (await ask(myna, word, "odds", {"who": "ann"})).data["next"] == {word: 1}
            assert 0 < myna.corpus.models.size <= 2**20


async def test_autocomplete_answers_without_a_cold_model_and_has_it_later(settings, monkeypatch):
    async with Myna.open(settings) as myna:
        await set_up(myna, "c")
        await learn(
            myna, "c", [Message("hall", "ann", text, n, str(n)) for n, text in enumerate(lines("apples"))]
        )
        (start,) = (option for option in COMMANDS["babble"].options if option.name == "start")
        typed = Request(None, Place("c"), OPERATOR), start, "maybe the app", {"who": "ann"}
        with monkeypatch.context() as patch:
            patch.setattr("bot.commands.myna.SUGGEST_WITHIN", 0)
            assert await myna.suggest(*typed) == []
        await until(lambda: myna.corpus.models.size)
        assert (await myna.suggest(*typed))[0] == "maybe the apples"
