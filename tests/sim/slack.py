"""A Slack workspace as its members use it."""

import asyncio

from tests.sim.slack_api import BOT, TEAM, Conversation, stamp
from tests.sim.slack_rules import escape, read
from tests.sim.slack_server import APP_TOKEN, BOT_TOKEN, Interaction, Server
from tests.sim.world import Seen, World, until

OTHER_TEAM = "T0ELSEWHERE"


class SlackWorld(World):
    community = TEAM

    def __init__(self, folder):
        super().__init__(folder)
        self.slack = Server(self.history_open)
        self.slack.shown = self._shown
        self.waiting = []
        self.echoes = set()

    @property
    def history_requests(self):
        return self.slack.pages_served

    async def open(self):
        await self.slack.start()
        self.settings |= {
            "MYNA_SLACK_BOT_TOKEN": BOT_TOKEN,
            "MYNA_SLACK_APP_TOKEN": APP_TOKEN,
            "MYNA_SLACK_API_URL": f"{self.slack.url}/api/",
        }

    async def close(self):
        await asyncio.gather(*self.echoes)
        await self.slack.runner.cleanup()
        assert not self.slack.broken_rules, self.slack.broken_rules

    # People and channels

    async def person(self, name, admin=False, guest=False, outsider=False):
        """Full members are in every public channel. Guests and outsiders must be invited."""
        id = self.slack.new_id("U")
        self.slack.users[id] = {
            "id": id,
            "team_id": OTHER_TEAM if outsider else TEAM,
            "name": f"handle{id[-4:]}",
            "is_admin": admin,
            "is_restricted": guest,
            "profile": {"display_name": name, "image_72": f"https://pictures.example/{id}.png"},
        }
        for channel in self.slack.channels.values():
            if channel.kind == "channels" and not (guest or outsider):
                channel.members.add(id)
        return id

    async def channel(self, name, private_to=None, with_bot=True):
        id = self.slack.new_id("C")
        full = [
            u["id"] for u in self.slack.users.values() if u["team_id"] == TEAM and not u.get("is_restricted")
        ]
        members = set(full if private_to is None else private_to) - {BOT} | ({BOT} if with_bot else set())
        self.slack.channels[id] = Conversation(
            id, name, "channels" if private_to is None else "groups", members
        )
        return id

    def direct(self, *people):
        """The direct messages between two people, or between one and the bot."""
        if len(people) == 1:
            return self.slack.conversations_open(*people)["channel"]["id"]
        id = self.slack.new_id("D")
        self.slack.channels[id] = Conversation(id, "directmessage", "im", set(people))
        return id

    def invite(self, person, channel):
        self.slack.channels[channel].members.add(person)
        self.slack.channels[channel].shared |= self.slack.users[person]["team_id"] != TEAM

    async def thread(self, channel):
        return await self.say(await self.person("Thread opener"), channel, "A place to talk")

    def mention(self, person=None):
        return f"<@{person or BOT}>"

    async def delete_channel(self, channel):
        kind = self.slack.channels.pop(channel).kind
        await self.slack.emit({"type": f"{kind[:-1]}_deleted", "channel": channel})

    async def make_private(self, channel, people):
        found = self.slack.channels[channel]
        found.kind, found.members = "groups", {BOT, *people}

    async def forbid_history(self, channel):
        self.slack.channels[channel].lacks = {"channels:history", "groups:history"}

    async def change(self, person, **fields):
        self.slack.users[person] |= fields
        await self.slack.emit({"type": "user_change", "user": self.slack.users[person]})

    async def depart(self, person):
        for channel in self.slack.channels.values():
            channel.members.discard(person)
        await self.change(person, deleted=True)

    async def remove_bot(self):
        self.slack.token_error = "account_inactive"
        await self.slack.emit({"type": "tokens_revoked", "tokens": {"bot": [BOT]}})
        await self.slack.emit({"type": "app_uninstalled"})

    # Messages

    def _write(self, person, channel, text, thread, time, **fields):
        message = {"type": "message", "ts": stamp(time), "user": person, "text": escape(text), **fields}
        self.slack.channels[channel].add(message | ({"thread_ts": thread} if thread else {}))
        return message["ts"]

    async def _announce(self, channel, event):
        if BOT in channel.members:
            outer = {"type": "message", "channel": channel.id, "ts": stamp(self.slack.now())}
            await self.slack.emit(outer | event, channel)

    def seed(self, channel, said, thread="", days_ago=0):
        said = list(said)
        start = self.slack.now() - int(days_ago * 86_400 + len(said)) * 10**6
        return [
            self._write(who, channel, text, thread, start + n * 10**6) for n, (who, text) in enumerate(said)
        ]

    async def say(self, person, channel, text, thread="", bot=False, **fields):
        fields |= {"bot_id": "B0OTHER"} if bot else {}
        ts = self._write(person, channel, text, thread, self.slack.now(), **fields)
        await self._announce(self.slack.channels[channel], self.slack.channels[channel].messages[ts])
        return ts

    async def edit(self, channel, message, text, thread=""):
        found = self.slack.channels[channel]
        previous = found.messages[message]
        edited = {"user": previous["user"], "ts": stamp(self.slack.now())}
        found.messages[message] = previous | {"text": escape(text), "edited": edited}
        event = {"subtype": "message_changed", "message": found.show(message), "previous_message": previous}
        await self._announce(found, event)

    async def delete(self, channel, message, thread=""):
        found = self.slack.channels[channel]
        await self._announce(found, self.slack.erase(found, message))

    def posts(self, channel, thread=""):
        found = self.slack.channels[channel]
        messages = map(found.messages.get, found.replies.get(thread, []) if thread else found.top)
        return [self._read(found, message) for message in messages if message.get("user") == BOT]

    def _read(self, channel, message, private=False):
        seen = read(message, private)
        seen.buttons = {label: (channel, message, button) for label, button in seen.buttons.items()}
        if upload := self.slack.uploads.get(message.get("file")):
            seen.files[upload["name"]] = upload["content"]
        return seen

    # Commands and buttons

    async def command(self, person, channel, name, /, **options):
        text = str(options.pop("text", ""))
        words = [name]
        for option, value in options.items():
            quote = '"' if len(str(value).split()) > 1 else ""
            words.append(f"{option.rstrip('_').replace('_', '-')}:{quote}{value}{quote}")
        return await self.type(person, channel, " ".join([*words, text]).strip())

    async def type(self, person, channel, text):
        """Send `/myna` with exactly this text."""
        assert self.slack.users[person]["team_id"] == TEAM, "outsiders cannot run commands"
        payload = {
            "command": "/myna",
            "text": escape(text),
            "team_id": TEAM,
            "user_id": person,
            "user_name": self.slack.users[person]["name"],
            "channel_id": channel,
        }
        return await self._interact(
            "slash_commands", payload, Interaction(person, self.slack.channels[channel])
        )

    async def press(self, person, seen, label):
        channel, message, button = seen.buttons[label]
        public = message["ts"] in channel.messages
        user = self.slack.users[person]
        payload = {
            "type": "block_actions",
            "team": {"id": TEAM},
            "user": {"id": person, "username": user["name"], "team_id": user["team_id"]},
            "channel": {"id": channel.id},
            "container": {"type": "message", "message_ts": message["ts"], "is_ephemeral": not public},
            "actions": [button],
        } | ({"message": channel.show(message["ts"])} if public else {})
        return await self._interact("interactive", payload, Interaction(person, channel, message))

    async def _interact(self, kind, payload, interaction):
        assert self.slack.sockets, f"the bot is not connected:\n{self.log}"
        id = interaction.id = self.slack.new_id("I")
        self.slack.interactions[id] = interaction
        self.waiting.append(interaction)
        try:
            await self.slack.send(kind, payload | {"response_url": f"{self.slack.url}/respond/{id}"}, id)
            await until(lambda: self._answered(interaction), 60)
        finally:
            self.waiting.remove(interaction)
        parts = [self._read(interaction.channel, *part) for part in interaction.parts]
        return Seen(
            "\n".join(part.text for part in parts),
            all(part.private for part in parts),
            {label: button for part in parts for label, button in part.buttons.items()},
            interaction.files,
            [ping for part in parts for ping in part.pings],
        )

    def _answered(self, interaction):
        if not interaction.parts:
            return False
        message, private = interaction.parts[-1]
        return not read(message).continues or not (private or message["ts"] in interaction.channel.messages)

    def _shown(self, channel, message, to=None):
        """Give a message to the oldest open command that it can belong to. A post names who asked."""
        seen = self._read(channel, message)
        for each in self.waiting:
            if self._answered(each):
                continue
            here, name = each.channel is channel, self.slack.users[each.person]["profile"]["display_name"]
            if (
                seen.files
                and not each.files.keys() & seen.files
                and (here or channel.id[1:] == each.person[1:])
            ):
                each.files |= seen.files
                break
            if here and (to == each.person or seen.asker == name):
                self.slack.require_acknowledged(each)
                each.parts.append((message, bool(to)))
                break
        if not to:
            echo = asyncio.create_task(self._announce(channel, message))
            self.echoes.add(echo)
            echo.add_done_callback(self.echoes.discard)

    # Faults

    def fail(self, what, status, after=0, times=1):
        """`what` may also be a method's name, and `status` one of Slack's error codes."""
        self.slack.failures[what] = [None] * after + [status] * times

    def recover(self):
        self.slack.failures.clear()

    async def repeat_event(self, event=None):
        """Deliver an event, or the last, again, as Slack does when it has missed the acknowledgement."""
        await self.slack.send(
            "events_api", event or self.slack.last_event, retry_attempt=1, retry_reason="timeout"
        )

    async def drop_socket(self):
        sockets, self.slack.sockets = self.slack.sockets, {}
        for transport in sockets.values():
            transport.abort()
        await until(lambda: len(self.slack.sockets) >= len(sockets))

    async def refresh_socket(self):
        """Ask for a new connection, as Slack does every few hours, and close the old one once it is there."""
        old = list(self.slack.sockets)
        for socket in old:
            await socket.send_json({"type": "disconnect", "reason": "warning"})
        await until(lambda: len(self.slack.sockets) == 2 * len(old))
        for socket in old:
            self.slack.sockets.pop(socket)
            await socket.close()
