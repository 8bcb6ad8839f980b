"""The store as a whole: its backup, its move to PostgreSQL, and its soundness."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select, text

from bot.errors import UserError
from bot.store.database import CHUNK, Database
from bot.store.schema import communities, key_check, metadata


def back_up(database: Database, target: Path) -> None:
    """Copy the store as it is at one moment. The file appears whole or not at all."""
    if not database.sqlite:
        raise UserError("myna backup copies SQLite stores only; use pg_dump for PostgreSQL.")
    if target.exists():
        raise UserError(f"{target} exists already; name a new file.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600)
            with (
                closing(sqlite3.connect(str(database.url.database))) as live,
                closing(sqlite3.connect(draft)) as copy,
            ):
                live.backup(copy)
            draft.rename(target)
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"{target} cannot be written: {getattr(error, 'strerror', error)}.") from None


async def move(source: Database, target: Database) -> int:
    """Copy every row of a SQLite store into an empty PostgreSQL one with the same key, all or nothing."""
    if not source.sqlite or target.sqlite:
        raise UserError("A store can be moved from SQLite to PostgreSQL only.")
    if await target.read(select(communities.c.id).limit(1)):
        raise UserError("The PostgreSQL database holds a store already; use an empty one.")
    copied = 0
    async with source.transaction() as old, target.transaction() as new:
        await old.exec_driver_sql("BEGIN")  # one snapshot for every table
        for table in metadata.sorted_tables:
            if table is key_check:
                continue
            async for rows in (await old.stream(select(table))).mappings().partitions(CHUNK):
                await new.execute(table.insert(), [dict(row) for row in rows])
                copied += len(rows)
            if "id" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "id")
                await new.execute(select(func.setval(sequence, func.coalesce(func.max(table.c.id), 1))))
    return copied


async def damage(database: Database) -> str:
    """What SQLite finds wrong with its file, if anything. PostgreSQL looks after its own."""
    verdict = (await database.read(text("PRAGMA quick_check(1)")))[0][0] if database.sqlite else "ok"
    return "" if verdict == "ok" else str(verdict)
