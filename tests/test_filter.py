import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.corpus.filter import clean


@pytest.mark.parametrize(
    "text",
    [
        "nice one :)",
        "Él llegó mañana",
        "今日は寿司を食べた",
        "<:Blob_X:123456789012345678> <a:Party9Parrot2Go4:123456789012345678>",
        "👨\u200d👩\u200d👧 می\u200cخواهم",
        "@Ada see #general, @everyone",
        "$top and $tart and ___END__",
        "use `git add` on main.py or node.js, e.g. in v5.2.1",
        "on 2024-05-06 at 09:30 we had 1,000,000 rows and/or 2020928",
        "a || b and 3 > 2 <3",
        ">_< oops",
        "+1 to that",
        "...anyway",
        ".NET is fine",
        "/etc/fstab is broken",
        "the build failed again, I think",
        "see PR #12, it fixed AbstractSingletonProxyFactoryBean",
        "antidisestablishmentarianism",
    ],
)
def test_speech_is_kept(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    "secret",
    [
        "https://example.com/a?b=c",
        "<HTTP://EXAMPLE.COM>",
        "steam://run",
        "www.example.pizza",
        "example.com,",
        "example.fr",
        "discord.gg/abc",
        "my.pizza/menu",
        "192.0.2.1:8080",
        "ada@example.museum",
        "exam\u200bple.c\u200bom",
        "+44 20 7946 0958",
        "(555) 010-4477",
        "555-010-4477",
        "555.010.4477",
        "555-0104",
        "06 12 34 56 78",
        "5550104477",
        "sk-" + "abcdefghijklmnopqrstuvwx",
        "AKIA" + "ABCDEFGHIJKLMNOP",
        "9f86d081884c7d659a2feaa0c55ad015",
        "password=hunter",
        "||the butler did it||",
        "||two\nlines||",
        "```py\nprint(1)\n```",
        "\n> their words\n",
        "![alt](https://example.com/a.png)",
        "<@123>",
        "<@!123> <@&45> <#67>",
        "<!channel> <!subteam^S1|@team>",
        "</babble:123> <t:1700000000:R>",
        "\u202e\0\x1b\ud800",
    ],
)
def test_what_is_not_speech_is_cut_out(secret):
    assert clean(f"before {secret} after").split() == ["before", "after"]


@pytest.mark.parametrize(
    "text",
    [
        "!play song",
        "/giphy cats",
        "?ban Ada",
        ".help",
        "$price btc",
        "m!skip",
        "<@123> !play song",
        "Project myna build #42: FAILURE in 3 min",
        "Build failed: lint",
        "[org/repo] ada pushed 3 commits to main",
        "https://example.com",
        ">>> all of\nthis is quoted",
        "```never closed",
        " \n",
    ],
)
def test_noise_teaches_nothing(text):
    assert clean(text) == ""


def test_the_words_around_a_link_are_kept():
    assert clean("read [the guide](https://example.com/a) first") == "read the guide first"
    assert clean("これ見てhttps://example.com/aすごい") == "これ見てすごい"
    assert clean("電話は090-1234-5678です").split() == ["電話は", "です"]


@pytest.mark.parametrize(
    "piece", ["a", "a.", "1", "1 ", "[", "![a](", "<@", "|", "`", "a@", " ", "\n ", "job #1 ", "é."]
)
def test_long_repetitive_input_finishes(piece):
    text = "x=y <a " + piece * 100_000
    assert len(clean(text)) <= len(text)


@settings(derandomize=True)
@given(
    st.lists(st.sampled_from(["<@", "<@1>", "1", ">", "<!", "here", "\u200b", "||", " ", "[", "](a://b)"]))
)
def test_cutting_never_assembles_a_mention(pieces):
    cleaned = clean("".join(pieces))
    assert "<@1>" not in cleaned
    assert "<!here>" not in cleaned
