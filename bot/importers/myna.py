"""Myna's own format, as JSON Lines, a JSON array or CSV."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta

import orjson

from bot.importers.files import File
from bot.importers.json_stream import array
from bot.importers.source import BadRow, Record, Row, Skip, Source, identifier, record, string
from bot.importers.table import Table, column_name
from bot.importers.times import EPOCH, Clock
from bot.message import Message

COLUMNS = {"author", "text"}
_IDS = {"id", "thread", "reply_to", "author_id", "channel_id"}
_FIELDS = COLUMNS | _IDS | {"channel", "time", "edited", "private", "avatar"}
_FIELD_OF = {column_name(name): name for name in (*_FIELDS, "date")} | {"timestamp": "time"}
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")


def to_json_line(message: Message) -> bytes:
    """One line of JSON Lines, with its ending, that reads back as the same message."""
    optional = {
        "author_id": message.name and message.author,
        "channel": message.channel_name or message.channel,
        "channel_id": message.channel_name and message.channel,
        "time": message.time and EPOCH + timedelta(microseconds=message.time),
        "id": message.id,
        "thread": message.thread,
        "reply_to": message.reply_to,
        "edited": message.edited and EPOCH + timedelta(microseconds=message.edited),
        "private": message.private,
        "avatar": message.avatar,
    }
    fields = {"author": message.name or message.author, "text": message.text}
    return orjson.dumps(
        fields | {key: value for key, value in optional.items() if value},
        option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE,
    )


def leading_records(head: str) -> list[Record]:
    """The records among a file's first lines, if it is JSON Lines."""
    lines = list(filter(None, map(str.strip, head.split("\n")[:50])))
    objects = [line for line in lines if line.startswith("{")]
    if 2 * len(objects) < len(lines):  # a text that quotes some JSON
        return []
    return [fields for fields in _readable(objects, _decode) if "text" in fields]


def read_lines(file: File, head: str) -> Source:
    has_ids = any(fields.get("id") for fields in leading_records(head))
    source = Source(file.name, file.title, "myna", has_ids)
    clock = Clock(lambda: (fields.get("time", "") for fields in _readable(file.lines(), _decode)))
    rows = (row for row in enumerate(file.lines(), 1) if row[1].strip())
    source.messages = source.convert(rows, lambda line: _message(_decode(line), clock))
    return source


def read_array(file: File, first: Record) -> Source:
    source = Source(file.name, file.title, "myna", has_ids="id" in map(column_name, first))
    clock = Clock(
        lambda: (fields.get("time", "") for fields in _readable(array(file), lambda row: _tidy(row[1])))
    )
    source.messages = source.convert(array(file), lambda item: _message(_tidy(item), clock))
    return source


def read_table(table: Table) -> Source:
    source = Source(table.file.name, table.file.title, "myna")
    clock = table.clock(lambda cells: _tidy(cells).get("time", ""))
    source.messages = table.messages(source, lambda cells: _message(_tidy(cells), clock))
    return source


def _readable(rows: Iterable[Row], decode: Callable[[Row], Record]) -> Iterator[Record]:
    for row in rows:
        with suppress(BadRow):
            yield decode(row)


def _decode(line: str) -> Record:
    """A line's fields, each a string under its proper name."""
    try:
        fields: Record = orjson.loads(line)
        "".join(fields.values())  # the quickest check that every value is a string
        if fields.keys() <= _FIELDS:
            return fields
    except (orjson.JSONDecodeError, AttributeError, TypeError):
        pass
    try:
        # Unlike orjson, json takes half an emoji, and keeps every digit of a long number.
        return _tidy(json.loads(line.strip("\ufeff, "), strict=False, parse_float=str))
    except (ValueError, RecursionError):
        raise BadRow("the line is cut off or is not JSON; correct or remove it") from None


def _tidy(item: object) -> Record:
    fields = {}
    for key, value in record(item).items():
        name = key if key in _FIELDS else _FIELD_OF.get(column_name(key))
        if name and (name not in fields or name == column_name(key)):
            fields[name] = identifier(value) if name in _IDS else string(value)
    date, time = fields.pop("date", ""), fields.get("time", "")
    if date and (not time or _TIME_OF_DAY.match(time)):  # a spreadsheet often has a column for each
        fields["time"] = f"{date} {time}".strip()
    return fields


def _message(fields: Record, clock: Clock) -> Message:
    get = fields.get
    try:
        author, text = fields["author"], fields["text"]
    except KeyError as missing:
        raise BadRow(f"the {missing} field is missing; each message needs an author and a text") from None
    channel, thread = get("channel", ""), get("thread", "")
    author_id, channel_id = get("author_id"), get("channel_id")
    if not (author.strip() or author_id) and (
        channel or not thread
    ):  # a persona's line has only its paragraph
        raise Skip("no author")
    return Message(
        channel_id or channel,
        author_id or author,
        text,
        clock.read(get("time", "")),
        get("id", ""),
        thread,
        get("reply_to", ""),
        author if author_id else "",
        channel if channel_id else "",
        clock.read(fields["edited"]) if "edited" in fields else 0,
        "private" in fields and fields["private"].lower() not in ("", "false", "no", "0"),
        get("avatar", ""),
    )
