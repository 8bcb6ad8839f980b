import json

import pytest

from bot.message import Message
from tests.importers.support import NOON, read_all, slack_export, slack_message, write, zipped

TS = "1706702400.000100"
HELLO = Message("C1", "U1", "hello", NOON + 100, TS, name="Ada", channel_name="kitchen")


def test_threads_edits_and_markup(load):
    reply = slack_message(
        "<@U1> &lt;3 <#C1>", "1706702401.999999", thread_ts=TS, edited={"ts": "1706702402.0"}
    )
    source, messages, _ = load("a.zip", zipped(slack_export(reply, slack_message("hello", thread_ts=TS))))
    assert (source.origin, source.has_ids, source.community) == ("slack", True, "T1")
    assert messages == [
        HELLO,
        HELLO._replace(
            text="@Ada <3 #kitchen", id=reply["ts"], time=NOON + 1_999_999, thread=TS, edited=NOON + 2_000_000
        ),
    ]


def test_only_people_are_read(load):
    export = slack_export(
        slack_message("joined", subtype="channel_join"),
        slack_message("old text", subtype="message_changed"),
        slack_message("beep", bot_id="B1"),
        slack_message("beep", user="U2"),
        slack_message("reminder", user="USLACKBOT"),
        slack_message("boo", user="U3"),
        slack_message(""),
        slack_message("kept", bot_id=None, subtype="thread_broadcast"),
        slack_message("a guest", user="U9", user_profile={"display_name": "Wren"}),
    )
    result = load("a.zip", zipped(export))
    assert [(m.name, m.text) for m in result.messages] == [("Ada", "kept"), ("Wren", "a guest")]
    assert result.source.skipped == {"system": 2, "bot": 3, "deleted account": 1, "empty": 1}


def test_private_channels_are_read_and_direct_messages_are_not(load):
    export = slack_export(slack_message("see <#G1|staff>")) | {
        "groups.json": [{"id": "G1", "name": "staff"}, {"id": "G2", "name": "mpdm-a--b-1"}],
        "dms.json": [{"id": "D1"}],
        "staff/2024-01-31.json": [slack_message("private")],
        "mpdm-a--b-1/2024-01-31.json": [slack_message("psst")],
        "D1/2024-01-31.json": [slack_message("psst")],
    }
    result = load("a.zip", zipped(export))
    assert [(m.channel, m.text) for m in result.messages] == [("C1", "see #channel"), ("G1", "private")]


@pytest.mark.parametrize("packing", ["folder", "zip", "zip in zip"])
def test_a_top_folder_and_clutter_change_nothing(tmp_path, packing):
    export = slack_export(slack_message("hello")) | {"integration_logs.json": [{}], "notes.txt": "mine"}
    files = {f"Team export/{name}": content for name, content in export.items()}
    files["__MACOSX/Team export/._users.json"] = b"\0\5\x16\7"
    for _ in range(packing.count("zip")):
        files = {"a.zip": zipped(files)}
    [result] = read_all(write(tmp_path, files))
    assert (result.messages, result.error) == ([HELLO], "")


def test_enterprise_grid(load):
    export = slack_export(slack_message("hello"))
    files = {"org_users.json": export.pop("users.json"), "D1/2024-01-31.json": [slack_message("psst")]}
    files |= {f"teams/house/{name}": content for name, content in export.items()}
    assert load("a.zip", zipped(files)).messages == [HELLO]


def test_a_channel_name_without_the_utf8_flag(load):
    export = slack_export() | {"channels.json": [{"id": "C1", "name": "café"}]}
    export["cafXX/2024-01-31.json"] = [slack_message("hello")]
    assert load("a.zip", zipped(export).replace(b"cafXX", "café".encode())).texts == ["hello"]


def test_a_broken_day_does_not_lose_the_others(load):
    broken = json.dumps([slack_message("whole"), slack_message("half")])[:-9]
    result = load("a.zip", zipped(slack_export(slack_message("next")) | {"kitchen/2024-01-30.json": broken}))
    assert result.texts == ["whole", "next"]
    [problem] = result.source.problems
    assert "kitchen/2024-01-30.json, line 1" in problem


def test_a_day_alone_is_refused(load):
    assert "import the whole zip or folder" in load("2024-01-31.json", [slack_message("psst")]).error
