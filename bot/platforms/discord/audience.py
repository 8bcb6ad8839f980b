"""Whether everyone who can see one channel can read another, proved without a list of members.

A member's permission in a channel is settled by their own overwrite, or else by their strongest role: an
overwrite that allows beats one that denies, which beats the server-wide setting. So there are at most two
ways to hold a permission and two to lack it, each of the form "one of these roles, and none of those". Text
could leak exactly if some set of roles fits both a way to see the destination and a way not to read the
source.

Sets of roles are bit masks here.
"""

from collections.abc import Iterator
from typing import NamedTuple

import discord
from discord.abc import GuildChannel

VIEW = discord.Permissions.view_channel.flag
HISTORY = discord.Permissions.read_message_history.flag
CONNECT = discord.Permissions.connect.flag

# Discord gives this name, and made-up overwrites, to a channel that the bot may not see.
HIDDEN = "___hidden___"

ANYONE = 1  # the bit of a role that every member holds, and that has no effect


class Way(NamedTuple):
    one_of: int
    none_of: int = 0


class Rule(NamedTuple):
    """Who has one permission in one channel."""

    holders: list[Way]
    others: list[Way]
    members: dict[int, bool]  # those whose own overwrite decides

    def ways(self, member: int | None, *, holding: bool) -> list[Way]:
        if member in self.members:
            return [Way(ANYONE)] if self.members[member] == holding else []
        return self.holders if holding else self.others


class Audience:
    """Everyone who could see a channel, whatever roles they might hold."""

    def __init__(self, destination: GuildChannel) -> None:
        guild = self._guild = destination.guild
        # Administrators and the owner read everything, and Myna is no audience.
        unrestricted = (guild.default_role, guild.self_role)
        roles = [
            role for role in guild.roles if role not in unrestricted and not role.permissions.administrator
        ]
        self._ignored = {guild.me.id, guild.owner_id}
        self._bits = {role.id: 2 << index for index, role in enumerate(roles)}
        self._granting = {
            flag: sum(self._bits[role.id] for role in roles if role.permissions.value & flag)
            | (ANYONE if guild.default_role.permissions.value & flag else 0)
            for flag in (VIEW, HISTORY, CONNECT)
        }
        self._destination = destination
        self._viewers = self._rule(destination, VIEW)

    def may_read(self, source: GuildChannel | None) -> bool:
        if source is None or HIDDEN in (source.name, self._destination.name):
            return False
        if getattr(source, "nsfw", False) and not getattr(self._destination, "nsfw", False):
            return False
        return not any(self._leaks(self._rule(source, flag)) for flag in needed_to_read(source))

    def _leaks(self, readers: Rule) -> bool:
        for member in (None, *self._viewers.members, *readers.members):
            for seeing in self._viewers.ways(member, holding=True):
                for barred in readers.ways(member, holding=False):
                    possible = ~(seeing.none_of | barred.none_of)
                    if seeing.one_of & possible and barred.one_of & possible:
                        return True
        return False

    def _rule(self, channel: GuildChannel, flag: int) -> Rule:
        granting, allowed, denied = self._granting[flag], 0, 0
        members = {}
        # The public `overwrites` builds dozens of objects for each entry: too slow for every command.
        for overwrite in channel._overwrites:
            if not (overwrite.allow | overwrite.deny) & flag or overwrite.id in self._ignored:
                continue
            allows = bool(overwrite.allow & flag)
            if overwrite.is_member():
                members[overwrite.id] = allows
            elif overwrite.id == self._guild.id:
                granting = ANYONE if allows else 0
            elif allows:
                allowed |= self._bits.get(overwrite.id, 0)
            else:
                denied |= self._bits.get(overwrite.id, 0)
        holders = [Way(allowed), Way(granting, none_of=denied)]
        others = [Way(denied, none_of=allowed), Way(ANYONE, none_of=allowed | granting)]
        return Rule(holders, others, members)


def needed_to_read(channel: GuildChannel) -> Iterator[int]:
    yield VIEW
    yield HISTORY
    if isinstance(channel, discord.VoiceChannel | discord.StageChannel):
        yield CONNECT


def can_read(channel: GuildChannel, reader: discord.Member | discord.Role) -> bool:
    held = channel.permissions_for(reader).value
    return channel.name != HIDDEN and all(held & flag for flag in needed_to_read(channel))
