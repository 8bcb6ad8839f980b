"""Replies show literally and within Discord's limits."""

import re

import discord
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.platforms.discord.markdown import EMOJI, escape, pages
from bot.platforms.discord.render import render
from bot.platforms.discord.stage import speaker_name
from bot.reply import Button, Chart, Download, Line, Reply, Table
from tests.sim.discord import as_read

BLOB = "<:Blob_X:123456789012345678>"
FAMILY = "👨‍👩‍👧‍👦"
PIECES = [
    *"\\*_~|`<>[]()@#-+.:/! \n1a",
    BLOB,
    "<@12>",
    "@everyone",
    "https://x.example",
    "```",
    "discord.gg/x",
]
ALL, NONE = discord.Permissions.all(), discord.Permissions.none()


def shown(parts):
    return [part.embed.description if part.embed else part.content for part in parts]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_escaped_text_reads_the_same_and_does_nothing(text):
    escaped = escape(text)
    assert as_read(escaped) == text
    assert escaped.count(BLOB) == text.count(BLOB)
    live = re.sub(r"\\.", "x", EMOJI.sub("x", escaped))
    assert not re.search(r"[*_~|`<\[@]|://|\.gg/|^ *([#>+-]|\d+\.)", live, re.MULTILINE)


@pytest.mark.parametrize("unit", ["a", "*", BLOB, FAMILY, "word ", "\u0301"])
def test_a_long_line_is_cut_between_whole_characters(unit):
    cut = pages([escape("x" + unit * 4000)], 2000)
    assert max(map(len, cut)) <= 2000
    assert sum(as_read(page).count(unit.strip()) for page in cut) == 4000


@pytest.mark.parametrize(("allowed", "limit"), [(ALL, 4096), (NONE, 2000)])
async def test_long_replies_are_split_at_line_ends(allowed, limit):
    lines = [Line(f"voice {n % 3}", f"line {n} " + "chirp " * 40 + "end") for n in range(40)]
    rows = [(f"a state numbered {n}", "0.5%") for n in range(200)]
    reply = Reply(
        lines=lines, tables=[Table("Shares", ("state", "share"), rows)], buttons=[Button("Again", "a")]
    )
    parts = await render(reply, allowed, 100)
    assert all(len(page) <= limit and page.count("```") % 2 == 0 for page in shown(parts))
    read = [" ".join(line.split()) for page in shown(parts) for line in as_read(page).splitlines()]
    assert {f"{line.voice}: {line.text}" for line in lines} | set(map(" ".join, rows)) <= set(read)
    assert [bool(part.buttons) for part in parts] == [False] * (len(parts) - 1) + [True]
    for part in parts:
        if "chirp" in shown([part])[0]:
            assert "Simulated" in (part.embed.footer.text if part.embed else part.content)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(PIECES), st.sampled_from([1, 130, 790, 5000]), st.sampled_from([ALL, NONE]))
async def test_any_text_in_any_field_fits(piece, times, allowed):
    text = "x" + piece * times
    table = Table(text, (text, "n"), [(text, text)])
    for reply in (
        Reply(text, text, tables=[table], note=text),
        Reply(title=text, lines=[Line(text, text)], note=text),
    ):
        for part in await render(reply, allowed, 100):
            embed = part.embed or discord.Embed()
            assert len(part.content) <= 2000 and len(embed) <= 6000
            assert len(embed.title or "") <= 256 and len(embed.description or "") <= 4096


async def test_a_cell_cannot_break_out_of_its_table():
    table = Table("", ("word", "share"), [("```@everyone", "1%"), (BLOB, "2%")])
    (page,) = shown(await render(Reply(tables=[table]), ALL, 100))
    assert "```" not in page and BLOB in page
    assert "```@everyone · 1%" in as_read(page)


async def test_without_attach_files_a_chart_is_described():
    reply = Reply(chart=Chart("Ada speaks most.", lambda: b"png"))
    (drawn,), (described,) = await render(reply, ALL, 100), await render(reply, NONE, 100)
    assert drawn.files == [("chart.png", b"png", "Ada speaks most.")]
    assert not described.files and not described.embed
    assert "Ada speaks most." in described.content and "Attach Files" in described.content


async def test_a_download_is_split_at_the_upload_limit():
    content = b"0123456789\n" * 30
    parts = await render(Reply("Yours.", download=Download("me.jsonl", content)), ALL, 100)
    files = [data for part in parts for _, data, _ in part.files]
    assert len(files) == len(parts) == 4 and b"".join(files) == content


@pytest.mark.parametrize("voice", ["Clyde", "DiscordFan", "x" * 200, " ", "discord" * 20])
def test_speakers_get_names_that_discord_accepts(voice):
    name = speaker_name(voice)
    assert len(name) <= 80 and name.endswith("(simulated)")
    assert not re.search("clyde|discord", name, re.IGNORECASE)
