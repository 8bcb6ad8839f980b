"""Slack's Web API, with retries, and with its failures turned into Myna's two kinds."""

import json
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.http_retry import HttpResponse
from slack_sdk.http_retry import builtin_async_handlers as handlers
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.config import Settings
from bot.errors import Unavailable, UserError

Json = dict[str, Any]

MANIFEST = files(__package__).joinpath("manifest.json").read_text(encoding="utf-8")
COMMAND: str = json.loads(MANIFEST)["features"]["slash_commands"][0]["command"]
PAGE = 999  # the most that Slack allows; its rate limits count requests, not items

PASSING = {
    "ratelimited",
    "internal_error",
    "fatal_error",
    "request_timeout",
    "service_unavailable",
    "team_added_to_org",
}
REVOKED = {"token_revoked", "account_inactive"}
INVITE = "Type /invite @Myna there, then try again."
ADVICE = {
    "not_in_channel": f"Myna is not in that channel. {INVITE}",
    "channel_not_found": f"Myna cannot see that channel: it is private, or was deleted. {INVITE}",
    "direct_message": "This is a direct message. Use the command in a channel, or name one with channel:.",
    "is_archived": "That channel is archived. Unarchive it, then try again.",
    "missing_scope": "Myna's Slack app lacks the scope {needed}. "
    "The operator must add it under OAuth & Permissions, and reinstall the app.",
} | dict.fromkeys(
    REVOKED,
    "Myna's Slack app was removed from the workspace, or its token was revoked. "
    "The operator must install it again and set the new MYNA_SLACK_BOT_TOKEN.",
)

# Below this level, Slack's libraries log whole payloads.
library_log = logging.getLogger("slack")
library_log.setLevel(logging.ERROR)


class Refused(UserError):
    """Slack said no, and would say so again."""

    def __init__(self, code: str, needed: str = "") -> None:
        advice = ADVICE.get(
            code, "Slack refused ({code}). The operator can look for the cause with myna doctor."
        )
        super().__init__(advice.format(code=code, needed=needed))
        self.code = code
        self.needed = needed


class _ServerErrorRetry(handlers.AsyncServerErrorRetryHandler):
    """The library's own handler leaves out 502 and 504."""

    async def _can_retry_async(self, *, response: HttpResponse | None = None, **_: Any) -> bool:
        return response is not None and response.status_code >= 500


class Client(AsyncWebClient):
    def __init__(self, settings: Settings, session: aiohttp.ClientSession) -> None:
        assert settings.slack_bot_token and settings.slack_app_token
        super().__init__(
            settings.slack_bot_token.get_secret_value(),
            settings.slack_api_url,
            session=session,
            logger=library_log,
            retry_handlers=[
                handlers.AsyncConnectionErrorRetryHandler(),
                handlers.AsyncRateLimitErrorRetryHandler(max_retry_count=5),
                _ServerErrorRetry(max_retry_count=3),
            ],
        )
        self._app_token = settings.slack_app_token

    async def api_call(self, api_method: str, **arguments: Any) -> AsyncSlackResponse:
        with translated():
            return await super().api_call(api_method, **arguments)

    async def identify(self) -> AsyncSlackResponse:
        """The workspace and the bot user that the bot token stands for."""
        try:
            return await self.auth_test()
        except Refused as refusal:
            if refusal.code in REVOKED:
                raise
            raise UserError(
                f"Slack refused the bot token ({refusal.code}). Set MYNA_SLACK_BOT_TOKEN to the "
                "Bot User OAuth Token (xoxb-…) on the app's OAuth & Permissions page."
            ) from None

    async def socket_address(self) -> str:
        try:
            return str(
                (await self.apps_connections_open(app_token=self._app_token.get_secret_value()))["url"]
            )
        except Refused as refusal:
            raise UserError(
                f"Slack refused the app token ({refusal.code}). Turn Socket Mode on, and set "
                "MYNA_SLACK_APP_TOKEN to an App-Level Token (xapp-…) with connections:write, "
                "from the app's Basic Information page."
            ) from None


def new_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(sock_connect=15, sock_read=30))


@contextmanager
def translated() -> Iterator[None]:
    """The libraries' exceptions quote payloads and secret addresses, so none gets past here."""
    try:
        yield
    except SlackApiError as error:
        body = getattr(error.response, "data", None)
        if not isinstance(body, dict) or not body.get("error") or body["error"] in PASSING:
            raise Unavailable("Slack is busy or out of order.") from None
        raise Refused(body["error"], body.get("needed", "")) from None
    except (aiohttp.ClientError, OSError, SlackRequestError) as error:
        raise Unavailable(f"Slack did not answer ({type(error).__name__}).") from None


async def collect(
    method: Callable[..., Awaitable[AsyncSlackResponse]], key: str, **arguments: Any
) -> list[Any]:
    """The items of every page of a listing."""
    items, cursor = [], None
    while True:
        page = await method(limit=PAGE, cursor=cursor, **arguments)
        items += page[key]
        if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
            return items


def granted_scopes(response: AsyncSlackResponse) -> set[str]:
    """Empty where the response does not tell."""
    return set(response.headers.get("x-oauth-scopes", "").replace(",", " ").split())
