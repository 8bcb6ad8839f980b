"""Finding the files worth reading in folders and zips."""

import os
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from bot.errors import UserError
from bot.importers import limits
from bot.importers.files import DAMAGE, Allowance, File, printable, unreadable

_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".gz", ".zip"}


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
                    f"{printable(path)} holds no export or text; Myna reads JSON, CSV and .txt files."
                )
        return listing

    @contextmanager
    def _guard(self, path: os.PathLike[str]) -> Iterator[None]:
        name = printable(path)
        try:
            yield
        except UserError as error:
            self.faults.append((name, error))
        except DAMAGE as error:
            self.faults.append((name, unreadable(name, error)))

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
            raise UserError(f"{printable(path)} is a pipe or a device; save its content to a file first.")
        file = File(PurePosixPath(path.as_posix()), size, lambda: path.open("rb"), Allowance(size))
        with file.open() as raw:
            zipped = raw.read(4) in (b"PK\3\4", b"PK\5\6")
        if zipped:
            self._add_zip(file, zipfile.ZipFile(path), depth=1)
        else:
            self.files.append(file)

    def _add_zip(self, outer: File, archive: zipfile.ZipFile, depth: int) -> None:
        members = archive.infolist()
        outer.allowance.spend(outer.name, members=len(members))
        names = [_member_name(info) for info in members]
        if any(name.count("/") > limits.DEPTH_LIMIT for name in names):
            raise UserError(f"{outer.name} has folders over {limits.DEPTH_LIMIT} deep; zip the export alone.")
        paths = zip(map(PurePosixPath, names), members, strict=True)
        wanted = [(path, info) for path, info in paths if _is_wanted(path) and not info.is_dir()]
        # zipfile never unpacks more than a member declares, so the declared sizes can be trusted.
        outer.allowance.spend(outer.name, sum(info.file_size for _, info in wanted))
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
    except DAMAGE:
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
    """Hidden folders, macOS's leftovers, and the attachments that exporters download."""
    return name.startswith(".") or name in ("__MACOSX", "__uploads") or name.endswith("_Files")


def _is_wanted(path: PurePosixPath) -> bool:
    return (
        path.suffix.lower() in _SUFFIXES
        and path.stem.lower() not in ("readme", "license", "licence")
        and not any(map(_is_side_folder, path.parts))
    )
