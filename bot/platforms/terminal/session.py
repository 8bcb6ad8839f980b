"""Running commands as the operator."""

import asyncio
import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from bot import importers
from bot.commands import COMMANDS
from bot.commands.context import Request
from bot.commands.definition import Command, Upload
from bot.commands.myna import Myna
from bot.commands.parse import parse
from bot.commands.train import import_reply
from bot.corpus.importing import Import
from bot.corpus.platform import Person, Place
from bot.errors import UserError
from bot.platforms.terminal import screen
from bot.reply import Button, Reply
from bot.store.communities import LOCAL
from bot.wording import listed

OPERATOR = Person("", "You", admin=True)
TERMINAL_COMMANDS = {
    name: replace(command, options=command.terminal_options)
    for name, command in COMMANDS.items()
    if not command.chat_only
}


@dataclass(frozen=True)
class Session:
    myna: Myna
    community: str = LOCAL
    seed: int | None = None
    json: bool = False
    chart: Path | None = None
    yes: bool = False
    shell: bool = True

    @property
    def _request(self) -> Request:
        return Request(None, Place(self.community), OPERATOR, self.seed, self.shell)

    async def open(self) -> None:
        communities = self.myna.corpus.communities
        if self.community == LOCAL:
            await communities.add(LOCAL, LOCAL)
        elif not (await communities.get(self.community)).id:
            known = listed(sorted({LOCAL, *await communities.listed()})[:20])
            raise UserError(f"The store has no community {self.community}; it has {known}.")

    async def run(self, command: Command, given: Mapping[str, object]) -> bool:
        """Run a command and show its reply. False if it failed."""
        files = {
            o.name: _upload(given[o.name]) for o in command.options if o.type is Upload and given.get(o.name)
        }
        reply = await self.myna.invoke(self._request, command, {**given, **files})
        if reply.buttons and reply.buttons[0].style == "danger":
            reply = await self._confirm(reply)
        await self._show(reply)
        votes = [button for button in reply.buttons if button.action.startswith("vote")]
        if votes and not self.json:
            await self._play(votes, reply.buttons[len(votes)])
        return not reply.failed

    async def load(self, paths: Sequence[Path], persona: str, *, prose: bool, hacker_news: bool) -> bool:
        if not (paths or hacker_news):
            raise UserError("Name a file or a folder to import, or give --hacker-news.")
        news = [await importers.hacker_news(self.myna.settings.hacker_news_url)] if hacker_news else []
        with screen.progress_bar("Importing") as progress:
            sources = chain(news, importers.read(paths, prose=prose, progress=progress))
            summary = await Import(self.myna.corpus.communities, self.community, persona).store(sources)
        reply = import_reply(summary)
        await self._show(reply)
        return not reply.failed

    async def prompt(self) -> None:
        """Take slash commands until the input ends."""
        session = replace(self, shell=False, seed=None)
        if sys.stdin.isatty():
            screen.tell("Type a command such as /babble or /help. /quit leaves.")
        while (line := _ask("myna> " if sys.stdin.isatty() else "")) is not None:
            line = line.removeprefix("/").removeprefix("myna ").strip()
            if line.lower() in ("quit", "exit"):
                break
            try:
                if line:
                    await session.run(*parse(line, TERMINAL_COMMANDS, "/"))
            except UserError as mistake:
                screen.tell(str(mistake))

    async def _confirm(self, question: Reply) -> Reply:
        yes, no = question.buttons
        answer = "y" if self.yes else _ask(f"{question.text} [y/N] ")
        if answer is not None and answer.lower() in ("y", "yes"):
            return await self._press(yes)
        await self._press(no)
        return Reply("Nothing was erased. Answer y, or add --yes.", failed=True)

    async def _play(self, votes: Sequence[Button], reveal: Button) -> None:
        for number, button in enumerate(votes, 1):
            print(screen.safe(f"  {number}. {button.label}"), flush=True)
        answer = (_ask("Your answer: ") or "").casefold()
        for number, button in enumerate(votes, 1):
            if answer in (str(number), button.label.casefold()):
                await self._press(button)
        screen.show(await self._press(reveal))

    async def _press(self, button: Button) -> Reply:
        return await self.myna.press(self._request, button.action, "")

    async def _show(self, reply: Reply) -> None:
        if self.chart and not reply.failed:
            await _save_chart(reply, self.chart)
        if reply.failed:
            screen.tell(reply.text)
        if reply.download and not self.json:
            sys.stdout.buffer.write(reply.download.content)
        elif self.json and (reply.data or not reply.failed):
            print(json.dumps(reply.data or {"text": reply.text}))
        elif not reply.failed:
            screen.show(reply)


def _ask(question: str) -> str | None:
    """A line of input, or None at its end. Nothing else needs the event loop meanwhile."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (loading it gives `input` line editing and history)
        try:
            return input(screen.safe(question)).strip()
        except EOFError:
            print()
            return None
    print(screen.safe(question), end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if question and not line:
        screen.tell("")
    return line.strip() if line else None


def _upload(name: object) -> Upload:
    path = Path(str(name)).expanduser()
    if not path.is_file():
        raise UserError(f"{path} is not a file; check the path.")
    return Upload(path.name, path.stat().st_size, lambda to: asyncio.to_thread(shutil.copyfile, path, to))


async def _save_chart(reply: Reply, path: Path) -> None:
    if reply.chart is None:
        screen.tell("This reply has no chart, so none was written.")
        return
    try:
        await asyncio.to_thread(path.write_bytes, await asyncio.to_thread(reply.chart.draw))
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None
    screen.tell(f"The chart is in {path}.")
