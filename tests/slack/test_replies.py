from hypothesis import given, settings
from hypothesis import strategies as st

from bot.corpus.platform import Place
from bot.platforms.slack.blocks import render
from bot.reply import Button, Chart, Line, Reply, Table
from tests.sim.slack_rules import faults, nodes, read

PIECES = ["<!channel>", "<@U1>", "@here", "&amp;", "```", "*", "\n", " ", "👩‍👩‍👧", "&" * 700, "x" * 3100]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join)


def squeezed(text):
    return "".join(text.split())


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(texts, texts)
def test_any_text_shows_as_it_is_within_the_limits_and_pings_nobody(name, text):
    name = f"n{name}"
    table = Table(name, [name, "b"], [[text, name]])
    reply = Reply(text, name, [Line(name, text)], tables=[table], note=text, buttons=[Button(name, "go")])
    for body in render(reply, name):
        assert not list(faults(body))
        assert not read(body).pings
    shown = "".join(read(body).text for body in render(Reply(text)))
    assert squeezed(shown) == squeezed(text)


def test_a_long_conversation_keeps_each_speaker_with_their_line():
    lines = [Line(f"Voice {n}", f"line {n}", f"https://pictures.example/{n}.png") for n in range(40)]
    bodies = render(Reply(lines=lines, conversation=True, buttons=[Button("Again", "again")]), "Ada")

    shown = [read(body).text.split("\n") for body in bodies]
    assert len(shown) == 2
    assert all(part[0].endswith("(simulated)") for part in shown)
    assert shown[0] + shown[1] == [
        text for line in lines for text in (f"{line.voice} (simulated)", line.text)
    ]
    assert [node["image_url"] for node in nodes(bodies) if "image_url" in node] == [x.avatar for x in lines]
    assert [list(read(body).buttons) for body in bodies] == [[], ["Again"]]


def test_a_long_table_is_cut_between_rows():
    rows = [[f"a rather long label number {n}", f"{n}%"] for n in range(200)]
    bodies = render(Reply(tables=[Table("Shares", ["Who", "Share"], rows)]))
    shown = "\n".join(read(body).text for body in bodies).split("\n")
    assert [line.split() for line in shown[2:]] == [" ".join(row).split() for row in rows]


async def test_a_post_can_be_rewritten_and_removed_with_its_chart(world, slack):
    channel = await world.channel("general")
    place = Place(slack.team, channel, await world.thread(channel))
    world.slack.dead_pictures.add("https://pictures.example/gone.png")
    line = Line("Ada", "hello", "https://pictures.example/gone.png")

    references = await slack.post(place, Reply(lines=[line], chart=Chart("Bars", lambda: b"png")))
    chart, post = world.posts(channel, place.thread)
    assert (chart.files, post.text) == ({"chart.png": b"png"}, "Ada (simulated)\nhello")
    await slack.edit(place, references[-1], Reply("Changed"))
    assert world.posts(channel, place.thread)[-1].text == "Changed"

    for _ in range(2):  # the second time, all is gone already
        await slack.remove(place, references)
        await slack.edit(place, references[-1], Reply("Too late"))
    assert world.posts(channel, place.thread) == []


async def test_a_report_is_posted_even_if_its_chart_is_refused(world, slack):
    channel = await world.channel("general")
    world.slack.scopes.remove("files:write")
    await slack.post(Place(slack.team, channel), Reply("Figures", chart=Chart("Bars", lambda: b"png")))
    (post,) = world.posts(channel)
    assert post.text.startswith("Figures")
    assert "lacks the scope files:write" in post.text
