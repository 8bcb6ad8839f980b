"""The chain mathematics and `whosaid`, beside QuantEcon, a plain NumPy walk and scikit-learn."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import quantecon
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from bot.message import Message
from core.attribution import Attributor
from core.chain import MarkovChain
from core.speakers import Post, SpeakerLog

SPEAKERS = 2000
STEPS = 50_000
AUTHORS = 16
HELD_OUT = 4000
WEATHER = [[0.5, 0.3, 0.1, 0], [0.3, 0.3, 0.3, 0.3], [0.2, 0.3, 0.4, 0.5], [0, 0.1, 0.2, 0.2]]
CLASSIFIERS = {
    "TF-IDF words + LinearSVC": {"ngram_range": (1, 2)},
    "TF-IDF characters + LinearSVC": {
        "analyzer": "char_wb",
        "ngram_range": (2, 4),
        "lowercase": False,
        "min_df": 2,
    },
}

Row = tuple[str, str, float, float]
Examples = Sequence[tuple[int, str]]


def rows(messages: list[Message]) -> Iterator[Row]:
    """The work, the peer's name, our CPU seconds and the peer's."""
    speakers = _speaker_chain(messages)
    yield _stationary(speakers)
    yield _walk(MarkovChain(WEATHER))
    yield _walk(speakers)
    yield from _whosaid(messages)


def accuracy(messages: list[Message]) -> Iterator[tuple[str, float]]:
    """The share of held-out messages whose author is named first. No answer counts as a wrong one."""
    training, held_out = _split(messages)
    ours = _attributor(training)
    right = sum(speaker == guess.speaker for speaker, text in held_out for guess in ours.guess(text, 1))
    yield "Myna", right / len(held_out)
    speakers, texts = zip(*held_out, strict=True)
    for name in CLASSIFIERS:
        yield name, _classifier(name, training).score(texts, speakers)


def _timed(work: Callable[[], object]) -> tuple[float, object]:
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def _busiest(messages: list[Message], count: int) -> dict[str, int]:
    authors = Counter(message.author for message in messages).most_common(count)
    return {author: number for number, (author, _) in enumerate(authors)}


def _speaker_chain(messages: list[Message]) -> MarkovChain:
    speakers, streams = _busiest(messages, SPEAKERS), {}
    log = SpeakerLog()
    log.update(
        [
            Post(n, speakers[m.author], streams.setdefault((m.channel, m.thread), len(streams)), m.time)
            for n, m in enumerate(messages)
            if m.author in speakers
        ]
    )
    return log.summary().chain


def _stationary(chain: MarkovChain) -> Row:
    transposed = chain.matrix.T.tocsr()

    def peer() -> np.ndarray:
        return quantecon.MarkovChain(transposed).stationary_distributions[0]

    np.testing.assert_allclose(chain.stationary(), peer(), atol=1e-10)  # this also warms both up
    work = f"stationary(), {len(chain.labels):,} speakers"
    return work, "QuantEcon", _timed(chain.stationary)[0], _timed(peer)[0]


def _walk(chain: MarkovChain) -> Row:
    matrix = chain.matrix if isinstance(chain.matrix, np.ndarray) else chain.matrix.toarray()
    rng = np.random.default_rng(0)

    def peer() -> None:
        visited = chain.labels[:1]
        for _ in range(STEPS):
            draw = rng.multinomial(1, matrix[:, chain.index[visited[-1]]])
            visited.append(chain.labels[np.argmax(draw)])

    ours, _ = _timed(lambda: chain.walk(chain.labels[0], STEPS + 1, rng=rng))
    return (
        f"walk, {STEPS:,} steps among {len(chain.labels):,} states",
        "a multinomial draw a step",
        ours,
        _timed(peer)[0],
    )


def _whosaid(messages: list[Message]) -> Iterator[Row]:
    training, held_out = _split(messages)
    texts = [text for _, text in held_out[:100]]
    learning, ours = _timed(partial(_attributor, training))
    guessing, _ = _timed(lambda: [ours.guess(text) for text in texts])
    for name in CLASSIFIERS:
        seconds, peer = _timed(partial(_classifier, name, training))
        yield f"whosaid, learn {len(training):,} messages", name, learning, seconds
        seconds, _ = _timed(lambda peer=peer: [peer.decision_function([text]) for text in texts])
        yield "whosaid, one guess", name, guessing / len(texts), seconds / len(texts)


def _split(messages: list[Message]) -> tuple[Examples, Examples]:
    """The busiest authors' messages, of which a random fifth, up to a limit, is held out."""
    authors = _busiest(messages, AUTHORS)
    examples = [(authors[message.author], message.text) for message in messages if message.author in authors]
    random.Random(0).shuffle(examples)
    cut = min(len(examples) // 5, HELD_OUT)
    return examples[cut:], examples[:cut]


def _attributor(training: Examples) -> Attributor:
    attributor = Attributor()
    attributor.update(dict(enumerate(training)))
    attributor.prepare()
    return attributor


def _classifier(name: str, training: Examples) -> Pipeline:
    speakers, texts = zip(*training, strict=True)
    vectorizer = TfidfVectorizer(sublinear_tf=True, **CLASSIFIERS[name])
    return make_pipeline(vectorizer, LinearSVC(C=0.5, random_state=0)).fit(texts, speakers)
