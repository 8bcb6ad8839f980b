"""Who can read which channel.

Slack is asked each time, since the event that tells of a change may go to another process.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from time import monotonic

from bot.corpus.platform import Channel, Place, Room
from bot.platforms.slack.client import Client, Json, Refused, collect, granted_scopes
from bot.platforms.slack.people import People

LINK_OR_ID = re.compile(r"<#(\w+)(?:\|[^>]*)?>|([CG][A-Z0-9]{8,})")
SHARED = ("is_shared", "is_ext_shared", "is_org_shared", "is_pending_ext_shared")
NAMES_KEPT = 300  # seconds


class Channels:
    def __init__(self, client: Client, people: People) -> None:
        self._client = client
        self._people = people
        self._names: dict[str, tuple[float, dict[str, str]]] = {}

    async def audience(self, place: Place, rooms: Collection[Room]) -> set[Room]:
        """A channel's own text, and where it holds only full members, that of the public channels."""
        own = {room for room in rooms if room.channel == place.channel}
        open_to_all = await self._open_to(place.channel) if len(own) < len(rooms) else {}
        return own | {room for room in rooms if room.channel in open_to_all}

    async def names(self, channel: str) -> Mapping[str, str]:
        """The channels that may be named in this one's text. To a guest, even a name is secret."""
        if channel not in self._names or monotonic() - self._names[channel][0] > NAMES_KEPT:
            self._names[channel] = monotonic(), await self._open_to(channel)
        return self._names[channel][1]

    async def find(self, place: Place, user: str, text: str) -> list[Channel]:
        if text.lower() == "all":
            found = await self._all_public()
        elif not text:
            found = [await self._info(place.channel)]
        elif match := LINK_OR_ID.fullmatch(text):
            found = [await self._info(match[1] or match[2])]
        else:
            name = text.removeprefix("#").lower()
            found = [channel for channel in await self._joined() if channel["name"] == name]
            found = found or [channel for channel in await self._all_public() if channel["name"] == name]
        guest = (await self._people.fresh(user)).guest
        return [
            Channel(channel["id"], channel["name"])
            for channel in found
            if (_public(channel) and not guest) or user in await self._members(channel["id"])
        ]

    async def open(self, channel: str) -> None:
        response = await self._client.conversations_info(channel=channel)
        needed = "channels:history" if _public(response["channel"]) else "groups:history"
        if (granted := granted_scopes(response)) and needed not in granted:
            raise Refused("missing_scope", needed)
        if not response["channel"].get("is_member"):
            await self._client.conversations_join(channel=channel)

    async def _open_to(self, channel: str) -> dict[str, str]:
        """By id, the names of Myna's public channels, if everyone in `channel` can read them."""
        with suppress(Refused):  # as in a direct message, whose readers Myna has no scope to see
            joined = {info["id"]: info for info in await self._joined()}
            shared = any(map((joined.get(channel) or await self._info(channel)).get, SHARED))
            if not shared and await self._people.all_full_members(await self._members(channel)):
                return {id: info["name"] for id, info in joined.items() if _public(info)}
        return {}

    async def _info(self, channel: str) -> Json:
        try:
            return dict((await self._client.conversations_info(channel=channel))["channel"])
        except Refused as refusal:
            if refusal.needed.startswith(("im:", "mpim:")):
                raise Refused("direct_message") from None
            raise

    async def _members(self, channel: str) -> list[str]:
        return await collect(self._client.conversations_members, "members", channel=channel)

    async def _joined(self) -> list[Json]:
        return await collect(
            self._client.users_conversations, "channels", types="public_channel,private_channel"
        )

    async def _all_public(self) -> list[Json]:
        return await collect(self._client.conversations_list, "channels", exclude_archived=True)


def _public(channel: Json) -> bool:
    return channel.get("is_private") is False
