import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import issparse
from scipy.stats import chisquare

from core import START, STOP, Conversation, MarkovChain, NothingNew, SentenceGenerator
from core.sentences import LONGEST_PARAGRAPH
from tests.core.texts import chatter, is_copy

SEUSS = [
    "I am Sam Sam I am.",
    "Do you like green eggs and ham?",
    "I do not like them, Sam I am.",
    "I do not like green eggs and ham.",
]
SAM = ["I am Sam", "I am an engineer", "I like coding"]


def moves(chain):
    matrix = chain.matrix.toarray()
    return {(chain.labels[j], chain.labels[i]): matrix[i, j] for i, j in zip(*matrix.nonzero(), strict=True)}


def test_the_labs_matrix(tmp_path):
    (tmp_path / "seuss.txt").write_text("\n".join(SEUSS))
    chain = SentenceGenerator(tmp_path / "seuss.txt")
    assert isinstance(chain, MarkovChain)
    assert issparse(chain.matrix)
    assert (
        " ".join(chain.labels) == "$tart I am Sam am. Do you like green eggs and ham? do not them, ham. $top"
    )
    shown = [chain.index[label] for label in (START, "I", "am", "Sam", "ham.", STOP)]
    assert shown == [0, 1, 2, 3, 15, 16]
    assert chain.matrix.toarray()[np.ix_(shown, shown)] == pytest.approx(
        np.array(
            [
                [0, 0, 0, 0, 0, 0],
                [3 / 4, 0, 0, 2 / 3, 0, 0],
                [0, 1 / 5, 0, 0, 0, 0],
                [0, 0, 1, 1 / 3, 0, 0],
                [0, 0, 0, 0, 0, 0],
                [0, 0, 0, 0, 1, 1],
            ]
        )
    )
    assert chain.probability(START, "Do") == 1 / 4
    assert [chain.probability(word, STOP) for word in ("am.", "ham?", "ham.")] == [1, 1, 1]
    assert chain.matrix.sum(axis=0) == pytest.approx(np.ones(17))


def test_the_stop_state_absorbs_everything():
    chain = SentenceGenerator.from_lines(SEUSS)
    assert chain.stationary() == pytest.approx([0] * 16 + [1])
    assert chain.steady_state(maxiter=500, rng=0) == pytest.approx([0] * 16 + [1], abs=1e-9)
    path = chain.path(START, STOP, rng=0)
    assert (path[0], path[-1]) == (START, STOP)


def test_the_articles_matrix_at_order_2():
    assert moves(SentenceGenerator.from_lines(SAM, order=2)) == pytest.approx(
        {
            (START, "$tart I"): 1,
            ("$tart I", "I am"): 2 / 3,
            ("$tart I", "I like"): 1 / 3,
            ("I am", "am an"): 1 / 2,
            ("I am", "am Sam"): 1 / 2,
            ("am Sam", STOP): 1,
            ("I like", "like coding"): 1,
            ("like coding", STOP): 1,
            ("am an", "an engineer"): 1,
            ("an engineer", STOP): 1,
            (STOP, STOP): 1,
        }
    )


@pytest.mark.parametrize("order", [1, 2, 3])
def test_draws_follow_the_matrix(order):
    chain = SentenceGenerator.from_lines(SEUSS * 2 + SAM, order=order)
    rng = np.random.default_rng(order)
    seen = Counter()
    for _ in range(4000):
        words = [START, *chain.babble(rng=rng).split()]
        states = [" ".join(words[max(end - order, 0) : end]) for end in range(1, len(words) + 1)]
        seen.update(zip(states, [*states[1:], STOP], strict=True))
    odds = {move: chance for move, chance in moves(chain).items() if move[0] != STOP}
    assert set(seen) == set(odds)
    visits = Counter(source for source, _ in seen.elements())
    expected = [visits[source] * chance for (source, _), chance in odds.items()]
    assert chisquare([seen[move] for move in odds], expected, ddof=len(visits) - 1).pvalue > 0.001


