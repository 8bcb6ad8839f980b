"""`myna backup` and `myna move`."""

import asyncio
from pathlib import Path

from pydantic import SecretStr

from bot.config import Settings
from bot.errors import UserError
from bot.store import transfer
from bot.store.database import Database
from bot.wording import counted


async def backup(settings: Settings, target: Path) -> bool:
    async with _existing(settings) as database:
        if await transfer.damage(database):
            raise UserError("The store is damaged, so a copy would be too; restore an earlier backup.")
        await asyncio.to_thread(transfer.back_up, database, target)
    key = "the value of MYNA_SECRET_KEY" if settings.secret_key else database.key_file
    print(f"Wrote {target}. A restore also needs the key, which is not in it: keep {key} somewhere safe.")
    return True


async def move(settings: Settings) -> bool:
    if not settings.database_url:
        raise UserError("Set MYNA_DATABASE_URL to the PostgreSQL database that the store is to move to.")
    async with _existing(settings.model_copy(update={"database_url": None})) as source:
        key = SecretStr(source.secret())
        async with Database(settings.model_copy(update={"secret_key": key})) as target:
            rows = await transfer.move(source, target)
    advice = "" if settings.secret_key else f" Set MYNA_SECRET_KEY to the text in {source.key_file}."
    print(f"Copied {counted(rows, 'row')}.{advice} Delete {source.url.database} once the bot runs well.")
    return True


def _existing(settings: Settings) -> Database:
    database = Database(settings)
    if database.sqlite and not Path(str(database.url.database)).exists():
        raise UserError(f"There is no store at {database.url.database}; check MYNA_DATA_DIR.")
    return database
