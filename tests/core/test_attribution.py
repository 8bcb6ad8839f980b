import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.attribution import Attributor

COOK, SAILOR, TOKYO = 1, -2, 2**62
SAID = {
    1: (COOK, "the soup needs more garlic"),
    2: (COOK, "fry the garlic and the onions"),
    3: (COOK, "bread is in the oven"),
    4: (SAILOR, "Raise the anchor!"),
    5: (SAILOR, "Storm ahead, drop the anchor!"),
    6: (SAILOR, "Next stop is Zanzibar!"),
    7: (TOKYO, "今日は寿司を食べた"),
}


def taught(messages):
    attributor = Attributor()
    attributor.update(messages)
    attributor.prepare()
    return attributor


@pytest.mark.parametrize(
    ("text", "speaker", "word"),
    [
        ("where is the (garlic)?", COOK, "garlic"),
        ("GARLIC", COOK, "garlic"),
        ("Mind the anchor!", SAILOR, "anchor"),
        ("明日も寿司を作る", TOKYO, "寿司"),
    ],
)
def test_the_likeliest_speaker_and_the_word_that_tells(text, speaker, word):
    guesses = taught(SAID).guess(text)
    assert (guesses[0].speaker, guesses[0].words[0]) == (speaker, word)
    odds = [guess.probability for guess in guesses]
    assert odds == sorted(odds, reverse=True)
    assert sum(odds) == pytest.approx(1)


def test_a_limit_does_not_change_the_odds():
    assert taught(SAID).guess("the oven", limit=1) == taught(SAID).guess("the oven")[:1]


@pytest.mark.parametrize("text", ["", " \n", "\0", "xylophone", "Привет", "\ud800"])
def test_nothing_known(text):
    assert taught(SAID).guess(text) == []
    assert Attributor().guess(text) == []


def test_one_speaker():
    assert taught({1: SAID[1]}).guess("soup") == [(COOK, 1, [])]


def test_what_is_removed_is_never_shown():
    attributor = taught(SAID)
    assert attributor.guess("Zanzibar")[0].words == ["Zanzibar"]
    attributor.update({}, [6, 404])
    assert attributor.guess("Zanzibar") == []
    assert all("Zanzibar" not in guess.words for guess in attributor.guess("anchor at Zanzibar"))
    attributor.update({4: (COOK, "pass the salt")}, [5])
    assert {guess.speaker for guess in attributor.guess("the anchor")} == {COOK, TOKYO}
    attributor.update({}, SAID)
    assert attributor.nbytes == 0


def test_held_out_messages_are_attributed_with_fair_confidence():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("aeioubdgklmnprst"), rng.integers(2, 8))) for _ in range(300)]
    tastes = rng.dirichlet(np.full(300, 0.5), 4)
    said = [(n % 4, " ".join(rng.choice(words, rng.integers(1, 9), p=tastes[n % 4]))) for n in range(2400)]
    attributor = taught(dict(enumerate(said[400:])))
    guesses = [(speaker, guess) for speaker, text in said[:400] for guess in attributor.guess(text, 1)]
    right = np.mean([speaker == guess.speaker for speaker, guess in guesses])
    assert right > 0.75
    assert np.mean([guess.probability for _, guess in guesses]) == pytest.approx(right, abs=0.15)


ids = st.integers(0, 7)
texts = st.text("aAb .\0\nİß寿🦄", max_size=9)
changes = st.tuples(st.dictionaries(ids, st.tuples(st.integers(0, 2), texts)), st.lists(ids, max_size=4))


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(changes, max_size=5), texts)
def test_any_history_equals_a_fresh_build(history, question):
    attributor, kept = Attributor(), {}
    for added, removed in history:
        attributor.update(added, removed)
        kept = {n: said for n, said in kept.items() if n not in removed} | added
    fresh = taught(kept)
    for text in question, *(text for _, text in kept.values()):
        assert attributor.guess(text) == fresh.guess(text)
