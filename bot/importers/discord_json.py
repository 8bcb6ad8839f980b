"""DiscordChatExporter's JSON: one file for each channel or thread."""

import re
from collections.abc import Iterator
from functools import partial

from bot.errors import UserError
from bot.importers.files import File
from bot.importers.json_stream import JsonStream
from bot.importers.source import BadRow, Record, Skip, Source, record, string
from bot.importers.times import Clock
from bot.markup.discord import from_discord
from bot.message import Message

DELETED_ACCOUNT = re.compile(r"Deleted User( [0-9a-f]{8})?|deleted_user_[0-9a-f]{12}")
_REPLY = ("reply", "19")  # versions that had no name for a type wrote its number
_WRITTEN = ("default", "0", *_REPLY)
_THREADS = {"10": "GuildNewsThread", "11": "GuildPublicThread", "12": "GuildPrivateThread"}
_CLOCK = Clock()


def direct_messages(file: File) -> UserError:
    return UserError(f"{file.name} holds direct messages, which Myna never reads; export a server's channel.")


def read(file: File) -> Source | None:
    """The export, or None if the file is some other JSON object."""
    header = _header(file)
    if header is None:
        return None
    guild, channel = header
    kind = string(channel.get("type"))
    kind = _THREADS.get(kind, kind)
    if kind.startswith("Direct") or string(guild.get("id")) == "0":
        raise direct_messages(file)
    place = Message(string(channel.get("id")), "", "", channel_name=string(channel.get("name")))
    if kind.endswith("Thread"):
        place = place._replace(
            channel=string(channel.get("categoryId")),
            channel_name=string(channel.get("category")),
            thread=place.channel,
            private="Private" in kind,
        )
    if not place.channel:
        raise UserError(f"{file.name} does not say which channel it is from; export it again.")
    source = Source(file.name, file.title, "discord", has_ids=True, community=string(guild.get("id")))
    source.messages = source.convert(_items(file), partial(_message, place))
    return source


def _header(file: File) -> tuple[Record, Record] | None:
    stream = JsonStream(file)
    found = {}
    for key in stream.keys():  # noqa: SIM118
        if key == "messages":  # they come last, unless a tool has reordered the keys
            for _ in stream.items():
                pass
        elif isinstance(value := stream.value(), dict) and key in ("guild", "channel"):
            found[key] = value
            if len(found) == 2:
                return found["guild"], found["channel"]
    return None


def _items(file: File) -> Iterator[tuple[int, object]]:
    stream = JsonStream(file)
    for key in stream.keys():  # noqa: SIM118
        if key == "messages":
            yield from stream.items()
        else:
            stream.value()
    stream.finish()


def _message(place: Message, item: object) -> Message:
    fields = record(item)
    author = record(fields.get("author"))
    kind = string(fields.get("type", "default")).strip().lower()
    if kind not in _WRITTEN:
        raise Skip("system")
    if author.get("isBot"):
        raise Skip("bot")
    if DELETED_ACCOUNT.fullmatch(string(author.get("name"))):
        raise Skip("deleted account")
    if not (fields.get("id") and author.get("id")):
        raise BadRow("the message has no id or no author; export the channel again")
    mentions = fields.get("mentions")
    people = map(record, mentions if isinstance(mentions, list) else ())
    names = {string(person.get("id")): _name(person) for person in people}
    unknown = dict[str, str]().get
    avatar = string(author.get("avatarUrl"))
    return place._replace(
        author=string(author["id"]),
        name=_name(author),
        text=from_discord(string(fields.get("content")), names.get, unknown, unknown),
        time=_CLOCK.read(string(fields.get("timestamp"))),
        edited=_CLOCK.read(string(fields.get("timestampEdited"))),
        id=string(fields["id"]),
        reply_to=string(record(fields.get("reference")).get("messageId")) if kind in _REPLY else "",
        avatar=avatar if avatar.startswith("https://") else "",  # else a file beside the export
    )


def _name(person: Record) -> str:
    return string(person.get("nickname") or person.get("name"))
