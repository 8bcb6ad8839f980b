"""Measure Myna beside its peers on any chat logs that `myna import` reads, and print Markdown tables."""

import argparse
import asyncio
import os
import tempfile
from itertools import cycle, islice
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in `myna`, and for the peers alike

from benchmarks import chains, engine, importing, interfaces, load, running, terminal, topics
from benchmarks.tables import ratios, table
from bot import importers

SIZES = (1000, 20_000, 300_000)
PARTS = ("engine", "chains", "topics", "running", "terminal", "importers", "interfaces", "load")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    logs = {source.title: list(source.messages) for source in importers.read(arguments.logs)}
    messages = [message for log in logs.values() for message in log]
    print(f"{len(messages):,} messages. Where a benchmark needs more, they are repeated.")

    def first(size):
        return list(islice(cycle(messages), size))

    for part in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            measure(part, logs, first, Path(folder))


def measure(part, logs, first, folder):
    match part:
        case "engine":
            for size in (1000, 20_000, 100_000, 300_000):
                ratios(f"The engine, {size:,} messages", engine.rows([m.text for m in first(size)]))
        case "chains":
            for name, log in logs.items():
                ratios(f"Chains, {name}", chains.rows(log))
                rows = [(peer, f"{share:.1%}") for peer, share in chains.accuracy(log)]
                table(f"whosaid, {name}", ("Classifier", "Right"), rows)
        case "topics":
            rows = [(name, *(f"{share:.0%}" for share in topics.shares(log))) for name, log in logs.items()]
            table("Neighbouring lines that share a content word", ("Log", "Myna", "The log"), rows)
        case "running":
            for size in SIZES:
                rows = asyncio.run(running.rows(first(size), folder / str(size)))
                ratios(f"A running bot, one person's {size:,} messages", rows)
            rows = asyncio.run(running.after_a_change(first(1_000_000), folder / "million"))
            table(
                "A million messages",
                ("Command", "First", "Warm", "After a new one", "After a deletion"),
                rows,
            )
        case "terminal":
            ratios("Whole processes", terminal.rows(first, folder))
        case "importers":
            rows = [
                (name, f"{t:.1f}x", f"{m:.1f}x") for name, t, m in importing.growth(first(300_000), folder)
            ]
            table("Imports, from 30,000 to 300,000 messages", ("Format", "CPU time", "Peak memory"), rows)
        case "interfaces":
            for size in (1000, 300_000):
                rows = asyncio.run(interfaces.rows(first(size), folder / str(size)))
                table(f"Every command, {size:,} messages", interfaces.COLUMNS, rows)
        case "load":
            table("Load", ("Measure", "Result"), asyncio.run(load.rows(first(3_000_000), folder)))


main()
