"""From the command line to the work, and from its outcome to an exit code."""

import asyncio
import io
import os
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from bot import config
from bot.cli import serve, setup, stores
from bot.commands.myna import Myna
from bot.errors import Unavailable, UserError
from bot.platforms.terminal import screen
from bot.platforms.terminal.arguments import build_parser, given
from bot.platforms.terminal.demo import demo
from bot.platforms.terminal.session import Session
from bot.store.communities import LOCAL


def dispatch(argv: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show every script
    try:
        parser = build_parser()
        arguments = parser.parse_args(argv)
        if arguments.action is None:
            parser.print_help()
            return 0
        worked = asyncio.run(_act(arguments))
        sys.stdout.flush()
        return 0 if worked else 1
    except (UserError, Unavailable) as error:
        screen.tell(error.for_operator if isinstance(error, Unavailable) else str(error))
        return 1
    except OSError as error:  # the output went to a full disk, or to a pipe that closed, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0
        screen.tell(f"{error}.")
        return 1


async def _act(arguments: Namespace) -> bool:
    match arguments.action:
        case "demo":
            if arguments.json:
                raise UserError("The demo is a tour for reading; --json goes with a single command.")
            with tempfile.TemporaryDirectory() as folder:
                arguments.community = LOCAL
                return await _reply(config.Settings(data_dir=Path(folder)), arguments)
        case "init":
            return await setup.init()
        case "doctor":
            return await setup.doctor(config.load())
        case "run":
            return await serve.run(config.load())
        case "backup":
            return await stores.backup(config.load(), arguments.file)
        case "move":
            return await stores.move(config.load())
    return await _reply(config.load(), arguments)


async def _reply(settings: config.Settings, a: Namespace) -> bool:
    async with Myna.open(settings) as myna:
        session = Session(myna, a.community, a.seed, a.json, a.chart, a.yes)
        await session.open()
        match a.action:
            case "demo":
                return await demo(session)
            case "chat":
                await session.prompt()
                return True
            case "import":
                return await session.load(a.paths, a.persona, prose=a.prose, hacker_news=a.hacker_news)
        return await session.run(a.command, given(a))
