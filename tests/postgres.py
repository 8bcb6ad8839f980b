"""Empty databases on the PostgreSQL server at TEST_POSTGRES_URL. Without it, those tests are skipped."""

import os
import secrets
from contextlib import asynccontextmanager

import pytest

SERVER = os.environ.get("TEST_POSTGRES_URL")
KEY = "a key for the tests alone"

needs_postgres = pytest.mark.skipif(not SERVER, reason="TEST_POSTGRES_URL is not set")


@asynccontextmanager
async def empty_database():
    import asyncpg

    name = f"myna_{secrets.token_hex(6)}"
    connection = await asyncpg.connect(SERVER)
    await connection.execute(f"CREATE DATABASE {name}")
    try:
        yield f"{SERVER.rpartition('/')[0]}/{name}"
    finally:
        await connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
        await connection.close()
