"""A reply as Block Kit messages. Every string goes where Slack reads no markup in it."""

import json
from collections.abc import Iterator
from xml.sax.saxutils import escape  # the same three characters as Slack's

from bot.platforms.slack.client import Json
from bot.reply import Button, Line, Reply, Table

LONGEST_TEXT = 3000
LONGEST_HEADER = 150
LONGEST_LABEL = 75
MOST_BLOCKS = 49  # of 50, leaving one for the footer
MOST_BUTTONS = 25
LARGEST_MESSAGE = 11_000  # characters of JSON; Slack refuses much more as msg_blocks_too_long


def render(reply: Reply, asker: str = "") -> list[Json]:
    """The body of each message. Slack does not show who typed a command, so `asker` is named below it."""
    messages: list[list[tuple[str, list[Json]]]] = []
    count = size = 0
    for summary, blocks in _groups(reply):
        weight = len(json.dumps(blocks, ensure_ascii=False))
        if not messages or count + len(blocks) > MOST_BLOCKS or size + weight > LARGEST_MESSAGE:
            messages.append([])
            count = size = 0
        messages[-1].append((summary, blocks))
        count, size = count + len(blocks), size + weight

    bodies = []
    for number, groups in enumerate(messages, 1):
        footer = [f"Asked by {asker}"] if asker else []
        footer += [f"Part {number} of {len(messages)}"] if len(messages) > 1 else []
        blocks = [block for _, group in groups for block in group]
        blocks += [_context(*map(_plain, footer))] if footer else []
        # Notifications and screen readers use `text`.
        text = _fit("\n".join(summary for summary, _ in groups).strip() or "Myna", LONGEST_TEXT)
        bodies.append({"text": escape(text), "blocks": blocks})
    return bodies


def without_pictures(body: Json) -> Json:
    def strip(block: Json) -> Json:
        if block["type"] != "context":
            return block
        return _context(*(element for element in block["elements"] if element["type"] != "image"))

    return body | {"blocks": list(map(strip, body["blocks"]))}


def _groups(reply: Reply) -> Iterator[tuple[str, list[Json]]]:
    """Blocks that stay in one message, each with what they say."""
    if reply.title:
        yield reply.title, [{"type": "header", "text": _plain(reply.title, LONGEST_HEADER)}]
    for piece in _split(reply.text):
        yield piece, [_section(piece)]
    for line in reply.lines:
        for piece in _split(line.text):
            yield f"Simulated {line.voice}: {piece}", [_speaker(line), _section(piece)]
    for table in reply.tables:
        yield from _table(table)
    for piece in _split(reply.note):
        yield piece, [_context(_plain(piece))]
    for first in range(0, len(reply.buttons), MOST_BUTTONS):
        row = enumerate(reply.buttons[first : first + MOST_BUTTONS], first)
        yield "", [{"type": "actions", "elements": [_button(number, button) for number, button in row]}]


def _speaker(line: Line) -> Json:
    name = _plain(f"{_fit(line.voice, LONGEST_HEADER)} (simulated)")
    if not line.avatar.startswith("https://") or len(line.avatar) > LONGEST_TEXT:
        return _context(name)
    return _context({"type": "image", "image_url": line.avatar, "alt_text": "Profile picture"}, name)


def _table(table: Table) -> Iterator[tuple[str, list[Json]]]:
    """Rich text is shown as it stands, so a backtick in a cell cannot end the code block."""
    title = {"type": "text", "text": _fit(table.title, LONGEST_HEADER), "style": {"bold": True}}
    heading = [{"type": "rich_text_section", "elements": [title]}] if table.title else []
    for piece in _split("\n".join(table.grid())):
        rows = {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": piece}]}
        yield f"{table.title}\n{piece}", [{"type": "rich_text", "elements": [*heading, rows]}]
        heading = []


def _button(number: int, button: Button) -> Json:
    label = _plain(button.label, LONGEST_LABEL)
    style = {} if button.style == "plain" else {"style": button.style}
    return {"type": "button", "action_id": f"myna-{number}", "text": label, "value": button.action, **style}


def _section(text: str) -> Json:
    return {"type": "section", "text": _plain(text), "expand": True}


def _context(*elements: Json) -> Json:
    return {"type": "context", "elements": list(elements)}


def _plain(text: str, limit: int = LONGEST_TEXT) -> Json:
    return {"type": "plain_text", "text": escape(_fit(text, limit)), "emoji": True}


def _fit(text: str, limit: int) -> str:
    return text if len(escape(text)) <= limit else text[: _room(text, limit - 1)] + "…"


def _room(text: str, limit: int) -> int:
    """How many characters from the start fit in `limit` once they are escaped."""
    end = min(len(text), limit)
    while (excess := len(escape(text[:end])) - limit) > 0:
        end -= max(1, excess // len("&amp;"))
    return end


def _split(text: str) -> Iterator[str]:
    """Pieces that fit one block, cut at a line end if there is one, or else at a space."""
    while text:
        end = _room(text, LONGEST_TEXT)
        if end < len(text):
            end = text.rfind("\n", 0, end) + 1 or text.rfind(" ", 0, end) + 1 or end
        piece, text = text[:end].strip("\n"), text[end:]
        if piece.strip():
            yield piece
