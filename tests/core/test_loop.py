import pytest

from core import Voice
from core.loop import WordLoop


def voice(*texts):
    made = Voice()
    made.update(dict(enumerate(texts)))
    return made


@pytest.mark.parametrize("blend", [1, 2])
def test_the_shares_are_the_stationary_distribution(blend):
    loop = WordLoop([voice("I am Sam", "Sam I am", "I like ham"), voice("I am not", "ham")][:blend])
    assert loop.shares == pytest.approx(dict(zip(loop.labels, loop.stationary(), strict=True)))
    assert loop.path("ham", "like", rng=1)[:3] == ["ham", "$top", "$tart"]
