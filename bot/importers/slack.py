"""A Slack workspace export: lists of users and channels, and a file for each day of each channel."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from bot.errors import UserError
from bot.importers.files import File
from bot.importers.json_stream import array
from bot.importers.source import BadRow, Record, Skip, Source, record, string
from bot.markup.slack import from_slack
from bot.message import Message

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_TS = re.compile(r"(\d{1,11})(?:\.(\d{1,6}))?")
_LISTS = {"users.json", "org_users.json", "channels.json", "groups.json", "dms.json", "mpims.json"}
_WRITTEN = ("", "thread_broadcast", "me_message")


class _User(NamedTuple):
    name: str
    avatar: str
    team: str
    skip: str  # why this user's messages are left out, if they are


class Export:
    """The files of one workspace. Only listed channels are opened, so direct messages never are."""

    def __init__(self, lists: dict[str, File]) -> None:
        self.name = next(iter(lists.values())).name.rpartition("/")[0] or "."
        self.lists = lists
        self.days: dict[str, list[File]] = defaultdict(list)
        self._users: dict[str, _User] = {}
        self._public: dict[str, str] = {}

    def read(self) -> Source:
        if not self.lists.keys() & {"channels.json", "groups.json"}:
            raise UserError(f"{self.name} is a Slack export without channels.json; import the whole export.")
        source = Source(self.name, PurePosixPath(self.name).stem, "slack", has_ids=True)
        for listed in ("org_users.json", "users.json"):
            self._users |= {string(user.get("id")): _user(user) for user in self._list(listed)}
        # People from other workspaces are listed too. An organisation's export spans several workspaces.
        if self._users and "org_users.json" not in self.lists:
            [(source.community, _)] = Counter(user.team for user in self._users.values()).most_common(1)
        self._public = self._channels("channels.json")
        source.messages = self._messages(source, self._public | self._channels("groups.json"))
        return source

    def _list(self, name: str) -> Iterator[Record]:
        if name in self.lists:
            yield from (record(item) for _, item in array(self.lists[name]))

    def _channels(self, listed: str) -> dict[str, str]:
        return {
            string(channel["id"]): name
            for channel in self._list(listed)
            if channel.get("id") and not (channel.get("is_im") or channel.get("is_mpim"))
            if not (name := string(channel.get("name"))).startswith("mpdm-")
        }

    def _messages(self, source: Source, channels: dict[str, str]) -> Iterator[Message]:
        for channel, name in channels.items():
            to_message = partial(self._message, channel, name)
            for file in self.days.get(_folder(name)) or self.days.get(channel, []):
                day: list[Message] = []
                try:
                    day.extend(source.convert(array(file), to_message, file.name))
                except UserError as fault:  # one broken day does not lose the days after it
                    source.report(str(fault))
                yield from sorted(day, key=lambda message: message.time)

    def _message(self, channel: str, channel_name: str, item: object) -> Message:
        fields = record(item)
        author, subtype = string(fields.get("user")), string(fields.get("subtype"))
        if fields.get("bot_id") or subtype == "bot_message" or author == "USLACKBOT":
            raise Skip("bot")
        if subtype not in _WRITTEN or not author:
            raise Skip("system")
        user = self._users.get(author) or _user({"profile": fields.get("user_profile")})
        if user.skip:
            raise Skip(user.skip)
        ts, parent = string(fields.get("ts")), string(fields.get("thread_ts"))
        edited = string(record(fields.get("edited")).get("ts"))
        return Message(
            channel,
            author,
            from_slack(string(fields.get("text")), self._user_name, self._public.get),
            time=_microseconds(ts),
            id=ts,
            thread="" if parent == ts else parent,
            name=user.name,
            channel_name=channel_name,
            edited=_microseconds(edited) if edited else 0,
            avatar=user.avatar,
        )

    def _user_name(self, user: str) -> str | None:
        return self._users[user].name if user in self._users else None


def separate(files: list[File]) -> tuple[list[Export], list[File]]:
    """The Slack exports among the files, and the files that lie outside them."""
    lists: dict[PurePosixPath, dict[str, File]] = defaultdict(dict)
    for file in files:
        if file.path.name in _LISTS:
            lists[file.path.parent][file.path.name] = file
    with_days = {file.path.parent.parent for file in files if _DAY.fullmatch(file.path.name)}
    exports = {
        root: Export(found)
        for root, found in lists.items()
        if root in with_days or len(found) > 1 or "org_users.json" in found
    }
    for root, export in exports.items():
        # Enterprise Grid keeps its users above teams/<name>/.
        if users := lists.get(root.parent.parent, {}).get("org_users.json"):
            export.lists.setdefault("org_users.json", users)
    others = []
    for file in files:
        if _DAY.fullmatch(file.path.name) and file.path.parent.parent in exports:
            exports[file.path.parent.parent].days[_folder(file.path.parent.name)].append(file)
        elif exports.keys().isdisjoint(file.path.parents):
            others.append(file)
    # An organisation's top folder may list only its users and their direct messages.
    tops = {root.parent.parent for root in exports if root.parent.name == "teams"}
    return [e for root, e in exports.items() if root not in tops or "channels.json" in e.lists], others


def _folder(name: str) -> str:
    return unicodedata.normalize("NFC", name)  # macOS stores accents apart from their letters


def _user(fields: Record) -> _User:
    profile = record(fields.get("profile"))
    name = (
        profile.get("display_name") or profile.get("real_name") or fields.get("name") or profile.get("name")
    )
    return _User(
        string(name),
        string(profile.get("image_192") or profile.get("image_72")),
        string(fields.get("team_id")),
        "bot" if fields.get("is_bot") else "deleted account" if fields.get("deleted") else "",
    )


def _microseconds(ts: str) -> int:
    if not (parts := _TS.fullmatch(ts)):
        raise BadRow("the message's ts is missing or is not a Slack time; export the workspace again")
    return int(parts[1] + (parts[2] or "").ljust(6, "0"))
