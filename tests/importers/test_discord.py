import json

import pytest

from bot.message import Message
from tests.importers.support import NOON, discord_export, discord_message

HELLO = Message("20", "7", "hello", NOON + 500_000, "100", name="Ada", channel_name="kitchen")


def test_a_channel(load):
    reply = discord_message(
        101,
        "<@8> <@9> <:tea:5>",
        type="Reply",
        reference={"messageId": "100"},
        mentions=[{"id": "8", "name": "bram"}],
        timestampEdited="2024-01-31T12:00:09+00:00",
    )
    source, messages, error = load("export", discord_export(discord_message(100, "hello"), reply))
    assert (source.origin, source.has_ids, source.community, error) == ("discord", True, "1", "")
    assert messages == [
        HELLO,
        HELLO._replace(id="101", text="@bram @someone <:tea:5>", reply_to="100", edited=NOON + 9_000_000),
    ]


@pytest.mark.parametrize(
    ("kind", "private"), [("GuildPublicThread", False), ("GuildPrivateThread", True), ("12", True)]
)
def test_a_thread_belongs_to_its_parent(load, kind, private):
    result = load("a.json", discord_export(discord_message(100, "hello"), type=kind))
    assert result.messages == [
        HELLO._replace(channel="10", channel_name="Rooms", thread="20", private=private)
    ]


def test_only_people_are_read(load):
    export = discord_export(
        discord_message(1, "Pinned a message.", type="ChannelPinnedMessage"),
        discord_message(2, "starter", type="21"),
        discord_message(3, "beep", author={"id": "8", "name": "builds", "isBot": True}),
        discord_message(4, "boo", author={"id": "9", "name": "Deleted User"}),
        discord_message(5, "", forwardedMessage={"content": "someone else's"}),
        discord_message(6, "odd", author="Ada"),
        discord_message(100, "hello"),
    )
    result = load("a.json", export)
    assert result.messages == [HELLO]
    assert result.source.skipped == {"system": 2, "bot": 1, "deleted account": 1, "empty": 1, "unreadable": 1}


@pytest.mark.parametrize("kind", ["DirectTextChat", "DirectGroupTextChat"])
def test_direct_messages_are_refused(load, kind):
    result = load("a.json", discord_export(discord_message(1, "psst"), type=kind))
    assert result.messages == []
    assert "direct messages" in result.error


def test_layout_and_key_order_do_not_matter(load):
    export = discord_export(*[discord_message(100, "hello")] * 2000)
    assert load("a.json", json.dumps(dict(reversed(export.items())))).messages == [HELLO] * 2000


def test_a_cut_off_export_keeps_its_whole_messages_and_names_the_line(load):
    text = json.dumps(discord_export(*(discord_message(n, f"line {n}") for n in range(1, 1000))), indent=2)
    text = text[: text.index("line 900") + 3]
    result = load("a.json", text)
    assert result.texts == [f"line {n}" for n in range(1, 900)]
    assert f"line {len(text.splitlines())}: the JSON is cut off" in result.error


def test_an_export_that_ends_in_zeros_keeps_its_whole_messages(load):
    text = json.dumps(discord_export(discord_message(100, "hello"), discord_message(101, "lost")))
    result = load("a.json", text[: text.index("lost")] + "\0" * 4096)
    assert result.messages == [HELLO]
    assert "cut off" in result.error


def test_a_second_export_in_the_same_file_is_not_dropped_silently(load):
    result = load("a.json", json.dumps(discord_export(discord_message(100, "hello"))) * 2)
    assert result.messages == [HELLO]
    assert "more text follows" in result.error


@pytest.mark.parametrize(
    ("header", "row", "author"),
    [
        ("Author;Date;Content;Attachments;", '"ada#0001";"31-Jan-24 12:00 PM";"{}";"";', "ada#0001"),
        (
            "AuthorID;Author;Date;Content;Attachments;Reactions;",
            '"7";"ada";"1/31/2024 12:00 PM";"{}";;;',
            "7",
        ),
        ("AuthorID,Author,Date,Content,Attachments,Reactions", '7,ada,2024-01-31T12:00:00Z,"{}",,', "7"),
        ("AuthorID,Author,Date,Content,Attachments,Reactions", '4E+17,ada,2024-01-31 12:00,"{}",,', "ada"),
    ],
)
def test_csv(load, header, row, author):
    rows = [row.format("two\nlines"), row.format("Joined the server."), row.format("")]
    rows.append(row.format("boo").replace("ada", "Deleted User"))
    source, messages, _ = load("House - Rooms - kitchen [20] [part 2].csv", "\n".join([header, *rows]))
    assert messages == [Message("20", author, "two\nlines", NOON, name="ada", channel_name="kitchen")]
    assert (source.origin, source.has_ids) == ("discord", False)
    assert source.skipped == {"system": 1, "empty": 1, "deleted account": 1}


def test_direct_messages_in_csv_are_refused(load):
    result = load("Direct Messages - Private - ada [5].csv", "Author,Date,Content\nada,,psst\n")
    assert result.messages == []
    assert "direct messages" in result.error


def test_markov_discord_is_a_persona(load):
    items = [{"message": "hi <@1>", "attachments": ["https://example.org"]}, {"message": ""}]
    source, messages, _ = load("old bot.json", [*items, {"message": "again"}, {"message": "again"}])
    assert (source.title, source.origin, source.skipped) == ("old bot", "text", {"empty": 1})
    assert [(m.author, m.text) for m in messages] == [("", "hi @someone"), ("", "again"), ("", "again")]
    assert len({message.thread for message in messages}) == 3
