"""How the time and memory of `myna import` grow with its input, in every format."""

import csv
import json
import os
import subprocess
import sys
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from bot.importers import to_json_line
from bot.message import Message

# A child's peak memory starts at its parent's size, so a small process launches the import and measures it.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def growth(messages: list[Message], folder: Path) -> Iterator[tuple[str, float, float]]:
    """Each format's CPU time and peak memory for all the messages, as multiples of those for a tenth."""
    tenth = len(messages) // 10
    for name, (file, write, *options) in FORMATS.items():
        costs = []
        for size in (tenth, 10 * tenth):
            path = folder / f"{size}-{file}"
            write(messages[:size], path)
            costs.append(_cost(path, options, size))
        (small_time, small_memory), (large_time, large_memory) = costs
        yield name, large_time / small_time, large_memory / small_memory


def _cost(path: Path, options: list[str], size: int) -> tuple[float, float]:
    settings = {name: value for name, value in os.environ.items() if not name.startswith("MYNA_")}
    command = [sys.executable, "-m", "bot", "import", str(path), "--json", *options]
    output = subprocess.check_output(
        [sys.executable, "-c", MEASURE, *command],
        env=settings | {"MYNA_DATA_DIR": f"{path}.data", "MYNA_CONFIG": os.devnull},
        text=True,
    )
    summary, _, usage = output.rstrip().rpartition("\n")
    # A bot's line or two may be skipped, but an import that gave up early would look fast.
    if (stored := json.loads(summary)["stored"]) < size // 2:
        raise RuntimeError(f"{path} stored only {stored} of {size} messages")
    seconds, memory = map(float, usage.split())
    return seconds, memory


def _moment(message: Message) -> datetime:
    return datetime.fromtimestamp(message.time / 10**6, UTC)


def _ids(names: list[str]) -> dict[str, str]:
    return {name: str(number) for number, name in enumerate(dict.fromkeys(names), 1)}


def _write_csv(path: Path, header: str, rows: list[list[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def _myna_lines(messages: list[Message], path: Path) -> None:
    path.write_bytes(b"".join(map(to_json_line, messages)))


def _myna_csv(messages: list[Message], path: Path) -> None:
    rows = [[m.channel, m.author, _moment(m).isoformat(), m.text] for m in messages]
    _write_csv(path, "channel,author,time,text", rows)


def _discord_json(messages: list[Message], path: Path) -> None:
    people = _ids([m.author for m in messages])
    items = [
        {
            "id": str(number),
            "type": "Default",
            "timestamp": _moment(m).isoformat(),
            "content": m.text,
            "author": {"id": people[m.author], "name": m.author, "isBot": False},
        }
        for number, m in enumerate(messages, 1)
    ]
    channel = {"id": "2", "type": "GuildTextChat", "name": "general"}
    path.write_text(json.dumps({"guild": {"id": "1"}, "channel": channel, "messages": items}, indent=2))


def _discord_csv(messages: list[Message], path: Path) -> None:
    people = _ids([m.author for m in messages])
    rows = [[people[m.author], m.author, f"{_moment(m):%d-%b-%y %I:%M %p}", m.text, "", ""] for m in messages]
    _write_csv(path, "AuthorID,Author,Date,Content,Attachments,Reactions", rows)


def _slack(messages: list[Message], path: Path) -> None:
    people, channels = _ids([m.author for m in messages]), _ids([m.channel for m in messages])
    files = defaultdict(list)
    files["users.json"] = [{"id": f"U{number}", "name": name} for name, number in people.items()]
    files["channels.json"] = [{"id": f"C{number}", "name": f"room-{number}"} for number in channels.values()]
    for number, m in enumerate(messages):
        item = {
            "user": f"U{people[m.author]}",
            "text": m.text,
            "ts": f"{m.time // 10**6}.{number % 10**6:06}",
        }
        files[f"room-{channels[m.channel]}/{_moment(m).date()}.json"].append(item)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content))


def _markov_discord(messages: list[Message], path: Path) -> None:
    path.write_text(json.dumps([{"message": m.text} for m in messages]))


def _text(messages: list[Message], path: Path) -> None:
    path.write_text("".join(f"{m.text}\n\n" for m in messages), encoding="utf-8")


FORMATS: dict[str, tuple[str, Callable[[list[Message], Path], None], *tuple[str, ...]]] = {
    "Myna JSON Lines": ("myna.jsonl", _myna_lines),
    "Myna CSV": ("myna.csv", _myna_csv),
    "DiscordChatExporter JSON": ("discord.json", _discord_json),
    "DiscordChatExporter CSV": ("discord.csv", _discord_csv),
    "Slack zip": ("slack.zip", _slack),
    "markov-discord": ("markov.json", _markov_discord),
    "Plain text": ("lines.txt", _text),
    "Prose": ("prose.txt", _text, "--prose"),
}
