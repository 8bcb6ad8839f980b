"""The one way into the store for messages, whether they come live, from history or from a file."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal

from bot import clock
from bot.corpus.keys import Keys, stored_id, stored_thread
from bot.message import Message
from bot.store import messages, roster
from bot.store.communities import LOCAL, Change
from bot.store.messages import Draft, Stream

Origin = Literal["live", "history", "file"]

STORED = "stored"
KNOWN = "already known"
NOT_JOINED = "author has not joined"
LEFT = "author has left"
NOT_ENABLED = "channel not enabled"
DELETED = "deleted"

THREAD = "thread "  # on Discord a thread has the id of its first message, so its tombstone needs a mark


async def learn(
    change: Change, batch: Sequence[Message], origin: Origin, keys: Keys | None = None
) -> Counter[str]:
    """Store what consent allows of a batch that is in the order it was said. Counts each message's fate."""
    tally: Counter[str] = Counter()
    local = change.community.key == LOCAL
    if local:
        await _welcome_all(change, batch)
    else:
        batch = await _permitted(change, batch, origin, tally)
    drafts, strangers = await _draft(change, batch, origin, keys or Keys(change.vault))
    tally[LEFT if local else NOT_JOINED] = len(batch) - len(drafts)
    tally[STORED] = await messages.insert(change, drafts)
    tally[KNOWN] = len(drafts) - tally[STORED]
    if tally[KNOWN] and (local or origin != "file"):  # only the platform may reword a member's message
        await _revise(change, drafts, gaps=origin == "history")
    await messages.interrupt(change, strangers)
    return +tally


async def learn_persona(change: Change, name: str, batch: Sequence[Message], keys: Keys) -> Counter[str]:
    user = name.casefold()
    if not any(voice.persona and voice.user == user for voice in change.roster.voices.values()):
        await roster.put_voices(change, [(user, name, "")], persona=True)
    if ("", "") not in change.roster.rooms:
        await roster.add_rooms(change, [("", "", "")])
    (voice,) = (v.id for v in change.roster.voices.values() if v.persona and v.user == user)
    room = change.roster.rooms["", ""].id
    lines = [Message("", user, message.text, thread=message.thread) for message in batch]
    stored = await messages.insert(change, [_row(change, room, voice, keys.of(line), line) for line in lines])
    return +Counter({STORED: stored, KNOWN: len(batch) - stored})


async def unlearn(change: Change, channel: str | None, ids: Collection[str], *, certain: bool = True) -> None:
    """Erase deleted messages, and see to it that they do not come back."""
    if ids:
        await messages.bury(change, channel or "", ids, certain=certain)
        await messages.erase_keys(change, _rooms(change, channel), ids)


async def unlearn_thread(change: Change, thread: str, channel: str | None = None) -> None:
    await messages.bury(change, channel or "", [THREAD + thread], certain=True)
    await messages.erase_thread(change, _rooms(change, channel), thread)


def _rooms(change: Change, channel: str | None) -> list[int]:
    return change.roster.rooms_of(channel) if channel else [room.id for room in change.roster.rooms.values()]


def _room_of(message: Message) -> tuple[str, str]:
    return message.channel or LOCAL, message.thread if message.private else ""


async def _welcome_all(change: Change, batch: Sequence[Message]) -> None:
    """In `local` the operator's import is the consent, except for those who were taken out."""
    members, stayed_out = change.roster.members, change.roster.stayed_out
    new = {m.author: m for m in batch if m.author not in members}
    people = [(a, m.name or a, m.avatar) for a, m in new.items() if change.vault.digest(a) not in stayed_out]
    await roster.put_voices(change, people)
    await _add_rooms(change, batch)


async def _add_rooms(change: Change, batch: Sequence[Message]) -> None:
    names = {_room_of(message): message.channel_name for message in batch}
    names = {
        (channel, ""): name for (channel, _), name in names.items()
    } | names  # a private thread's parent too
    new = [(*room, name or room[0]) for room, name in names.items() if room not in change.roster.rooms]
    await roster.add_rooms(change, new)


