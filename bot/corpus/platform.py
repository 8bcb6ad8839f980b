"""What Myna needs from a chat platform. Consent, backfill and reconciliation are written over this."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from bot.errors import Unavailable as Unavailable
from bot.message import Message
from bot.reply import Reply


class Place(NamedTuple):
    """Where something is said."""

    community: str
    channel: str = ""  # never a thread: a thread's parent stands here
    thread: str = ""


class Person(NamedTuple):
    id: str
    name: str
    avatar: str = ""
    admin: bool = False


class Channel(NamedTuple):
    id: str
    name: str


class Room(NamedTuple):
    """Text with one audience: a channel with its public threads, or one private thread."""

    channel: str
    private_thread: str = ""


@dataclass(frozen=True)
class Page:
    """An unbroken stretch of one channel's or thread's history. Pages come newest first."""

    messages: Sequence[Message]  # everything that people wrote in it, in any order
    older: str = ""  # the cursor of the next page, which must outlive a restart; empty on the last
    skipped: Mapping[str, int] = field(default_factory=dict)  # bots, system lines and so on, by reason
    threads: Sequence[str] = ()  # threads to read as well
    truncated: bool = False  # the platform hides older messages, so their absence is no deletion


class Gone(Exception):
    """The platform says for certain that the channel or thread was deleted."""


class Platform(Protocol):
    """Methods raise `Unavailable` for a passing fault, and `UserError` for one that an admin must fix."""

    name: str
    prefix: str  # what users type before a command's name

    def serves(self, community: str) -> bool:
        """Whether this process answers for the community, even if the bot was removed from it."""

    async def is_installed(self, community: str) -> bool:
        """False only if the bot was certainly removed. An outage is not a removal."""

    async def member(self, community: str, user: str) -> Person | None:
        """The member as they are now. None only if they have certainly left."""

    async def has_member_named(self, community: str, name: str) -> bool:
        """Whether anyone there goes by this name, in any letter case, joined or not."""

    async def audience(self, place: Place, rooms: Collection[Room]) -> set[Room]:
        """Those rooms that everyone who can read `place` can read now. In doubt, a room is left out."""

    async def find_channels(self, place: Place, user: str, text: str) -> list[Channel]:
        """The channels that `text` names, among those that `user` can read.

        It is a mention, an id, a name, empty for the current channel, or `all` for every channel that
        ordinary members can read.
        """

    async def open_channel(self, community: str, channel: str) -> None:
        """Make sure that the channel's history can be read, or say why not."""

    async def history(self, place: Place, cursor: str, since: int) -> Page:
        """The page before `cursor`, or the newest one. The last page reaches back to the time `since`.

        A history that looks empty because a permission is missing raises; it is never returned as empty.
        """

    async def post(self, place: Place, reply: Reply) -> list[str]:
        """Post in public, unasked, and return a reference to each message."""

    async def edit(self, place: Place, reference: str, reply: Reply) -> None:
        """Rewrite a short post. One that was deleted meanwhile is no error."""

    async def remove(self, place: Place, references: Sequence[str]) -> None:
        """Delete Myna's own posts. One that was deleted meanwhile is no error."""
