"""`myna run`: every configured platform in one process."""

import asyncio
import ctypes
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from bot.commands.myna import Myna
from bot.config import Settings
from bot.corpus.tasks import log_failure, persist
from bot.errors import UserError

log = logging.getLogger(__name__)

PLATFORMS = ("discord", "slack")
HEARTBEAT = 20  # seconds
M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # from malloc.h


def adapter(name: str) -> ModuleType:
    """Each chat library is loaded only if its platform is used."""
    return import_module(f"bot.platforms.{name}")


def configured(settings: Settings) -> Iterator[str]:
    tokens = settings.discord_token, settings.slack_bot_token
    return (name for name, token in zip(PLATFORMS, tokens, strict=True) if token)


async def run(settings: Settings) -> bool:
    adapters = {name: adapter(name) for name in configured(settings)}
    if not adapters:
        raise UserError("No token is set, so there is nothing to connect to; myna init shows the steps.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("bot").setLevel(logging.INFO)
    _tune()
    async with Myna.open(settings) as myna:
        serving = asyncio.gather(*(_serve(name, module, myna) for name, module in adapters.items()))
        for number in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):  # on Windows, Ctrl-C ends the run by itself
                asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
        myna.corpus.tasks.start(_beat(settings))
        myna.corpus.tasks.start(persist(myna.corpus.database.scrub))  # the last run may have died erasing
        try:
            await serving
        except asyncio.CancelledError:
            log.info("Stopping.")
            return True
    return False


def _tune() -> None:
    """Settings for a process that runs for months, and answers while it builds models."""
    # While a thread computes, the event loop waits this long each time that it wants to run.
    sys.setswitchinterval(0.00005)
    # Left alone, glibc keeps the memory of evicted models.
    with suppress(AttributeError, OSError, TypeError):
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_ARENA_MAX, 2)
        mallopt(M_MMAP_THRESHOLD, 2**20)
    import_module("core.speakers")  # SciPy would otherwise load in the middle of somebody's command


async def _serve(name: str, module: ModuleType, myna: Myna) -> None:
    """A platform that cannot go on says why, once, and leaves the other running."""
    try:
        await module.serve(myna)
    except UserError as error:
        log.error("%s", error)
    except Exception as error:
        log_failure(name.capitalize(), error)


async def _beat(settings: Settings) -> None:
    """A health check can tell from this file's age that the event loop turns."""
    while True:
        with suppress(OSError):
            await asyncio.to_thread((settings.data_dir / "heartbeat").touch)
        await asyncio.sleep(HEARTBEAT)
