"""Commands and button presses, from their payload to the delivered reply."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from xml.sax.saxutils import unescape

from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.commands import COMMANDS
from bot.commands.context import Request
from bot.commands.definition import Command
from bot.commands.myna import Myna
from bot.commands.parse import parse
from bot.corpus.platform import Person, Place
from bot.corpus.tasks import log_failure
from bot.errors import Unavailable, UserError
from bot.platforms.slack.blocks import render
from bot.platforms.slack.client import Json, Refused, translated
from bot.platforms.slack.history import thread_of
from bot.platforms.slack.platform import Slack
from bot.platforms.slack.posts import SHUT_OUT, with_or_without_pictures
from bot.reply import Reply

log = logging.getLogger(__name__)

PATIENCE = 10  # seconds that a command waits for the events before it
RESPONSES = 5  # the uses of one response_url
CANNOT_POST = "Only you can see this, since Myna cannot post here. In a channel, type /invite @Myna."
FILES_SENT = "The file is in your direct messages with Myna."


class Interaction:
    """One command or press. `earlier` is set once the events that came before it are passed on."""

    def __init__(self, myna: Myna, slack: Slack, body: Json, earlier: asyncio.Event) -> None:
        self._myna = myna
        self._slack = slack
        self._body = body
        self._earlier = earlier
        self._responses_left = RESPONSES
        if "command" in body:
            self._user = body["user_id"]
            self._place = Place(slack.team, body["channel_id"])
        else:
            self._user = body["user"]["id"]
            thread = (
                thread_of(body["message"]) if "message" in body else body["container"].get("thread_ts", "")
            )
            self._place = Place(slack.team, body["channel"]["id"], thread)

    async def run(self) -> None:
        try:
            await (self._command() if "command" in self._body else self._press())
            return
        except UserError as mistake:
            problem = str(mistake)
        except Unavailable as fault:
            problem = f"{fault} Try again in a moment."
        except Exception as error:
            log_failure("Answering on Slack", error)
            problem = "Something went wrong. The operator can find the cause in Myna's log."
        try:
            await self._whisper(Reply(problem))
        except (UserError, Unavailable) as fault:
            log.warning("A reply could not be delivered. %s", fault)

    async def _command(self) -> None:
        command, typed = parse(self._body.get("text", ""), COMMANDS, self._slack.prefix)
        try:
            request = await self._request()
        except (Refused, Unavailable):
            if not command.name.startswith("privacy "):
                raise
            # Consent needs no look-up: only the workspace's own people can send a command.
            request = Request(self._slack, self._place, Person(self._user, self._body["user_name"]))
        given = await self._without_markup(command, typed)
        await self._deliver(request, await self._myna.invoke(request, command, given))

    async def _press(self) -> None:
        request = await self._request()
        action, reference = self._body["actions"][0]["value"], self._body["container"]["message_ts"]
        reply = await self._myna.press(request, action, reference)
        if reply.replaces:
            await self._whisper(reply)
        else:
            await self._deliver(request, reply)

    async def _request(self) -> Request:
        try:
            async with asyncio.timeout(PATIENCE):
                profile = await self._slack.people.fresh(self._user)
                await self._earlier.wait()
        except TimeoutError:
            raise Unavailable("Slack is answering slowly.") from None
        if not profile.ours:
            raise UserError("Myna serves only the members of its own workspace, and stores nothing of yours.")
        return Request(self._slack, self._place, profile.person)

    async def _without_markup(self, command: Command, typed: dict[str, str]) -> dict[str, str]:
        """Voices and channels keep their mentions, which say exactly who or what is meant."""
        kept = {o.name for o in command.options if o.about.role in ("voice", "voices", "channel")}
        prose = {name: value for name, value in typed.items() if name not in kept}
        texts = await self._slack.messages.readable(self._place.channel, list(prose.values()))
        return {name: unescape(value) for name, value in typed.items()} | dict(zip(prose, texts, strict=True))

    async def _deliver(self, request: Request, reply: Reply) -> None:
        if reply.private or reply.download:
            await self._whisper(reply)
        # Noted before it shows, so that its buttons work from the first moment.
        elif not await self._myna.posted(request, reply, []):
            raise Unavailable("The store is busy, or text behind that reply was just erased.")
        elif not (
            await self._publish(request, reply)
            or (await self._join() and await self._publish(request, reply))
        ):
            # A public reply through response_url would have no timestamp, so nobody could remove it.
            await self._whisper(replace(reply, buttons=()).noting(CANNOT_POST))

    async def _publish(self, request: Request, reply: Reply) -> bool:
        """False where Myna cannot post."""
        try:
            async for reference in self._slack.posts.publish(self._place, reply, self._myna.name_of(request)):
                if not await self._myna.posted(request, reply, [reference]):
                    break
        except Refused as refusal:
            if not refusal.code.startswith(SHUT_OUT):
                raise
            return False
        return True

    async def _join(self) -> bool:
        try:
            await self._slack.client.conversations_join(channel=self._place.channel)
        except Refused:  # it is private, or a direct message
            return False
        return True

    async def _whisper(self, reply: Reply) -> None:
        """Answer the asker alone, or in place of the message whose button was pressed."""
        if reply.chart or reply.download:
            await self._slack.posts.send_files(self._place.community, self._user, reply)
            reply = reply.noting(FILES_SENT)
        for number, body in enumerate(render(reply)):
            await with_or_without_pictures(
                partial(self._respond, replacing=reply.replaces and not number), body
            )

    async def _respond(self, body: Json, *, replacing: bool) -> None:
        client, place = self._slack.client, self._place
        if self._responses_left:
            self._responses_left -= 1
            hook = AsyncWebhookClient(
                self._body["response_url"],
                session=client.session,
                logger=client.logger,
                retry_handlers=client.retry_handlers,
            )
            how: Json = {"replace_original": replacing, "unfurl_links": False, "unfurl_media": False}
            if not replacing:
                how |= {"response_type": "ephemeral"} | ({"thread_ts": place.thread} if place.thread else {})
            with suppress(Unavailable), translated():
                response = await hook.send_dict(body | how)
                if response.status_code == 200:
                    return
                if "invalid_blocks" in response.body:
                    raise Refused("invalid_blocks")
        # The address is spent or has expired. This way works wherever Myna is a member.
        await client.chat_postEphemeral(
            channel=place.channel, thread_ts=place.thread or None, user=self._user, **body
        )
