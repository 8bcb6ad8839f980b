from collections import Counter
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import Background, MarkovChain, NothingNew, UnknownWord, Voice, Wish, compose, converse, respond
from core.flaws import is_balanced
from core.tokens import fold
from tests.core.texts import chatter, is_copy, voice_of

LINES = chatter(300)
BACKGROUND = Background(chatter(500, seed=9))
ALTERNATING = MarkovChain([[0, 1], [1, 0]], ["Ada", "Bram"])


def say(lines, count=1, unit="words", **wish):
    return compose([voice_of(lines, unit)], Wish(**wish), BACKGROUND, count=count, rng=0)


def grams(lines, size):
    words = [["^", *line.split(), "$"] for line in lines]
    return {tuple(line[i : i + size]) for line in words for i in range(len(line) - size + 1)}


def folded(line):
    return [fold(word) for word in line.split()]


@pytest.mark.parametrize("order", [None, 1, 3])
def test_lines_are_new_distinct_walks_of_the_chain(order):
    lines = say(LINES, 60, order=order)
    assert len(set(lines)) == 60
    assert not any(is_copy(line, LINES) for line in lines)
    assert grams(lines, (order or 2) + 1) <= grams(LINES, (order or 2) + 1)


def test_a_seed_repeats():
    assert say(LINES, 5) == say(LINES, 5)


def test_thousands_of_lines():
    assert len(set(say(LINES, 2000))) == 2000


def test_lengths():
    assert {len(line.split()) for line in say(LINES, 20, min_words=12, max_words=12)} == {12}
    with pytest.raises(NothingNew):
        say(LINES, max_words=2)


def test_a_voice_of_long_messages_can_speak():
    lines = [" ".join(chatter(4, seed, tag=str(seed % 2))) for seed in range(60)]
    assert len(say(lines, 3)) == 3


def test_ranking_prefers_what_is_the_voices_own():
    lines = [f"arr {line}" if i % 4 == 0 else line for i, line in enumerate(LINES)]
    voice = voice_of(lines)
    best = [compose([voice], Wish(), BACKGROUND, rng=seed)[0] for seed in range(40)]
    assert sum(line.startswith("arr") for line in best) > 25


def test_start_ignores_case_and_punctuation():
    lines = say(["Pizza, again? I could eat a horse", "I could sleep for a week"], 9, start="pizza")
    assert all(line.startswith("Pizza, again?") for line in lines)


@pytest.mark.parametrize(
    "start", ["honestly", "kettle", "I THINK the old kettle", "well the cat has to hide"]
)
def test_a_start_of_any_length(start):
    for line in say(LINES, 5, start=start):
        assert folded(line)[: len(start.split())] == folded(start)
        assert not is_copy(line, LINES)


@pytest.mark.parametrize("unit", ["punctuation", "letters"])
def test_keywords_are_whole_words_in_any_unit(unit):
    assert all(line.startswith("well, the") for line in say(LINES, 3, unit, start="WELL, the"))
    with pytest.raises(UnknownWord):
        say(LINES, 1, unit, about="tea")


def test_a_start_may_cross_messages():
    lines = ["we all like green tea", "you like cold rain and wind", "rain falls on us"]
    assert say(lines, start="we all like cold rain")[0].startswith("we all like cold rain")


@pytest.mark.parametrize(
    ("wish", "word"),
    [
        ({"start": "I think Zebras"}, "Zebras"),
        ({"about": "teapot Zebras"}, "Zebras"),
        ({"start": "my sister cat"}, "sister cat"),  # a start selects, and cannot dictate
    ],
)
def test_what_was_never_said_is_named(wish, word):
    with pytest.raises(UnknownWord) as caught:
        say(LINES, **wish)
    assert caught.value.word == word


def test_about_a_word_used_once_in_100_000_messages():
    lines = [*chatter(100_000), "maybe our team has to paint the Quokka, at the market"]
    for line in say(lines, 3, about="quokka"):
        assert "Quokka," in line
        assert not is_copy(line, lines)