def test_a_walk_needs_no_matrix_and_agrees_with_it():
    chain = SentenceGenerator.from_lines(chatter(40), order=2)
    walk = chain.walk(START, 8, rng=1)
    odds = [chain.probability(*step) for step in pairwise(walk)]
    assert "matrix" not in vars(chain)
    assert odds == pytest.approx([moves(chain)[step] for step in pairwise(walk)])


@pytest.mark.parametrize("word", ["$top", "$tart", "\\$top", "___END__", "\0"])
def test_a_word_spelled_like_a_marker_is_a_word(word):
    chain = SentenceGenerator.from_lines([f"buy {word} now"])
    assert chain.babble() == f"buy {word} now"
    assert len(set(chain.labels)) == 5


@pytest.mark.parametrize("order", [1, 2, 5])
def test_novel_sentences_are_never_near_copies(order):
    lines = chatter(200)
    chain, rng = SentenceGenerator.from_lines(lines, order=order), np.random.default_rng(0)
    assert not any(is_copy(chain.babble(novel=True, rng=rng), lines) for _ in range(300))


def test_novel_lowers_the_order_and_then_gives_up():
    thin = SentenceGenerator.from_lines(["cats like fish", "dogs like bones"], order=2)
    assert thin.babble(novel=True, rng=0) in {"cats like bones", "dogs like fish"}
    with pytest.raises(NothingNew):
        SentenceGenerator.from_lines(["one line only"], order=2).babble(novel=True)


def test_a_seed_repeats():
    chain = SentenceGenerator.from_lines(chatter(100))
    assert len({chain.babble(rng=7) for _ in range(5)}) == 1
    assert len({chain.babble() for _ in range(20)}) > 1


def test_punctuation_marks_are_states():
    chain = SentenceGenerator.from_lines(SEUSS, unit="punctuation")
    assert chain.probability("ham", "?") == chain.probability("ham", ".") == 0.5
    assert not any(re.search(r" [.,?]", chain.babble(rng=seed)) for seed in range(50))


def test_letters_have_a_state_for_the_space():
    chain = SentenceGenerator.from_lines(["ab a"], unit="letters")
    assert chain.labels == [START, "a", "b", " ", STOP]
    assert chain.probability("b", " ") == 1


def test_paragraphs_end_as_often_as_the_learned_ones():
    chain = SentenceGenerator.from_lines(["", "A.", "A.", "A.", "A.", "", " ", "A.", "A."])
    rng = np.random.default_rng(0)
    assert np.mean([chain.paragraph(rng=rng).count("A.") for _ in range(2000)]) == pytest.approx(3, abs=0.2)
    endless = SentenceGenerator.from_lines(["A."] * 100_000)
    assert endless.paragraph(rng=0).count("A.") == LONGEST_PARAGRAPH


def test_a_file_may_have_a_bom_and_crlf(tmp_path):
    (tmp_path / "text.txt").write_bytes("\ufeffÉl llegó\r\n\r\n".encode())
    assert SentenceGenerator(str(tmp_path / "text.txt")).labels == [START, "Él", "llegó", STOP]


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        ([], {}, "no words"),
        ([" "], {}, "no words"),
        (SAM, {"order": 0}, "order"),
        (SAM, {"unit": "x"}, "unit"),
    ],
)
def test_bad_input_is_named(lines, options, cause):
    with pytest.raises(ValueError, match=cause):
        SentenceGenerator.from_lines(lines, **options)


def test_a_conversation_follows_the_speaker_chain():
    generators = {name: SentenceGenerator.from_lines([f"{name} here"]) for name in ("Ada", "Bram")}
    speakers = MarkovChain([[0, 1], [1, 0]], ["Ada", "Bram"])
    said = Conversation(generators, speakers).simulate(6, rng=0)
    assert len(said) == 6
    assert said[:2] * 3 == said
    assert set(said) == {("Ada", "Ada here"), ("Bram", "Bram here")}
    with pytest.raises(ValueError, match="'Bram' has no generator"):
        Conversation({"Ada": generators["Ada"]}, speakers)


def test_core_loads_no_heavy_library():
    code = "import core, sys; print({'scipy', 'sqlalchemy', 'discord', 'regex', 'bot'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
