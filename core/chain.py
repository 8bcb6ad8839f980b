"""A finite Markov chain, given by its column stochastic matrix."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from scipy.sparse import csc_array, sparray, spmatrix

Seed: TypeAlias = "int | np.random.Generator | None"
Vector: TypeAlias = "NDArray[np.float64]"
Matrix: TypeAlias = "NDArray[np.float64] | csc_array[np.float64]"
MatrixLike: TypeAlias = "ArrayLike | sparray[Any, Any] | spmatrix[Any]"

TOLERANCE = 1e-6  # on a sum of probabilities; wide enough for single precision


class MarkovChain:
    """`matrix[i, j]` is the probability of moving from `labels[j]` to `labels[i]`.

    A subclass may skip the constructor and supply `matrix` and `labels` as cached properties.

    >>> weather = MarkovChain([[0.7, 0.6], [0.3, 0.4]], ["hot", "cold"])
    >>> weather.probability("hot", "cold")
    0.3
    """

    matrix: Matrix
    labels: list[Any]

    def __init__(self, A: MatrixLike, states: Iterable[Hashable] | None = None) -> None:
        self.matrix = _square(A)
        size = self.matrix.shape[0]
        self.labels = list(range(size) if states is None else states)
        if len(self.labels) != size:
            raise ValueError(
                f"The matrix has {size} states, so it needs {size} labels, not {len(self.labels)}."
            )
        if len(self.index) != size:
            twice = next(label for i, label in enumerate(self.labels) if self.index[label] != i)
            raise ValueError(f"The label {twice!r} is used twice; give each state its own.")
        sums: Vector = self.matrix.sum(axis=0)
        wrong = np.flatnonzero(abs(sums - 1) > TOLERANCE)
        if len(wrong) and (abs(self.matrix.sum(axis=1) - 1) <= TOLERANCE).all():
            raise ValueError("The matrix is row stochastic; transpose it, so that each column sums to 1.")
        if len(wrong):
            label, total = self.labels[wrong[0]], sums[wrong[0]]
            raise ValueError(f"Each column must sum to 1, but the column of {label!r} sums to {total:.7g}.")

    @staticmethod
    def from_counts(counts: MatrixLike, labels: Iterable[Hashable] | None = None) -> MarkovChain:
        """The chain that moved `counts[i, j]` times from j to i. A state that was never left stays put."""
        from scipy.sparse import diags_array

        matrix = _square(counts)
        totals: Vector = matrix.sum(axis=0)
        stuck = (totals == 0).astype(float)
        return MarkovChain((matrix + diags_array(stuck)) @ diags_array(1 / (totals + stuck)), labels)

    @cached_property
    def index(self) -> dict[Any, int]:
        """Each label's row and column."""
        return {label: i for i, label in enumerate(self.labels)}

    def probability(self, source: Hashable, target: Hashable) -> float:
        """The probability that `target` comes right after `source`."""
        targets, odds = self._column(self._find(source))
        return float(odds[targets == self._find(target)].sum())

    def transition(self, state: Hashable, *, rng: Seed = None) -> Any:
        """Draw the state that follows `state`."""
        return self.walk(state, 2, rng=rng)[1]

    def walk(self, start: Hashable, N: int, *, rng: Seed = None) -> list[Any]:
        """Draw `N` states in a row, of which `start` is the first."""
        if N < 1:
            raise ValueError("A walk includes its start, so N must be at least 1.")
        first, labels = self._find(start), self.labels
        return [labels[i] for i in (first, *self._steps(first, N - 1, np.random.default_rng(rng)))]

    def path(self, start: Hashable, stop: Hashable, *, limit: int = 1_000_000, rng: Seed = None) -> list[Any]:
        """Draw states from `start` until `stop`, both included, in at most `limit` steps."""
        first, last = self._find(start), self._find(stop)
        generator = np.random.default_rng(rng)
        visited = [first]
        hopeful = None
        while visited[-1] != last:
            # Most paths are short, and arrive before it pays to search the graph for dead ends.
            if len(visited) > min(limit, 200):
                hopeful = hopeful or self._leading_to(last)
                if first not in hopeful:
                    raise ValueError(f"No path leads from {start!r} to {stop!r}.")
                if visited[-1] not in hopeful:
                    trap = next(self.labels[i] for i in visited if i not in hopeful)
                    raise ValueError(f"The walk came to {trap!r}, from where no path leads to {stop!r}.")
                if len(visited) > limit:
                    raise ValueError(f"The walk did not reach {stop!r} in {limit:,} steps.")
            steps = self._steps(visited[-1], min(len(visited) + 15, limit + 1 - len(visited)), generator)
            visited += steps[: steps.index(last) + 1] if last in steps else steps
        return [self.labels[i] for i in visited]

    def distribution(self, x0: ArrayLike, steps: int) -> Vector:
        """The distribution `steps` transitions after `x0`."""
        x = np.array(x0, dtype=float)
        if x.shape != (len(self.labels),) or not (x >= 0).all() or abs(x.sum() - 1) > TOLERANCE:
            raise ValueError(f"x0 must be {len(self.labels)} probabilities that sum to 1.")
        if steps < 0:
            raise ValueError("The number of steps cannot be negative.")
        for _ in range(steps):
            x = self._advance(x)
        return x

    def steady_state(self, tol: float = 1e-12, maxiter: int = 40, *, rng: Seed = None) -> Vector:
        """The power method from a random start. Unlike `stationary`, it may fail to converge."""
        x = np.random.default_rng(rng).dirichlet(np.ones(len(self.labels)))
        for _ in range(maxiter):
            x, previous = self._advance(x), x
            if abs(x - previous).sum() < tol:
                return x
        raise ValueError(f"The chain did not converge in {maxiter} steps; raise maxiter or use stationary().")

    def stationary(self) -> Vector:
        """The long-run share of time in each state, from a uniform start. Every chain has one."""
        from core.stationary import stationary

        return stationary(self._graph)

    def pagerank(self, damping: float = 0.85) -> Vector:
        """The long-run distribution when each step is, with odds `1 - damping`, a jump to any state."""
        from core.stationary import pagerank

        if not 0 <= damping < 1:
            raise ValueError("The damping must be at least 0 and less than 1.")
        return pagerank(self._graph, damping)

    def _advance(self, x: Vector) -> Vector:
        moved: Vector = np.array(self.matrix @ x, dtype=float)
        return moved / float(moved.sum())  # or a column that is a hair off 1 would make it drift

    def _find(self, state: Hashable) -> int:
        if state not in self.index:
            raise ValueError(f"{state!r} is not a state of this chain.")
        return self.index[state]

    @cached_property
    def _graph(self) -> csc_array[np.float64]:
        from scipy.sparse import csc_array

        return csc_array(self.matrix)

    def _leading_to(self, state: int) -> set[int]:
        from scipy.sparse.csgraph import breadth_first_order

        # SciPy reads a row as the way out of a state, so on our matrix it searches backwards.
        return set(breadth_first_order(self._graph, state)[0].tolist())

    def _column(self, state: int) -> tuple[NDArray[np.integer[Any]], Vector]:
        """The states that can follow `state`, and their probabilities."""
        matrix = self.matrix
        if isinstance(matrix, np.ndarray):
            targets = np.flatnonzero(matrix[:, state])
            return targets, matrix[targets, state]
        span = slice(matrix.indptr[state], matrix.indptr[state + 1])
        return matrix.indices[span], matrix.data[span]

    @cached_property
    def _wheels(self) -> list[tuple[list[int], list[float]] | None]:
        """For each state left so far, its successors and the bounds that divide [0, 1) among them."""
        return [None] * len(self.labels)

    def _steps(self, state: int, count: int, rng: np.random.Generator) -> list[int]:
        wheels = self._wheels
        visited = []
        for spin in rng.random(count).tolist():
            wheel = wheels[state]
            if wheel is None:
                targets, odds = self._column(state)
                wheel = wheels[state] = targets.tolist(), odds[:-1].cumsum().tolist()
            state = wheel[0][bisect(wheel[1], spin)]
            visited.append(state)
        return visited


def _square(A: Any) -> Matrix:
    """A copy of `A`, dense or sparse as given, checked to be square, finite and not negative."""
    matrix: Matrix
    if hasattr(A, "tocsc"):
        from scipy.sparse import csc_array

        matrix = csc_array(A, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        values = matrix.data
    else:
        matrix = values = np.array(A, dtype=np.float64)
    if matrix.ndim != 2 or not 0 < matrix.shape[0] == matrix.shape[1]:
        raise ValueError(f"The matrix must be square and not empty, but its shape is {matrix.shape}.")
    if not np.isfinite(values).all():
        raise ValueError("The matrix holds NaN or infinity; every entry must be a number.")
    if (values < 0).any():
        raise ValueError("The matrix has a negative entry; every entry must be 0 or more.")
    return matrix
