"""Slack's messages as Myna's, one at a time or by the page."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from bot.corpus.platform import Gone, Page, Person
from bot.markup.slack import from_slack, mentioned_users
from bot.message import Message
from bot.platforms.slack.channels import Channels
from bot.platforms.slack.client import PAGE, Client, Json, Refused, collect
from bot.platforms.slack.people import People

WRITTEN = (None, "thread_broadcast", "file_share", "me_message")


def microseconds(ts: str) -> int:
    seconds, _, fraction = ts.partition(".")
    return int(seconds + fraction.ljust(6, "0"))


def thread_of(raw: Json) -> str:
    """A parent has a `thread_ts` too, but stands in the channel."""
    return "" if raw.get("thread_ts") == raw["ts"] else raw.get("thread_ts", "")


class History:
    def __init__(self, client: Client, people: People, channels: Channels) -> None:
        self._client = client
        self._people = people
        self._channels = channels

    async def readable(self, channel: str, texts: Sequence[str]) -> list[str]:
        """Texts from one channel, with their mentions as names."""
        profiles = await self._people.profiles({user for text in texts for user in mentioned_users(text)})
        users = {user: profile.person.name for user, profile in profiles.items()}
        channels = await self._channels.names(channel) if any("<#" in text for text in texts) else {}
        return [from_slack(text, users.get, channels.get) for text in texts]

    async def convert(self, channel: str, raws: Iterable[Json]) -> tuple[list[Message], Counter[str]]:
        """What the workspace's own people wrote, and how much else there was."""
        skipped: Counter[str] = Counter()
        written = []
        for raw in raws:
            if raw.get("bot_id"):
                skipped["bot"] += 1
            elif raw.get("subtype") not in WRITTEN or "user" not in raw:
                skipped["system message"] += 1
            else:
                written.append(raw)
        authors = await self._people.profiles({raw["user"] for raw in written})
        texts = await self.readable(channel, [raw.get("text", "") for raw in written])
        messages = []
        for raw, text in zip(written, texts, strict=True):
            if (author := authors[raw["user"]]).ours:
                messages.append(_message(channel, raw, author.person, text))
            else:
                skipped["bot" if author.bot else "outsider"] += 1
        return messages, skipped

    async def channel_page(self, channel: str, cursor: str, since: int) -> Page:
        """The cursor is the timestamp of the oldest message so far: Slack's own cursors expire."""
        # No `oldest` is sent: a message from before `since` can have replies from after it.
        read = partial(self._client.conversations_history, channel=channel, limit=PAGE)
        response = await read(latest=cursor or None)
        raws: list[Json] = response["messages"]
        older = raws[-1]["ts"] if raws and response["has_more"] else ""
        threads = _active_threads(raws, since)
        if older and microseconds(older) < since:
            threads |= _active_threads((await read(latest=older))["messages"], since)
            older = ""
        here = [raw for raw in raws if not thread_of(raw) and microseconds(raw["ts"]) >= since]
        messages, skipped = await self.convert(channel, here)
        reached = bool(raws) and microseconds(raws[-1]["ts"]) < since
        hidden = not reached and bool(response["is_limited"] or (response["has_more"] and not raws))
        return Page(messages, older, skipped, sorted(threads, reverse=True), truncated=hidden)

    async def thread_page(self, channel: str, thread: str) -> Page:
        """The whole thread, since Slack serves replies only from the oldest on."""
        try:
            raws = await collect(self._client.conversations_replies, "messages", channel=channel, ts=thread)
        except Refused as refusal:
            if refusal.code != "thread_not_found":
                raise
            # The free plan hides old threads, which is no deletion.
            before = await self._client.conversations_history(channel=channel, latest=thread, limit=1)
            if before["is_limited"] and not before["messages"]:
                return Page([], truncated=True)
            raise Gone from None
        messages, skipped = await self.convert(channel, filter(thread_of, raws))
        return Page(messages, skipped=skipped)


def _message(channel: str, raw: Json, author: Person, text: str) -> Message:
    return Message(
        channel,
        author.id,
        text,
        time=microseconds(raw["ts"]),
        id=raw["ts"],
        thread=thread_of(raw),
        name=author.name,
        edited=microseconds(raw["edited"]["ts"]) if "edited" in raw else 0,
        avatar=author.avatar,
    )


def _active_threads(raws: Sequence[Json], since: int) -> set[str]:
    """The threads of parents, and of replies that were also sent to the channel."""
    recent = (raw for raw in raws if microseconds(raw.get("latest_reply") or raw["ts"]) >= since)
    return {thread_of(raw) or raw["ts"] for raw in recent if raw.get("reply_count") or thread_of(raw)}
