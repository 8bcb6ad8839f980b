"""Who speaks after whom, kept up to date as messages come and go."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from core.turns import Turns

Ints: TypeAlias = NDArray[np.int64]

SILENCE = 3600 * 10**6  # in microseconds; a longer pause ends a conversation
BATCH = 100_000  # posts; counting takes several times their own memory
_NOBODY = -1
_ORDER = ("stream", "time", "id")


class Post(NamedTuple):
    """A message without its text. Every number fits in 64 bits."""

    id: int
    speaker: int
    stream: int  # one channel or thread, in which posts are ordered by time and then id
    time: int = 0  # microseconds; 0 where unknown
    key: int = 0  # what replies call this post
    reply_to: int = 0  # a key; 0 for none
    gap: bool = False  # someone unrecorded spoke just before


class SpeakerLog:
    """The posts in order, and running counts of what happens between each and the next.

    A change takes back the counts at the seams that it touches and counts those again, so the result is
    always that of a fresh build. Not safe from several threads, but what it returns never changes.
    """

    worn = False

    def __init__(self) -> None:
        # `speaker` and `target`, the speaker replied to, hold codes: positions in `_codes`.
        types = dict.fromkeys(Post._fields, "i8") | {"speaker": "i4", "target": "i4", "gap": "?"}
        self._posts: dict[str, Ints] = {name: np.empty(0, kind) for name, kind in types.items()}
        self._codes: dict[int, int] = {}
        self._pending: list[Ints] = []
        self._answers = csc_array((0, 0), dtype=np.float64)
        self._tallies = np.zeros((6, 0), np.int64)
        self._summary: Turns | None = None

    def update(self, added: Sequence[tuple[int, ...]], removed: Iterable[int] = ()) -> None:
        """Remove posts by id, then add or replace others. The work may wait for `prepare` or a query."""
        width = len(Post._fields)
        rows = np.fromiter(chain.from_iterable(added), np.int64).reshape(len(added), width)
        people, whose = np.unique(rows[:, 1], return_inverse=True)
        rows[:, 1] = np.array([self._codes.setdefault(p, len(self._codes)) for p in people.tolist()])[whose]
        # A removal is queued as a post by nobody.
        ids = np.fromiter(removed, np.int64)
        removals = np.full((len(ids), width), _NOBODY)
        removals[:, 0] = ids
        self._pending += [batch for batch in (removals, rows) if len(batch)]
        if sum(map(len, self._pending)) >= BATCH:
            self._apply()

    def prepare(self) -> None:
        """Do now the work that the next query would."""
        self.summary()

    @property
    def nbytes(self) -> int:
        arrays = [*self._posts.values(), *self._pending]
        return sum(array.nbytes for array in arrays) + 32 * self._answers.nnz + 300 * len(self._codes)

    def summary(self) -> Turns:
        """The counts as they stand."""
        if self._pending:
            self._apply()
        if self._summary is None:
            people = np.fromiter(self._codes, np.int64)
            present = np.flatnonzero(self._tallies[0])
            present = present[np.argsort(people[present])]
            answers = self._answers[:, present][present]
            self._summary = Turns(people[present].tolist(), answers, *self._tallies[:, present])
        return self._summary

    def _apply(self) -> None:
        rows = np.concatenate(self._pending)[::-1]
        self._pending, self._summary = [], None
        ids, latest = np.unique(rows[:, 0], return_index=True)
        latest = latest[rows[latest, 1] != _NOBODY]
        latest = latest[np.lexsort((rows[latest, 3], rows[latest, 2]))]
        new = dict(zip(Post._fields, rows[latest].T, strict=True), target=np.full(len(latest), _NOBODY))

        size = len(self._codes)
        self._answers.resize((size, size))  # type: ignore[arg-type]
        self._tallies = np.pad(self._tallies, ((0, 0), (0, size - self._tallies.shape[1])))
        gone = np.flatnonzero(np.isin(self._posts["id"], ids))
        keys = np.concatenate([self._posts["key"][gone], new["key"], new["reply_to"]])
        if len(gone):
            self._remove(gone)
        if len(latest):
            self._insert(new)
        self._link(keys[keys != 0])

    def _remove(self, rows: Ints) -> None:
        self._count(-1, rows, rows + 1)
        for name, column in self._posts.items():
            self._posts[name] = np.delete(column, rows)
        self._count(+1, rows - np.arange(len(rows)))

    def _insert(self, new: dict[str, Ints]) -> None:
        places = self._places(new)
        self._count(-1, places)
        for name, column in self._posts.items():
            self._posts[name] = np.insert(column, places, new[name])
        rows = places + np.arange(len(places))
        self._count(+1, rows, rows + 1)

    def _places(self, new: dict[str, Ints]) -> Ints:
        """Where each new post belongs: one binary search for them all, on three columns."""
        size = len(self._posts["id"])
        places = np.zeros(len(new["id"]), np.int64)
        for bit in reversed(range(size.bit_length())):
            further = np.minimum(places + (1 << bit), size)
            earlier = np.zeros(len(places), dtype=bool)
            for name in reversed(_ORDER):
                old = self._posts[name][further - 1]
                earlier = np.where(old == new[name], earlier, old < new[name])
            places = np.where(earlier, further, places)
        return places

    def _link(self, keys: Ints) -> None:
        """Find again whom the replies to these keys answer."""
        posts = self._posts
        replies = np.flatnonzero(posts["reply_to"])
        replies = replies[np.isin(posts["reply_to"][replies], keys)]
        wanted = posts["reply_to"][replies]
        found = np.flatnonzero(np.isin(posts["key"], wanted))
        speakers = dict(zip(posts["key"][found].tolist(), posts["speaker"][found].tolist(), strict=True))
        self._count(-1, replies)
        posts["target"][replies] = [speakers.get(key, _NOBODY) for key in wanted.tolist()]
        self._count(+1, replies)

    def _count(self, sign: int, *places: Ints) -> None:
        """Add or take back what happens at these seams. Seam i lies just before post i."""
        posts, size = self._posts, len(self._posts["id"])
        if not size or not len(places[0]):
            return
        marked = np.zeros(size + 1, dtype=bool)
        marked[np.concatenate(places)] = True
        seams = np.flatnonzero(marked)
        has_before, has_after = seams > 0, seams < size
        before = {name: posts[name].take(seams - 1, mode="clip") for name in ("speaker", "stream", "time")}
        after = {name: column.take(seams, mode="clip") for name, column in posts.items()}
        last, speaker = before["speaker"], after["speaker"]

        neighbours = has_before & has_after & (before["stream"] == after["stream"])
        running = neighbours & ((after["time"] - before["time"] <= SILENCE) | (before["time"] == 0))
        adjacent = running & ~after["gap"]
        same_turn = adjacent & (last == speaker)
        is_reply = after["reply_to"] != 0
        source = np.where(is_reply, after["target"], np.where(adjacent, last, _NOBODY))
        answers = has_after & (source != _NOBODY) & (source != speaker)
        starts = has_after & ~same_turn & ~answers
        ends = has_before & ~same_turn & ~(neighbours & answers & (source == last))

        events = (  # in the order of the fields of Turns
            speaker[has_after],
            speaker[has_after & ~same_turn],
            speaker[starts],
            last[ends],
            speaker[starts & ~running & ~is_reply & ~after["gap"]],
            last[ends & ~running & ~(neighbours & after["gap"])],
        )
        self._tallies += sign * np.array([np.bincount(who, minlength=len(self._codes)) for who in events])
        change = (np.full(answers.sum(), float(sign)), (speaker[answers], source[answers]))
        self._answers = csc_array(self._answers + csc_array(change, shape=self._answers.shape))
