"""Small exports, and a way to read one to its end."""

import io
import json
import zipfile
from typing import NamedTuple

from bot.errors import UserError
from bot.importers import Source, read
from bot.message import Message

NOON = 1_706_702_400_000_000  # 2024-01-31 12:00 UTC


class Result(NamedTuple):
    source: Source
    messages: list[Message]
    error: str

    @property
    def texts(self):
        return [message.text for message in self.messages]


def drain(source):
    messages = []
    try:
        messages.extend(source.messages)
    except UserError as error:
        return Result(source, messages, str(error))
    return Result(source, messages, "")


def read_all(*paths, **options):
    return [drain(source) for source in read(paths, **options)]


def encoded(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encoded(content))
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), encoded(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def discord_message(number, content, **fields):
    return {
        "id": str(number),
        "type": "Default",
        "timestamp": "2024-01-31T13:00:00.5+01:00",
        "timestampEdited": None,
        "content": content,
        "author": {"id": "7", "name": "ada", "nickname": "Ada", "isBot": False},
    } | fields


def discord_export(*messages, **channel):
    return {
        "guild": {"id": "1", "name": "House"},
        "channel": {"id": "20", "type": "GuildTextChat", "categoryId": "10", "category": "Rooms"}
        | {"name": "kitchen"}
        | channel,
        "messages": messages,
        "messageCount": len(messages),
    }


def slack_message(text, ts="1706702400.000100", user="U1", **fields):
    return {"type": "message", "user": user, "text": text, "ts": ts} | fields


def slack_export(*messages):
    return {
        "users.json": [
            {"id": "U1", "team_id": "T1", "name": "ada", "profile": {"display_name": "", "real_name": "Ada"}},
            {"id": "U2", "team_id": "T1", "name": "builds", "is_bot": True},
            {"id": "U3", "team_id": "T2", "name": "gone", "deleted": True},
        ],
        "channels.json": [{"id": "C1", "name": "kitchen"}],
        "kitchen/2024-01-31.json": messages,
    }
