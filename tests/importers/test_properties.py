import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.importers import to_json_line
from bot.message import Message
from tests.importers import support
from tests.importers.support import discord_export, discord_message, encoded, slack_message, zipped

seeded = settings(
    derandomize=True,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)

WORDS = st.text(min_size=1).filter(str.strip)
IDS = st.from_regex(r"[A-Z]?[1-9][0-9]{0,18}(\.[0-9]{6})?", fullmatch=True)
TIMES = st.integers(0, 2**52)
PEOPLE = st.builds(
    Message,
    **dict.fromkeys(["channel", "author", "id", "thread", "reply_to"], IDS),
    **dict.fromkeys(["name", "channel_name", "avatar"], st.text()),
    text=WORDS,
    time=TIMES,
    edited=TIMES,
    private=st.booleans(),
)
PERSONAS = WORDS.map(lambda text: Message("", "", text, thread="12"))
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("a1/:.-+ <@>\ud83d\udc80"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "ts", "name"]), inner),
    max_leaves=4,
)

ROW = {"author": "Zoë", "text": "tea", "time": "2024-01-31T12:00:00Z", "id": "1", "private": True}
DISCORD = discord_message(1, "tea <@7>", type="Reply", reference={"messageId": "1"}, mentions=[{"id": "7"}])
SLACK = slack_message("tea <@U1>", edited={"ts": "1.0"}, user_profile={}, subtype=None)
FILES = {
    "a.jsonl": support.json_lines(ROW, ROW).encode(),
    "a.csv": b'author,time,text\nAda,31/01/2024 12:00,"a, ""b"""\nBram,01/02/2024 1:00 PM,c\n',
    "discord.csv": b'AuthorID;Author;Date;Content\n"7";"ada#0001";"31-Jan-24 12:00 PM";"tea"\n',
    "discord.json": encoded(discord_export(DISCORD, DISCORD)),
    "markov.json": encoded([{"message": "tea"}, {"message": "cake"}]),
    "slack.zip": zipped(support.slack_export(SLACK)),
    "a.txt.gz": gzip.compress("Tea, Zoë?\n\nYes.\n".encode(), mtime=0),
}


def assert_sound(results):
    assert results
    for result in results:
        " ".join([result.error, *result.source.problems]).encode()
        for message in result.messages:
            assert message.text.strip()
            assert json.loads(to_json_line(message))["text"] == message.text


@seeded
@given(st.lists(PEOPLE | PERSONAS, max_size=3))
def test_an_export_reads_back_as_the_same_messages(load, messages):
    assert load("mine.jsonl", b"".join(map(to_json_line, messages))).messages == messages


@pytest.mark.parametrize("name", FILES)
@seeded
@given(data=st.data())
def test_damaged_bytes_give_sound_messages_or_a_clear_error(tmp_path, name, data):
    at = data.draw(st.integers(0, len(FILES[name])))
    patch = data.draw(st.binary(max_size=3) | st.text('"{}[],;\\\n09', max_size=3).map(str.encode))
    damaged = FILES[name][:at] + patch + FILES[name][at + data.draw(st.sampled_from([0, len(patch), 9999])) :]
    assert_sound(support.read_all(support.write(tmp_path, {name: damaged}) / name))


@seeded
@given(st.data())
def test_any_value_in_any_field_gives_sound_messages_or_a_clear_error(tmp_path, data):
    def spoiled(fields):
        return fields | {data.draw(st.sampled_from(sorted(fields))): data.draw(ANY_JSON)}

    slack = support.slack_export(spoiled(SLACK))
    slack["users.json"][0] = spoiled(slack["users.json"][0])
    files = {
        "a.jsonl": support.json_lines(spoiled(ROW)),
        "discord.json": discord_export(spoiled(DISCORD)),
        "header.json": spoiled(discord_export(DISCORD)),
        "slack.zip": zipped(slack),
    }
    assert_sound(support.read_all(support.write(tmp_path, files)))


@seeded
@given(st.lists(st.sampled_from([*" \n.!?\"'()。é…", "Mr.", "Tea", "寿司", "👩‍🎨"])).map("".join))
def test_prose_loses_nothing_but_spacing(load, text):
    assert "".join("".join(load("a.txt", text, prose=True).texts).split()) == "".join(text.split())
