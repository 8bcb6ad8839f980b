"""One person's messages, or any other body of text, as a model that follows every change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from core.chain import MarkovChain
from core.errors import UnknownWord
from core.index import Index
from core.ledger import Ledger
from core.lexicon import Lexicon
from core.sentences import TextChain
from core.table import Ints, copy_length, view
from core.tokens import GAP, START, STOP, Unit, fold, label, tokenizer


class Voice:
    """Messages by id, serving chains of every order. Use it from one thread at a time.

    >>> voice = Voice()
    >>> voice.update({1: "I am Sam", 2: "I am late", 3: "I am here"})
    >>> voice.update({}, removed=[2])
    >>> voice.next_words("I am")
    {'Sam': 0.5, 'here': 0.5}
    """

    def __init__(self, unit: Unit = "words") -> None:
        self.unit = unit
        self.tokenizer = tokenizer(unit)
        self._ledger = Ledger(self.tokenizer.split)
        self._lexicon = Lexicon(self.index)

    @property
    def index(self) -> Index[str]:
        return self._ledger.index

    @property
    def messages(self) -> int:
        return self._ledger.messages

    @property
    def words(self) -> int:
        """The number of tokens in all messages."""
        return self._ledger.tokens

    @property
    def nbytes(self) -> int:
        return self._ledger.nbytes + self._lexicon.nbytes

    @property
    def worn(self) -> bool:
        """Whether so many changes have piled up that a fresh build would be notably smaller."""
        return self._ledger.wear > 20_000 + self.words // 8

    def update(self, added: Mapping[int, str], removed: Iterable[int] = ()) -> None:
        """Forget the messages in `removed`, then learn those in `added`, replacing any with the same id."""
        self._ledger.update(added, removed)

    def prepare(self) -> None:
        """Build now what the first line would otherwise wait for."""
        self.index.table(self.tokenizer.order)
        _ = self.index.counts

    def spellings(self, word: str) -> list[int]:
        """The tokens that `word` could mean, ignoring case and punctuation, commonest first."""
        _ = self.index  # settled before the lexicon reads its counts
        return self._lexicon.spellings(word) or self._lexicon.around(word)

    def find(self, word: str) -> str:
        """The voice's commonest spelling of `word`, as a label of `chain()`."""
        if not (spellings := self.spellings(word)):
            raise UnknownWord(word)
        return label(self.index.vocabulary[spellings[0]])

    def places(self, tokens: Sequence[str]) -> Ints:
        """Where `tokens` stand in a row, ignoring case and punctuation."""
        return self.index.places([self.spellings(token) for token in tokens])

    def next_words(self, text: str, order: int = 2) -> dict[str, float]:
        """The probability of each token after `text`, or of STOP, likeliest first."""
        counts = self._following(self.tokenizer.split(text)[-order:])
        total, words = counts.total(), self.index.vocabulary
        return _ranked({label(words[token]) if token else STOP: n / total for token, n in counts.items()})

    def complete(self, text: str, limit: int, *, opening: bool) -> list[str]:
        """Predictive text: `text` with its last word finished or one more added, likeliest first.

        With `opening`, `text` is the start of a line; otherwise it is a topic, and gets no punctuation.
        """
        split, join, order, _ = self.tokenizer
        words, counts, typed = self.index.vocabulary, self.index.counts, split(text)
        choices: list[tuple[list[str], Iterable[int]]] = []
        if typed and not text[-1].isspace():
            *before, prefix = typed
            endings = self._lexicon.beginning(prefix)
            likely = self._likeliest(before[-order:]) if before or opening else []
            fitting = set(endings)
            choices.append((before, [token for token in likely if token in fitting]))
            choices.append((before, [] if before and opening else endings))
        if typed or opening:
            choices.append((typed, self._likeliest(typed[-order:])))
        else:
            used = np.flatnonzero(view(counts))[1:]
            common = used[np.argsort(-view(counts)[used], kind="stable")].tolist()
            topics = (token for token in common[100:] if len(words[token]) > 3)  # the first are grammar
            choices += [([], topics), ([], common)]
        found: dict[str, str] = {}
        for before, tokens in choices:
            for token in tokens:
                if len(found) >= limit:
                    break
                if token and words[token] != GAP:
                    suggestion = join([*before, words[token] if opening else fold(words[token])])
                    found.setdefault(fold(suggestion), suggestion)
        return list(found.values())

    def chain(self) -> MarkovChain:
        """The order-1 chain from START to STOP. It is good until the next update."""
        return TextChain(self.index, 1)

    def long_run(self) -> dict[str, float]:
        """The share of time in each state of `chain()` when STOP leads back to START, largest first."""
        # The text, read round and round, is itself a walk with exactly the chain's odds.
        counts, words = self.index.counts, self.index.vocabulary
        total = int(view(counts).sum()) + counts[0]
        shares = {label(word): n / total for word, n in zip(words[1:], counts[1:], strict=True) if n}
        return _ranked(shares | dict.fromkeys((START, STOP), counts[0] / total)) if total else {}

    def is_copy(self, text: str) -> bool:
        """Whether more than 70% of `text`, or more than 15 of its words or tokens, is from one message."""
        split = self.tokenizer.split
        tokens, words = split(text), text.split()
        if self._shares(tokens, copy_length(len(tokens))):
            return True
        length = copy_length(len(words))
        starts = range(len(words) - length + 1 if words != tokens else 0)
        stretches = (split(" ".join(words[start : start + length])) for start in starts)
        return any(self._shares(stretch, len(stretch)) for stretch in stretches)

    def _shares(self, tokens: list[str], length: int) -> bool:
        index = self.index
        table = index.table(min(self.tokenizer.order, max(length, 1)))
        line, order = [index.ids.get(token, -1) for token in tokens], table.order
        runs = [table.find(line[end - order : end]) for end in range(order, len(line) + 1)]
        return bool(line) and table.shares(line, [0] * (order - 1) + runs, length)

    def _following(self, context: list[str]) -> Counter[int]:
        """What comes after as much of the end of `context` as is known, exactly or else roughly."""
        index = self.index
        if not context:
            table = index.table(self.tokenizer.order)
            return Counter(view(index.tokens)[table.positions(table.opening)].tolist())
        for skip in range(len(context)):
            known = context[skip:]
            exact = [[index.ids[token]] if token in index.ids else [] for token in known]
            if len(places := index.places(exact)) or len(places := self.places(known)):
                return Counter(view(index.tokens)[places + len(known)].tolist())
        raise UnknownWord(context[-1])

    def _likeliest(self, context: list[str]) -> list[int]:
        try:
            return [token for token, _ in self._following(context).most_common()]
        except UnknownWord:
            return []


def _ranked(odds: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(odds.items(), key=lambda item: (-item[1], item[0])))
