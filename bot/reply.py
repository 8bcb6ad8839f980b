"""What a command answers, in no platform's markup.

Every string here is plain text. Adapters escape it and fit it to their length limits.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self


@dataclass(frozen=True)
class Line:
    """Generated text in someone's voice. Wherever it shows, it is marked as simulated."""

    voice: str
    text: str
    avatar: str = ""


@dataclass(frozen=True)
class Table:
    """Rows of a label and its figures: few enough columns to read on a phone."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def grid(self) -> list[str]:
        """The heading and the rows for a fixed-width font: figures to the right, words to the left."""
        from rich.cells import cell_len

        columns = []
        for number, cells in enumerate(zip(self.columns, *self.rows, strict=True)):
            width = max(map(cell_len, cells))
            pad = str.rjust if number and all(cell[:1] in "<>0123456789" for cell in cells[1:]) else str.ljust
            columns.append([pad(cell, width + len(cell) - cell_len(cell)) for cell in cells])
        return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Chart:
    """A PNG that is drawn only where it is shown. `draw` blocks, so call it off the event loop."""

    alt: str
    draw: Callable[[], bytes]


@dataclass(frozen=True)
class Download:
    """A file of lines for the asker alone. It may be split at any line end."""

    name: str
    content: bytes

    def parts(self, limit: int) -> list["Download"]:
        """The same lines, in files of at most `limit` bytes."""
        if len(self.content) <= limit:
            return [self]
        chunks = [bytearray()]
        for line in self.content.splitlines(keepends=True):
            if chunks[-1] and len(chunks[-1]) + len(line) > limit:
                chunks.append(bytearray())
            chunks[-1] += line
        return [Download(f"part-{n}-{self.name}", bytes(chunk)) for n, chunk in enumerate(chunks, 1)]


@dataclass(frozen=True)
class Button:
    """A press hands `action` back to Myna. It is at most 80 characters, and outlives a restart."""

    label: str
    action: str
    style: Literal["plain", "primary", "danger"] = "plain"


@dataclass
class Post:
    """What Myna remembers of a public reply, so that its buttons work after a restart."""

    token: str
    state: Mapping[str, object]
    people: Sequence[str] = ()  # the members imitated or quoted
    voices: Sequence[int] = ()
    version: int = 0  # of the community, when the text was made
    saved: bool = False


@dataclass(frozen=True)
class Reply:
    """Shown in this order: title, text, lines, tables, chart, download, note, buttons."""

    text: str = ""
    title: str = ""
    lines: Sequence[Line] = ()
    conversation: bool = False  # the lines answer each other, and may be played out like a chat
    tables: Sequence[Table] = ()
    chart: Chart | None = None
    download: Download | None = None
    note: str = ""  # small print
    buttons: Sequence[Button] = ()
    private: bool = False  # for the asker's eyes only
    replaces: bool = False  # takes the place of the message whose button was pressed
    failed: bool = False
    post: Post | None = None
    data: Mapping[str, object] = field(default_factory=dict)  # what --json prints

    def noting(self, note: str) -> Self:
        """The same reply with more small print."""
        return replace(self, note=f"{self.note} {note}".strip())
