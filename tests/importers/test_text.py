from itertools import groupby

import pytest


def paragraphs(result):
    return [[m.text for m in messages] for _, messages in groupby(result.messages, lambda m: m.thread)]


def test_lines_and_paragraphs(load):
    result = load("St. Yoda.txt", "\ufeffone\r\none\r\n \r\n\r\none\u2028more\0\r\n")
    assert paragraphs(result) == [["one", "one"], ["one\u2028more\0"]]
    assert (result.source.title, result.source.origin, result.source.skipped) == ("St. Yoda", "text", {})
    assert all(m.thread.isdigit() and m.author == m.channel == "" for m in result.messages)


def test_paragraph_ids_are_stable_and_differ_between_files(load):
    first, grown, other = load("a.txt", "one"), load("a.txt", "one\ntwo"), load("b.txt", "one")
    assert first.messages[0] == grown.messages[0] != other.messages[0]


def test_prose_is_split_into_sentences(load):
    result = load(
        "a.txt", "Dr. Ada poured the\ntea. Bram did not!\n\n今日は寿司を\n食べた。はい。", prose=True
    )
    assert paragraphs(result) == [
        ["Dr. Ada poured the tea.", "Bram did not!"],
        ["今日は寿司を食べた。", "はい。"],
    ]


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_book_without_blank_lines(load, gap):
    sentences = [f"The goose took {n} sandwiches." for n in range(5000)]
    assert paragraphs(load("a.txt", gap.join(sentences), prose=True)) == [sentences]


@pytest.mark.parametrize(
    "text",
    [
        "[Enter Hamlet]",
        "{sighs} Well.",
        "[1] A note",
        "Dear author, hello",
        '["Tea", she said]',
        '{"tea"} is a set',
        "{} is empty",
        'You send it\n{"text": "hello"}\nand it answers',
        "Three things matter\nreader, author, text\nand nothing else\nat all",
    ],
)
def test_text_that_only_resembles_data(load, text):
    assert load("a.txt", text).texts == text.splitlines()


def test_a_line_that_is_not_utf8_is_reported(load):
    result = load("a.txt", b"tea\ncaf\xe9\ncake")
    assert result.texts == ["tea", "cake"]
    assert "line 2: the text is not UTF-8" in result.source.problems[0]


def test_prose_is_never_cut_inside_a_word(load):
    sentences = ["It's late.", "'Tis so.", "What?--a goose.", "He spoke.", '"Come back and stay.']
    assert load("a.txt", " ".join(sentences), prose=True).texts == sentences


@pytest.mark.parametrize(
    ("name", "title"), [("Yoda.TXT.GZ", "Yoda"), ("Mr. Smith", "Mr. Smith"), ("C#, vol. 2.txt", "C#, vol. 2")]
)
def test_a_persona_is_named_after_its_file(load, name, title):
    assert load(name, "hello").source.title == title
