"""Exports and texts as streams of messages. Nothing here touches the database."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from bot.errors import UserError
from bot.importers import slack
from bot.importers.detect import source_of
from bot.importers.limits import UPLOAD_LIMIT
from bot.importers.listing import Listing
from bot.importers.myna import to_json_line
from bot.importers.news import hacker_news
from bot.importers.source import BadRow, Source, failed

__all__ = ["UPLOAD_LIMIT", "Source", "hacker_news", "read", "to_json_line"]


def read(
    paths: Sequence[Path], *, prose: bool = False, progress: Callable[[int, int], None] | None = None
) -> Iterator[Source]:
    """One source for each export or text in the files, folders and zips.

    This never raises: a file that cannot be read is a source whose `messages` raise UserError.
    `progress` is told the bytes done and the bytes in all, as the messages are read.
    """
    listings = [Listing.of(path) for path in paths]
    total = sum(file.size for listing in listings for file in listing.files)
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done = min(done + size, total)
        if progress:
            progress(done, total)

    for listing in listings:
        for file in listing.files:
            file.advance = advance
        exports, files = slack.separate(listing.files)
        yield from (_opened(export.name, export.read) for export in exports)
        yield from (_opened(file.name, partial(source_of, file, prose)) for file in files)
        yield from (failed(name, error) for name, error in listing.faults)
    advance(total)


def _opened(name: str, open_source: Callable[[], Source]) -> Source:
    try:
        return open_source()
    except UserError as error:
        return failed(name, error)
    except BadRow as cause:  # in a header, without which no row can be read
        return failed(name, UserError(f"{name}: {cause}."))
