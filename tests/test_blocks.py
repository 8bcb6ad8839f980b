import pytest

from bot.corpus.blocks import Blocklist, normalise


@pytest.mark.parametrize(
    ("phrase", "said", "unharmed"),
    [
        (
            "Turnip",
            ["TURNIP!", "a _turnip_", "turnip's", "tur\u200bnip", "ｔｕｒｎｉｐ"],
            ["turnips", "turn ip"],
        ),
        ("“old name”", ["Old  Name", "old, name", "old-name"], ["old", "bold name"]),
        ("Straße", ["STRASSE"], ["strassen"]),
        ("寿司", ["今日は寿司を食べた"], ["寿命"]),
        ("c++", ["I like C++."], ["c", "abc++"]),
        ("💩", ["so💩"], ["so"]),
        ("a.*", ["a.*"], ["abc"]),
        ("don’t", ["DON'T"], ["don"]),
    ],
)
def test_a_phrase_is_found_in_any_spelling_but_not_inside_other_words(phrase, said, unharmed):
    blocklist = Blocklist([normalise(phrase)])
    assert not any(map(blocklist.allows, said))
    assert all(map(blocklist.allows, unharmed))
