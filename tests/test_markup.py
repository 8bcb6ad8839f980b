import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.markup.discord import from_discord
from bot.markup.slack import from_slack, mentioned_users

USERS = {"1": "Ada", "U1": "Ada", "U2": "R&amp;D"}.get
CHANNELS = {"2": "kitchen", "C2": "kitchen"}.get
ROLES = {"3": "Cooks", "4": "@everyone"}.get

seeded = settings(derandomize=True, deadline=None, max_examples=400)


def soup(*pieces):
    return st.lists(st.sampled_from([*"<<>>@#!&|:/ 1é\n", *pieces]), max_size=20).map("".join)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<@U1> and <@U1|old>", "@Ada and @Ada"),
        ("<@U9> and <@U9|bram>", "@someone and @bram"),
        ("<@U2>", "@R&amp;D"),
        ("<#C2> <#C2|> <#C9|secret-plans>", "#kitchen #kitchen #channel"),
        ("<!here> <!channel|channel> <!everyone>", "@here @channel @everyone"),
        ("<!subteam^S1|@cooks> <!subteam^S1>", "@cooks @group"),
        ("<!date^1700000000^{date}|14 November>", "14 November"),
        ("<https://example.org/?a=1&amp;b=2|this>", "https://example.org/?a=1&b=2"),
        ("<mailto:ada@example.org|write>", "ada@example.org"),
        ("&gt; quoted\n1 &lt; 2 &amp;amp; so on", "> quoted\n1 < 2 &amp; so on"),
        ("typed &lt;@U1&gt; by hand", "typed <@U1> by hand"),
        ("I <3 :tea: a <b> c", "I <3 :tea: a <b> c"),
    ],
)
def test_slack(markup, text):
    assert from_slack(markup, USERS, CHANNELS) == text


def test_mentioned_users():
    assert mentioned_users("<@U1> <@W2|two words> <#C2> &lt;@U3&gt; <@U1>") == {"U1", "W2"}


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<@1> <@!1> <@9>", "@Ada @Ada @someone"),
        ("<@&3> <@&4> <@&9>", "@Cooks @everyone @someone"),
        ("<#2> <#9> <id:browse>", "#kitchen #channel #browse"),
        ("try </privacy join:55>", "try /privacy join"),
        ("<t:1700000000:R>, <t:1700000000:d>", "2023-11-14 22:13 UTC, 2023-11-14"),
        ("<https://example.org> [this](https://example.org/a)", "https://example.org https://example.org/a"),
        ("<:Blob_X:123456789012345678> <a:wave:1>", "<:Blob_X:123456789012345678> <a:wave:1>"),
        ("> **bold** ||secret|| &amp; <3", "> **bold** ||secret|| &amp; <3"),
    ],
)
def test_discord(markup, text):
    assert from_discord(markup, USERS, CHANNELS, ROLES) == text


SLACK_SOUP = soup("<@U1>", "<#C2|", "<!here>", "U1", "here", "http:", "<!subteam^")
DISCORD_SOUP = soup("<@1>", "<@&1>", "<#1>", "<t:", "9999999999", "</a:1>", "[a](", "http://a", ")")


@seeded
@given(SLACK_SOUP, SLACK_SOUP)
def test_no_slack_mention_survives_or_is_spelled_by_a_name(markup, name):
    assert not re.search("<[@#!]", from_slack(markup, lambda _: name, lambda _: name))


@seeded
@given(DISCORD_SOUP, DISCORD_SOUP)
def test_no_discord_mention_survives_or_is_spelled_by_a_name(markup, name):
    assert not re.search(r"<(@[!&]?|#)\d+>", from_discord(markup, *[lambda _: name] * 3))


@seeded
@given(st.text())
def test_escaped_slack_text_comes_back_as_typed(text):
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert from_slack(escaped, USERS, CHANNELS) == text


@pytest.mark.parametrize("piece", ["<", "<a", "<a:|", "</", "<t:1", "[", "[a](http://", "<http://", "a"])
def test_a_long_run_of_unclosed_markup_is_left_alone(piece):
    # A pattern that backtracked would need hours for this.
    text = "<" + piece * 300_000
    assert from_slack(text, USERS, CHANNELS) == from_discord(text, USERS, CHANNELS, ROLES) == text
