"""A Discord server with the real bot in it, as its members see it."""

import asyncio
import itertools
import re
from datetime import timedelta

import discord
from simcord import interactions
from simcord.backend import serializers
from simcord.backend.cdn import CDN_BASE
from simcord.backend.models import Overwrite

from tests.sim.discord_server import Server
from tests.sim.world import Seen, World, until

INVITED_WITH = discord.Permissions(
    view_channel=True,
    read_message_history=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    manage_webhooks=True,
)
THINKING = 1 << 7
MARKUP = re.compile(r"```\n?(.*?)```|\\([^\w\s]|_)|\*\*|^-#? |\u200b", re.DOTALL | re.MULTILINE)


def as_read(markdown):
    return MARKUP.sub(lambda match: match[1] or match[2] or "", markdown)


class DiscordWorld(World):
    """`guild` makes further communities, which `person` and `channel` take as `community`.

    `server` has the switches and counters: `token`, `content_intent`, `upload_limit`, `acknowledgements`.
    """

    launcher = ("-m", "tests.sim.discord_launcher")

    async def open(self):
        self.server = Server(self.history_open)
        await self.server.open()
        self.backend = self.server.backend
        self.bot = str(self.backend.bot_user.id)
        self.other_bot = self.backend.make_user("Builds", bot=True).id
        self.community = self.guild()
        self.settings |= {"SIMULATED_DISCORD": self.server.url, "MYNA_DISCORD_TOKEN": self.server.token}

    async def close(self):
        self.server.gateway.cut()
        await self.server.runner.cleanup()
        assert not self.server.broken, self.server.broken

    @property
    def history_requests(self):
        return self.server.history_requests

    # Setting the scene

    def guild(self, shard=0):
        """A new community. Of any shard count up to 8, it falls to `shard` modulo that count."""
        subscribers, self.backend.subscribers = self.backend.subscribers, []
        guild = self.backend.create_guild("Aviary", shard_id=shard, shard_count=840)
        self.backend.subscribers = subscribers
        role = guild.roles[guild.members[int(self.bot)].role_ids[0]]
        role.permissions, role.tags = INVITED_WITH.value, {"bot_id": self.bot}
        self.backend.emit("GUILD_CREATE", {"id": str(guild.id)})
        return str(guild.id)

    def role(self, name, community=None, **permissions):
        value = discord.Permissions(**permissions).value
        return str(self.backend.create_role(int(community or self.community), name, permissions=value).id)

    async def person(self, name, admin=False, community=None, roles=()):
        user = self.backend.make_user(name)
        roles = [*roles, self.role("Admins", community, manage_guild=True)] if admin else roles
        self.backend.add_member(int(community or self.community), user.id, roles=map(int, roles))
        return str(user.id)

    async def channel(self, name, private_to=None, community=None, kind="text", nsfw=False):
        guild = int(community or self.community)
        channel = self.backend.create_channel(
            guild, name, type=discord.ChannelType[kind].value, announce=False
        )
        channel.nsfw = nsfw
        self.backend.emit("CHANNEL_CREATE", serializers.channel_payload(self.backend, channel))
        if private_to is not None:
            await self.make_private(str(channel.id), private_to)
        return str(channel.id)

    async def thread(self, channel, private_to=None, archived=False):
        owner = self.backend.guilds[self.backend.channels[int(channel)].guild_id].owner_id
        kind = 11 if private_to is None else 12
        thread = self.backend.create_thread(int(channel), "aside", owner, type=kind, broadcast=False)
        thread.thread_metadata.archived = archived
        for person in () if private_to is None else (*private_to, self.bot):
            thread.thread_members[int(person)] = self.backend.now_iso()
        if not archived:
            self.backend.announce_thread_create(thread)
        return str(thread.id)

    def permit(self, channel, target, **permissions):
        """Change a role's or a member's overwrite. @everyone's id is the community's."""
        channel, target = self.backend.channels[int(channel)], int(target)
        is_member = target not in self.backend.guilds[channel.guild_id].roles
        old = next((o for o in channel.overwrites if o.target_id == target), Overwrite(target, 0))
        overwrite = discord.PermissionOverwrite.from_pair(*map(discord.Permissions, (old.allow, old.deny)))
        overwrite.update(**permissions)
        allow, deny = overwrite.pair()
        self.backend.set_overwrite(channel.id, Overwrite(target, int(is_member), allow.value, deny.value))

    async def make_private(self, channel, people):
        for target in (*people, self.bot):
            self.permit(channel, target, view_channel=True)
        self.permit(channel, self.backend.channels[int(channel)].guild_id, view_channel=False)

    async def forbid_history(self, channel):
        self.permit(channel, self.bot, read_message_history=False)

    async def delete_channel(self, channel):
        self.backend.delete_channel(int(channel))
        for thread in [c for c in self.backend.channels.values() if c.parent_id == int(channel)]:
            del self.backend.channels[thread.id]
            self.backend.guilds[thread.guild_id].thread_ids.remove(thread.id)

    async def depart(self, person):
        for guild in self.backend.guilds.values():
            if int(person) in guild.members:
                self.backend.remove_member(guild.id, int(person))

    async def remove_bot(self):
        del self.backend.guilds[int(self.community)].members[int(self.bot)]
        self.backend.emit("GUILD_DELETE", {"id": self.community})

    # Talking

    def mention(self, person=None):
        return f"<@{person or self.bot}>"

    def seed(self, channel, said, thread="", days_ago=0):
        end = self.backend.clock.now() - timedelta(days=days_ago)
        return list(map(str, self.backend.seed(int(thread or channel), list(said), end)))

    async def say(self, person, channel, text, thread="", bot=False, reply_to=""):
        author = self.other_bot if bot else int(person)
        reference = {"message_id": reply_to} if reply_to else None
        message = self.backend.prepare_message(
            int(thread or channel), author, text[:2000], reference=reference
        )
        message.content = text  # subscribers may write 4,000 characters
        return str(self.backend.commit_message(message).id)

    async def edit(self, channel, message, text, thread=""):
        changes = {"content": text, "embeds": [], "components": []}
        self.backend.edit_message(int(thread or channel), int(message), changes)

    async def delete(self, channel, message, thread=""):
        self.backend.delete_message(int(thread or channel), int(message))

    # Interactions. `channel` may be a thread's id.

    async def command(self, person, channel, name, /, **options):
        """A file is given as (name, bytes)."""
        return self.reply(await self.interact(2, person, channel, self.typed(channel, name, options)))

    async def suggestions(self, person, channel, name, /, **options):
        """What autocomplete offers for the last of the options, as {label: value}."""
        record = await self.interact(4, person, channel, self.typed(channel, name, options, focus=True))
        return {choice["name"]: choice["value"] for choice in record.autocomplete_choices}

    async def menu(self, person, channel, name, target):
        command = self.backend.find_command(name, None, type=2)
        data = {"id": command["id"], "name": name, "type": 2, "target_id": target}
        return self.reply(await self.interact(2, person, channel, data))

    async def press(self, person, seen, label):
        message, custom_id = seen.buttons[label]
        data = {"component_type": 2, "custom_id": custom_id}
        return self.reply(await self.interact(3, person, message.channel_id, data, message))

    def typed(self, channel, name, options, focus=False):
        root, *path = name.split()
        command = self.backend.find_command(root, None)
        leaf, nesting = interactions.walk_to_subcommand(command, path)
        types = {option["name"]: option["type"] for option in leaf.get("options", [])}
        given, resolved = [], {}
        for key, value in options.items():
            key = key.rstrip("_").replace("_", "-")
            if types[key] == 11:
                value = interactions.store_interaction_attachment(self.backend, channel, *value, resolved)
                attachment = resolved["attachments"][value]
                attachment["url"] = attachment["url"].replace(CDN_BASE, f"{self.server.url}/cdn")
            elif types[key] == 3:
                value = str(value)
                for user in map(self.backend.users.get, map(int, re.findall(r"<@(\d+)>", value))):
                    if user:
                        resolved.setdefault("users", {})[str(user.id)] = serializers.user_payload(user)
            given.append({"name": key, "type": types[key], "value": value})
        if focus:
            given[-1]["focused"] = True
        nested = interactions.nest_options(command, nesting, given)
        return {"id": command["id"], "name": root, "type": 1, "options": nested, "resolved": resolved}

    async def interact(self, kind, person, channel, data, message=None):
        guild = self.backend.channels[int(channel)].guild_id
        record, payload = interactions.base_payload(
            self.backend, type=kind, channel_id=int(channel), guild_id=guild, user_id=int(person), data=data
        )
        payload["attachment_size_limit"] = self.server.upload_limit
        if message:
            record.source_message_id = message.id
            payload["message"] = serializers.message_payload(self.backend, message)
        finished = self.server.finished[record.id] = asyncio.Event()
        self.backend.emit("INTERACTION_CREATE", payload)
        await asyncio.wait_for(finished.wait(), 120)
        return record

    def expire_interactions(self):
        for record in self.backend.interactions.values():
            record.expires_at = self.backend.now_iso()

    # What members see

    def reply(self, record):
        def since(channel):
            return itertools.takewhile(lambda m: m.id > record.id, self.backend.newest(channel))

        standing = self.backend.messages.get(record.channel_id, {})
        own = [standing[id] for id in (record.message_id, *record.followup_ids) if id in standing]
        began = discord.utils.snowflake_time(record.id).isoformat()
        own = [m for m in own if not m.flags & THINKING and (m.edited_timestamp or m.timestamp) >= began]
        # A public message whose button was pressed may have been edited for other reasons meanwhile.
        own = [m for m in own if m.id != record.source_message_id or m.is_ephemeral]
        if not record.responded or record.expires_at <= self.backend.now_iso():
            own += since(self.backend.dm_channels.get(record.user_id))
            own += [
                m
                for m in since(record.channel_id)
                if str(m.author_id) == self.bot and not m.interaction_metadata
            ]
        if record.command_name in ("converse", None) and not all(map(self.is_private, own)):
            own += [m for m in since(record.channel_id) if m.webhook_id]
        return self.seen(sorted(own, key=lambda message: message.id))

    def posts(self, channel, thread=""):
        messages = reversed(list(self.backend.newest(int(thread or channel))))
        return [self.seen([m]) for m in messages if str(m.author_id) == self.bot or m.webhook_id]

    def is_private(self, message):
        return message.is_ephemeral or self.backend.channels[message.channel_id].guild_id is None

    def seen(self, messages):
        seen, texts = Seen("", private=all(map(self.is_private, messages))), []
        for message in messages:
            texts += [message.author_name, as_read(message.content)]
            for embed in message.embeds:
                texts.append(embed.get("author", {}).get("name"))
                texts += [as_read(embed.get(key, "")) for key in ("title", "description")]
                texts.append(embed.get("footer", {}).get("text"))
            for row in message.components:
                seen.buttons |= {item["label"]: (message, item["custom_id"]) for item in row["components"]}
            seen.files |= {
                item["filename"]: self.backend.cdn.get(item["url"]) for item in message.attachments
            }
            seen.pings += map(str, message.ping_user_ids + message.ping_role_ids)
            seen.pings += ["everyone"] * message.mention_everyone
        seen.text = "\n".join(filter(None, texts))
        return seen

    # Faults

    def fail(self, what, status, after=0, times=1):
        """`what` may also be "any"."""
        self.server.faults[what] += [None] * after + [status] * times

    def recover(self):
        self.server.faults.clear()

    async def drop_socket(self, resumable=True):
        gateway = self.server.gateway
        sockets = sum(bool(session.transport) for session in gateway.sessions.values())
        before = gateway.identifies + gateway.resumes
        gateway.cut(resumable)
        await until(lambda: gateway.identifies + gateway.resumes >= before + sockets)
