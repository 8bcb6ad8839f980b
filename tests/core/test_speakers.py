from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from core.chain import MarkovChain
from core.speakers import SILENCE, Post, SpeakerLog


def log_of(posts):
    log = SpeakerLog()
    log.update(posts)
    return log


def talk(*conversations):
    """One stream for each sequence of speakers."""
    said = [(int(who), stream) for stream, speakers in enumerate(conversations) for who in speakers]
    return log_of([Post(n, who, stream) for n, (who, stream) in enumerate(said)])


def answers(log):
    """{(answered, answerer): count}"""
    turns = log.summary()
    return {(turns.speakers[j], turns.speakers[i]): n for (i, j), n in turns.answers.todok().items()}


def facts(log):
    t = log.summary()
    counts = t.messages, t.turns, t.starts, t.ends, t.opens, t.closes
    return t.speakers, answers(log), [column.tolist() for column in counts]


def test_consecutive_messages_are_one_turn():
    log = talk("1112213")
    assert answers(log) == {(1, 2): 1, (2, 1): 1, (1, 3): 1}
    assert (log.summary().messages.tolist(), log.summary().turns.tolist()) == ([4, 2, 1], [2, 1, 1])


def test_streams_do_not_mix():
    assert answers(talk("12", "34")) == {(1, 2): 1, (3, 4): 1}


def test_time_orders_a_stream_and_id_breaks_ties():
    assert answers(log_of([Post(1, 3, 0, 9), Post(3, 2, 0, 5), Post(2, 1, 0, 5)])) == {(1, 2): 1, (2, 3): 1}


def test_a_silence_ends_the_conversation():
    log = log_of([Post(1, 1, 0, 1), Post(2, 2, 0, 1 + SILENCE), Post(3, 3, 0, 2 + 2 * SILENCE)])
    assert answers(log) == {(1, 2): 1}
    assert log.summary().opens.tolist() == [1, 0, 1]
    assert log.summary().closes.tolist() == [0, 1, 1]
    assert [log.summary().chain.probability(2, who) for who in (1, 2, 3)] == [0.5, 0, 0.5]


def test_a_reply_overrides_adjacency_even_before_its_target_arrives():
    log = log_of([Post(2, 2, 0), Post(3, 3, 0, reply_to=77)])
    assert answers(log) == {}
    log.update([Post(1, 1, 0, key=77)])
    assert answers(log) == {(1, 2): 1, (1, 3): 1}
    log.update([], [1, 404])
    assert answers(log) == {}
    assert log.summary().chain.labels == [2, 3]


def test_a_gap_is_no_answer_no_opening_and_no_close():
    log = log_of([Post(1, 1, 0), Post(2, 2, 0, gap=True)])
    assert answers(log) == {}
    assert log.summary().opens.tolist() == [1, 0]
    assert log.summary().closes.tolist() == [0, 1]
    assert_allclose(log.summary().chain.stationary(), 0.5)


def test_whoever_speaks_last_does_not_absorb_the_chain():
    assert_allclose(talk("1212121213").summary().chain.stationary(), [0.5, 0.4, 0.1])


def test_one_speaker_and_none():
    assert talk("77").summary().chain.walk(7, 3) == [7, 7, 7]
    assert_allclose(talk("77").summary().chain.stationary(), [1])
    with pytest.raises(ValueError, match="Nobody has spoken"):
        _ = SpeakerLog().summary().chain


def test_the_chain_agrees_with_its_own_matrix():
    chain = talk("1213", "23", "3121", "4").summary().chain
    plain = MarkovChain(chain.matrix, chain.labels)
    assert_allclose(chain.stationary(), plain.stationary())
    walk = chain.walk(1, 40_000, rng=0)
    visits, moves = Counter(walk), Counter(pairwise(walk))
    for a in chain.labels:
        for b in chain.labels:
            assert chain.probability(a, b) == pytest.approx(plain.probability(a, b))
            assert moves[a, b] / visits[a] == pytest.approx(plain.probability(a, b), abs=0.03)


def test_a_long_path_between_speakers():
    assert talk(range(400)).summary().chain.path(0, 399) == list(range(400))


def test_a_cast_follows_the_record_and_leaves_nobody_out():
    chain = talk("12" * 200, "34").summary().among([2, 1, 3, -5])
    assert chain.labels == [2, 1, 3, -5]
    assert not chain.matrix.diagonal().any()
    assert chain.probability(1, 2) > chain.probability(1, -5) > chain.probability(1, 3)
    assert chain.stationary().min() > 0.1


def test_casts_without_a_record():
    assert SpeakerLog().summary().among([-1, -2]).walk(-1, 3) == [-1, -2, -1]
    assert SpeakerLog().summary().among([-1]).walk(-1, 2) == [-1, -1]
    with pytest.raises(ValueError, match="at least one"):
        SpeakerLog().summary().among([])


def crowd(seed):
    return np.random.default_rng(seed).choice(8, 2000, p=np.array([30, 20, 5, 5, 4, 3, 2, 1]) / 70)


def test_busy_people_and_flukes_are_not_pairs():
    assert talk("12" * 500).summary().pairs(5) == []
    assert not any(talk(crowd(seed), [8, 9, 8]).summary().pairs(5) for seed in range(10))


def test_a_real_pair_is_found():
    turns = talk(crowd(0), "56" * 30).summary()
    [pair] = turns.pairs(5)
    assert pair[:2] == (5, 6)
    assert pair.answers > 4 * pair.expected
    assert turns.pairs(5, speaker=6) == [pair]
    assert turns.pairs(5, speaker=0) == []


def test_rank_goes_to_the_one_who_is_answered():
    ranks = talk("12", "13", "14").summary().reply_rank()
    assert_allclose(ranks, np.array([3.55, 1, 1, 1]) / 6.55)


def test_a_summary_outlives_changes():
    log = talk("121")
    before, size = log.summary(), log.nbytes
    log.update([(9, 3, 0, 0, 0, 0, False)], [0])
    log.prepare()
    assert (before.speakers, before.messages.tolist(), before.answers.sum()) == ([1, 2], [2, 1], 2)
    assert log.nbytes > size


ids = st.integers(0, 12)
posts = st.builds(
    Post,
    id=ids,
    speaker=st.sampled_from([-1, 0, 5, 2**62]),
    stream=st.sampled_from([-(2**63), 0, 0, 2**63 - 1]),
    time=st.sampled_from([0, 1, 2, SILENCE + 2, 9 * SILENCE]),
    key=st.integers(0, 4),
    reply_to=st.sampled_from([0, 0, 0, 1, 2, 3]),
    gap=st.sampled_from([False, False, True]),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.lists(posts, max_size=6), st.lists(ids, max_size=4), st.booleans()), max_size=7))
def test_any_history_equals_a_fresh_build(history):
    log, kept = SpeakerLog(), {}
    for added, removed, query in history:
        log.update(added, removed)
        kept = {n: post for n, post in kept.items() if n not in removed} | {post.id: post for post in added}
        if query:
            log.prepare()
    assert facts(log) == facts(log_of(list(kept.values())))
    if kept:
        shares = log.summary().chain.stationary()
        assert_allclose(log.summary().chain.matrix @ shares, shares, atol=1e-12)
        assert shares.sum() == pytest.approx(1)
