"""A reply as Discord messages."""

import asyncio
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import discord

from bot.platforms.discord import markdown
from bot.platforms.discord.markdown import INERT, bold, escape, shorten
from bot.reply import Button, Reply

CONTENT_LIMIT = 2000
DESCRIPTION_LIMIT = 4096
TITLE_LIMIT = 256
FOOTER_LIMIT = 800  # with a full description and a title, this stays under an embed's 6,000
COLOUR = 0xF2B134
SIMULATED = "Simulated by Myna"
COMMAND_ENTRY = re.compile(r"^/.+?(?= – )")  # a command that begins a line of help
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
    if reply.chart and not chart:
        hint = "With the Attach Files permission, Myna would show a chart here."
        reply = replace(reply, note=f"{reply.note}\n{reply.chart.alt}\n{hint}".strip())
    is_card = allowed.embed_links and (reply.title or reply.lines or reply.tables or chart)
    parts = (_embedded(reply) if is_card else _plain(reply)) or [Part("Done.")]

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


def _plain(reply: Reply) -> list[Part]:
    title = [bold(reply.title)] if reply.title else []
    mark = f"\n-# {SIMULATED}" if reply.lines else ""
    pages = markdown.pages([*title, *_body(reply), *_small(reply.note)], CONTENT_LIMIT - len(INERT + mark))
    # Markdown at the start must stay there to work, and is no bot's prefix.
    return [Part((page if page.startswith(("**", "```", "-# ")) else INERT + page) + mark) for page in pages]


def _embedded(reply: Reply) -> list[Part]:
    # A single voice is shown as the embed's author.
    solo = len({line.voice for line in reply.lines}) == 1 and not (
        reply.conversation or reply.text or reply.tables
    )
    bullet = "- " if len(reply.lines) > 1 else ""
    blocks = [bullet + escape(line.text) for line in reply.lines] if solo else list(_body(reply))
    notes = reply.note.splitlines()
    if len(reply.note) > FOOTER_LIMIT or markdown.EMOJI.search(reply.note):  # a footer shows no custom emoji
        blocks, notes = [*blocks, *_small(reply.note)], []
    pages = markdown.pages(blocks, DESCRIPTION_LIMIT) or [""]
    embeds = [discord.Embed(description=page, colour=COLOUR) for page in pages]
    embeds[0].title = escape(shorten(reply.title, TITLE_LIMIT // 2))  # escaping can double it
    for embed in embeds:
        if solo:
            embed.set_author(
                name=shorten(reply.lines[0].voice, TITLE_LIMIT), icon_url=reply.lines[0].avatar or None
            )
        if footer := ([SIMULATED] if reply.lines else []) + (notes if embed is embeds[-1] else []):
            embed.set_footer(text="\n".join(footer))
    return [Part(embed=embed) for embed in embeds]


def _body(reply: Reply) -> Iterator[str]:
    for row in escape(reply.text).splitlines():
        yield COMMAND_ENTRY.sub(r"**\g<0>**", row)
    for line in reply.lines:
        yield f"{bold(line.voice + ':')} {escape(line.text)}"
    if reply.text and reply.tables:
        yield ""
    for table in reply.tables:
        yield from markdown.table(table)


def _small(note: str) -> list[str]:
    return [f"-# {escape(row)}" for row in note.splitlines() if row.strip()]
