"""The training file of the markov-discord bot: an array of texts with no authors."""

from bot.importers.files import File
from bot.importers.json_stream import array
from bot.importers.source import Source, record, string
from bot.importers.text import paragraph_id
from bot.markup.discord import from_discord
from bot.message import Message


def read(file: File) -> Source:
    source = Source(file.name, file.title)
    unknown = dict[str, str]().get

    def to_message(row: tuple[int, object]) -> Message:
        number, item = row
        text = from_discord(string(record(item).get("message")), unknown, unknown, unknown)
        return Message("", "", text, thread=paragraph_id(source.title, number, text))

    rows = ((line, (number, item)) for number, (line, item) in enumerate(array(file)))
    source.messages = source.convert(rows, to_message)
    return source
