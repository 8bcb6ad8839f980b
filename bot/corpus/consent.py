"""Who and what Myna may learn from, and erasing it again."""

from collections.abc import Sequence

from bot import clock
from bot.corpus.backfill import Backfill, read_again
from bot.corpus.models import Models
from bot.corpus.platform import Channel, Person, Platform
from bot.corpus.tasks import Tasks, persist
from bot.errors import Unavailable
from bot.store import passes, posts, roster
from bot.store.communities import LOCAL, Communities, VoiceRow


class Consent:
    def __init__(self, communities: Communities, backfill: Backfill, models: Models, tasks: Tasks) -> None:
        self._communities = communities
        self._backfill = backfill
        self._models = models
        self._tasks = tasks

    async def join(self, platform: Platform, key: str, person: Person) -> bool:
        """False if they had joined already."""
        async with self._communities.change(key) as change:
            if person.id in change.roster.members:
                return False
            await roster.put_voices(change, [(person.id, person.name, person.avatar)])
            await read_again(change)
        self._backfill.resume(platform, key)
        return True

    async def leave(self, key: str, user: str) -> int:
        """Erase everything about a person, and return how many messages that was."""
        count = 0
        async with self._communities.change(key) as change:
            if voice := change.roster.members.get(user):
                # `local` has no consent to withdraw, so only a mark keeps the next import from undoing this.
                count = await roster.erase_voice(change, voice, keep_out=key == LOCAL)
            await posts.erase_person(change, user)
            owner = change.vault.digest(user)
            await roster.remove_blocks(change, owner, change.roster.blocks.get(owner, ()))
        await self._erased(key)
        return count

    async def enable(
        self, platform: Platform, key: str, channels: Sequence[Channel], notice: Sequence[str]
    ) -> None:
        async with self._communities.change(key) as change:
            await roster.add_rooms(change, [(channel.id, "", channel.name) for channel in channels])
            await roster.set_channels(change, [channel.id for channel in channels], enabled=True)
            for channel in channels:
                await passes.begin(change, change.roster.channels[channel.id].id, 0, clock.now(), notice)
        self._backfill.resume(platform, key)

    async def disable(self, key: str, channels: Sequence[str]) -> None:
        async with self._communities.change(key) as change:
            await roster.set_channels(change, channels, enabled=False)
            for channel in channels:
                for room in change.roster.rooms_of(channel):
                    await passes.abandon(change, room)

    async def forget(self, key: str, channels: Sequence[str], voice: VoiceRow | None) -> None:
        async with self._communities.change(key) as change:
            await roster.erase_channels(change, channels)
            if voice:
                await roster.erase_voice(change, voice)
                await posts.erase_person(change, voice.user)
        await self._erased(key)

    async def reset(self, key: str) -> None:
        async with self._communities.change(key) as change:
            await roster.erase_everything(change)
        await self._erased(key)

    async def erase_community(self, key: str) -> None:
        await self._communities.erase(key)
        await self._erased(key)

    async def _erased(self, key: str) -> None:
        """Take what was erased out of memory and out of the write-ahead log as well."""
        self._models.drop_void(self._communities.cached(key))
        scrub = self._communities.database.scrub
        try:
            await scrub()
        except Unavailable:
            self._tasks.start(persist(scrub), "scrub")
