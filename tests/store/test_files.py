"""The SQLite file and its key, as an operator handles them."""

import asyncio
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from bot.store.schema import FORMAT, metadata
from tests.sim.world import clean_environment, until

FIXTURES = Path(__file__).parents[1] / "fixtures"
KILLS = int(os.environ.get("SOAK_KILLS", "2"))


def sql(folder, query):
    with closing(sqlite3.connect(folder / "myna.db", timeout=30)) as database, database:
        return database.execute(query).fetchall()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def data(myna, tmp_path):
    (tmp_path / "words.txt").write_text("one line\ntwo lines\n")
    myna("import", "words.txt")
    return tmp_path / "data"


def test_the_migrations_build_the_schema(data):
    assert sql(data, "SELECT version_num FROM alembic_version") == [(FORMAT,)]
    assert sql(data, "PRAGMA journal_mode") == [("wal",)]
    engine = create_engine(f"sqlite:///{data / 'myna.db'}")
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    engine.dispose()


@pytest.mark.parametrize("version", range(1, int(FORMAT) + 1))
def test_a_store_of_every_format_opens_whole(myna, tmp_path, monkeypatch, version):
    (tmp_path / "data").mkdir()
    shutil.copy(FIXTURES / f"format-{version}.db", tmp_path / "data" / "myna.db")
    monkeypatch.setenv("MYNA_SECRET_KEY", "the key of the fixtures")
    for command, expected in json.loads((FIXTURES / f"format-{version}.json").read_text()).items():
        outcome = myna(*command.split())
        assert outcome.code == 0
        for line, wanted in zip(outcome.output.splitlines(), expected, strict=True):
            assert json.loads(line).items() >= wanted.items()


def test_a_wrong_or_missing_key_changes_nothing(myna, data, monkeypatch):
    key = (data / "secret.key").read_text()
    (data / "secret.key").unlink()
    before = contents(data)
    assert "key is missing" in myna("import", "words.txt").errors
    monkeypatch.setenv("MYNA_SECRET_KEY", "not the key of this store")
    assert "does not open this store" in myna("import", "words.txt").errors
    assert contents(data) == before
    monkeypatch.setenv("MYNA_SECRET_KEY", key)
    assert myna("stats", "--json").json["messages"] == 2


def test_tampered_text_is_refused(myna, data):
    sql(data, "UPDATE messages SET sealed = substr(sealed, 1, length(sealed) - 1)")
    outcome = myna("odds")
    assert outcome.code == 1 and not outcome.output


def test_a_newer_store_is_refused_untouched(myna, data):
    sql(data, f"UPDATE alembic_version SET version_num = '{int(FORMAT) + 1}'")
    before = contents(data)
    assert "upgrade Myna" in myna("stats").errors
    assert contents(data) == before


def test_a_backup_never_overwrites(myna, data):
    assert "exists already" in myna("backup", data / "myna.db").errors
    assert "cannot be written" in myna("backup", "missing/copy.db").errors


def start(folder, *arguments):
    environment = clean_environment(MYNA_DATA_DIR=str(folder / "data"))
    return subprocess.Popen([sys.executable, "-m", "bot", *arguments], env=environment, cwd=folder)


def test_several_processes_create_the_store_at_once(tmp_path):
    for n in range(3):
        (tmp_path / f"text{n}.txt").write_text("one line\ntwo lines\n")
    processes = [start(tmp_path, "import", f"text{n}.txt") for n in range(3)]
    assert [process.wait(120) for process in processes] == [0, 0, 0]
    assert sql(tmp_path / "data", "SELECT count(*) FROM messages") == [(6,)]


async def test_sigkill_in_an_import_loses_and_doubles_nothing(tmp_path):
    rng, data, size = random.Random(1), tmp_path / "data", 30_000
    assert start(tmp_path, "stats").wait(120) == 0
    for kill in range(KILLS):
        rows = ({"author": f"p{n % 7}", "channel": str(kill), "text": f"line {n // 14}"} for n in range(size))
        (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)))
        process = start(tmp_path, "import", "chat.jsonl")
        await until(lambda kill=kill: sql(data, "SELECT count(*) FROM messages")[0][0] > kill * size, 120)
        await asyncio.sleep(rng.random() / 4)
        process.send_signal(signal.SIGKILL)
        process.wait()
        assert start(tmp_path, "import", "chat.jsonl").wait(120) == 0
        assert sql(data, "SELECT count(*) FROM messages") == [((kill + 1) * size,)]
    assert sql(data, "PRAGMA integrity_check") == [("ok",)]
