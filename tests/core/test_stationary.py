import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import sparse

from core.chain import MarkovChain


def tangle(size, seed=0):
    """Symmetric counts, so that each state's long-run share is its share of the counts."""
    rng = np.random.default_rng(seed)
    states = np.arange(size)
    ends = np.r_[states, rng.integers(size, size=size)], np.r_[np.roll(states, 1), rng.permutation(size)]
    counts = sparse.csc_array((rng.uniform(1, 5, 2 * size), ends), shape=(size, size))
    return counts + counts.T


def assert_shares_follow_counts(counts):
    assert_allclose(
        MarkovChain.from_counts(counts).stationary(), counts.sum(axis=0) / counts.sum(), rtol=1e-9
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(1, 7).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 3), fill=st.just(0))))
def test_any_chain_gives_the_long_run_average_from_a_uniform_start(counts):
    chain = MarkovChain.from_counts(counts)
    lazy = (chain.matrix + np.eye(len(counts))) / 2
    assert_allclose(chain.stationary(), np.linalg.matrix_power(lazy, 2**16).mean(axis=1), atol=1e-9)


@pytest.mark.parametrize("size", [2, 3, 1000, 30_000])
def test_a_ring(size):
    states = np.arange(size)
    ring = sparse.csc_array((np.ones(size), (np.roll(states, 1), states)))
    assert_allclose(MarkovChain(ring).stationary(), 1 / size)


@pytest.mark.parametrize("leak", [1e-8, 1e-17, 1e-200])
def test_states_that_are_almost_never_left(leak):
    assert_allclose(MarkovChain([[1 - leak, 3 * leak], [leak, 1 - 3 * leak]]).stationary(), [0.75, 0.25])
    fork = [[1 - 4 * leak, 0, 0], [leak, 1, 0], [3 * leak, 0, 1]]
    assert_allclose(MarkovChain(fork).stationary(), [0, 5 / 12, 7 / 12])


@pytest.mark.parametrize("bridge", [1, 1e-6, 1e-18])
def test_two_crowds_joined_by_a_narrow_bridge(bridge):
    counts = sparse.block_diag([tangle(600), 9 * tangle(500)], format="lil")
    counts[0, -1] = counts[-1, 0] = bridge
    assert_shares_follow_counts(sparse.csc_array(counts))


@pytest.mark.parametrize("size", [150, 5000])
@pytest.mark.parametrize(("down", "up"), [(1, 999), (999, 1)])
def test_shares_that_span_more_than_a_float_can_hold(size, down, up):
    counts = sparse.diags_array([float(down), float(up)], offsets=[1, -1], shape=(size, size))
    chain = MarkovChain.from_counts(counts)
    shares = chain.stationary()
    assert shares.sum() == pytest.approx(1)
    assert_allclose(chain.matrix @ shares, shares, atol=1e-12)


def test_closed_classes_keep_what_they_start_with():
    shares = MarkovChain.from_counts(sparse.block_diag([tangle(300), tangle(700), [[1]]])).stationary()
    assert_allclose(np.add.reduceat(shares, [0, 300, 1000]), np.array([300, 700, 1]) / 1001)


def test_a_large_chain_stays_sparse():
    counts = tangle(20_000)
    tracemalloc.start()
    assert_shares_follow_counts(counts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
