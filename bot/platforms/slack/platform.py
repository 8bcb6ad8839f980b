"""One Slack workspace, as the rest of Myna sees it."""

from collections.abc import Collection, Sequence

from bot.corpus.platform import Channel, Page, Person, Place, Room
from bot.platforms.slack.channels import Channels
from bot.platforms.slack.client import COMMAND, REVOKED, Client, Refused
from bot.platforms.slack.history import History
from bot.platforms.slack.people import People
from bot.platforms.slack.posts import Posts
from bot.reply import Reply


class Slack:
    name = "slack"
    prefix = f"{COMMAND} "

    def __init__(self, client: Client, team: str) -> None:
        self.client = client
        self.team = team
        self.people = People(client, team)
        self.channels = Channels(client, self.people)
        self.messages = History(client, self.people, self.channels)
        self.posts = Posts(client)
        self.told_of_removal = False

    def serves(self, community: str) -> bool:
        return community == self.team

    async def is_installed(self, community: str) -> bool:
        # The token decides: an event alone may be a late copy from before the app was installed again.
        try:
            await self.client.auth_test()
        except Refused as refusal:
            return not (refusal.code in REVOKED or (refusal.code == "invalid_auth" and self.told_of_removal))
        return True

    async def member(self, community: str, user: str) -> Person | None:
        profile = await self.people.fresh(user)
        return profile.person if profile.ours and not profile.departed else None

    async def has_member_named(self, community: str, name: str) -> bool:
        return name.casefold() in await self.people.names()

    async def audience(self, place: Place, rooms: Collection[Room]) -> set[Room]:
        return await self.channels.audience(place, rooms)

    async def find_channels(self, place: Place, user: str, text: str) -> list[Channel]:
        return await self.channels.find(place, user, text)

    async def open_channel(self, community: str, channel: str) -> None:
        await self.channels.open(channel)

    async def history(self, place: Place, cursor: str, since: int) -> Page:
        if place.thread:
            return await self.messages.thread_page(place.channel, place.thread)
        return await self.messages.channel_page(place.channel, cursor, since)

    async def post(self, place: Place, reply: Reply) -> list[str]:
        return [reference async for reference in self.posts.publish(place, reply)]

    async def edit(self, place: Place, reference: str, reply: Reply) -> None:
        await self.posts.edit(place, reference, reply)

    async def remove(self, place: Place, references: Sequence[str]) -> None:
        await self.posts.remove(place, references)
