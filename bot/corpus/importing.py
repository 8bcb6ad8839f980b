"""Storing what the importers read, under the rules of the community that it goes into."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from bot.corpus import learning
from bot.corpus.keys import Keys
from bot.corpus.platform import Platform
from bot.errors import UserError
from bot.importers import Source
from bot.message import Message
from bot.store.communities import LOCAL, Communities

BATCH = 5000  # a running bot waits for no more than one batch
LONGEST_NAME = 80


@dataclass
class Summary:
    tally: Counter[str] = field(default_factory=Counter)
    personas: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass
class Import:
    """One run of importing into a community. In the terminal there is no platform to ask about names."""

    communities: Communities
    key: str
    persona: str = ""
    platform: Platform | None = None
    summary: Summary = field(default_factory=Summary)

    async def store(self, sources: Iterator[Source]) -> Summary:
        """One bad file, or a break in one, loses nothing before it and none of the others."""
        while source := await asyncio.to_thread(next, sources, None):
            try:
                await self._store(source)
            except UserError as error:
                self.summary.problems.append(str(error))
            self.summary.tally += source.skipped
            self.summary.problems += source.problems
        return self.summary

    async def _store(self, source: Source) -> None:
        keys = Keys(self.communities.database.vault)
        batches = _batches(source)
        while batch := await asyncio.to_thread(next, batches, None):
            people = [message for message in batch if message.author]
            if people and self.key != LOCAL:
                _check_live(source, self.key, people, self.persona)
            name = await self._persona_name(source) if self.persona or not people else ""
            async with self.communities.change(self.key) as change:
                if name:
                    tally = await learning.learn_persona(change, name, batch, keys)
                else:
                    tally = await learning.learn(change, people, "file", keys)
                    tally["no author"] += len(batch) - len(people)
            self.summary.tally += tally

    async def _persona_name(self, source: Source) -> str:
        name = " ".join((self.persona or source.title).split())
        if name in self.summary.personas:
            return name
        if not 0 < len(name) <= LONGEST_NAME or name.startswith(("@", "<")) or name.casefold() == "everyone":
            raise UserError(
                f"A persona's name has 1 to {LONGEST_NAME} characters, and is not a mention or Everyone."
            )
        members = (await self.communities.get(self.key)).roster.members.values()
        if name.casefold() in (" ".join(member.name.casefold().split()) for member in members) or (
            self.platform and await self.platform.has_member_named(self.key, name)
        ):
            raise UserError(f"{name} is a member's name, so a persona cannot take it. Choose another name.")
        self.summary.personas.append(name)
        return name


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
