"""Long-run distributions of sparse chains, whether periodic, reducible or nearly so.

No result rests on a difference of probabilities, so a transition of 1e-20 keeps its full weight.
In every matrix, entry (i, j) is the rate of moves from j to i.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, diags_array, eye_array, hstack, vstack
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import bicgstab

Vector: TypeAlias = NDArray[np.float64]
Rates: TypeAlias = "csc_array[np.float64]"

SMALL = 200  # up to this many states, exact elimination is the quickest way too
PRECISION = 1e-10  # relative, in every state


def stationary(matrix: Rates) -> Vector:
    """The long-run share of time in each state, from a uniform start."""
    rates = _without_loops(matrix)
    count, classes = connected_components(rates, connection="strong")
    if count == 1:
        return _balance(rates)
    targets, sources = rates.nonzero()
    closed = np.ones(count, dtype=bool)
    closed[classes[sources[classes[sources] != classes[targets]]]] = False
    shares = _absorption(rates, classes, closed)[classes]
    members = np.split(np.argsort(classes), np.bincount(classes).cumsum()[:-1])
    for number in np.flatnonzero(closed):
        if len(states := members[number]) > 1:
            shares[states] *= _balance(rates[:, states][states])
    return shares


def pagerank(matrix: Rates, damping: float) -> Vector:
    """A state with an empty column always jumps. Jumps go through a hub, which keeps the matrix sparse."""
    size = matrix.shape[0]
    jumps = np.where(matrix.sum(axis=0) > 0, 1 - damping, 1)
    return _normalised(stationary(with_hub(matrix * damping, jumps, np.full(size, 1 / size)))[:-1])


def with_hub(rates: Rates, into: Vector, out_of: Vector) -> Rates:
    """`rates` with one more state, the last, and the given rates into it and out of it."""
    column, row = csc_array(np.append(out_of, 0)[:, None]), csc_array(into[None, :])
    return csc_array(hstack([vstack([rates, row]), column]))


def _absorption(rates: Rates, classes: NDArray[np.int32], closed: NDArray[np.bool_]) -> Vector:
    """The probability of ending in each class.

    Make each closed class one state that starts the chain afresh: its visits are in that proportion.
    """
    if closed.sum() == 1:
        return closed.astype(float)
    size = len(classes)
    names, merged = np.unique(np.where(closed[classes], classes, size + np.arange(size)), return_inverse=True)
    merge = csc_array((np.ones(size), (merged, np.arange(size))))
    ends = names < size
    visits = _balance(
        with_hub(
            _without_loops(csc_array(merge @ rates @ merge.T)), ends.astype(float), np.bincount(merged) / size
        )
    )
    odds = np.zeros(len(closed))
    odds[closed] = _normalised(visits[:-1][ends])
    return odds


def _balance(rates: Rates) -> Vector:
    """The distribution under which as much enters each state as leaves it, in an irreducible chain."""
    size = rates.shape[0]
    if size > SMALL and (shares := _iterate(rates)) is not None:
        return shares
    removals = []
    while rates.shape[0] > SMALL and rates.nnz < rates.shape[0] ** 2 / 20:
        # Take out states that do not touch each other, and join up the moves that went through them.
        gone = _loose_states(rates)
        leaving, staying = rates[:, gone], rates[:, ~gone]
        entering = diags_array(1 / leaving.sum(axis=0)) @ staying[gone]
        rates = _without_loops(csc_array(staying[~gone] + leaving[~gone] @ entering))
        removals.append((gone, entering))
        if SMALL < rates.shape[0] < size / 2:
            shares = _balance(rates)  # what slowed the iteration may be gone by now
            break
    else:
        shares = _eliminate(rates.toarray())
    for gone, entering in reversed(removals):
        whole = np.empty(len(gone))
        whole[~gone], whole[gone] = shares, np.asarray(entering @ shares)
        shares = _normalised(whole)
    return shares


def _iterate(rates: Rates) -> Vector | None:
    """The power method, or None where the chain mixes too slowly for it.

    A nearly reducible chain seems to settle wherever it starts, so two different starts have to agree.
    """
    exits: Vector = rates.sum(axis=0)
    # Staying put one time in five breaks any period.
    step = (rates @ diags_array(0.8 / exits) + diags_array(np.full(len(exits), 0.2))).tocsr()
    starts = np.random.default_rng(0).dirichlet(np.ones(len(exits)), 2)
    one, other = (_head_start(step, start) for start in starts)
    gap = np.inf
    for _ in range(100):
        for _ in range(20):
            one, other = step @ one, step @ other
        gap, previous = abs(one / other.clip(1e-300) - 1).max(), gap
        if gap < PRECISION:
            return _normalised(one / exits)
        if 0.95 * previous < gap:
            break
    return None


def _head_start(step: "csr_array[np.float64]", start: Vector) -> Vector:
    """A Krylov solver gets close in far fewer steps, but may also break down, so it is only a guess."""
    with np.errstate(all="ignore"):
        guess, _ = bicgstab(step - eye_array(len(start)), start - step @ start, rtol=1e-13, maxiter=200)
        guess = abs(start + guess)
    return _normalised(guess) if np.isfinite(guess).all() and guess.any() else start


def _loose_states(rates: Rates) -> NDArray[np.bool_]:
    """States with fewer links than each of their neighbours: removing them adds the fewest new ones."""
    links = (rates + rates.T).tocsr()
    rank = np.diff(links.indptr) + np.random.default_rng(0).random(rates.shape[0])
    return np.less(rank, np.minimum.reduceat(rank[links.indices], links.indptr[:-1]))


def _eliminate(rates: NDArray[np.float64]) -> Vector:
    """The algorithm of Grassmann, Taksar and Heyman: remove the states one by one, then put them back."""
    size = len(rates)
    exits = np.ones(size)
    for k in range(size - 1, 0, -1):
        rates[k, :k] += rates[k, k + 1 :] @ rates[k + 1 :, :k]
        rates[:k, k] += rates[:k, k + 1 :] @ rates[k + 1 :, k]
        exits[k] = rates[:k, k].sum()
        rates[:k, k] /= exits[k] or 1
    shares = np.ones(size)
    for k in range(1, size):
        # Scaling the others down by the exit rate, not this state up, cannot overflow.
        shares[k] = rates[k, :k] @ shares[:k]
        shares[:k] *= exits[k]
        shares[: k + 1] /= shares[: k + 1].sum()
    return shares


def _without_loops(matrix: Rates) -> Rates:
    return csc_array(matrix - diags_array(matrix.diagonal()))


def _normalised(weights: Vector) -> Vector:
    return weights / float(weights.sum())
