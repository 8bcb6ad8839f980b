"""Storing what the importers read, under the rules of the community that it goes into."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from bot.corpus import learning
from bot.corpus.keys import Keys
from bot.errors import UserError
from bot.importers import Source
from bot.message import Message
from bot.store.communities import LOCAL, Change, Communities

BATCH = 5000  # a running bot waits for no more than one batch
LONGEST_NAME = 80


@dataclass
class Summary:
    tally: Counter[str] = field(default_factory=Counter)
    personas: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


async def store_sources(
    communities: Communities, key: str, sources: Iterator[Source], persona: str
) -> Summary:
    """One bad file, or a break in one, loses nothing before it and none of the others."""
    summary = Summary()
    while source := await asyncio.to_thread(next, sources, None):
        try:
            await _store(communities, key, source, persona, summary)
        except UserError as error:
            summary.problems.append(str(error))
        summary.tally += source.skipped
        summary.problems += source.problems
    return summary


async def _store(communities: Communities, key: str, source: Source, persona: str, summary: Summary) -> None:
    keys = Keys(communities.database.vault)
    batches = _batches(source)
    while batch := await asyncio.to_thread(next, batches, None):
        people = [message for message in batch if message.author]
        if people and key != LOCAL:
            _check_live(source, key, people, persona)
        async with communities.change(key) as change:
            if persona or not people:
                name = _persona_name(change, persona or source.title)
                tally = await learning.learn_persona(change, name, batch, keys)
                summary.personas += [name] * (name not in summary.personas)
            else:
                tally = await learning.learn(change, people, "file", keys)
                tally["no author"] += len(batch) - len(people)
        summary.tally += tally


def _batches(source: Source) -> Iterator[list[Message]]:
    batch: list[Message] = []
    fault = None
    try:
        for message in source.messages:
            batch.append(message)
            if len(batch) == BATCH:
                yield batch
                batch = []
    except UserError as error:
        fault = error
    if batch:
        yield batch
    if fault:
        raise fault


def _check_live(source: Source, key: str, people: list[Message], persona: str) -> None:
    if persona:
        raise UserError(f"{source.name} has authors, and a persona here takes only text without authors.")
    if not source.has_ids or not all(message.id for message in people):
        raise UserError(
            f"{source.name} has no message ids, as no CSV export has, so Myna could not follow edits and "
            "deletions. Export as JSON, or import it into the community local."
        )
    if source.community and source.community != key:
        raise UserError(f"{source.name} is an export of another community, and communities never mix.")


def _persona_name(change: Change, name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or name.startswith(("@", "<")):
        raise UserError(f"A persona's name has 1 to {LONGEST_NAME} characters, and is no mention.")
    if any(" ".join(m.name.casefold().split()) == name.casefold() for m in change.roster.members.values()):
        raise UserError(f"{name} is a member's name, so a persona cannot take it. Choose another name.")
    return name
