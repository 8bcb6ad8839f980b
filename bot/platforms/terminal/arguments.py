"""The command line: a subcommand for each command's definition, and those that only the terminal has."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from bot.commands import GROUPS
from bot.commands.definition import Command
from bot.errors import UserError
from bot.platforms.terminal.session import TERMINAL_COMMANDS
from bot.store.communities import LOCAL


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}; see {self.prog} --help.")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # too slow to look up at every start

        print(f"Myna {version('myna-bot')}")
        parser.exit()


def build_parser() -> Parser:
    parser = Parser(prog="myna", description="Learns how people write, and imitates them. Try: myna demo")
    parser.add_argument("--version", action=_Version, nargs=0, help="Print the version.")
    top = parser.add_subparsers(dest="action", metavar="COMMAND")

    _add_replying(top, "demo", "See Myna at work on an invented chat. Needs no set-up.")
    _add_replying(top, "chat", "A prompt that takes the slash commands.")
    loader = _add_replying(top, "import", "Load exports, folders or text files.")
    loader.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    loader.add_argument(
        "--as", dest="persona", type=_name, default="", metavar="NAME", help="Make a persona of the text."
    )
    loader.add_argument("--prose", action="store_true", help="Split running text into sentences.")
    loader.add_argument("--hacker-news", action="store_true", help="Make a persona of today's top titles.")

    groups = {}
    for name, command in TERMINAL_COMMANDS.items():
        group, _, leaf = name.rpartition(" ")
        if group and group not in groups:
            groups[group] = _add(top, group, GROUPS[group]).add_subparsers(metavar="COMMAND", required=True)
        _add_options(_add_replying(groups.get(group, top), leaf, command.summary), command)

    _add(top, "init", "Write a commented config.toml, and print the next steps.")
    _add(top, "doctor", "Check the tokens, permissions, store and key.")
    _add(top, "run", "Connect to Discord, Slack or both.")
    _add(top, "backup", "Copy the SQLite store, also while the bot runs.").add_argument("file", type=Path)
    _add(top, "move", "Copy the SQLite store into the empty PostgreSQL database of database_url.")
    return parser


def _add(parsers: Any, name: str, summary: str) -> Parser:
    parser: Parser = parsers.add_parser(name, help=summary, description=summary)
    return parser


def _add_replying(parsers: Any, name: str, summary: str) -> Parser:
    parser = _add(parsers, name, summary)
    shared = parser.add_argument_group("for every reply")
    shared.add_argument(
        "--community", type=_name, default=LOCAL, metavar="ID", help="A server's or workspace's id."
    )
    shared.add_argument("--seed", type=_seed, metavar="N", help="Repeat a random result.")
    shared.add_argument("--json", action="store_true", help="Print one JSON object.")
    shared.add_argument("--chart", type=_png, metavar="FILE.png", help="Save the chart, where there is one.")
    shared.add_argument("--yes", "-y", action="store_true", help="Erase without asking first.")
    return parser


def _add_options(parser: Parser, command: Command) -> None:
    parser.set_defaults(command=command)
    for option in command.options:
        details: dict[str, Any] = {"help": option.about.help.replace("%", "%%")}
        if option.name == "text":
            parser.add_argument("words", nargs="*", metavar="TEXT", **details)
            details["help"] = argparse.SUPPRESS
        if option.type is bool:
            details |= {"nargs": "?", "const": "true"}
        metavar = "|".join(option.choices) or ("N" if option.type in (int, float) else option.name.upper())
        parser.add_argument(f"--{option.name}", dest=f"option {option.name}", metavar=metavar, **details)


def given(arguments: argparse.Namespace) -> dict[str, object]:
    """A command's values by option name."""
    values = {"text": " ".join(getattr(arguments, "words", ()))}
    values |= {
        key.removeprefix("option "): v
        for key, v in vars(arguments).items()
        if key.startswith("option ") and v
    }
    return {name: value for name, value in values.items() if value}


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number, 0 or more")
    return int(text)


def _name(text: str) -> str:
    return text.encode(errors="replace").decode()


def _png(text: str) -> Path:
    if not text.lower().endswith(".png"):
        raise argparse.ArgumentTypeError("a chart is a PNG, so give a name that ends in .png")
    return Path(text)
