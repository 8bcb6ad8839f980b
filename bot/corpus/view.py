"""A community as it may be heard in one place. Commands reach text only through here."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

from bot.corpus import kinds
from bot.corpus.census import Amount, Census
from bot.corpus.directory import directory_of
from bot.corpus.kinds import Kind, M, Reader, S, SampleKind
from bot.corpus.models import Models
from bot.store import reading
from bot.store.communities import Community, RoomRow, VoiceRow
from bot.store.database import Database
from bot.store.reading import Selection
from core import Background, Unit, Voice

if TYPE_CHECKING:
    from core.turns import Turns

Group = Sequence[VoiceRow]  # voices taken together; empty for everyone


class View:
    def __init__(
        self,
        database: Database,
        models: Models,
        census: Census,
        community: Community,
        rooms: Collection[RoomRow],
    ) -> None:
        self._database = database
        self._models = models
        self._census = census
        self.community = community
        self.directory = directory_of(community.roster, database.vault)
        self.rooms = tuple(sorted(room.id for room in rooms))
        self._chats = tuple(sorted(room.id for room in rooms if room.channel))
        self._texts = tuple(room.id for room in rooms if not room.channel)
        self.used = False
        self.heard: set[int] = set()  # the voices whose text was read; 0 stands for everyone

    async def census(self) -> dict[int, Amount]:
        """How much each voice has said that may be heard here, busiest first."""
        return await self._census.of(self.community, set(self.rooms))

    async def speakers(self) -> list[VoiceRow]:
        """The voices that can speak here, busiest first."""
        return [self.community.roster.voices[voice] for voice in await self.census()]

    def hold(self, kind: Kind[M], *groups: Group) -> AbstractAsyncContextManager[list[M]]:
        return self._models.hold(self.community, kind, [self._select(group) for group in groups])

    async def turns(self, group: Group = ()) -> "Turns":
        """Who speaks after whom. It holds no text, so a deletion meanwhile does not void the reply."""
        self.used = True
        async with self._models.hold(self.community, kinds.SPEAKERS, [self._selection(group)]) as (log,):
            return await asyncio.to_thread(log.summary)

    def voices(
        self, blend: Sequence[VoiceRow], unit: Unit = "words"
    ) -> AbstractAsyncContextManager[list[Voice]]:
        """A model for each of these voices, or one of everyone."""
        return self.hold(kinds.VOICES[unit], *([[voice] for voice in blend] or [[]]))

    async def sample(self, kind: SampleKind[S], group: Group) -> S:
        return await self._models.sample(self.community, kind, self._select(group), exact=True)

    async def background(self, blend: Sequence[VoiceRow]) -> Background:
        """The counts that rank these voices' lines. A persona is not measured by how the chat writes."""
        personas = blend and all(voice.persona for voice in blend)
        selection = self._selection(blend if personas else [])
        return await self._models.sample(self.community, kinds.BACKGROUND, selection, exact=False)

    async def quotes(self, voice: VoiceRow, words: range, skip: float, limit: int) -> list[str]:
        """Real lines by a voice, as the filter and the blocks leave them."""
        rows = await reading.of_length(self._database, self._select([voice]), words, skip, limit)
        return [text for _, _, text in Reader(self._database.vault, self.directory).texts(rows)]

    def _select(self, group: Group) -> Selection:
        self.used = True
        self.heard.update([voice.id for voice in group] or [0])
        return self._selection(group)

    def _selection(self, group: Group) -> Selection:
        if not group:
            return Selection(self._chats if self.community.roster.members else self._texts)
        texts = self._texts if any(voice.persona for voice in group) else ()
        chats = () if all(voice.persona for voice in group) else self._chats
        return Selection(chats + texts, tuple(sorted(voice.id for voice in group)))
