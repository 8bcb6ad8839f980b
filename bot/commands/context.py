"""Who asks, where, and what a handler may use to answer."""

import re
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bot.commands.definition import Command
from bot.corpus.corpus import Corpus
from bot.corpus.platform import Person, Place, Platform
from bot.corpus.progress import describe
from bot.corpus.view import View
from bot.errors import UserError
from bot.reply import Post
from bot.store.communities import Community, VoiceRow


class Request(NamedTuple):
    platform: Platform | None  # None for the operator, in the terminal
    place: Place
    person: Person
    seed: int | None = None
    shell: bool = False  # the operator types `myna babble --who Ada`, and not at Myna's own prompt

    def spell(self, example: str) -> str:
        """A command in `name:value` form, as this user would type it."""
        if self.platform:
            return self.platform.prefix + example
        return "myna " + re.sub(r"([a-z-]+):", r"--\1 ", example) if self.shell else "/" + example


class Unconfirmed(Exception):
    """The command needs a yes to this question first."""


@dataclass
class Context:
    request: Request
    corpus: Corpus
    community: Community
    commands: Mapping[str, Command]
    rng: np.random.Generator
    recent: list[str]  # lines lately said in this community
    confirmed: bool = False
    imitated: Sequence[VoiceRow] = ()  # set by a handler that speaks in someone's voice
    began: float = field(default_factory=time.monotonic)
    viewed: View | None = field(default=None, init=False)

    @property
    def person(self) -> Person:
        return self.request.person

    @property
    def key(self) -> str:
        return self.community.key

    @property
    def operator(self) -> bool:
        return self.request.platform is None

    @property
    def platform(self) -> Platform:
        if self.request.platform is None:
            raise UserError("That command exists only in chat.")
        return self.request.platform

    def spell(self, example: str) -> str:
        return self.request.spell(example)

    def confirm(self, question: str) -> None:
        if not self.confirmed:
            raise Unconfirmed(question)

    async def view(self) -> View:
        """The text that may be heard where the command was given."""
        if self.viewed is None:
            self.viewed = await self.corpus.view(self.community, self.request.platform, self.request.place)
        return self.viewed

    async def progress(self) -> str:
        """A note for as long as history that would shape this reply is still being read."""
        if not (self.viewed and self.corpus.backfill.reading(self.key)):
            return ""
        passes = await self.corpus.backfill.full_passes(self.community, self.viewed.rooms)
        running = [reading for reading in passes if reading.under_way]
        return describe(running) if running else ""

    def post(self, state: Mapping[str, object]) -> Post:
        people = [voice.user for voice in self.imitated if not voice.persona]
        heard = sorted(self.viewed.heard) if self.viewed else []
        return Post(secrets.token_hex(8), state, people, heard, self.community.version)
