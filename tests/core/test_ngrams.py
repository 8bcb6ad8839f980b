import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import NGramChain, NothingNew

END = NGramChain.EDGE
SAM = ["I am Sam", "I am an engineer", "I like coding"]


def learned(order, sequences):
    grams = NGramChain(order=order)
    for sequence in sequences:
        grams.add(sequence)
    return grams


@pytest.mark.parametrize(
    "table",
    [
        {
            "I": {"am": 2 / 3, "like": 1 / 3},
            "am": {"an": 1 / 2, "Sam": 1 / 2},
            "an": {"engineer": 1},
            "coding": {END: 1},
            "Sam": {END: 1},
            "engineer": {END: 1},
            "like": {"coding": 1},
        },
        {
            "I am": {"an": 1 / 2, "Sam": 1 / 2},
            "am Sam": {END: 1},
            "I like": {"coding": 1},
            "like coding": {END: 1},
            "am an": {"engineer": 1},
            "an engineer": {END: 1},
        },
    ],
)
def test_the_articles_tables(table):
    grams = learned(len(next(iter(table)).split()), map(str.split, SAM))
    for context, row in table.items():
        for token in ["I", "am", "an", "coding", "Sam", "engineer", "like", END]:
            assert grams.probability(token, context.split()) == row.get(token, 0)


def test_edges_and_unknowns():
    grams = learned(2, map(str.split, SAM))
    assert grams.probability("I", [END, END]) == 1
    assert grams.probability("am", [END, "I"]) == 2 / 3
    assert grams.probability("I", ["Sam", END]) == 0
    assert grams.probability("am", ["never", "seen"]) == grams.probability("unseen", ["I", "am"]) == 0


def test_any_hashable_is_a_token():
    sequence = [0, None, ("a", 1), "$top", "", 2.5]
    assert learned(3, [[], sequence]).generate(rng=0) == sequence


@pytest.mark.parametrize("order", [1, 4, 12])
def test_probabilities_are_counts_at_any_order(order):
    rng = random.Random(order)
    sequences = [rng.choices(range(3), k=rng.randrange(1, 30)) for _ in range(60)] + [range(5000)]
    grams = learned(order, sequences[30:])
    grams.generate(rng=0)  # the rest is patched in
    for sequence in sequences[:30]:
        grams.add(sequence)
    padded = [(*[END] * order, *sequence, END) for sequence in sequences]
    counts = Counter(s[i : i + order + 1] for s in padded for i in range(len(s) - order))
    totals = Counter(gram[:-1] for gram in counts.elements())
    for gram in rng.sample(list(counts), 300) + list(counts)[:300]:
        assert grams.probability(gram[-1], gram[:-1]) == counts[gram] / totals[gram[:-1]]


def test_threads_lose_nothing():
    grams = NGramChain()

    def work(worker):
        for _ in range(300):
            grams.add(["go", worker])
            grams.generate()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert [grams.probability(worker, ["go"]) for worker in range(8)] == [1 / 8] * 8


def test_bad_input_changes_nothing():
    grams = NGramChain()
    with pytest.raises(TypeError):
        grams.add(["fine", []])
    with pytest.raises(ValueError, match="EDGE"):
        grams.add(["fine", END])
    with pytest.raises(ValueError, match="context"):
        grams.probability("a", ["b", "c"])
    with pytest.raises(NothingNew):
        grams.generate()
    with pytest.raises(ValueError, match="order"):
        NGramChain(order=0)
