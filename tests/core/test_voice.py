import tracemalloc
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import START, STOP, Background, MarkovChain, UnknownWord, Voice, typical_words
from core.ledger import COPIES
from core.sentences import TextChain
from tests.core.texts import chatter, is_copy, voice_of

texts = st.sampled_from(["a b", "a b", "a", " "]) | st.lists(st.sampled_from("abcd"), max_size=7).map(
    " ".join
)
ids = st.integers(0, 14)
small = st.tuples(st.dictionaries(ids, texts, max_size=4), st.lists(ids, max_size=2))
large = st.tuples(st.dictionaries(st.integers(0, 40), texts, min_size=22), st.lists(ids))


def moves(voice, order):
    chain = TextChain(voice.index, order)
    matrix = chain.matrix.toarray()
    return {(chain.labels[j], chain.labels[i]): matrix[i, j] for i, j in zip(*matrix.nonzero(), strict=True)}


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(st.one_of(small, small, small, large), max_size=10))
def test_any_changes_give_the_probabilities_of_a_fresh_build(changes):
    voice, messages = Voice(), {}
    for added, removed in changes:
        voice.update(added, removed)
        messages = {key: text for key, text in messages.items() if key not in removed} | added
        lines = [text for text in messages.values() if text.strip()]
        fresh = voice_of(lines)
        assert (voice.messages, voice.words) == (len(lines), len(" ".join(lines).split()))
        assert voice.long_run() == fresh.long_run()
        for order in (1, 2, 3) if lines else ():
            assert moves(voice, order) == moves(fresh, order)
        for word in "abcd":
            assert bool(voice.spellings(word)) == any(word in line for line in lines)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.text("ab", min_size=1, max_size=40).map(" ".join), min_size=2, max_size=6), st.data())
def test_the_copy_check_is_the_plain_rule(lines, data):
    first, second = data.draw(st.permutations(lines))[:2]
    line = " ".join(
        first.split()[: data.draw(st.integers(1, 40))] + second.split()[data.draw(st.integers(0, 40)) :]
    )
    voice = voice_of(lines)
    voice.update({}, [0])
    assert voice.is_copy(line) == is_copy(line, lines[1:])


def test_nothing_removed_is_known():
    voice = voice_of([*chatter(50), "my secret word is xylophone"])
    assert voice.find("Xylophone!") == "xylophone"
    voice.update({50: "my secret word is zither"})
    assert voice.next_words("word is") == {"zither": 1}
    voice.update({}, [50, 999])
    for word in ("xylophone", "zither"):
        assert word not in voice.long_run()
        assert word not in voice.chain().labels
        assert voice.complete(word[:3], 5, opening=False) == []
        with pytest.raises(UnknownWord):
            voice.find(word)
        with pytest.raises(UnknownWord):
            voice.next_words(word)


def test_one_text_counts_only_a_few_times():
    voice = voice_of(["buy gold"] * 500 + ["buy milk"])
    assert voice.next_words("buy")["milk"] == 1 / (COPIES + 1)
    for message in range(499):
        voice.update({}, [message])
    assert voice.next_words("buy") == {"gold": 0.5, "milk": 0.5}


def test_next_words():
    voice = voice_of(["I am Sam", "I am an engineer", "I like coding", "Am I late?", "so am I", "it is $top"])
    assert voice.next_words("I") == {"am": 2 / 5, STOP: 1 / 5, "late?": 1 / 5, "like": 1 / 5}
    assert next(iter(voice.next_words("").items())) == ("I", 1 / 2)
    assert voice.next_words("so I am") == {"Sam": 0.5, "an": 0.5}
    assert voice.next_words("I am", order=1) == {"I": 1 / 3, "Sam": 1 / 3, "an": 1 / 3}
    assert voice.next_words("i AM,") == {"Sam": 0.5, "an": 0.5}
    assert voice.next_words("penguins like") == {"coding": 1}
    assert voice.next_words("is") == {"\\$top": 1}
    with pytest.raises(UnknownWord) as caught:
        voice.next_words("I am penguins")
    assert caught.value.word == "penguins"


def test_predictive_text():
    voice = voice_of(["I think so", "I think not", "I thank you", "the theory holds", "Pizza, again?"])
    assert voice.complete("", 2, opening=True)[0] == "I"
    assert voice.complete("I th", 5, opening=True) == ["I think", "I thank"]
    assert set(voice.complete("I think ", 5, opening=True)) == {"I think so", "I think not"}
    assert voice.complete("piz", 5, opening=False) == ["pizza"]
    assert len(voice.complete("", 3, opening=False)) == 3
    assert voice.complete("zebra ", 5, opening=True) == Voice().complete("", 5, opening=False) == []


def test_the_long_run_is_the_stationary_distribution():
    voice = voice_of(chatter(60))
    chain = voice.chain()
    matrix = chain.matrix.toarray()
    matrix[:, chain.index[STOP]] = [label == START for label in chain.labels]
    shares = dict(zip(chain.labels, MarkovChain(matrix).stationary(), strict=True))
    assert voice.long_run() == pytest.approx(shares)


def test_typical_words():
    own = [f"Matey, {line}" for line in chatter(100, seed=1)]
    background = Background(chatter(900) + own)
    word, times = typical_words(voice_of(own), background, 3)[0]
    assert (word, times) == ("matey", pytest.approx(9, abs=1))
    assert typical_words(voice_of(own), Background([]), 3) == []


def test_nbytes_is_near_the_truth():
    lines = [f"{line} n{number}" for number, line in enumerate(chatter(5000))]
    tracemalloc.start()
    voice = voice_of(lines)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert voice.nbytes == pytest.approx(held, rel=0.2)


def test_many_patches_wear_a_voice():
    voice = voice_of(chatter(50))
    assert not voice.worn
    for number, _ in product(range(50), range(3)):
        voice.update({number: "word " * 200 + str(number)})
    assert voice.worn
    assert Counter(voice.next_words(""))["word"] == 1
