import pytest
from numpy.testing import assert_allclose

from bot.errors import UserError
from bot.reports import parse_chain


@pytest.mark.parametrize(
    "typed",
    [
        "0.7 0.6; 0.3 0.4",
        "0.7,0.6;0.3,0.4;",
        ".7, .6\r\n.3,\t.4\n",
        "7/10 3 / 5 | 3/10 2/5",
        "70% 60 %; 30% 40%",
        "[[0.7, 0.6], [0.3, 0.4]]",
        "[0.7 0.6; 0.3 0.4]",
        "((0.7, 0.6),\n (0.3, 0.4))",
        "0,7 0,6; 0,3 0,4",
        "`0.7 0.6 0.3 0.4`",
        "7e-1\u00a06e-1; 0.3 0.4",
    ],
)
def test_ways_to_type_one_matrix(typed):
    assert_allclose(parse_chain(typed, None).matrix, [[0.7, 0.6], [0.3, 0.4]])


def test_commas_between_whole_numbers_are_not_decimal():
    assert_allclose(parse_chain("0,1;1,0", None).matrix, [[0, 1], [1, 0]])


def test_rounded_thirds():
    assert_allclose(parse_chain("0.33 0.33 0; 0.33 0.66 0; 0.33 0 1", None).matrix[1], [1 / 3, 2 / 3, 0])


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        (None, ["0", "1"]),
        ("hot,cold", ["hot", "cold"]),
        ("hot cold", ["hot", "cold"]),
        (" very hot , cold, ", ["very hot", "cold"]),
        ('["hot", "cold"]', ["hot", "cold"]),
    ],
)
def test_labels(typed, labels):
    assert parse_chain("0 1; 1 0", typed).labels == labels


@pytest.mark.parametrize(
    ("matrix", "labels", "message"),
    [
        (" ; ", None, "empty"),
        ("0.7 0.6; 0.3", None, "row 2 has 1 number;"),
        ("0.7 hot; 0.3 0.4", None, "“hot” is not a number"),
        ("1/0", None, "not a number"),
        ("nan", None, "NaN"),
        ("1e999999999", None, "infinity"),
        ("1.5 0; -0.5 1", None, "negative"),
        ("0.7 0.3; 0.6 0.4", None, "row stochastic"),
        ("0.5 0.5; 0.5 0.49", "hot,cold", "'cold' sums to 0.99"),
        ("0 1; 1 0", "hot", "2 labels, not 1"),
        ("0 1; 1 0", "hot,hot", "used twice"),
        pytest.param("1;" * 101, None, "at most 100 states", id="many rows"),
        pytest.param("1" * 10**6, None, "at most 100 states", id="long"),
    ],
)
def test_mistakes(matrix, labels, message):
    with pytest.raises(UserError, match=message):
        parse_chain(matrix, labels)
