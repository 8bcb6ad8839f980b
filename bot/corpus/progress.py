"""How far the reading of history has come, in words, and the notice that shows it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from bot.corpus.learning import KNOWN, NOT_JOINED, STORED
from bot.reply import Button, Reply
from bot.store.passes import Pass

JOIN = Button("Join", "join", "primary")


def terms(prefix: str) -> str:
    """What joining means. It stands wherever the Join button does."""
    return (
        "If you join, Myna stores your messages from the channels that admins chose, earlier ones too. "
        "It imitates you under your name and picture, reports who answers whom, and may quote a real line "
        f"of yours in a quiz. {prefix}privacy leave erases it all."
    )


def name_channels(names: Sequence[str]) -> str:
    return f"#{names[0]}" if len(names) == 1 else f"{len(names)} channels that members can read"


def notice(channels: str, prefix: str, progress: str) -> Reply:
    return Reply(
        title=f"Myna now learns in {channels}",
        text=f"It learns only from people who join. {terms(prefix)}",
        note=progress,
        buttons=[JOIN],
    )


def describe_tally(tally: Mapping[str, int]) -> str:
    skipped = ", ".join(f"{reason} ({n:,})" for reason, n in Counter(tally).most_common() if reason != STORED)
    counts = f"{sum(tally.values()):,} read, {tally.get(STORED, 0):,} stored"
    return f"{counts}, skipped: {skipped}" if skipped else counts


def describe(passes: Sequence[Pass]) -> str:
    """One line on these passes, with the cause where they learned nothing."""
    tally = sum((Counter(reading.tally) for reading in passes), Counter[str]())
    problems = " ".join(dict.fromkeys(reading.problem for reading in passes if reading.problem))
    if any(reading.under_way for reading in passes):
        return f"Reading history: {describe_tally(tally)} so far. {problems}".strip()
    if problems:
        return f"History not finished: {describe_tally(tally)}. {problems}"
    done = f"History read: {describe_tally(tally)}."
    if tally[STORED] or tally[KNOWN]:
        return done
    cause = (
        "nobody who wrote there has joined yet" if tally[NOT_JOINED] else "no person has written there yet"
    )
    return f"{done} Nothing was learned, because {cause}."
