"""Opening the store: its engines, its format and its key."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Executable, Table, event, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from bot.config import Settings
from bot.errors import Unavailable, UserError
from bot.store.schema import FORMAT, key_check
from bot.store.traffic import Traffic
from bot.store.vault import Vault, create_key

Rows = Sequence[Any]

DRIVERS = {"sqlite": "sqlite+aiosqlite", "postgresql": "postgresql+asyncpg", "postgres": "postgresql+asyncpg"}
LOCK_WAIT = 10  # seconds
CHUNK = 5000  # rows that the event loop handles at one go
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
MIGRATION_LOCK = 0x6D796E61
WRITER_PRAGMAS = (
    "foreign_keys = ON",
    "secure_delete = ON",
    "synchronous = NORMAL",  # a power cut can lose the last commits, which the next catch-up fetches again
    "cache_size = -32000",
    "wal_autocheckpoint = 8000",
)


class Database:
    """Use as `async with`. A fault of the database itself comes out as `Unavailable`."""

    vault: Vault

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.url = _url(settings)
        self.sqlite = self.url.get_backend_name() == "sqlite"
        self.key_file = settings.data_dir / "secret.key"
        self.traffic = Traffic()
        self._engine = self._new_engine(WRITER_PRAGMAS)
        # Every command starts with a read, and needs no transaction around it.
        self._reader = self._new_engine(
            (), isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True, pool_size=10
        )
        # SQLite has one writer, and makes the others poll. A queue is quicker and fair.
        self._turn = asyncio.Lock() if self.sqlite else nullcontext()

    async def __aenter__(self) -> Self:
        try:
            with _faults():
                await self._open()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._reader.dispose()
        await self._engine.dispose()

    async def read(self, query: Executable, **values: object) -> Rows:
        with self.traffic:
            return await self.read_in_bulk(query, **values)

    async def read_in_bulk(self, query: Executable, **values: object) -> Rows:
        """The same for a build, which need not give way to itself."""
        with _faults():
            async with self._reader.connect() as connection:
                return (await connection.execute(query, values)).all()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        with self.traffic, _faults():
            async with self._turn, self._engine.begin() as connection:
                yield connection

    def insert(self, table: Table) -> Any:
        """An INSERT that knows ON CONFLICT, which both databases spell alike."""
        if self.sqlite:
            from sqlalchemy.dialects import sqlite

            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    async def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what was erased."""
        if not self.sqlite:
            return
        async with self.transaction() as connection:
            # Writers wait while this does, so it gives up early.
            await connection.exec_driver_sql("PRAGMA busy_timeout = 200")
            try:
                if (await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")).scalar():
                    raise Unavailable("The write-ahead log cannot be emptied while it is being read.")
            finally:
                await connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_WAIT * 1000}")

    def _new_engine(self, pragmas: Sequence[str], **options: object) -> AsyncEngine:
        if not self.sqlite:
            try:
                return create_async_engine(self.url, hide_parameters=True, pool_pre_ping=True, **options)
            except ModuleNotFoundError:
                raise UserError("PostgreSQL needs its extra: install Myna as '.[postgres]'.") from None
        engine = create_async_engine(
            self.url, hide_parameters=True, connect_args={"timeout": LOCK_WAIT}, **options
        )
        event.listen(engine.sync_engine, "connect", partial(_tune_sqlite, pragmas))
        return engine

    async def _open(self) -> None:
        if self.sqlite:
            self._settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        async with self._reader.connect() as connection:
            found = await connection.run_sync(_format)
        if found != FORMAT:
            _check_known(found)
        self.vault = Vault(self.secret(new=found is None))
        if found is not None:
            await self._check_key()
        if found != FORMAT:
            await self._migrate()
            await self._check_key()  # another process may have made the store meanwhile

    def secret(self, *, new: bool = False) -> str:
        if self._settings.secret_key:
            return self._settings.secret_key.get_secret_value()
        if not self.sqlite:
            raise UserError("PostgreSQL needs MYNA_SECRET_KEY, the same in every process.")
        if not self.key_file.exists():
            if not new:
                raise UserError(
                    f"The store's key is missing: restore {self.key_file} or set MYNA_SECRET_KEY."
                )
            create_key(self.key_file)
        return self.key_file.read_text(encoding="utf-8-sig", errors="replace").strip()

    async def _check_key(self) -> None:
        for (sealed,) in await self.read(select(key_check)):
            self.vault.open(sealed)

    async def _migrate(self) -> None:
        async with self.transaction() as connection:
            if self.sqlite:
                await _switch_to_wal(connection)
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                await connection.execute(text(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
            await connection.run_sync(_upgrade)
            if not (await connection.execute(select(key_check))).first():
                await connection.execute(key_check.insert().values(sealed=self.vault.seal("myna")))


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create(DRIVERS["sqlite"], database=str(settings.data_dir / "myna.db"))
    try:
        url = make_url(settings.database_url.get_secret_value())
        return url.set(drivername=DRIVERS[url.get_backend_name()])
    except (ArgumentError, KeyError, ValueError):
        raise UserError("database_url must look like postgresql://user:password@host/database.") from None


def _tune_sqlite(pragmas: Sequence[str], connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in pragmas:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


async def _switch_to_wal(connection: AsyncConnection) -> None:
    # SQLite refuses this at once, without waiting, when two processes try it together.
    for _ in range(LOCK_WAIT * 10):
        try:
            await connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except DBAPIError:
            await asyncio.sleep(0.1)
    await connection.exec_driver_sql("PRAGMA journal_mode = WAL")


@contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, ProgrammingError):
        raise  # our own mistake, which no retry mends
    except (DBAPIError, OSError, PoolTimeout) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        if getattr(getattr(error, "orig", None), "sqlite_errorname", "").startswith(DAMAGE):
            raise UserError(f"The store is damaged ({cause}); the operator must restore a backup.") from None
        raise Unavailable("The store cannot be used just now.", cause) from error


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return found


def _check_known(found: str | None) -> None:
    if found is not None and not (found.isdecimal() and int(found) < int(FORMAT)):
        raise UserError(f"The store has format {found}, which is newer than this Myna: upgrade Myna.")


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    import migrations

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(migrations.__file__).parent).replace("%", "%%"))
    command.upgrade(config, "head")
