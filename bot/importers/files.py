"""One file, on disk or in an archive and gzipped or not, as a stream of text."""

import codecs
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, cast

from bot.errors import UserError
from bot.importers import limits

CHUNK = 2**16
_SUFFIXES = re.compile(r"(?<=.)(\.\w+)?(\.gz)?$", re.IGNORECASE)
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for impossible offsets.
DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


class Allowance:
    """How far one file on disk may still expand. All that is packed inside it draws on the same sum."""

    def __init__(self, packed: int) -> None:
        self.size = min(limits.EXPANSION_GRACE + limits.EXPANSION_RATIO * packed, limits.EXPANDED_LIMIT)
        self.members = limits.MEMBER_LIMIT

    def spend(self, name: str, size: int = 0, members: int = 0) -> None:
        if members > self.members:
            raise UserError(f"{name} holds over {limits.MEMBER_LIMIT:,} files; import it unpacked.")
        if size > self.size:
            raise UserError(
                f"{name} unpacks to over {self.size // limits.MB:,} MB, the limit for its size; "
                "if you trust it, unpack it and import the result."
            )
        self.size -= size
        self.members -= members


@dataclass(eq=False)
class File:
    """A file that can be read any number of times, and is open only while it is read."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    allowance: Allowance
    advance: Callable[[int], None] = lambda _: None  # told of bytes that are read for the first time
    _reached: int = 0

    @property
    def name(self) -> str:
        return printable(self.path)

    @property
    def title(self) -> str:
        """The file's name without its folder and suffixes."""
        return _SUFFIXES.sub("", PurePosixPath(self.name).name)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def _gzipped(self) -> bool:
        with self.open() as raw:
            if raw.read(2) != b"\x1f\x8b":
                return False
            raw.seek(0)
            # Measured first, so that a bomb is refused before any of it is stored.
            with gzip.open(raw) as packed:
                with suppress(*DAMAGE):
                    packed.seek(self.allowance.size + 1)
                    self.allowance.spend(self.name, packed.tell())
                return True

    def chunks(self) -> Iterator[str]:
        """The text, with every line ending as \\n. Bytes that are not UTF-8 stay marked, for `string`."""
        utf8 = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
        decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
        line = 1
        try:
            with self.open() as raw:
                stream = gzip.open(raw) if self._gzipped else cast(io.BufferedIOBase, raw)  # noqa: SIM115
                while data := stream.read1(CHUNK):
                    self.advance(max(raw.tell() - self._reached, 0))
                    self._reached = max(raw.tell(), self._reached)
                    text = decoder.decode(data)
                    line += text.count("\n")
                    yield text
                yield decoder.decode(b"", final=True)
        except DAMAGE as error:
            raise unreadable(f"{self.name}, line {line}", error) from None

    def head(self) -> str:
        """The beginning of the text, to tell the format from."""
        text = ""
        try:
            for chunk in self.chunks():
                text += chunk
                if len(text) >= CHUNK:
                    break
        except UserError:
            if not text:  # otherwise the reader comes to the fault, after the messages before it
                raise
        return text

    def lines(self) -> Iterator[str]:
        """The lines, without their endings."""
        pending = ""
        count = 0
        for chunk in self.chunks():
            first, *rest = chunk.split("\n")
            pending += first
            if len(pending) > limits.RECORD_LIMIT:
                raise self.too_long(count + 1)
            if rest:
                count += len(rest)
                yield pending
                pending = rest.pop()
                yield from rest
        if pending:
            yield pending

    def too_long(self, line: int) -> UserError:
        return UserError(
            f"{self.name}, line {line}: one entry is over {limits.RECORD_LIMIT // limits.MB} MB; "
            "split or remove it."
        )


def printable(path: os.PathLike[str]) -> str:
    return os.fsencode(path).decode(errors="replace")


def unreadable(where: str, error: Exception) -> UserError:
    if isinstance(error, OSError) and error.strerror:
        return UserError(f"{where}: {error.strerror.lower()}; check the path and its permissions.")
    if isinstance(error, RuntimeError):
        return UserError(f"{where}: the archive has a password or an unusual compression; unpack it first.")
    return UserError(f"{where}: the archive is cut off or damaged; download or export it again.")
