"""DiscordChatExporter's CSV, which has no message ids, no types and no mark for bots."""

import re

from bot.importers.discord_json import DELETED_ACCOUNT, direct_messages
from bot.importers.source import BadRow, Skip, Source, identifier, string
from bot.importers.table import Table
from bot.markup.discord import from_discord
from bot.message import Message

COLUMNS = {"author", "date", "content"}
_CHANNEL_IN_NAME = re.compile(r"(?:.* - )?(.*) \[(\d+)\]")  # Server - Category - name [id]
# The sentences that the exporter writes for events.
_SYSTEM = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Started a call( that lasted .*)?\."
    r"|(Added|Removed) a recipient\.|Left the group\.|Changed the channel (icon\.|name\.|name: .*)"
)


def read(table: Table) -> Source:
    file = table.file
    if file.title.startswith("Direct Messages - "):
        raise direct_messages(file)
    named = _CHANNEL_IN_NAME.match(file.title)
    channel_name, channel = named.groups() if named else ("", re.sub(r" \[part \d+\]", "", file.title))
    clock = table.clock(lambda cells: cells.get("date", ""))
    unknown = dict[str, str]().get

    def to_message(cells: dict[str, str]) -> Message:
        if not cells.keys() >= COLUMNS:
            raise BadRow("the row is cut short; correct or remove it")
        name = re.sub(r"#\d{4}$", "", tag := string(cells["author"]))
        text = string(cells["content"])
        if _SYSTEM.fullmatch(text):
            raise Skip("system")
        if DELETED_ACCOUNT.fullmatch(name):
            raise Skip("deleted account")
        try:
            author = identifier(cells.get("authorid")) or tag  # the oldest files have no ids
        except BadRow:
            author = tag  # the name tells people apart where a spreadsheet has spoiled the id
        if not author:
            raise Skip("no author")
        text = from_discord(text, unknown, unknown, unknown)
        return Message(channel, author, text, clock.read(cells["date"]), name=name, channel_name=channel_name)

    source = Source(file.name, file.title, "discord")
    source.messages = table.messages(source, to_message)
    return source
