"""simcord's backend on the real clock, with what it lacks: long histories, age limits and hidden channels."""

import bisect
import itertools
from collections import deque
from datetime import UTC, datetime

import discord
from simcord.backend import Backend, serializers
from simcord.backend.access import channel_accessible
from simcord.backend.models import Message

VIEW = discord.Permissions(view_channel=True).value


class RealClock:
    def now(self):
        return datetime.now(UTC)


class OldMessage(Message):
    """A message that keeps only four fields of its own, so that millions fit in memory."""

    embeds = components = attachments = reactions = snapshots = stickers = ()
    mention_user_ids = mention_role_ids = ping_user_ids = ping_role_ids = ()
    allowed_mentions = Message(0, 0, 0).allowed_mentions

    def __init__(self, id, channel_id, author_id, content):
        self.id, self.channel_id, self.author_id, self.content = id, channel_id, author_id, content

    @property
    def timestamp(self):
        return discord.utils.snowflake_time(self.id).isoformat()


class Discord(Backend):
    def __init__(self):
        super().__init__(clock=RealClock())
        self.bot_user.name = "Myna"
        self.transcript = self.http_requests = deque(maxlen=0)
        self.timelines = {}  # channel -> the ids of all its public messages, deleted or not, in order
        self.serials = itertools.count()

    def bot_sees(self, channel, history=False):
        return channel_accessible(self, int(channel), self.bot_user.id, history=history)

    def commit_message(self, message, *, broadcast=True):
        if not message.is_ephemeral:
            bisect.insort(self.timelines.setdefault(message.channel_id, []), message.id)
        return super().commit_message(message, broadcast=broadcast)

    def seed(self, channel, said, end):
        last = discord.utils.time_snowflake(end)
        ids = []
        for age, (person, text) in zip(range(len(said), 0, -1), said, strict=True):
            ids.append(last - (age * 1000 << 22) + (1 << 21) + next(self.serials) % (1 << 21))
            self.messages[channel][ids[-1]] = OldMessage(ids[-1], channel, int(person), text)
        timeline = self.timelines[channel] = sorted(self.timelines.get(channel, []) + ids)
        self.channels[channel].last_message_id = timeline[-1] if timeline else None
        return ids

    def newest(self, channel, before=1 << 64):
        """The public messages that stand in a channel, newest first."""
        timeline, standing = self.timelines.get(channel, []), self.messages.get(channel, {})
        for index in reversed(range(bisect.bisect_left(timeline, before))):
            if message := standing.get(timeline[index]):
                yield message


def channel_payload(backend, channel, plain=serializers.channel_payload):
    payload = plain(backend, channel)
    if channel.is_thread or channel.guild_id is None:
        return payload
    if backend.bot_sees(channel.id):
        return payload | {"nsfw": getattr(channel, "nsfw", False)}
    placeholder = {"id": str(channel.guild_id), "type": 0, "allow": "0", "deny": str(VIEW)}
    return payload | {"name": "___hidden___", "flags": 1 << 17, "permission_overwrites": [placeholder]}


def role_payload(role, plain=serializers.role_payload):
    return plain(role) | ({"tags": role.tags} if hasattr(role, "tags") else {})


serializers.channel_payload = channel_payload
serializers.role_payload = role_payload
