"""Files on disk, in folders and in archives, each offered as a stream of text."""

import codecs
import gzip
import io
import lzma
import os
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from bot.errors import UserError
from bot.importers import limits

CHUNK = 2**16
_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".gz", ".zip"}
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for impossible offsets.
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


class Allowance:
    """How far one file on disk may still expand. All that is packed inside it draws on the same sum."""

    def __init__(self, packed: int) -> None:
        self.size = min(limits.EXPANSION_GRACE + limits.EXPANSION_RATIO * packed, limits.EXPANDED_LIMIT)
        self.members = limits.MEMBER_LIMIT

    def spend(self, name: str, size: int, members: int = 0) -> None:
        if members > self.members:
            raise UserError(f"{name} holds over {limits.MEMBER_LIMIT:,} files; import it unpacked.")
        if size > self.size:
            raise UserError(
                f"{name} unpacks to over {self.size // limits.MB:,} MB, the limit for an archive of its size; "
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
        return _printable(self.path)

    @property
    def title(self) -> str:
        """The file's name without its folder and suffixes."""
        return PurePosixPath(self.name.removesuffix(".gz")).stem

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
                with suppress(*_DAMAGE):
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
        except _DAMAGE as error:
            raise _unreadable(f"{self.name}, line {line}", error) from None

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


@dataclass
class Listing:
    """What one path holds: the files worth reading, and why others could not be listed."""

    files: list[File]
    faults: list[tuple[str, UserError]]

    @classmethod
    def of(cls, path: Path) -> "Listing":
        listing = cls([], [])
        with listing._guard(path):
            if path.is_dir():
                listing._add_folder(path)
            else:
                listing._add_path(path)
            if not listing.files and not listing.faults:
                raise UserError(
                    f"{_printable(path)} holds no export or text; Myna reads JSON, CSV and .txt files."
                )
        return listing

    @contextmanager
    def _guard(self, path: os.PathLike[str]) -> Iterator[None]:
        name = _printable(path)
        try:
            yield
        except UserError as error:
            self.faults.append((name, error))
        except _DAMAGE as error:
            self.faults.append((name, _unreadable(name, error)))

    def _add_folder(self, folder: Path) -> None:
        for path in sorted(folder.iterdir()):
            with self._guard(path):
                if path.is_dir():
                    if not (path.is_symlink() or _is_side_folder(path.name)):
                        self._add_folder(path)
                elif _is_wanted(PurePosixPath(path.name)):
                    self._add_path(path)

    def _add_path(self, path: Path) -> None:
        size = path.stat().st_size
        if not path.is_file():
            raise UserError(f"{_printable(path)} is a pipe or a device; save its content to a file first.")
        file = File(PurePosixPath(path.as_posix()), size, lambda: path.open("rb"), Allowance(size))
        with file.open() as raw:
            zipped = raw.read(4) in (b"PK\3\4", b"PK\5\6")
        if zipped:
            self._add_zip(file, zipfile.ZipFile(path), depth=1)
        else:
            self.files.append(file)

    def _add_zip(self, outer: File, archive: zipfile.ZipFile, depth: int) -> None:
        members = [(PurePosixPath(_member_name(info)), info) for info in archive.infolist()]
        wanted = [(path, info) for path, info in members if not info.is_dir() and _is_wanted(path)]
        # zipfile never unpacks more than a member declares, so the declared sizes can be trusted.
        outer.allowance.spend(outer.name, sum(info.file_size for _, info in wanted), len(members))
        for path, info in sorted(wanted, key=lambda member: member[0]):
            file = File(outer.path / path, info.file_size, partial(archive.open, info), outer.allowance)
            if file.suffix != ".zip":
                self.files.append(file)
                continue
            with self._guard(file.path):
                if depth == limits.NESTING_LIMIT:
                    raise UserError(
                        f"{file.name} is a zip inside {depth} others; unpack the outer ones first."
                    )
                self._add_zip(file, _inner_zip(file), depth + 1)


def _inner_zip(file: File) -> zipfile.ZipFile:
    # A zip is read by seeking, which inside another zip would unpack it again for each member.
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        with file.open() as packed:
            shutil.copyfileobj(packed, copy)
        archive = zipfile.ZipFile(copy)
    except _DAMAGE:
        copy.close()
        raise
    weakref.finalize(archive, copy.close)
    return archive


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # Slack writes UTF-8 names without the flag that says so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").lstrip("/")


def _is_side_folder(name: str) -> bool:
    """Hidden folders, macOS's leftovers, and the attachments that DiscordChatExporter downloads."""
    return name.startswith(".") or name == "__MACOSX" or name.endswith("_Files")


def _is_wanted(path: PurePosixPath) -> bool:
    return (
        path.suffix.lower() in _SUFFIXES
        and path.stem.lower() not in ("readme", "license", "licence")
        and not any(map(_is_side_folder, path.parts))
    )


def _printable(path: os.PathLike[str]) -> str:
    return os.fsencode(path).decode(errors="replace")


def _unreadable(where: str, error: Exception) -> UserError:
    if isinstance(error, OSError) and error.strerror:
        return UserError(f"{where}: {error.strerror.lower()}; check the path and its permissions.")
    if isinstance(error, RuntimeError):
        return UserError(f"{where}: the archive has a password or an unusual compression; unpack it first.")
    return UserError(f"{where}: the archive is cut off or damaged; download or export it again.")