async def _permitted(
    change: Change, batch: Sequence[Message], origin: Origin, tally: Counter[str]
) -> list[Message]:
    channels = change.roster.channels
    # History is the platform's own word, so it overrules a deletion that was only inferred.
    ids = {key for message in batch for key in (message.id, THREAD + message.thread)}
    buried = await messages.buried(change, ids, certain_only=origin != "file")
    kept = []
    for message in batch:
        marks = ((key, at) for key in (message.id, THREAD + message.thread) for at in ("", message.channel))
        if message.channel not in channels or not channels[message.channel].enabled:
            tally[NOT_ENABLED] += 1
            await _drop_outdated(change, message)
        elif buried and not buried.isdisjoint(marks):
            tally[DELETED] += 1
        else:
            kept.append(message)
    await _add_rooms(change, [m for m in kept if m.private and m.author in change.roster.members])
    return kept


async def _drop_outdated(change: Change, message: Message) -> None:
    """An edit in a stopped channel may not be stored, and the old wording may not stay."""
    room = change.roster.rooms.get(_room_of(message))
    if room and message.edited:
        rows = await messages.stored(change, [(room.id, message.id)])
        await messages.erase_ids(change, [row.id for row in rows.values() if row.edited < message.edited])


async def _draft(
    change: Change, batch: Sequence[Message], origin: Origin, keys: Keys
) -> tuple[list[Draft], dict[Stream, int]]:
    """The rows to store, and the streams in which the batch's last word was a stranger's."""
    members, rooms = change.roster.members, change.roster.rooms
    strangers: dict[Stream, int] = {}
    earlier: dict[Stream, int] = {}
    if origin == "live" and batch:
        earlier = await messages.interrupted(
            change, {rooms[r].id for r in map(_room_of, batch) if r in rooms}
        )
    drafts = []
    for message in batch:
        room, voice = rooms.get(_room_of(message)), members.get(message.author)
        if room is None:
            continue
        stream = room.id, message.thread and stored_thread(change.vault, message.thread)
        just_said = origin != "live" or not message.edited
        if voice is None:
            if just_said:
                strangers[stream] = message.time
            continue
        gap = just_said and strangers.pop(stream, None) is not None
        if just_said and stream in earlier and earlier.pop(stream) <= message.time:
            await messages.resume(change, stream)
            gap = True
        drafts.append(_row(change, room.id, voice.id, keys.of(message), message, gap=gap))
    return drafts, strangers


def _row(change: Change, room: int, voice: int, key: str, message: Message, *, gap: bool = False) -> Draft:
    vault, community = change.vault, change.community
    return Draft(
        community.id,
        community.version,
        room,
        voice,
        key,
        message.thread and stored_thread(vault, message.thread),
        message.reply_to and stored_id(vault, message.reply_to),
        message.time,
        message.edited and min(message.edited, clock.now() + clock.MINUTE),  # or no true edit could follow
        gap,
        len(message.text.split()),
        vault.seal(message.text),
    )


async def _revise(change: Change, drafts: Sequence[Draft], *, gaps: bool) -> None:
    """Bring stored messages up to date with newer edits, and with who has joined since."""
    latest = {(draft.room, draft.key): draft for draft in drafts if gaps or draft.edited}
    pairs = [(row, latest[key]) for key, row in (await messages.stored(change, latest)).items()]
    for row, draft in pairs:
        # Slack times its edits in whole seconds, so the same time can bring new text.
        if draft.edited >= max(row.edited, 1) and (
            draft.edited > row.edited or change.vault.open(draft.sealed) != change.vault.open(row.sealed)
        ):
            await messages.rewrite(change, row.id, draft)
    if gaps:
        for gap in (True, False):
            await messages.set_gaps(change, [row.id for row, d in pairs if row.gap != d.gap == gap], gap=gap)
