"""A tour of the main job, on a bundled chat among invented characters."""

import sys
from dataclasses import replace
from pathlib import Path

import bot
from bot import importers
from bot.commands.parse import parse
from bot.corpus.importing import Import
from bot.platforms.terminal import screen
from bot.platforms.terminal.session import TERMINAL_COMMANDS, Session
from bot.store.communities import LOCAL

SAMPLE = Path(bot.__file__).with_name("sample.jsonl")
TOUR = (
    "babble who:Ada about:tea count:2",
    "babble who:Bram count:2",
    "converse turns:8",
    "walk chain:words who:Ada",
    "steady-state",
)


async def demo(session: Session) -> bool:
    summary = await Import(session.myna.corpus.communities, LOCAL).store(importers.read([SAMPLE]))
    print(
        f"Myna learned {summary.tally.total()} messages of an invented chat. All lines below are simulated."
    )
    session, worked = replace(session, shell=False), True
    for line in TOUR:
        print("\n" + screen.styled(f"myna> /{line}", screen.DIM))
        chart = session.chart if line == TOUR[-1] else None
        worked &= await replace(session, chart=chart).run(*parse(line, TERMINAL_COMMANDS, "/"))
    print("\nNext: myna import PATH learns your own chat, and myna init sets up Discord or Slack.")
    if sys.stdin.isatty() and sys.stdout.isatty():
        await session.prompt()
    return worked
