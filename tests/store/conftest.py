"""These tests run on SQLite, and on PostgreSQL where there is a server."""

from contextlib import nullcontext

import pytest

from bot.config import Settings
from tests.postgres import KEY, empty_database, needs_postgres


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=needs_postgres)])
async def settings(request, tmp_path):
    async with empty_database() if request.param == "postgres" else nullcontext() as url:
        yield Settings(data_dir=tmp_path, database_url=url, secret_key=KEY)
