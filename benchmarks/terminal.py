"""Whole `myna` processes, by the clock on the wall."""

import statistics
import subprocess
import sys
import time

from bot.importers import to_json_line
from tests.sim.world import clean_environment

PERSON = 2000  # messages

# What anyone would write first, with the same indexes as Myna's table of messages.
BARE_LOOP = """
import json, sqlite3, sys
database = sqlite3.connect(sys.argv[2])
database.executescript('''
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY, community, version, room, voice, key, thread, time, words, text
    );
    CREATE UNIQUE INDEX a ON messages (room, key);
    CREATE INDEX b ON messages (community, version);
    CREATE INDEX c ON messages (community, time, id);
    CREATE INDEX d ON messages (voice, room, id, words);
    CREATE INDEX e ON messages (room, thread, time, id);
''')
rows = map(json.loads, open(sys.argv[1], encoding="utf-8"))
database.executemany(
    "INSERT INTO messages VALUES (NULL, 1, 1, ?, ?, ?, '', ?, 0, ?)",
    ((row.get("channel"), row["author"], n, row.get("time"), row["text"]) for n, row in enumerate(rows)),
)
database.commit()
"""


def run(data, *arguments, program=("-m", "bot")):
    """The seconds that a process takes."""
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, *program, *map(str, arguments)],
        env=clean_environment(MYNA_DATA_DIR=str(data)),
        check=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    return time.perf_counter() - began


def write(path, messages):
    path.write_bytes(b"".join(map(to_json_line, messages)))
    return path


def rows(first, folder):
    log = write(folder / "log.jsonl", first(300_000))
    rounds = [
        (
            run(folder / f"import{n}", "import", log),
            run(folder, log, folder / f"{n}.db", program=("-c", BARE_LOOP)),
        )
        for n in range(3)
    ]
    yield "myna import, 300,000 messages", "a bare loop", *map(statistics.median, zip(*rounds, strict=True))

    for size in (500_000, 20_000):
        messages = first(size)
        messages[:PERSON] = [message._replace(author="someone") for message in messages[:PERSON]]
        run(folder / str(size), "import", write(log, messages))
    rounds = [
        [run(folder / size, "babble", "--who", "someone") for size in ("500000", "20000")] for _ in range(5)
    ]
    work, peer = "myna babble --who, in a store of 500,000", "the same in a store of 20,000"
    yield work, peer, *map(statistics.median, zip(*rounds, strict=True))
