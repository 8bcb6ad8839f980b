"""Plain text as Discord's Markdown, in pieces that fit."""

from collections.abc import Iterable, Iterator

import regex
from rich.cells import cell_len

from bot.reply import Table

EMOJI = regex.compile(r"<a?:\w{2,32}:\d{15,20}>")
ACTIVE = regex.compile(
    rf"(?P<emoji>{EMOJI.pattern})"
    r"|[\\*_~|`<\[@]"  # formatting and mentions
    r"|(?<=[:\w])/"  # links and invitations
    r"|(?<=^[^\S\n]*)[#>+-]|\.(?<=^[^\S\n]*\d+\.)",  # headings, quotations and lists
    regex.MULTILINE,
)
ATOM = regex.compile(rf"{EMOJI.pattern}|\\.|\X")  # what a cut must not part

# Put first, it keeps other bots from taking a line for a command, and the rest of a cut line for a heading.
INERT = "\N{ZERO WIDTH SPACE}"

WIDEST_GRID = 34  # a wider code block wraps on a phone
NOT_FOR_GRID = regex.compile(rf"`|\n|{EMOJI.pattern}|.{{90}}")  # accents add length, though no width
ROWS_IN_GRID = 20


def escape(text: str) -> str:
    """Markdown that shows as `text`. Custom emoji stay emoji."""
    return ACTIVE.sub(lambda match: match["emoji"] or "\\" + match[0], text)


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def bold(text: str) -> str:
    return f"**{escape(shorten(text, 200))}**"


def table(table: Table) -> Iterator[str]:
    """Aligned columns where they fit and can show literally in a code block, or else a line for each row."""
    if table.title:
        yield bold(table.title)
    grid = table.grid()
    if all(cell_len(line) <= WIDEST_GRID and not NOT_FOR_GRID.search(line) for line in grid):
        for start in range(0, len(grid), ROWS_IN_GRID):
            yield "\n".join(["```", *grid[start : start + ROWS_IN_GRID], "```"])
        return
    yield "-# " + escape(" · ".join(table.columns))
    for label, *figures in table.rows:
        yield " · ".join([bold(label), *map(escape, filter(None, figures))])


def pages(blocks: Iterable[str], limit: int) -> list[str]:
    """The blocks, a line each, on as few pages as possible. Only one that fits on no page is cut."""
    result: list[str] = []
    for block in blocks:
        for piece in _cut(block, limit):
            if result and len(result[-1]) + 1 + len(piece) <= limit:
                result[-1] += "\n" + piece
            else:
                result.append(piece)
    return [page.strip() for page in result if page.strip()]


def _cut(block: str, limit: int) -> Iterator[str]:
    while len(block) > limit:
        end = block.rfind(" ", limit // 2, limit)
        if end < 0:
            ends = (atom.end() for atom in ATOM.finditer(block[: 2 * limit]))
            end = max((end for end in ends if limit // 2 < end <= limit), default=limit)
        yield block[:end]
        block = INERT + block[end:].lstrip()
    yield block