@pytest.mark.parametrize(
    "wish", [{"about": "blue teapot"}, {"about": "teapot pigeon"}, {"about": "boat", "start": "today"}]
)
def test_every_keyword_is_there(wish):
    lines = say(LINES, 10, **wish)
    assert all(set(" ".join(wish.values()).split()) <= set(folded(line)) for line in lines)
    assert grams(lines, 3) <= grams(LINES, 3)


def test_a_new_word_works_at_once_and_goes_at_once():
    voice = voice_of(LINES)
    voice.update({-1: "maybe the cat will never juggle a blue teapot again!"})
    assert "juggle" in compose([voice], Wish(about="juggle"), BACKGROUND, rng=0)[0]
    voice.update({}, [-1])
    assert "juggle" not in " ".join(
        compose([voice], Wish(start="maybe the cat"), BACKGROUND, count=99, rng=0)
    )


@pytest.mark.parametrize("marker", ["$top", "$tart", "___END__", "\0"])
def test_markers_are_ordinary_words(marker):
    lines = say([f"we {marker} now", f"they {marker} later"], 9)
    assert set(lines) == {f"we {marker} later", f"they {marker} now"}


def test_three_short_messages_lower_the_order():
    lines = say(["cats like fish", "dogs like bones", "hello there"], 9, order=5)
    assert set(lines) == {"cats like bones", "dogs like fish"}


@pytest.mark.parametrize("lines", [[], ["nice one :)"], ["only this is ever said"] * 9, ["ha " * 500]])
def test_it_never_quotes(lines):
    with pytest.raises(NothingNew):
        say(lines)


def test_smileys_and_scripts_come_back_whole():
    tail = "Él llegó <:Blob_X:123456789012345678> 👨\u200d👩\u200d👧 :)"
    assert f"oh dear me and {tail}" in say([f"yes and {tail}", "oh dear me and you"], 9)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["今日は寿司を食べた", "明日は寿司を作る"], {"今日は寿司を作る", "明日は寿司を食べた"}),
        (["我们今天去北京玩", "他们明天去上海开会"], {"我们今天去上海开会"}),
        (["ฉันชอบกินข้าวผัด", "เขาไม่กินปลาทอด"], {"เขาไม่กินข้าวผัด"}),
    ],
)
def test_scripts_without_spaces_recombine_without_them(lines, expected):
    said = say(lines, 20)
    assert expected <= set(said)
    assert " " not in "".join(said)


def test_keywords_in_japanese():
    assert say(["今日は寿司を食べた", "明日は寿司を作る"], start="今日", about="寿司") == ["今日は寿司を作る"]


def test_loops_are_never_said():
    lines = say([*LINES[:30], "the cat " + "foo bar " * 200, "ha " * 500, "ha ha the cat"], 50)
    assert not any("foo bar foo bar" in line or "ha ha ha" in line for line in lines)


def test_spam_does_not_take_over():
    lines = say([*LINES[:40], *["maybe the cat has to buy cheap gold at the market"] * 2000], 40)
    assert sum("gold" in line for line in lines) < 20


@pytest.mark.parametrize(
    "text",
    [
        "nice one :)",
        "sad :-( (very)",
        '"a" **b** `c` ||d||',
        "it's the cats' snake_case 2 * 3",
        "*a*, _b_",
    ],
)
def test_balanced(text):
    assert is_balanced(text)


@pytest.mark.parametrize(
    "text", ["(a", "a) (b", "[a)", 'say "a', 'a" and "b', "**a", "*a b", "a_ b", "`a", "||a", "「あ", "'a b"]
)
def test_unbalanced(text):
    assert not is_balanced(text)


def test_lines_close_what_they_open():
    lines = [f"({line})" if i % 2 else f"**{line}**" for i, line in enumerate(LINES)]
    assert {line[0] + line[-1] for line in say(lines, 40)} <= {"()", "**"}


