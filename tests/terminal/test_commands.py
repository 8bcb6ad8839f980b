import io
import json
import shlex

import pytest

from bot.commands.context import Request
from bot.corpus.platform import Place
from bot.platforms.terminal.demo import SAMPLE
from bot.platforms.terminal.session import OPERATOR, TERMINAL_COMMANDS
from tests.town import lines


def test_the_demo_leaves_the_users_data_alone(myna, tmp_path):
    demo = myna("demo")
    assert demo.code == 0
    for part in ("invented", "Ada: ", "(start)", "Long-run share"):
        assert part in demo.output
    assert not list(tmp_path.iterdir())


def test_every_example_in_the_help_works(sample, tmp_path, monkeypatch):
    (tmp_path / "yoda.txt").write_text("\n".join(lines("force")))
    extra = {"privacy": ["--who", "Wren"], "train import": ["--file", "yoda.txt"], "train": ["--yes"]}
    extra["settings"] = ["--channel", "all"]
    monkeypatch.setattr("sys.stdin", io.StringIO())
    spell = Request(None, Place("local"), OPERATOR, shell=True).spell
    for name, command in sorted(TERMINAL_COMMANDS.items(), key=lambda item: item[0] == "train reset"):
        arguments = shlex.split(spell(command.example))[1:] + extra.get(name, extra.get(name.split()[0], []))
        outcome = sample(*arguments, "--seed", 1)
        assert outcome.code == 0 and outcome.output, (name, outcome.errors)


def test_a_seed_repeats_a_result_and_json_has_its_keys(sample):
    first, second = (
        sample("babble", "--who", "ADA", "--count", 20, "--seed", 3, "--json").json for _ in "12"
    )
    assert first == second and len({line["text"] for line in first["lines"]}) == 20
    assert {line["voice"] for line in first["lines"]} == {"Ada"}
    assert sum(sample("steady-state", "--json").json["distribution"].values()) == pytest.approx(1)
    walk = sample("walk", "--steps", 7, "--json").json
    assert (len(walk["states"]), len(walk["probabilities"])) == (8, 7)
    assert sample("walk", "--from", "otto", "--to", "bram", "--json").json["states"][-1] == "Bram"
    assert sample("stats", "--json").json["voices"] == 5
    assert next(iter(sample("whosaid", "a proper cup of tea, dear", "--json").json["voices"])) == "Ada"


def test_a_stock_phrase_is_not_in_every_other_line(sample):
    said = sample("babble", "--who", "Ada", "--count", 27, "--seed", 1, "--json").json["lines"]
    assert 1 <= sum("cup of tea" in line["text"] for line in said) <= 6


def test_the_probabilities_of_the_gomarkov_example(myna, learn):
    learn(Sam=["I am Sam", "I am an engineer", "I like coding"])
    assert myna("odds", "I", "--next", "am", "--json").json["next"] == {"am": pytest.approx(2 / 3)}
    assert myna("odds", "i AM", "--json").json["next"] == {"Sam": 0.5, "an": 0.5}
    assert myna("odds", "coding", "--json").json["next"] == {"(end)": 1}
    shares = myna("steady-state", "--chain", "words", "--json").json["distribution"]
    assert shares["(start)"] == shares["(end)"] == shares["I"] == pytest.approx(3 / 16)
    walk = myna("walk", "--chain", "words", "--from", "LIKE", "--steps", 4, "--json").json
    assert walk == {"states": ["like", "coding", "(end)", "(start)", "I"], "probabilities": [1, 1, 1, 1]}


def test_a_typed_matrix_needs_no_messages(myna, tmp_path):
    weather = ("--matrix", "0.7 0.6; 0.3 0.4", "--labels", "hot,cold", "--json")
    shares = myna("steady-state", *weather, "--chart", "weather.png").json["distribution"]
    assert shares == pytest.approx({"hot": 2 / 3, "cold": 1 / 3})
    assert (tmp_path / "weather.png").read_bytes().startswith(b"\x89PNG")
    assert myna("walk", *weather, "--from", "Cold", "--to", "hot").json["probabilities"][-1] == 0.6


def test_words_that_look_like_markers_are_ordinary_words(myna, learn):
    learn(Odd=["$top (end) $tart", "plain"])
    shares = myna("steady-state", "--chain", "words", "--json").json["distribution"]
    assert set(shares) == {"(start)", "(end)", "$top", "“(end)”", "$tart", "plain"}


def test_blends_take_part_in_lines_walks_and_conversations(myna, learn):
    learn(Big=lines("apples", 150), Small=lines("boats", 15), Third=lines("cactus"))
    shares = myna("steady-state", "--chain", "words", "--who", "big+small", "--json").json["distribution"]
    assert shares["apples"] == pytest.approx(shares["boats"], rel=0.1)
    talk = myna("converse", "--cast", "big+small,third", "--turns", 30, "--seed", 1, "--json").json["lines"]
    blended = " ".join(line["text"] for line in talk if line["voice"] == "Big + Small")
    assert "apples" in blended and "boats" in blended and "cactus" not in blended


