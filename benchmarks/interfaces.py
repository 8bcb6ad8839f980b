"""Every command through the terminal, and through the real bot on simulated Discord and Slack."""

import asyncio

from benchmarks import terminal
from benchmarks.stores import fill, recast, timed, typical
from benchmarks.tables import duration
from bot.commands.myna import Myna
from bot.config import Settings
from tests.sim.discord import DiscordWorld
from tests.sim.slack import SlackWorld

COLUMNS = ("Command", "Terminal", "Discord, first", "Discord, warm", "Slack, first", "Slack, warm")
PEOPLE = 50
ASKED = [
    ("help", {}),
    ("babble", {"who": "p0"}),
    ("babble", {"who": "p0", "about": "the"}),
    ("babble", {"who": "p0", "unit": "letters"}),
    ("babble", {"who": "p0", "paragraph": True}),
    ("babble", {}),
    ("converse", {}),
    ("walk", {}),
    ("walk", {"chain": "words", "who": "p0"}),
    ("steady-state", {}),
    ("steady-state", {"chain": "words", "who": "p0"}),
    ("odds", {"who": "p0", "text": "the"}),
    ("whosaid", {"text": "sounds good to me"}),
    ("gibberish", {"text": "fgsdgtqh"}),
    ("quiz", {}),
    ("stats", {}),
    ("settings", {}),
    ("train status", {}),
    ("privacy status", {}),
    ("privacy export", {}),
    ("block add", {"text": "turnip"}),
    ("privacy leave", {}),
]


async def rows(messages, folder):
    messages = recast(messages, PEOPLE)
    folder.mkdir()
    columns = [_terminal(messages, folder)]
    for kind, platform in ((DiscordWorld, "discord"), (SlackWorld, "slack")):
        (folder / platform).mkdir()
        async with kind(folder / platform) as world:
            columns += zip(*await _chat(world, platform, messages), strict=True)
    names = [
        " ".join([name, *(f"{k}:{v}" for k, v in given.items() if k != "text")]) for name, given in ASKED
    ]
    return [(name, *map(duration, times)) for name, *times in zip(names, *columns, strict=True)]


def _terminal(messages, folder):
    terminal.run(folder / "local", "import", terminal.write(folder / "log.jsonl", messages))
    times = []
    for name, given in ASKED:
        given = given | ({"who": "p0"} if name.startswith("privacy") else {})
        given = given | ({"chart": folder / "chart.png"} if name == "steady-state" else {})
        times.append(terminal.run(folder / "local", *name.split(), *(f"--{k}={v}" for k, v in given.items())))
    return times


async def _chat(world, platform, messages):
    people = {name: await world.person(name, admin=True) for name in sorted({m.author for m in messages})}
    channel = await world.channel("general")
    async with Myna.open(Settings(data_dir=world.folder / "data")) as myna:
        await fill(myna, world.community, platform, channel, people, messages)
    await world.start()
    await world.command(people["p0"], channel, "settings", cooldown=0)
    await asyncio.sleep(2)  # the check of the members at start
    times = []
    for name, given in ASKED:

        def ask(name=name, given=given):
            return world.command(people["p0"], channel, name, **given)

        times.append((await timed(ask()), await typical(ask, 5)))
    assert "ERROR" not in world.log, world.log
    return times
