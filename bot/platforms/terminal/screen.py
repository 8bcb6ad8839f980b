"""Replies as text on a terminal. What people wrote is never taken for markup or an escape sequence."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.reply import Reply, Table

# Control characters, and the marks that reorder the text around them.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
BOLD, DIM, NAME = "1", "2", "1;36"


def safe(text: str) -> str:
    return UNSAFE.sub("\ufffd", text)


def styled(text: str, style: str) -> str:
    return f"\x1b[{style}m{safe(text)}\x1b[0m" if sys.stdout.isatty() else safe(text)


def tell(text: str) -> None:
    """Progress and errors go to standard error."""
    print(safe(text), file=sys.stderr)


def show(reply: Reply) -> None:
    if reply.title:
        print(styled(reply.title, BOLD))
    if reply.text:
        print(safe(reply.text))
    for line in reply.lines:
        print(f"{styled(line.voice + ':', NAME)} {safe(line.text)}")
    for table in reply.tables:
        print("", *_table(table), sep="\n")
    sys.stdout.flush()
    if reply.note:
        tell(reply.note)


def _table(table: Table) -> Iterator[str]:
    if table.title:
        yield styled(table.title, BOLD)
    heading, *rows = table.grid()
    yield styled(f"  {heading}", DIM)
    yield from (safe(f"  {row}") for row in rows)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function that takes how much is done, and how much there is."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(title, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)
