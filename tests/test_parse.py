from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.commands import COMMANDS
from bot.commands.parse import parse
from bot.errors import UserError

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def read(text):
    command, values = parse(text, COMMANDS, "/myna ")
    return command.name, values


@pytest.mark.parametrize(
    ("text", "name", "values"),
    [
        ("", "help", {}),
        (" \xa0", "help", {}),
        ("Privacy\xa0Join ", "privacy join", {}),
        ("Babble Who:Ada Lovelace\xa0about: tea", "babble", {"who": "Ada Lovelace", "about": "tea"}),
        ("babble who:<@U1|ada about:x>+<@U2>", "babble", {"who": "<@U1|ada about:x>+<@U2>"}),
        ("train start channel:<#C1|two words>", "train start", {"channel": "<#C1|two words>"}),
        ("babble start:don't stop who:O’Neil", "babble", {"start": "don't stop", "who": "O’Neil"}),
        ("babble start:'tis true", "babble", {"start": "'tis true"}),
        ("babble start:“about:me too” min–words:3", "babble", {"start": "about:me too", "min-words": "3"}),
        ("babble —who:Ada paragraph", "babble", {"who": "Ada", "paragraph": "true"}),
        ("babble paragraph:no about: paragraph", "babble", {"paragraph": "no", "about": "paragraph"}),
        ("babble start:dear all: at 10:30 :tada:", "babble", {"start": "dear all: at 10:30 :tada:"}),
        ("steady—state matrix:0.7 0.6; 0.3 0.4", "steady-state", {"matrix": "0.7 0.6; 0.3 0.4"}),
        ("steady state", "steady-state", {}),
        ("odds who:Ada good  morning", "odds", {"who": "Ada", "text": "good  morning"}),
        ("odds who:‘Ada O’Neil’ it's", "odds", {"who": "Ada O’Neil", "text": "it's"}),
        ("odds who:<@U1|Ada L> hi next:there", "odds", {"who": "<@U1|Ada L>", "text": "hi", "next": "there"}),
        ("odds guess who: me", "odds", {"text": "guess who: me"}),
        ('odds "see next:page"', "odds", {"text": "see next:page"}),
        ("odds text:good morning", "odds", {"text": "good morning"}),
        ('whosaid "hi" she said, "bye"', "whosaid", {"text": '"hi" she said, "bye"'}),
        ("whosaid test: https://example.org\nok", "whosaid", {"text": "test: https://example.org\nok"}),
    ],
)
def test_what_people_type(text, name, values):
    assert read(text) == (name, values)


@pytest.mark.parametrize(
    ("text", "problem", "meant"),
    [
        ("babel who:Ada", "the nearest is babble", "babble"),
        ("join", "the nearest is privacy join", "privacy join"),
        ("privcy leave", "the nearest is privacy leave", "privacy leave"),
        ("privacy", "one of: join, ", "privacy join"),
        ("privacy laeve", "one of: join, ", "privacy leave"),
        ("privacy join now", "takes no options", "privacy join"),
        ("babble who:Ada abuot:tea", "the nearest is about", "babble"),
        ("odds woh:Ada hi", "the nearest is who", "odds"),
        ("babble Ada", "needs an option's name", "babble"),
        ("babble who:Ada who:Bo", "given twice", "babble"),
        ("babble who: about:tea", "who: needs a value", "babble"),
        ("odds who:“Ada L hi", "never closed", "odds"),
    ],
)
def test_a_mistake_names_the_fix(text, problem, meant):
    with pytest.raises(UserError, match=problem) as caught:
        read(text)
    assert str(caught.value).endswith(f"For example: /myna {COMMANDS[meant].example}")


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_every_example_is_its_own_command(command):
    assert read(command.example)[0] == command.name


PIECES = [*COMMANDS, "who:", "text:", "next:", "paragraph", "<@U1|a b>", *"<>\"“”'’:— \xa0\n\0a"]


@seeded
@given(st.sampled_from(list(COMMANDS)), st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_values_are_pieces_of_the_input_under_known_names(start, rest):
    with suppress(UserError):
        name, values = read(f"{start} {rest}")
        assert values.keys() <= {option.name for option in COMMANDS[name].options}
        assert all(value in rest or value == "true" for value in values.values())


@seeded
@given(
    st.dictionaries(
        st.sampled_from(["who", "next", "text"]), st.text(st.characters(exclude_characters='"“”»'))
    ),
    st.sampled_from(['""', "“”", "„“"]),
    st.sampled_from([" ", "\xa0", " \n"]),
)
def test_quoted_values_come_back_whole(values, quotes, space):
    typed = [f"{name}:{quotes[0]}{value}{quotes[1]}" for name, value in values.items()]
    assert read(space.join(["odds", *typed])) == ("odds", values)


@pytest.mark.parametrize("piece", ["<", "<@ ", "' ", "'a ", "—", "a", "a: ", "<a"])
def test_long_input_is_read_in_one_pass(piece):
    """At this length, quadratic work would never finish."""
    text = "so " + piece * 200_000 + "."
    assert read(f"odds {text}") == ("odds", {"text": text})
