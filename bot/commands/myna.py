"""The one door to every command: rights, cooldowns and errors are handled here, for all interfaces."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from bot.commands import COMMANDS, buttons, quiz, suggest, talk
from bot.commands.context import Context, Request, Unconfirmed
from bot.commands.cooldowns import Allowances, Limits
from bot.commands.definition import Command, Option
from bot.config import Settings
from bot.corpus import progress
from bot.corpus.corpus import Corpus
from bot.corpus.directory import directory_of
from bot.corpus.tasks import log_failure
from bot.errors import Unavailable, UserError
from bot.message import Message
from bot.reply import Reply
from bot.store import posts
from bot.store.database import Database
from bot.wording import counted

log = logging.getLogger(__name__)

COMMUNITY_BURST, COMMUNITY_REFILL = 200, 0.05  # 20 commands a second
NEVER_HELD = ("privacy", "settings")  # so that an admin can always undo a cooldown
RECENT_LINES = 200
SUGGEST_WITHIN = 1.5  # seconds
# An erasure during a shorter command is no different from one while its reply is on the wire.
NOTICEABLE = 0.02  # seconds
SLOW = 1.0  # seconds, after which the audience is asked for again
ATTEMPTS = 4

Work = Callable[[Context], Awaitable[Reply]]


class Myna:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings = settings
        self.corpus = Corpus(database, settings.memory_mb * 2**20)
        self._allowances = Allowances()
        self._recent: dict[str, list[str]] = defaultdict(list)
        self._rng = np.random.default_rng()

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator[Self]:
        async with Database(settings) as database:
            myna = cls(settings, database)
            try:
                yield myna
            finally:
                await myna.corpus.close()

    async def invoke(self, request: Request, command: Command, given: Mapping[str, object]) -> Reply:
        return await _guarded(command.name, self._invoke(request, command, given))

    async def press(self, request: Request, action: str, reference: str) -> Reply:
        return await _guarded("A button", self._press(request, action, reference))

    async def suggest(
        self, request: Request, option: Option, typed: str, given: Mapping[str, object]
    ) -> list[str]:
        async def suggestions() -> list[str]:
            with suppress(UserError, Unavailable):
                ctx = await self._context(request)
                found = await suggest.suggest(ctx, option, typed, given)
                return [] if await self._outdated(ctx) else found
            return []

        # A model that is too cold for this keystroke goes on loading for the next.
        task = self.corpus.tasks.start(suggestions())
        await asyncio.wait([task], timeout=SUGGEST_WITHIN)
        return task.result() if task.done() and not task.exception() else []

    async def posted(self, request: Request, reply: Reply, references: Sequence[str]) -> bool:
        """Note the messages of a public reply. False if no more of it may be sent."""
        post = reply.post
        if post is None:
            return True
        with suppress(Unavailable, UserError):
            if await buttons.save(self.corpus, request, post, list(references)):
                return not await self.corpus.erased_since(request.place.community, post.version, post.voices)
            if request.platform and references:
                await request.platform.remove(request.place, references)
        return False

    def name_of(self, request: Request) -> str:
        """The asker's name as it may be shown."""
        vault = self.corpus.database.vault
        directory = directory_of(self.corpus.communities.cached(request.place.community).roster, vault)
        return directory.shown(request.person.name, vault.digest(request.person.id))

    async def heard(self, request: Request, message: Message, addressed: bool) -> None:
        """Learn a person's new message, and perhaps answer it."""
        key = request.place.community
        self.corpus.live.learn(key, message)
        with suppress(Unavailable, UserError):
            await self.corpus.live.meet(key, request.person)
            if request.platform and (not self._wait(request) if addressed else self._chimes_in(request)):
                reply = await _guarded(
                    "Talking back", self._answer(request, partial(talk.answer, heard=message.text))
                )
                # Noted before it shows, so that its buttons work from the first moment.
                if (addressed or not reply.failed) and await self.posted(request, reply, []):
                    references = await request.platform.post(request.place, replace(reply, private=False))
                    await self.posted(request, reply, references)

    async def _invoke(
        self, request: Request, command: Command, given: Mapping[str, object], *, confirmed: bool = False
    ) -> Reply:
        if command.admin and not request.person.admin:
            raise UserError(f"Only admins can use {request.spell(command.name)}. Ask one of them.")
        arguments = command.read(given, request.spell, terminal=request.platform is None)
        exempt = confirmed or command.name.startswith(NEVER_HELD)
        if not exempt and (wait := self._wait(request)):
            raise UserError(f"That was a lot at once. Try again in {counted(math.ceil(wait), 'second')}.")
        state: dict[str, object] = {"command": command.name, "given": dict(given)}

        async def work(ctx: Context) -> Reply:
            ctx.confirmed = confirmed
            if not command.private:
                await _refuse_blocked(ctx, command, arguments)
            try:
                reply = await command.handler(ctx, **arguments)
            except Unconfirmed as question:
                return await buttons.ask_first(ctx, str(question), state)
            if reply.lines and not ctx.operator:
                reply = buttons.repeatable(reply, ctx.post(state))
            return replace(reply, private=True) if command.private else reply

        return await self._answer(request, work)

    async def _press(self, request: Request, action: str, reference: str) -> Reply:
        verb, token, choice = (*action.split(), "", "")[:3]
        if verb == progress.JOIN.action:
            return await self._invoke(request, COMMANDS["privacy join"], {})
        ctx = await self._context(request)
        post = await posts.get(self.corpus.database, ctx.community, token)
        state: dict[str, Any]
        match verb:
            case "again" if post and (state := post.state or {}):
                return await self._invoke(request, COMMANDS[state["command"]], state["given"])
            case "remove":
                return await buttons.remove(ctx, post, reference)
            case "confirm":
                state = await buttons.spend_question(ctx, post)
                reply = await self._invoke(
                    request, COMMANDS[state["command"]], state["given"], confirmed=True
                )
                return replace(reply, replaces=True)
            case "cancel":
                await buttons.spend_question(ctx, post)
                return Reply("Nothing was erased.", private=True, replaces=True)
            case "vote":
                return await quiz.vote(ctx, post, int(choice))
            case "reveal":
                return await quiz.reveal(ctx, post)
        raise UserError(f"That button has lapsed. Give the command anew; {request.spell('help')} lists them.")

    async def _answer(self, request: Request, work: Work) -> Reply:
        """Do the work, and again if it is outdated by the time that it is done."""
        for _ in range(ATTEMPTS):
            ctx = await self._context(request)
            try:
                reply = await work(ctx)
            except UserError as mistake:
                raise UserError(f"{mistake} {await ctx.progress()}".strip()) from None
            if not await self._outdated(ctx):
                ctx.recent += [line.text for line in reply.lines]
                del ctx.recent[:-RECENT_LINES]
                note = await ctx.progress()
                return reply.noting(note) if note else reply
        raise Unavailable("Messages are being erased just now.")

    async def _context(self, request: Request) -> Context:
        key = request.place.community
        self.corpus.backfill.give_way()
        community = await self.corpus.current(key)
        if not community.id and request.platform:
            await self.corpus.communities.add(key, request.platform.name)
            community = await self.corpus.current(key)
        rng = np.random.default_rng(request.seed)
        return Context(request, self.corpus, community, COMMANDS, rng, self._recent[key])

    async def _outdated(self, ctx: Context) -> bool:
        """Whether text that was read has since been erased, or may no longer be heard here."""
        view, took = ctx.viewed, time.monotonic() - ctx.began
        if not (view and view.used) or took < NOTICEABLE:
            return False
        if took > SLOW:
            now = await self.corpus.view(ctx.community, ctx.request.platform, ctx.request.place)
            if not set(view.rooms) <= set(now.rooms):
                return True
        return await self.corpus.erased_since(ctx.key, ctx.community.version, view.heard)

    def _wait(self, request: Request) -> float:
        if request.platform is None:
            return 0
        key, take = request.place.community, self._allowances.take
        limits = Limits.of(self.corpus.communities.cached(key).roster)
        own = take((key, request.person.id), limits.burst, limits.cooldown)
        return own or take(key, COMMUNITY_BURST, COMMUNITY_REFILL)

    def _chimes_in(self, request: Request) -> bool:
        key, channel, _ = request.place
        roster = self.corpus.communities.cached(key).roster
        room = roster.channels.get(channel)
        if room is None or self._rng.random() * 100 >= room.chance:
            return False
        return not self._allowances.take((key, "#", channel), 1, Limits.of(roster).reply_cooldown)


async def _refuse_blocked(ctx: Context, command: Command, arguments: Mapping[str, object]) -> None:
    """Replies repeat what was typed, so a blocked phrase may not come in that way either."""
    if ctx.community.roster.blocks.get(""):
        blocklist = (await ctx.view()).directory.blocklist
        for option in command.options:
            free_text = (
                option.type is str and not option.choices and option.about.role not in ("voice", "voices")
            )
            if free_text and not blocklist.allows(str(arguments.get(option.parameter, ""))):
                raise UserError(f"{option.name} holds a word that is blocked here; try other words.")


async def _guarded(what: str, work: Awaitable[Reply]) -> Reply:
    try:
        return await work
    except UserError as mistake:
        text = str(mistake)
    except Unavailable as fault:
        log.warning("%s", fault.for_operator)
        text = f"{fault} Please try again in a moment."
    except Exception as error:
        log_failure(what, error)
        text = "Something went wrong inside Myna. Try again; the operator finds the cause in the log."
    return Reply(text, private=True, failed=True)
