"""A workspace and its Web API. A method is the function of the same name, with `_` for the dot."""

import itertools
import time
from bisect import bisect_left, insort
from collections import defaultdict
from dataclasses import dataclass, field

from tests.sim.slack_rules import MANIFEST, METHOD_SCOPES, faults

TEAM, BOT = "T0MYNA0001", "U0MYNABOT1"
LONGEST_PAGE = 200  # Slack may return fewer items than were asked for


class Refusal(Exception):
    def __init__(self, error, **details):
        self.body = {"ok": False, "error": error, **details}


def stamp(microseconds):
    return f"{microseconds // 10**6}.{microseconds % 10**6:06}"


@dataclass
class Conversation:
    id: str
    name: str
    kind: str  # channels, groups or im
    members: set
    shared: bool = False
    hidden_before: str = ""  # the free plan's horizon
    lacks: set = field(default_factory=set)  # scopes that do not work here
    messages: dict = field(default_factory=dict)
    top: list = field(default_factory=list)  # timestamps in the channel itself, oldest first
    replies: dict = field(default_factory=lambda: defaultdict(list))

    def info(self):
        return {
            "id": self.id,
            "name": self.name,
            "is_private": self.kind != "channels",
            "is_member": BOT in self.members,
            "is_archived": False,
            "is_shared": self.shared,
            "is_ext_shared": self.shared,
        }

    def add(self, message):
        self.messages[message["ts"]] = message
        if thread := message.get("thread_ts"):
            insort(self.replies[thread], message["ts"])
            message["parent_user_id"] = self.messages[thread].get("user")
        if not thread or message.get("subtype") == "thread_broadcast":
            insort(self.top, message["ts"])

    def remove(self, ts):
        message = self.messages.pop(ts)
        for listing in (self.top, self.replies.get(message.get("thread_ts"), [])):
            if ts in listing:
                listing.remove(ts)

    def show(self, ts):
        if replies := self.replies.get(ts):
            return self.messages[ts] | {
                "thread_ts": ts,
                "reply_count": len(replies),
                "latest_reply": replies[-1],
            }
        return self.messages[ts]


