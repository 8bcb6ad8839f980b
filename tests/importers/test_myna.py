import gzip
from collections import Counter
from importlib.resources import files

import pytest

from bot.importers.limits import PROBLEM_LIMIT
from bot.message import Message
from tests.importers.support import NOON, json_lines, read_all

ROW = {"channel": "kitchen", "author": "Zoë", "time": "2024-01-31T12:00:00Z", "text": 'tea, "now"\nplease'}
MESSAGE = Message("kitchen", "Zoë", 'tea, "now"\nplease', NOON)
CSV = 'channel,author,time,text\nkitchen,Zoë,2024-01-31 12:00,"tea, ""now""\nplease"\n'


@pytest.mark.parametrize(
    "content",
    [
        json_lines(ROW),
        "\ufeff\r\n" + json_lines(ROW).replace("\n", "\r\n\r\n"),
        json_lines({key.title(): value for key, value in ROW.items()} | {"extra": [1], "id": None}),
        gzip.compress(json_lines(ROW).encode()),
        [ROW],
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", ";").replace("tea;", "tea,"),
        CSV.replace(",", "\t").replace("tea\t", "tea,"),
        "sep=,\nOur chat,,,\n,,,\n" + CSV + ",,,\n\n",
        CSV.replace("channel,author,time,text", 'Channel, AUTHOR, Timestamp, "Text"'),
        CSV + "\ufeffchannel,author,time,text\n",
    ],
)
def test_every_way_of_saving_gives_the_same_message(load, content):
    result = load("chat", content)
    assert (result.messages, result.error, result.source.problems) == ([MESSAGE], "", [])
    assert (result.source.origin, result.source.has_ids) == ("myna", False)


def test_only_json_has_ids(load):
    as_json = load("a.jsonl", json_lines(ROW | {"id": 2**70, "reply_to": 3.0}))
    as_csv = load("a.csv", "id,Reply To,author,text\n4,3.0,Ada,yes\n")
    assert (as_json.source.has_ids, as_csv.source.has_ids) == (True, False)
    assert [(m.id, m.reply_to) for m in as_json.messages + as_csv.messages] == [(str(2**70), "3"), ("4", "3")]


def test_repeats_are_separate_messages(load):
    assert load("a.jsonl", json_lines(ROW, ROW)).messages == [MESSAGE, MESSAGE]


def test_bad_lines_are_reported_and_the_rest_are_kept(load):
    rows = [{"text": "nobody"}, ROW | {"text": " "}, ROW | {"author": ""}, ROW | {"time": "soon"}, [1], ROW]
    result = load("a.txt", "{broken\n" + json_lines(*rows) + '{"author": "Ada", "te')
    assert result.messages == [MESSAGE]
    assert result.source.skipped == {"unreadable": 5, "empty": 1, "no author": 1}
    assert [problem.split(", line ")[1][0] for problem in result.source.problems] == list("12568")


def test_the_list_of_problems_is_bounded(load):
    source = load("a.jsonl", "oops\n" * 100).source
    assert (len(source.problems), source.skipped["unreadable"]) == (PROBLEM_LIMIT, 100)


def test_half_an_emoji_is_replaced(load):
    assert load("a.jsonl", json_lines(ROW | {"text": "cut \ud83d"})).texts == ["cut \ufffd"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"1,Ada,tea, please", "more cells"),
        (b'1,Ada,"tea" please', "quotation mark"),
        (b"1,Ada,caf\xe9", "not UTF-8"),
        (b"4.1E+17,Ada,tea", "rounded"),
        (b"1,Ada", "'text' field is missing"),
    ],
)
def test_a_bad_csv_row_is_named(load, row, cause):
    result = load("a.csv", b'id,author,text\n0,Bram,"two\nlines"\n' + row + b"\n2,Bram,after\n")
    [problem] = result.source.problems
    assert "line 4" in problem
    assert cause in problem
    assert result.texts == ["two\nlines", "after"]


def test_a_cut_off_csv_keeps_its_whole_rows(load):
    result = load("a.csv", 'author,text\nAda,whole\nBram,"half of')
    assert result.texts == ["whole"]
    assert "line 3: the file is cut off" in result.error


@pytest.mark.parametrize(
    "spelling",
    [
        *["2024-01-31T13:00:00.0000000+01:00", "2024/01/31 12:00", "20240131120000", "31-Jan-24 12:00 PM"],
        *["31/01/2024 12:00", "1/31/24 12:00 PM", "31.01.2024 12:00", "January 31, 2024 7:00 AM EST"],
        *["Wed Jan 31 2024 14:00:00 GMT+0200 (Eastern European)", "Wed, 31 Jan 2024 12:00:00 GMT"],
        *["1706702400", "1706702400.0", "1706702400000", "1706702400000000", "45322.5"],
    ],
)
def test_dates(load, spelling):
    assert load("a.csv", f"author;time;text\nAda;{spelling};hi\n").messages[0].time == NOON


def dated(*dates):
    return "author,time,text\n" + "".join(f"Ada,{date} 12:00,hi\n" for date in dates)


@pytest.mark.parametrize(
    "dates", [("01/02/2024", "13/02/2024"), ("02/01/2024", "02/13/2024"), ("01.02.2024",)]
)
def test_the_file_settles_the_order_of_day_and_month(load, dates):
    assert load("a.csv", dated(*dates)).messages[0].time == NOON + 86_400 * 10**6


@pytest.mark.parametrize("others", [(), ("13/02/2024", "02/13/2024")])
def test_an_ambiguous_date_is_never_guessed(load, others):
    result = load("a.csv", dated("01/01/2024", "01/02/2024", *others))
    assert len(result.messages) == 1
    assert "line 3: '01/02/2024 12:00' could have the day or the month first" in result.error
    assert "year first" in result.error


def test_the_bundled_sample_is_clean():
    [sample] = read_all(files("bot") / "sample.jsonl")
    assert (sample.error, sample.source.skipped) == ("", {})
    shares = Counter(message.author for message in sample.messages)
    assert shares.keys() == {"Ada", "Bram", "Cleo", "Otto", "Wren"}
    assert min(shares.values()) > 50


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_the_date_and_the_time_in_two_columns(load, name):
    result = load(name, "Our chat\nTime;Date;Author;Text\n12:00;01/02/2024;Ada;ho\n12:00;31/01/2024;Ada;hi\n")
    assert [message.time for message in result.messages] == [NOON + 86_400 * 10**6, NOON]