@pytest.mark.parametrize("unit", ["punctuation", "letters"])
def test_other_units_copy_no_words_either(unit):
    for line in say(LINES, 20, unit, min_words=8, max_words=14):
        assert not is_copy(line, LINES)
        assert 8 <= len(line.split()) <= 14


def test_the_veto_is_hard_and_recent_lines_are_a_last_resort():
    voices, both = [voice_of(["cats like fish", "dogs like bones"])], ["cats like bones", "dogs like fish"]
    assert compose(voices, Wish(), BACKGROUND, count=2, recent=both[:1], rng=0) == both[1:]
    assert compose(voices, Wish(), BACKGROUND, recent=both, rng=0)[0] in both
    with pytest.raises(NothingNew):
        compose(voices, Wish(), BACKGROUND, recent=both, allow=lambda line: "like" not in line)


def test_a_blend_mixes_with_equal_weight():
    voices = [voice_of(chatter(5000, tag="A")), voice_of(chatter(30, tag="B"))]
    lines = compose(voices, Wish(), BACKGROUND, count=200, rng=0)
    letters = Counter("".join(lines))
    assert letters["A"] / (letters["A"] + letters["B"]) == pytest.approx(0.5, abs=0.1)
    assert all("A" in line and "B" in line for line in lines)


def test_voices_with_no_word_in_common_take_turns():
    shouted = [line.upper().replace("I ", "WE ") for line in chatter(40)]
    lines = compose(
        [voice_of(chatter(3000)), voice_of(shouted), Voice()], Wish(), BACKGROUND, count=200, rng=0
    )
    assert sum(map(str.isupper, lines)) == pytest.approx(100, abs=20)


def test_a_response_picks_up_a_word_if_it_can():
    voices = [voice_of(LINES)]
    assert "teapot" in respond(voices, "Is this your TEAPOT?", BACKGROUND, rng=0)
    assert respond(voices, "zebras! " * 5000, Background([]), rng=0)


def test_a_conversation_hangs_together():
    voices = {"Ada": voice_of(LINES), "Bram": [voice_of(chatter(99, seed)) for seed in (1, 2)]}
    said = converse(voices, ALTERNATING, 12, BACKGROUND, about="biscuit", rng=0)
    assert "biscuit" in said[0][1]
    assert len({line for _, line in said}) == 12
    for (who, line), (other, answer) in pairwise(said):
        assert who != other
        assert any(len(word) > 3 for word in set(folded(line)) & set(folded(answer)))


def test_whoever_has_nothing_new_is_passed_over():
    voices = {"Ada": voice_of(LINES), "Bram": voice_of(["hello"])}
    assert [who for who, _ in converse(voices, ALTERNATING, 4, BACKGROUND, rng=0)] == ["Ada"] * 4
    with pytest.raises(NothingNew):
        converse(voices, ALTERNATING, 4, BACKGROUND, allow=lambda who, line: who != "Ada")
    with pytest.raises(UnknownWord):
        converse(voices, ALTERNATING, 4, BACKGROUND, about="zebras")


WORDS = st.sampled_from(["a", "B,", "b", "(c", "c)", "$top", ":)", "...", "今日は", "寿司", "é"])
PHRASES = st.lists(WORDS, max_size=2).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.lists(
        st.lists(st.lists(WORDS, max_size=8).map(" ".join), min_size=3, max_size=8), min_size=1, max_size=2
    ),
    st.builds(
        Wish, PHRASES, PHRASES, st.none(), st.none() | st.integers(1, 9), st.none() | st.integers(1, 3)
    ),
    st.sampled_from(["words", "punctuation", "letters"]),
)
def test_any_wish_gives_new_lines_or_a_named_refusal(texts, wish, unit):
    with suppress(NothingNew, UnknownWord):
        lines = compose([voice_of(text, unit) for text in texts], wish, BACKGROUND, count=2, rng=0)
        assert lines
        for line in lines:
            assert not any(is_copy(line, text) for text in texts)
            assert len(line.split()) <= (wish.max_words or 99)
