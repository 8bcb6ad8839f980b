"""The weather models and their figures are those of the Markov chains lab of Foundations of Applied Math."""

import subprocess
import sys
from functools import cached_property
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

from core.chain import MarkovChain

TWO = [[0.7, 0.6], [0.3, 0.4]]
FOUR = [[0.5, 0.3, 0.1, 0], [0.3, 0.3, 0.3, 0.3], [0.2, 0.3, 0.4, 0.5], [0, 0.1, 0.2, 0.2]]
SWAP = [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
FORK = [[0, 0, 0], [0.5, 1, 0], [0.5, 0, 1]]


@pytest.fixture(params=[np.array, sparse.csc_array, sparse.lil_matrix])
def form(request):
    return lambda rows: request.param(np.array(rows))


@pytest.fixture
def two(form):
    return MarkovChain(form(TWO), ["hot", "cold"])


@pytest.fixture
def four(form):
    return MarkovChain(form(FOUR), ["hot", "mild", "cold", "freezing"])


def power(chain, k):
    return np.column_stack([chain.distribution(start, k) for start in np.eye(len(chain.labels))])


def test_attributes(two):
    assert_allclose(sparse.csc_array(two.matrix).toarray(), TWO)
    assert two.labels == ["hot", "cold"]
    assert two.index == {"hot": 0, "cold": 1}
    assert MarkovChain(TWO).labels == [0, 1]


def test_order_of_labels_does_not_change_the_chain(two):
    other = MarkovChain([[0.4, 0.3], [0.6, 0.7]], ["cold", "hot"])
    assert other.index == {"cold": 0, "hot": 1}
    for chain in two, other:
        assert [chain.probability(a, b) for a in two.labels for b in two.labels] == [0.7, 0.3, 0.6, 0.4]


def test_a_column_holds_the_ways_out(four):
    assert [four.probability("hot", state) for state in four.labels] == [0.5, 0.3, 0.2, 0]


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        ([[1.5, 0], [-0.5, 1]], None, "negative"),
        ([[np.nan, 0], [1, 1]], None, "NaN"),
        ([[np.inf, 0], [1, 1]], None, "infinity"),
        ([[0.5, 0.5, 1], [0.5, 0.5, 0]], None, "square"),
        ([[]], None, "square"),
        ([[0.7, 0.3], [0.6, 0.4]], None, "row stochastic"),
        ([[0.7, 0.6], [0.3, 0.3]], "ab", "'b' sums to 0.9"),
        (TWO, "aa", "'a' is used twice"),
        (TWO, "abc", "2 labels, not 3"),
    ],
)
def test_bad_chains(form, rows, labels, message):
    with pytest.raises(ValueError, match=message):
        MarkovChain(form(rows), labels)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("transition", ["wet"], "'wet' is not a state"),
        ("walk", ["wet", 1], "'wet' is not a state"),
        ("path", ["hot", "wet"], "'wet' is not a state"),
        ("probability", ["hot", "wet"], "'wet' is not a state"),
        ("walk", ["hot", 0], "at least 1"),
        ("distribution", [[0.5, 0.6], 1], "sum to 1"),
        ("distribution", [[1.5, -0.5], 1], "sum to 1"),
        ("distribution", [[1], 1], "2 probabilities"),
        ("distribution", [[1, 0], -1], "negative"),
        ("pagerank", [1], "damping"),
    ],
)
def test_bad_calls(two, method, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(two, method)(*arguments)


def test_the_matrix_is_copied():
    rows = np.array(TWO)
    chain = MarkovChain(rows)
    rows[:] = 0
    assert chain.probability(0, 0) == 0.7


def test_from_counts(form):
    chain = MarkovChain.from_counts(form([[0, 1, 0], [3, 0, 0], [1, 1, 0]]), "abc")
    assert_allclose(power(chain, 1), [[0, 0.5, 0], [0.75, 0, 0], [0.25, 0.5, 1]])
    assert sparse.issparse(chain.matrix) == sparse.issparse(form(TWO))


def test_draws_follow_the_matrix(four):
    days = [four.index[day] for day in four.walk("hot", 50_000, rng=1)]
    counts = np.zeros((4, 4))
    np.add.at(counts, (days[1:], days[:-1]), 1)
    for seen, odds in zip(counts.T, np.transpose(FOUR), strict=True):
        assert not seen[odds == 0].any()
        assert stats.chisquare(seen[odds > 0], odds[odds > 0] * seen.sum()).pvalue > 0.001
    assert_allclose(counts.sum(axis=0) / counts.sum(), four.steady_state(rng=1), atol=0.01)


def test_two_days_in_three_are_hot(two):
    assert two.walk("cold", 30_000, rng=2).count("hot") / 30_000 == pytest.approx(2 / 3, abs=0.01)


def test_transition(two):
    rng = np.random.default_rng(3)
    assert np.mean([two.transition("cold", rng=rng) == "hot" for _ in range(4000)]) == pytest.approx(
        0.6, abs=0.03
    )


def test_a_walk_includes_its_start_and_repeats_with_its_seed(four):
    assert four.walk("mild", 1) == ["mild"]
    assert len(four.walk("mild", 50)) == 50
    assert four.walk("mild", 50, rng=4) == four.walk("mild", 50, rng=4) != four.walk("mild", 50, rng=5)


def test_a_path_ends_on_first_arrival(four):
    assert four.path("hot", "hot") == ["hot"]
    for seed in range(30):
        path = four.path("hot", "freezing", rng=seed)
        assert path[0] == "hot"
        assert path.index("freezing") == len(path) - 1
        assert all(four.probability(a, b) > 0 for a, b in pairwise(path))


def test_a_path_that_cannot_arrive(form):
    with pytest.raises(ValueError, match="No path leads from 0 to 1"):
        MarkovChain(form(SWAP)).path(0, 1)


def test_a_path_that_falls_into_a_trap(form):
    chain = MarkovChain(form(FORK), ["start", "goal", "pit"])
    assert chain.path("start", "goal", rng=2) == ["start", "goal"]
    with pytest.raises(ValueError, match="came to 'pit'"):
        chain.path("start", "goal", rng=0)


def test_a_path_may_take_its_limit_and_no_more():
    ring = MarkovChain(np.roll(np.eye(300), 1, axis=0))
    assert ring.path(0, 299, limit=299) == list(range(300))
    with pytest.raises(ValueError, match="298 steps"):
        ring.path(0, 299, limit=298)
    with pytest.raises(ValueError, match="1,000,000 steps"):
        MarkovChain([[1, 0], [1e-30, 1]]).path(0, 1, rng=0)


def test_distributions(two):
    assert_allclose(two.distribution([0.8, 0.2], 1), [0.68, 0.32])
    assert_allclose(two.distribution([2 / 3, 1 / 3], 1), [2 / 3, 1 / 3])
    assert_allclose(power(two, 2), [[0.67, 0.66], [0.33, 0.34]])
    assert_allclose(power(two, 3), [[0.667, 0.666], [0.333, 0.334]])
    assert_allclose(power(two, 7)[0], 0.6667, atol=5e-5)
    assert_allclose(power(two, 10), [[0.66666667] * 2, [0.33333333] * 2], atol=5e-9)


def test_steady_state(two):
    assert_allclose(two.steady_state(rng=0), [2 / 3, 1 / 3])
    assert_allclose(two.stationary(), [2 / 3, 1 / 3])


def test_powers_of_a_random_matrix_approach_its_steady_state():
    chain = MarkovChain.from_counts(np.random.default_rng(6).random((9, 9)))
    x = chain.steady_state(rng=0)
    assert_allclose(chain.matrix @ x, x)
    assert_allclose(power(chain, 40), np.tile(x, (9, 1)).T)


def test_the_power_method_fails_on_an_oscillating_chain(form):
    chain = MarkovChain(form(SWAP))
    assert_allclose(power(chain, 5), SWAP)
    assert_allclose(power(chain, 6), np.eye(3))
    with pytest.raises(ValueError, match="did not converge in 40"):
        chain.steady_state(rng=0)
    assert_allclose(chain.stationary(), 1 / 3)


@pytest.mark.parametrize("damping", [0, 0.5, 0.85])
def test_pagerank(form, damping):
    ranks = MarkovChain(form(FORK)).pagerank(damping)
    assert_allclose(damping * np.array(FORK) @ ranks + (1 - damping) / 3, ranks)


def test_a_subclass_can_build_its_matrix_on_demand():
    class Coin(MarkovChain):
        labels = ("heads", "tails")

        def __init__(self):
            pass

        @cached_property
        def matrix(self):
            return np.array([[0.0, 1], [1, 0]])

    assert Coin().walk("heads", 3) == ["heads", "tails", "heads"]
    assert_allclose(Coin().stationary(), 0.5)


def test_walking_a_dense_chain_does_not_load_scipy():
    code = "import sys, core.chain; core.chain.MarkovChain([[1]]).walk(0, 5); print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
