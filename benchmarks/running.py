"""Commands in a running bot, from `Myna.invoke` to the reply, by the clock on the wall."""

import sqlite3
import statistics
from itertools import count

import markovify

from benchmarks.stores import LONG_AGO, fill, recast, timed, typical
from benchmarks.tables import duration
from bot.commands import COMMANDS
from bot.commands.context import Request
from bot.commands.myna import Myna
from bot.config import Settings
from bot.corpus.platform import Place
from bot.message import Message
from bot.platforms.terminal.session import OPERATOR

REBUILD = "read from SQLite, rebuild with markovify, generate"
ids = count(10**7)


async def ask(myna, name, **given):
    reply = await myna.invoke(Request(None, Place("c"), OPERATOR), COMMANDS[name], given)
    assert not reply.failed, reply.text


def new_message(author, text):
    number = next(ids)
    return Message("hall", author, text, LONG_AGO + number * 10**7, str(number))


async def rows(messages, folder):
    texts = [message.text for message in messages]
    folder.mkdir()
    plain = sqlite3.connect(folder / "peer.db")
    plain.execute("CREATE TABLE messages (author, text)")
    plain.executemany("INSERT INTO messages VALUES ('p0', ?)", zip(texts))
    plain.commit()

    def build_peer():
        stored = plain.execute("SELECT text FROM messages WHERE author = 'p0'")
        return markovify.Text(None, parsed_sentences=[text.split() for (text,) in stored], well_formed=False)

    async def rebuild():
        build_peer().make_sentence()

    async with Myna.open(Settings(data_dir=folder)) as myna:
        await fill(myna, "c", "test", "hall", {"p0": "p0"}, recast(messages, 1))
        live, rebuilt = myna.corpus.live, await typical(rebuild, 3)

        async def babble():
            await ask(myna, "babble", who="p0")

        nothing_cached = await timed(babble())
        peer = build_peer()

        async def make_sentence():
            peer.make_sentence()

        rounds = [(await _mean(babble), await _mean(make_sentence)) for _ in range(3)]
        found = [
            (
                "The ranked babble command",
                "make_sentence()",
                *map(statistics.median, zip(*rounds, strict=True)),
            )
        ]

        async def after(change, *arguments):
            change("c", *arguments)  # storing the change is part of the wait
            await babble()

        waits = {"a new": [], "an edited": [], "a deleted": []}
        for text in texts[100:115]:
            message = new_message("p0", text)
            waits["a new"].append(await timed(after(live.learn, message)))
            waits["an edited"].append(
                await timed(after(live.learn, message._replace(text=f"so {text}", edited=1)))
            )
            waits["a deleted"].append(await timed(after(live.delete, "hall", [message.id])))
        found += [
            (f"Right after {kind} message", REBUILD, statistics.median(w), rebuilt)
            for kind, w in waits.items()
        ]

    cold = []
    for _ in range(5):
        async with Myna.open(Settings(data_dir=folder)) as myna:
            view = await myna.corpus.view(await myna.corpus.current("c"), None, Place("c"))
            await view.background([])  # as any earlier command in the community leaves it
            cold.append((await timed(ask(myna, "babble", who="p0")), await timed(rebuild())))
    found.append(
        ("For a person not yet in memory", REBUILD, *map(statistics.median, zip(*cold, strict=True)))
    )
    found.append(("With nothing of the community in memory", REBUILD, nothing_cached, rebuilt))
    return found


async def _mean(work, times=60):
    return statistics.fmean([await timed(work()) for _ in range(times)])


async def after_a_change(messages, folder):
    """No command may wait for a rebuild of a large community."""
    messages, found = recast(messages, 200), []
    async with Myna.open(Settings(data_dir=folder)) as myna:
        await fill(myna, "c", "test", "hall", {m.author: m.author for m in messages}, messages)
        for name, given in [
            ("babble", {"who": "p0"}),
            ("babble", {}),
            ("converse", {}),
            ("steady-state", {}),
            ("stats", {}),
            ("whosaid", {"text": "sounds good to me"}),
        ]:
            times = [await timed(ask(myna, name, **given)) for _ in range(2)]
            message = new_message("p0", "a brand new message about the release")
            myna.corpus.live.learn("c", message)
            times.append(await timed(ask(myna, name, **given)))
            myna.corpus.live.delete("c", "hall", [message.id])
            times.append(await timed(ask(myna, name, **given)))
            found.append((" ".join([name, *given]), *map(duration, times)))
    return found