class Workspace:
    def __init__(self):
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.users = {BOT: {"id": BOT, "team_id": TEAM, "name": "myna", "is_bot": True, "profile": {}}}
        self.channels = {}
        self.uploads = {}
        self.broken_rules = []
        self.dead_pictures = set()
        self.url = ""
        self.tickets = set()
        self.numbers = itertools.count(1)
        self.clock = 0

    def new_id(self, letter):
        return f"{letter}{next(self.numbers):09}"

    def now(self):
        self.clock = max(self.clock + 1, time.time_ns() // 1000)
        return self.clock

    def shown(self, channel, message, to=None):
        """Called with all that the bot shows: in public, or `to` one person."""

    # Rules

    def require(self, method, kind="channels", lacks=()):
        scope = METHOD_SCOPES[method]
        if scope and ((scope := scope.replace("*", kind)) not in self.scopes or scope in lacks):
            raise Refusal("missing_scope", needed=scope)

    def find(self, method, channel, member=False):
        found = self.channels.get(channel)
        if not found or (found.kind != "channels" and BOT not in found.members):
            raise Refusal("channel_not_found")
        self.require(method, found.kind, found.lacks)
        if member and BOT not in found.members:
            raise Refusal("not_in_channel")
        return found

    def validate(self, body):
        if broken := list(faults(body)):
            self.broken_rules += broken
            raise Refusal("invalid_blocks")
        if any(picture in str(body) for picture in self.dead_pictures):
            raise Refusal("invalid_blocks")

    def paged(self, key, items, cursor="", limit=100):
        if int(limit) > 999:
            raise Refusal("invalid_limit")
        start = int(cursor.removeprefix("at:") or 0)
        end = start + min(int(limit), LONGEST_PAGE)
        more = end < len(items)
        metadata = {"next_cursor": f"at:{end}" if more else ""}
        return {key: items[start:end], "has_more": more, "response_metadata": metadata}

    def publish(self, channel, thread, **content):
        message = {"type": "message", "ts": stamp(self.now()), "user": BOT, "bot_id": "B0MYNA", **content}
        if thread in channel.messages:
            message["thread_ts"] = thread
        channel.add(message)
        self.shown(channel, message)
        return message

    # Methods

    def auth_test(self):
        return {"team": "Aviary", "team_id": TEAM, "user": "myna", "user_id": BOT, "bot_id": "B0MYNA"}

    def apps_connections_open(self):
        self.tickets.add(ticket := self.new_id("W"))
        return {"url": f"{self.url.replace('http', 'ws')}/socket/{ticket}"}

    def users_info(self, user):
        if user not in self.users:
            raise Refusal("user_not_found")
        return {"user": self.users[user]}

    def users_list(self, **paging):
        return self.paged("members", [u for u in self.users.values() if u["team_id"] == TEAM], **paging)

    def users_conversations(self, **options):
        return self.conversations_list(joined=True, **options)

    def conversations_list(self, types="public_channel", exclude_archived=False, joined=False, **paging):
        kinds = [{"public_channel": "channels", "private_channel": "groups"}[t] for t in types.split(",")]
        for kind in kinds:
            self.require("conversations.list", kind)
        listed = [
            c.info()
            for c in self.channels.values()
            if c.kind in kinds and (BOT in c.members or (c.kind == "channels" and not joined))
        ]
        if joined:
            listed = [{key: value for key, value in c.items() if key != "is_member"} for c in listed]
        return self.paged("channels", listed, **paging)

    def conversations_info(self, channel):
        return {"channel": self.find("conversations.info", channel).info()}

    def conversations_members(self, channel, **paging):
        return self.paged("members", sorted(self.find("conversations.members", channel).members), **paging)

    def conversations_join(self, channel):
        found = self.find("conversations.join", channel)
        if found.kind != "channels":
            raise Refusal("method_not_supported_for_channel_type")
        found.members.add(BOT)
        return {"channel": found.info()}

    def conversations_open(self, users):
        id = f"D{users[1:]}"
        self.channels.setdefault(id, Conversation(id, "directmessage", "im", {BOT, users}))
        return {"channel": {"id": id}}

    def conversations_history(self, channel, latest="", limit=100):
        found = self.find("conversations.history", channel, member=True)
        first = bisect_left(found.top, found.hidden_before)
        end = bisect_left(found.top, latest) if latest else len(found.top)
        start = max(first, end - min(int(limit), LONGEST_PAGE))
        page = {
            "messages": [found.show(ts) for ts in reversed(found.top[start:end])],
            "has_more": start > first,
        }
        return page | ({"is_limited": True} if first and start == first else {})

    def conversations_replies(self, channel, ts, **paging):
        found = self.find("conversations.replies", channel, member=True)
        if ts not in found.messages or ts < found.hidden_before:
            raise Refusal("thread_not_found")
        page = self.paged("messages", found.replies.get(ts, []), **paging)
        return page | {"messages": [found.show(each) for each in (ts, *page["messages"])]}

    def chat_postMessage(self, channel, thread_ts="", **body):
        found = self.find("chat.postMessage", channel, member=True)
        self.validate(body)
        if body.get("unfurl_links") is not False or body.get("unfurl_media") is not False:
            self.broken_rules.append("a post may unfurl")
        return {"channel": channel, "ts": self.publish(found, thread_ts, **body)["ts"]}

    def chat_postEphemeral(self, channel, user, thread_ts="", **body):
        found = self.find("chat.postEphemeral", channel, member=True)
        self.validate(body)
        self.shown(found, body | {"ts": stamp(self.now())}, to=user)
        return {}

    def own_post(self, method, channel, ts):
        found = self.find(method, channel)
        if ts not in found.messages:
            raise Refusal("message_not_found")
        if found.messages[ts].get("user") != BOT:
            self.broken_rules.append(f"{method} on someone else's message")
            raise Refusal("cant_delete_message")
        return found

    def chat_update(self, channel, ts, **body):
        found = self.own_post("chat.update", channel, ts)
        self.validate(body)
        found.messages[ts].update(body)
        return {"ts": ts}

    def chat_delete(self, channel, ts):
        self.erase(self.own_post("chat.delete", channel, ts), ts)
        return {"ts": ts}

    def erase(self, channel, ts):
        """Delete a message, and return the event. A thread's parent leaves a tombstone."""
        previous = channel.messages[ts]
        if channel.replies.get(ts):
            text = "This message was deleted."
            channel.messages[ts] = {"ts": ts, "subtype": "tombstone", "user": "USLACKBOT", "text": text}
            return {"subtype": "message_changed", "message": channel.show(ts), "previous_message": previous}
        channel.remove(ts)
        return {"subtype": "message_deleted", "deleted_ts": ts, "previous_message": previous}

    def files_getUploadURLExternal(self, filename, length, alt_txt=""):
        if not int(length):
            raise Refusal("missing_argument")
        self.uploads[id := self.new_id("F")] = {"name": filename, "length": int(length)}
        return {"file_id": id, "upload_url": f"{self.url}/upload/{id}"}

    def files_completeUploadExternal(self, files, channel_id, thread_ts="", initial_comment=""):
        found = self.find("files.completeUploadExternal", channel_id, member=True)
        for file in files:
            upload = self.uploads[file["id"]]
            if len(upload.get("content", b"")) != upload["length"] or "message" in upload:
                self.broken_rules.append("an upload was incomplete, or completed twice")
                raise Refusal("file_not_found")
            message = self.publish(
                found, thread_ts, subtype="file_share", text=initial_comment, file=file["id"]
            )
            upload["message"] = found, message["ts"]
        return {"files": files}

    def files_delete(self, file):
        if file not in self.uploads:
            raise Refusal("file_deleted")
        self.erase(*self.uploads.pop(file)["message"])
        return {}
