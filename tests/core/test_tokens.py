import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.tokens import fold, tokenizer

FAMILY = "👨\u200d👩\u200d👧"
BLOB = "<:Blob_X:123456789012345678>"
UNITS = ["words", "punctuation", "letters"]


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(
    "text",
    [
        "Él llegó mañana",
        f"look {FAMILY} {BLOB} nice one :)",
        "今日は寿司を食べた。 明日はPythonを使う",
        "我今天用 Python 写代码，很好",
        "วันนี้กินข้าว อร่อยมาก",
        "안녕 하세요 नमस्ते दुनिया",
        'She said "wait, what?!" (twice)... ¿Qué? It\'s 3.5, e.g. here.',
    ],
)
def test_text_comes_back_whole(unit, text):
    split, join, *_ = tokenizer(unit)
    assert join(split(text)) == text


@settings(derandomize=True, deadline=None)
@given(st.text("ab .今日はをカーก้เ、\t\n\u3000👧\0", max_size=20), st.sampled_from(["words", "letters"]))
def test_only_whitespace_is_ever_changed(text, unit):
    split, join, *_ = tokenizer(unit)
    assert join(split(text)) == " ".join(text.split())


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("emoji", [FAMILY, BLOB, "🇳🇿", "👍🏽", "e\u0301"])
def test_emoji_and_accents_are_never_cut(unit, emoji):
    assert emoji in tokenizer(unit).split(f"so {emoji} 今日")


def test_marks_are_split_off_but_smileys_are_not():
    tokens = tokenizer("punctuation").split("(Ham?) don't :) :smile:")
    assert tokens == ["(", "Ham", "?", ")", "don't", ":)", ":smile:"]


def test_folding():
    assert [fold(word) for word in ("Pizza,", "*DON’T*", "«Él»", ":)")] == ["pizza", "don't", "él", ":)"]
