"""Telling a file's format from its content."""

import re

from bot.errors import UserError
from bot.importers import discord_csv, discord_json, markov_discord, myna, text
from bot.importers.files import File
from bot.importers.json_stream import array
from bot.importers.source import Source
from bot.importers.table import Table, column_name

_NOT_TEXT = re.compile("[\0-\x08\udc80-\udcff]")
_OBJECT = r'\{\s*("[^"]*+"?\s*(:|$)|\}\s*([,\]]|$))'
_JSON = re.compile(rf'\s*({_OBJECT}|\[\s*({_OBJECT}|\]\s*$|"[^"]*"\s*,\s*"|\[\s*["\[{{]))')
_TAR = re.compile(".{0,256}\0ustar[\0 ]", re.DOTALL)
_DOCUMENT = re.compile(r"\s*(<!doctype html|<html|<\?xml|%PDF-|\{\\rtf)", re.IGNORECASE)
_PERSON = re.compile("author|user|name|sender|from|speaker|nick", re.IGNORECASE)
_DISCORD_TEXT = re.compile(r"={20,}\nGuild: ")


def source_of(file: File, prose: bool) -> Source:
    """The reader for a file. Its suffix only ever stops a broken export from passing as plain text."""
    head = file.head()
    if not head.strip():
        return text.read(file, prose)
    if _TAR.match(head):
        raise UserError(f"{file.name} is a tar archive; unpack it and import the folder.")
    written = head.rstrip("\0") or head  # a crash can leave zeros in place of a file's end
    if len(_NOT_TEXT.findall(written)) > 2 + len(written) // 10:
        raise UserError(
            f"{file.name} is not UTF-8 text; save it as UTF-8, or import an export in JSON or CSV."
        )
    if _DOCUMENT.match(head) or _DISCORD_TEXT.match(head):
        raise UserError(f"{file.name} is laid out for reading; export it as JSON, or save it as plain text.")
    is_json = _JSON.match(head)
    if is_json and head.lstrip().startswith("["):
        return _array(file)
    if myna.leading_records(head) or file.suffix in (".jsonl", ".ndjson"):
        return myna.read_lines(file, head)
    if is_json:
        if source := discord_json.read(file):
            return source
        raise _unknown_json(file)
    if table := Table.find(file, head, myna.COLUMNS):
        return myna.read_table(table)
    if table := Table.find(file, head, discord_csv.COLUMNS):
        return discord_csv.read(table)
    if file.suffix == ".json":
        raise _unknown_json(file)
    if file.suffix in (".csv", ".tsv"):
        raise UserError(f"{file.name} has no header with the columns author and text; add one as line 1.")
    return text.read(file, prose)


def _array(file: File) -> Source:
    _, first = next(array(file), (1, {"message": ""}))
    if isinstance(first, dict):
        if "ts" in first:
            raise UserError(f"{file.name} is one day of a Slack export; import the whole zip or folder.")
        if set(map(column_name, first)) >= myna.COLUMNS:
            return myna.read_array(file, first)
        # With a name beside each text, these would be people's messages and not a persona's.
        if first.keys() & {"message", "attachments"} and not any(map(_PERSON.search, first)):
            return markov_discord.read(file)
    raise _unknown_json(file)


def _unknown_json(file: File) -> UserError:
    return UserError(
        f"{file.name} is not JSON that Myna knows; give it a Discord or Slack export, "
        "or one object a line with author and text."
    )
