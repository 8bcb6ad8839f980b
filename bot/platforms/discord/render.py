"""A reply as Discord messages."""

import asyncio
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import discord

from bot.platforms.discord import markdown
from bot.platforms.discord.markdown import INERT, bold, escape, shorten
from bot.reply import Button, Reply

CONTENT_LIMIT = 2000
DESCRIPTION_LIMIT = 4096
FOOTER_LIMIT = 800  # with a full description and an author, this stays under an embed's 6,000
COLOUR = 0xF2B134
SIMULATED = "Simulated by Myna"
STYLES = {
    "plain": discord.ButtonStyle.secondary,
    "primary": discord.ButtonStyle.primary,
    "danger": discord.ButtonStyle.danger,
}


@dataclass
class Part:
    """One message."""

    content: str = ""
    embed: discord.Embed | None = None
    files: list[tuple[str, bytes, str]] = field(default_factory=list)  # name, bytes and alt text
    buttons: Sequence[Button] = ()

    def to_send(self) -> dict[str, Any]:
        """Arguments for any of discord.py's `send` methods. A file is good for one call."""
        view = discord.ui.View()
        for button in self.buttons:
            label = shorten(button.label, 80)
            view.add_item(discord.ui.Button(label=label, custom_id=button.action, style=STYLES[button.style]))
        view.stop()  # presses are dispatched by their id, so discord.py need not keep the view
        return {
            "content": self.content,
            "embeds": [self.embed] if self.embed else [],
            "files": [
                discord.File(io.BytesIO(data), name, description=alt or None)
                for name, data, alt in self.files
            ],
            "view": view,
        }

    def to_edit(self) -> dict[str, Any]:
        arguments = self.to_send()
        return {"attachments": arguments.pop("files"), **arguments}


async def render(reply: Reply, allowed: discord.Permissions, upload_limit: int) -> list[Part]:
    """Lines and reports go into embeds where that is allowed, and all else is plain text."""
    chart = reply.chart if allowed.attach_files else None
    blocks = list(_body(reply, embedded=allowed.embed_links))
    notes = reply.note.splitlines()
    if reply.chart and not chart:
        blocks.append(escape(reply.chart.alt))
        notes.append("With the Attach Files permission, Myna would show a chart here.")

    if allowed.embed_links and (reply.title or reply.lines or reply.tables or chart):
        parts = _embedded(reply, blocks, notes)
    else:
        parts = _plain(reply, blocks, notes)
    parts = parts or [Part("Done.")]

    if chart:
        parts[-1].files.append(("chart.png", await asyncio.to_thread(chart.draw), shorten(chart.alt, 1024)))
        if parts[-1].embed:
            parts[-1].embed.set_image(url="attachment://chart.png")
    if reply.download:
        first, *rest = await asyncio.to_thread(reply.download.parts, upload_limit)
        parts[-1].files.append((first.name, first.content, ""))
        parts += [Part(files=[(file.name, file.content, "")]) for file in rest]
    parts[-1].buttons = reply.buttons
    return parts


def _one_voice(reply: Reply) -> bool:
    return len({line.voice for line in reply.lines}) == 1 and not (
        reply.conversation or reply.title or reply.text
    )


def _body(reply: Reply, *, embedded: bool) -> Iterator[str]:
    if reply.title:
        yield bold(reply.title)
    if reply.text:
        yield from escape(reply.text).split("\n")
    for line in reply.lines:
        # An embed shows a single voice as its author.
        yield (
            escape(line.text) + "\n"
            if embedded and _one_voice(reply)
            else f"{bold(line.voice + ':')} {escape(line.text)}"
        )
    for table in reply.tables:
        yield from markdown.table(table)


def _small(notes: list[str]) -> list[str]:
    return [f"-# {escape(note)}" for note in notes if note.strip()]


def _plain(reply: Reply, blocks: list[str], notes: list[str]) -> list[Part]:
    mark = f"\n-# {SIMULATED}" if reply.lines else ""
    pages = markdown.pages(blocks + _small(notes), CONTENT_LIMIT - len(INERT + mark))
    # Markdown at the start must stay there to work, and is no bot's prefix.
    return [Part((page if page.startswith(("**", "```", "-# ")) else INERT + page) + mark) for page in pages]


def _embedded(reply: Reply, blocks: list[str], notes: list[str]) -> list[Part]:
    if sum(map(len, notes)) > FOOTER_LIMIT or any(map(markdown.EMOJI.search, notes)):
        blocks, notes = blocks + _small(notes), []
    pages = markdown.pages(blocks, DESCRIPTION_LIMIT) or [""]
    parts = []
    for number, page in enumerate(pages, 1):
        embed = discord.Embed(description=page, colour=COLOUR)
        if _one_voice(reply):
            embed.set_author(name=shorten(reply.lines[0].voice, 256), icon_url=reply.lines[0].avatar or None)
        if footer := ([SIMULATED] if reply.lines else []) + (notes if number == len(pages) else []):
            embed.set_footer(text=" · ".join(footer))
        parts.append(Part(embed=embed))
    return parts
