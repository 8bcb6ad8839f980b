"""Work in the background that is neither lost, nor silent when it fails, nor left running at exit."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from typing import Any, TypeVar

from bot.errors import Unavailable

log = logging.getLogger(__name__)
T = TypeVar("T")

LONGEST_PAUSE = 60  # seconds


def log_failure(what: str, error: BaseException) -> None:
    """Log where it failed, but not the exception's text, which may quote a message."""
    log.error(
        "%s failed with %s\n%s", what, type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )


async def persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try until the platform or the database answers."""
    pause = 0.25
    while True:
        try:
            return await attempt()
        except Unavailable as fault:
            log.warning("%s Trying again in %g s.", fault.for_operator, pause)
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE)


class Tasks:
    def __init__(self) -> None:
        self._running: dict[Hashable, asyncio.Task[Any]] = {}

    def running(self, name: Hashable) -> asyncio.Task[Any] | None:
        task = self._running.get(name)
        return task if task and not task.done() else None

    def start(self, work: Coroutine[Any, Any, T], name: Hashable = None) -> asyncio.Task[T]:
        """Run `work`. It takes the place of a task of the same name."""
        self.stop(name)
        task = asyncio.create_task(work)
        self._running[name or task] = task
        task.add_done_callback(lambda _: self._finished(name or task, task))
        return task

    def stop(self, name: Hashable) -> None:
        if task := self.running(name):
            task.cancel()

    async def close(self) -> None:
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _finished(self, name: Hashable, task: asyncio.Task[Any]) -> None:
        if self._running.get(name) is task:
            del self._running[name]
        if not task.cancelled() and (error := task.exception()):
            log_failure("Work in the background", error)
