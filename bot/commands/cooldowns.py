"""Allowances that refill with time. They keep one member, or one community, from taking the bot over."""

import time
from collections.abc import Hashable
from typing import NamedTuple

from bot.store.communities import Roster

TIDY_AT = 10_000


class Limits(NamedTuple):
    """What a community's admins may set."""

    burst: float = 10
    cooldown: float = 3  # seconds until a member has one more command
    reply_cooldown: float = 300  # seconds between unprompted replies in a channel

    @classmethod
    def of(cls, roster: Roster) -> "Limits":
        return cls(**roster.settings)


class Allowances:
    def __init__(self) -> None:
        self._full_at: dict[Hashable, float] = {}

    def take(self, name: Hashable, burst: float, refill: float) -> float:
        """Use one up and return 0, or return the seconds until there is one."""
        now = time.monotonic()
        # The cap lets a shortened cooldown take effect at once.
        used = min(max(self._full_at.get(name, now) - now, 0), burst * refill)
        if (wait := used - (burst - 1) * refill) > 0:
            self._full_at[name] = now + used
            return wait
        if len(self._full_at) >= TIDY_AT:
            self._full_at = {other: at for other, at in self._full_at.items() if at > now}
        self._full_at[name] = now + used + refill
        return 0
