"""Slack's angle-bracket markup."""

import re

from bot.markup import Lookup

_TOKEN = re.compile(r"<([@#!]|[a-zA-Z][a-zA-Z0-9+.-]*+:)([^<>|]*+)(?:\|([^<>]*+))?>")
_OPENER = re.compile(r"(?<!<)<++(?=[@#!])")


def mentioned_users(text: str) -> set[str]:
    """The ids that `from_slack` will ask names for, so that a caller can fetch them first."""
    return {target for kind, target, _ in _TOKEN.findall(text) if kind == "@" and target}


def from_slack(text: str, user_name: Lookup, channel_name: Lookup) -> str:
    """Write mentions as names and links as bare addresses, and undo Slack's escaping."""

    def readable(token: re.Match[str]) -> str:
        kind, target, label = token.groups("")
        match kind:
            case "@":
                return "@" + (_escape(user_name(target)) or label.removeprefix("@") or "someone")
            case "#":
                # The label is not used: it may name a private channel.
                return "#" + (_escape(channel_name(target)) or "channel")
            case "!" if target in ("here", "channel", "everyone"):
                return "@" + target
            case "!" if target.startswith("subteam^"):
                return "@" + (label.removeprefix("@") or "group")
            case "!":
                return label
            case "mailto:" | "tel:":
                return target
            case _:
                return kind + target

    # A name, or brackets around a mention, could otherwise spell a new mention.
    text = _OPENER.sub("", _TOKEN.sub(readable, text))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _escape(name: str | None) -> str:
    return (name or "").replace("&", "&amp;")
