"""Who someone is: a member, an admin, a guest, an outsider or a bot."""

import asyncio
import math
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from bot.corpus.platform import Person
from bot.platforms.slack.client import PAGE, Client, Json, Refused, collect

FEW = 25  # up to here, asking after each person is cheaper than listing the workspace
LISTINGS_A_MINUTE = 10  # half of what Slack allows for users.list
NAMES_KEPT = 6 * 3600  # seconds
ROLES_KEPT = 300  # seconds, in a workspace that is too large to list for each command
LONG_WAIT, SHORT_WAIT = 20, 3  # seconds for a listing that a command needs, and one that it can do without


class Profile(NamedTuple):
    person: Person
    seen: float
    inside: bool = False  # belongs to this workspace
    bot: bool = False
    guest: bool = False
    departed: bool = False

    @property
    def ours(self) -> bool:
        return self.inside and not self.bot


class People:
    def __init__(self, client: Client, team: str) -> None:
        self._client = client
        self._team = team
        self._known: dict[str, Profile] = {}
        self._listing: asyncio.Task[None] | None = None
        self._listed = deque([-math.inf] * LISTINGS_A_MINUTE, maxlen=LISTINGS_A_MINUTE)
        self._large = False

    def note(self, user: Json, seen: float) -> Profile:
        """Keep Slack's record of someone as of the time `seen`, unless a later one is known."""
        id, details = user["id"], user.get("profile", {})
        name = details.get("display_name") or details.get("real_name") or user.get("name", "")
        admin = bool(user.get("is_admin") or user.get("is_owner"))
        profile = Profile(
            Person(id, name, details.get("image_72", ""), admin),
            seen,
            # On Enterprise Grid, team_id is only one of a person's workspaces.
            inside=self._team in (user.get("team_id"), *user.get("enterprise_user", {}).get("teams", ())),
            bot=bool(user.get("is_bot")) or id == "USLACKBOT",
            guest=bool(user.get("is_restricted") or user.get("is_ultra_restricted")),
            departed=bool(user.get("deleted")),
        )
        if id not in self._known or self._known[id].seen <= seen:
            self._known[id] = profile
        return profile

    def forget(self, user: str) -> None:
        self._known.pop(user, None)

    async def fresh(self, user: str) -> Profile:
        asked = monotonic()
        try:
            return self.note((await self._client.users_info(user=user))["user"], asked)
        except Refused as refusal:
            if refusal.code not in ("user_not_found", "user_not_visible"):
                raise
            return self.note({"id": user}, asked)

    async def profiles(self, users: Collection[str]) -> dict[str, Profile]:
        """Good for names, and for telling members from outsiders and bots. Not for roles."""
        if len(self._older(users, NAMES_KEPT)) > FEW and monotonic() - self._listed[-1] > ROLES_KEPT:
            await self._list()
        stale = set(self._older(users, NAMES_KEPT))
        known = {user: self._known[user] for user in users if user not in stale}
        return known | {user: await self.fresh(user) for user in stale}

    async def all_full_members(self, users: Collection[str]) -> bool:
        """Whether none is a guest or an outsider. False where that cannot be shown.

        A workspace of one page is listed anew each time, unless that was done ten times in the last minute.
        """
        needed = len(self._older(users, ROLES_KEPT)) > FEW
        if needed or (not self._large and monotonic() - self._listed[0] > 60):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._list(), LONG_WAIT if needed else SHORT_WAIT)
        stale = self._older(users, ROLES_KEPT)
        if len(stale) > FEW:
            return False
        known = [self._known[user] for user in set(users).difference(stale)]
        profiles = known + await asyncio.gather(*map(self.fresh, stale))
        return all(p.departed or (p.inside and not p.guest) for p in profiles)

    async def names(self) -> set[str]:
        await self._list()
        return {p.person.name.casefold() for p in self._known.values() if p.ours and not p.departed}

    def _older(self, users: Collection[str], age: float) -> list[str]:
        horizon = monotonic() - age
        return [user for user in users if user not in self._known or self._known[user].seen < horizon]

    async def _list(self) -> None:
        """One listing serves all who wait, and goes on when they give up."""
        if self._listing is None or self._listing.done():
            self._listing = asyncio.create_task(self._read_list())
        await asyncio.shield(self._listing)

    async def _read_list(self) -> None:
        began = monotonic()
        users = await collect(self._client.users_list, "members")
        self._listed.append(began)
        self._large = len(users) > PAGE
        for user in users:
            self.note(user, began)