def test_paragraphs_follow_the_texts_own_length(myna, tmp_path):
    said = [json.loads(line)["text"] for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
    words = {}
    for name, size in [("terse", 1), ("wordy", 4)]:
        text = "\n\n".join("\n".join(said[n : n + size]) for n in range(0, len(said), size))
        (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
        myna("import", f"{name}.txt")
        reply = myna("babble", "--who", name, "--paragraph", "--count", 60, "--seed", 1, "--json").json
        words[name] = sum(len(line["text"].split()) for line in reply["lines"])
    assert 2.5 < words["wordy"] / words["terse"] < 5


def test_names_are_told_apart(myna, tmp_path):
    people = [("1", "Sam"), ("2", "Sam"), ("3", "kit"), ("4", "Kit"), ("5", "C++, Jr")]
    rows = [{"author_id": id, "author": name, "text": f"word{id}"} for id, name in people]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)))
    myna("import", "chat.jsonl")
    for who, word in [("sam (2)", "word2"), ("Kit", "word4"), ("c++, jr", "word5"), ("<@3>", "word3")]:
        assert myna("odds", "--who", who, "--json").json["next"] == {word: 1}
    assert "Sam (1) or Sam (2)" in myna("odds", "--who", "Sam").errors
    assert "kit or Kit" in myna("odds", "--who", "KIT").errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("babble --who Adda", "try Ada"),
        ("babble --about xylophone", "used the word “xylophone”"),
        ("babble --count 10001", "from 1 to 10,000"),
        ("babble --min-words 9 --max-words 3", "min-words is more"),
        ("babble --unit syllables", "one of: words"),
        ("babble --community 123", "no community 123"),
        ("babble --seed -1", "whole number"),
        ("babbel", "babbel"),
        ("walk --matrix '1 0; 0 1' --labels a,b --to b", "did not get from “a” to “b”"),
        ("steady-state --matrix '0.5 0.5; 0.1 0.9'", "column"),
        ("steady-state --chart missing/chart.png", "cannot be written"),
        ("whosaid", "needs text"),
        ("import missing.jsonl", "missing.jsonl"),
        ("privacy leave", "--who"),
        ("train forget --channel attic", "no channel “attic”"),
        ("run", "No token"),
    ],
)
def test_a_mistake_gets_one_line_and_an_exit_code(sample, arguments, cause):
    outcome = sample(*shlex.split(arguments))
    assert (outcome.code, outcome.output) == (1, "")
    assert cause in outcome.errors and outcome.errors.count("\n") == 1


def test_little_data_says_how_much_is_known(myna, learn):
    assert "myna import" in myna("babble").errors
    learn(Quiet=["good morning all", "see you later"])
    outcome = myna("babble", "--who", "quiet")
    assert outcome.code == 1 and "2 messages (6 words)" in outcome.errors


def test_text_cannot_drive_the_terminal(myna, learn):
    learn(**{"Eve\x1b]0;owned\x07": lines("x\x1bcy"), "Bo": ["hi"]})
    for command in ("babble", "stats", "steady-state", "converse"):
        outcome = myna(command)
        assert outcome.code == 0 and "\x1b" not in outcome.output + outcome.errors


def test_the_prompt_takes_slash_commands_and_survives_mistakes(sample, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("/babel\n/babble who:Bram\n\n/quiz\n1\n/quit\n/stats\n"))
    outcome = sample("chat")
    assert "nearest is babble" in outcome.errors
    assert outcome.output.startswith("Bram: ") and "Scoreboard" in outcome.output
    assert "What Myna knows" not in outcome.output


def test_erasing_asks_first(sample, monkeypatch):
    for answer, voices in [("", 5), ("n\n", 5), ("y\n", 4)]:
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        assert sample("train", "forget", "--who", "Otto").code == (voices == 5)
        assert sample("stats", "--json").json["voices"] == voices


def test_an_export_imports_again_and_leaving_outlasts_an_import(myna, learn, tmp_path, monkeypatch):
    said = {"Ann": ["same", "same", "other"], "Ben": ["hello"]}
    assert learn(**said)["stored"] == 4
    (tmp_path / "ann.jsonl").write_text(myna("privacy", "export", "--who", "ann").output)
    assert myna("import", "ann.jsonl", "--json").json["stored"] == 0
    myna("privacy", "leave", "--who", "ann")
    assert learn(**said) == {
        "read": 4,
        "stored": 0,
        "problems": [],
        "skipped": {"already known": 1, "author has left": 3},
    }
    monkeypatch.setenv("MYNA_DATA_DIR", str(tmp_path / "other"))
    assert myna("import", "ann.jsonl", "--json").json["stored"] == 3


def test_one_bad_file_does_not_lose_the_others(myna, tmp_path):
    (tmp_path / "bad.bin").write_bytes(b"\0\1\2" * 100)
    (tmp_path / "good.txt").write_text("a line\nanother line\n")
    outcome = myna("import", "bad.bin", "good.txt", "--json")
    assert outcome.code == 1 and "bad.bin" in outcome.errors
    assert (
        json.loads(outcome.output)["stored"] == myna("stats", "--who", "good", "--json").json["messages"] == 2
    )
