"""Discord's angle-bracket markup. Markdown and custom emoji stay as they are."""

import re
from datetime import UTC, datetime

from bot.markup import Lookup

_TOKEN = re.compile(
    r"""
      <@!?(?P<user>\d++)>
    | <@&(?P<role>\d++)>
    | <\#(?P<channel>\d++)>
    | <(?P<command>/[^<>:]++):\d++>
    | <t:(?P<time>-?\d{1,10})(?::(?P<style>[a-zA-Z]))?>
    | <id:(?P<page>[a-z-]++)(?::\d++)?>
    | <(?P<link>https?://[^\s<>]++)>
    | \[[^\[\]]*+\]\(<?(?P<masked>https?://[^\s<>()]++)>?\)
    """,
    re.VERBOSE,
)
_OPENER = re.compile(r"(?<!<)<++(?=[@#][!&]?\d)")
_STYLES = {"t": "%H:%M UTC", "T": "%H:%M:%S UTC", "d": "%Y-%m-%d", "D": "%Y-%m-%d"}


def from_discord(text: str, user_name: Lookup, channel_name: Lookup, role_name: Lookup) -> str:
    """Write mentions as names, timestamps as dates and links as bare addresses."""

    def readable(token: re.Match[str]) -> str:
        if token["user"]:
            return "@" + (user_name(token["user"]) or "someone")
        if token["role"]:
            return "@" + (role_name(token["role"]) or "someone").removeprefix("@")
        if token["channel"]:
            return "#" + (channel_name(token["channel"]) or "channel")
        if token["time"]:
            moment = datetime.fromtimestamp(max(int(token["time"]), 0), UTC)
            return moment.strftime(_STYLES.get(token["style"], "%Y-%m-%d %H:%M UTC"))
        if token["page"]:
            return "#" + token["page"]
        return token["command"] or token["link"] or token["masked"]

    # A name, or brackets around a mention, could otherwise spell a new mention.
    return _OPENER.sub("", _TOKEN.sub(readable, text))
