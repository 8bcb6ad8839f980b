"""A simulated community with the real `myna run` process in it, as members see it on any platform."""

import asyncio
import inspect
import json
import os
import signal
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[2]


@dataclass
class Seen:
    """What the bot showed: one post, or the whole of a reply."""

    text: str  # all that a reader sees, names and small print too, with the escaping undone
    private: bool = False
    buttons: dict = field(default_factory=dict)  # label -> whatever the platform needs to press it
    files: dict = field(default_factory=dict)  # name -> bytes
    pings: list = field(default_factory=list)  # who was notified


async def until(check, timeout=30):
    """Wait for `check`, which may be async, to return something true, and return that."""
    pause = 0.001
    async with asyncio.timeout(timeout):
        while True:
            result = check()
            if result := (await result if inspect.isawaitable(result) else result):
                return result
            await asyncio.sleep(pause := min(1.1 * pause, 0.1))


def clean_environment(**settings):
    inherited = {
        k: v for k, v in os.environ.items() if not k.startswith("MYNA_") and "proxy" not in k.lower()
    }
    return inherited | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"} | settings


class World(ABC):
    """Use as `async with`. People, channels, threads and messages are the platform's ids, as strings.

    Everything that members do also works while the bot is down, and then reaches it only through history.
    """

    community: str
    history_requests: int  # pages of history served so far
    launcher = ("-m", "bot")

    def __init__(self, folder):
        self.folder = folder
        self.settings = {"MYNA_DATA_DIR": str(folder / "data"), "MYNA_PACE": "0"}
        self.processes = []
        self.history_open = asyncio.Event()  # clear it to hold back every page of history
        self.history_open.set()

    async def __aenter__(self):
        await self.open()
        return self

    async def __aexit__(self, *_):
        await self.stop(signal.SIGKILL)
        self.history_open.set()
        await self.close()
        print(self.log)  # pytest shows it when a test fails

    # The bot's process

    @property
    def log(self):
        path = self.folder / "bot.log"
        return path.read_text() if path.exists() else ""

    async def spawn(self, *arguments, settings=None, **streams):
        environment = clean_environment(**self.settings | (settings or {}))
        return await asyncio.create_subprocess_exec(
            sys.executable, *self.launcher, *map(str, arguments), env=environment, cwd=self.folder, **streams
        )

    async def start(self, **settings):
        """Start one more `myna run`, and wait until it has said that it is connected."""
        before = self.log.count("Connected to")
        with (self.folder / "bot.log").open("ab") as log:
            process = await self.spawn("run", settings=settings, stdout=log, stderr=log)
        self.processes.append(process)
        await until(lambda: self.log.count("Connected to") > before or process.returncode is not None, 60)
        return process

    async def stop(self, how=signal.SIGTERM):
        """Stop every process, and return their exit codes."""
        processes, self.processes = self.processes, []
        for process in processes:
            if process.returncode is None:
                process.send_signal(how)
        return [await asyncio.wait_for(process.wait(), 30) for process in processes]

    async def terminal(self, *arguments, **settings):
        """Run `myna` as the operator, and return its exit code, output and errors."""
        pipe = asyncio.subprocess.PIPE
        process = await self.spawn(*arguments, settings=settings, stdout=pipe, stderr=pipe)
        output, errors = await process.communicate()
        return process.returncode, output.decode(), errors.decode()

    async def operator(self, *arguments):
        """The JSON of a terminal command on this community."""
        code, output, errors = await self.terminal(*arguments, "--community", self.community, "--json")
        assert code == 0, errors
        return json.loads(output)

    # The platform

    @abstractmethod
    async def open(self):
        """Serve on loopback, and add to `settings` what points the bot here."""

    @abstractmethod
    async def close(self):
        """Stop serving, and fail if the bot broke one of the platform's rules."""

    @abstractmethod
    async def person(self, name, admin=False): ...

    @abstractmethod
    async def channel(self, name, private_to=None):
        """A channel that the bot can read: public, or private to these people."""

    @abstractmethod
    async def thread(self, channel):
        """A new public thread, on a message by someone who takes no other part."""

    @abstractmethod
    def mention(self, person=None):
        """The markup that mentions a person, or the bot."""

    @abstractmethod
    def seed(self, channel, said, thread="", days_ago=0):
        """Put (person, text) pairs into history with no event, a second apart, and return their ids."""

    @abstractmethod
    async def say(self, person, channel, text, thread="", bot=False):
        """Post now and return the id. With `bot`, another bot posts it."""

    @abstractmethod
    async def edit(self, channel, message, text, thread=""): ...

    @abstractmethod
    async def delete(self, channel, message, thread=""): ...

    @abstractmethod
    async def delete_channel(self, channel): ...

    @abstractmethod
    async def make_private(self, channel, people): ...

    @abstractmethod
    async def forbid_history(self, channel):
        """Take away the bot's right to read the channel's history."""

    @abstractmethod
    async def depart(self, person):
        """The person leaves the community."""

    @abstractmethod
    async def remove_bot(self): ...

    @abstractmethod
    async def command(self, person, channel, name, /, **options):
        """Type a command, wait for all of its reply, and return that as `Seen`.

        `min_words` stands for `min-words`, and `from_` for `from`. Several may be under way at once.
        """

    @abstractmethod
    async def press(self, person, seen, label):
        """Press a button, wait for the reply, and return it as `Seen`."""

    @abstractmethod
    def posts(self, channel, thread=""):
        """The bot's public messages that stand there now, oldest first, as `Seen`."""

    @abstractmethod
    def fail(self, what, status, after=0, times=1):
        """Answer "history" or "post" requests with this HTTP status, once `after` more have passed."""

    @abstractmethod
    def recover(self):
        """Call off the failures that are still to come."""

    @abstractmethod
    async def drop_socket(self):
        """Cut the connection without warning, and wait until the bot is back."""
