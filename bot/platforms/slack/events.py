"""Events, handled one by one in the order of their arrival, whatever each has to look up."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from bot.commands.context import Request
from bot.commands.myna import Myna
from bot.corpus.platform import Person, Place
from bot.corpus.tasks import Tasks, log_failure, persist
from bot.errors import UserError
from bot.markup.slack import mentioned_users
from bot.platforms.slack.client import Json
from bot.platforms.slack.platform import Slack

log = logging.getLogger(__name__)

REMEMBERED = 10_000  # event ids


class Events:
    def __init__(self, myna: Myna, slack: Slack, bot_user: str, tasks: Tasks) -> None:
        self._myna = myna
        self._live = myna.corpus.live
        self._slack = slack
        self._bot_user = bot_user
        self._tasks = tasks
        self._seen: dict[str, None] = {}
        self._queue: asyncio.Queue[Callable[[], Awaitable[None]] | asyncio.Event] = asyncio.Queue()
        self.handlers: dict[str, Callable[[Json], Awaitable[None]]] = {
            "message": self._message,
            "channel_deleted": self._channel_deleted,
            "group_deleted": self._channel_deleted,
            "channel_id_changed": self._channel_id_changed,
            "user_change": self._user_changed,
            "app_uninstalled": self._removed,
            "tokens_revoked": self._removed,
        }

    def add(self, body: Json, *, retry: bool) -> None:
        if body["event_id"] in self._seen:
            return
        self._seen[body["event_id"]] = None
        if len(self._seen) > REMEMBERED:
            del self._seen[next(iter(self._seen))]
        event = body["event"] | {"retry": retry}
        self._queue.put_nowait(partial(self.handlers[event["type"]], event))

    def mark(self) -> asyncio.Event:
        """Something to wait on, until every event so far has been passed on."""
        self._queue.put_nowait(reached := asyncio.Event())
        return reached

    async def run(self) -> None:
        while True:
            step = await self._queue.get()
            if isinstance(step, asyncio.Event):
                step.set()
                continue
            try:
                await persist(step)
            except UserError as problem:
                log.warning("A Slack event was dropped. %s", problem)
            except Exception as error:  # one bad event must not hold up the rest
                log_failure("Handling a Slack event", error)

    async def _message(self, event: Json) -> None:
        team, channel = self._slack.team, event["channel"]
        match event.get("subtype"), event.get("message", {}):
            case "message_deleted", _:
                self._live.delete(team, channel, [event["deleted_ts"]])
            case "message_changed", {"subtype": "tombstone", "ts": ts}:
                self._live.delete(team, channel, [ts])
            case "message_changed", {"edited": _} as raw:
                await self._edited(channel, raw)
            case "message_changed", _:
                pass  # a link's preview, or a parent's count of replies
            case _:
                await self._said(channel, event)

    async def _edited(self, channel: str, raw: Json) -> None:
        try:
            messages, _ = await self._slack.messages.convert(channel, [raw])
        except UserError:
            self._live.delete(self._slack.team, channel, [raw["ts"]])  # the old wording may not stay
            raise
        for message in messages:
            self._live.learn(self._slack.team, message)

    async def _said(self, channel: str, raw: Json) -> None:
        messages, _ = await self._slack.messages.convert(channel, [raw])
        for message in messages:
            if raw["retry"]:  # another process may have answered the first delivery
                self._live.learn(self._slack.team, message)
                continue
            opener = raw.get("parent_user_id") or raw.get("root", {}).get("user")
            addressed = self._bot_user in (opener, *mentioned_users(raw.get("text", "")))
            place = Place(self._slack.team, channel, message.thread)
            request = Request(self._slack, place, Person(message.author, message.name, message.avatar))
            self._tasks.start(self._myna.heard(request, message, addressed))
            await asyncio.sleep(0)  # its first step queues the message, which must come before the next event

    async def _channel_deleted(self, event: Json) -> None:
        self._live.delete_channel(self._slack.team, event["channel"])

    async def _channel_id_changed(self, event: Json) -> None:
        # Deletions will come under the new id, and would miss what is stored under the old one.
        self._live.delete_channel(self._slack.team, event["old_channel_id"])
        log.warning(
            "Slack gave a channel the new id %s. It needs train start again.", event["new_channel_id"]
        )

    async def _user_changed(self, event: Json) -> None:
        self._slack.people.forget(event["user"]["id"])

    async def _removed(self, event: Json) -> None:
        if event["type"] == "app_uninstalled" or self._bot_user in event["tokens"].get("bot", ()):
            self._slack.told_of_removal = True
            log.warning(
                "Slack says that Myna was removed. Unless it is installed again, its data goes in a week."
            )
            await self._myna.corpus.check(self._slack)
