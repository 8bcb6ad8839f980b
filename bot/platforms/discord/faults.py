"""discord.py's errors, in Myna's terms."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from bot.corpus.platform import Gone
from bot.errors import Unavailable, UserError

FAULTS = (discord.HTTPException, aiohttp.ClientError, OSError)

# Discord's JSON error codes.
UNKNOWN_CHANNEL = 10003
UNKNOWN_GUILD = 10004
UNKNOWN_MEMBER = 10007
UNKNOWN_USER = 10013
UNKNOWN_WEBHOOK = 10015
ALREADY_ACKNOWLEDGED = 40060
MISSING_ACCESS = 50001
INVALID_WEBHOOK_TOKEN = 50027

BAD_TOKEN = "Discord refused discord_token. Reset the token under Bot in the Developer Portal, and use that."
NO_INTENT = (
    "Discord hides the text of messages from Myna. "
    "The operator must switch on Message Content Intent under Bot in the Developer Portal."
)


def code(error: Exception) -> int:
    return error.code if isinstance(error, discord.HTTPException) else 0


def describe(error: Exception) -> str:
    """For the log. An error's own text may hold a webhook's address, and with it a token."""
    if isinstance(error, discord.HTTPException):
        return f"HTTP {error.status}, code {error.code}"
    return type(error).__name__


@contextmanager
def translated(forbidden: str) -> Iterator[None]:
    """Raise what the Platform protocol promises. `forbidden` says what a refusal means here."""
    try:
        yield
    except discord.Forbidden:
        raise UserError(forbidden) from None
    except FAULTS as error:
        if code(error) == UNKNOWN_CHANNEL:
            raise Gone from None
        if isinstance(error, discord.HTTPException) and error.status == 400:  # asking again changes nothing
            raise UserError(f"Discord refused the request ({describe(error)}); tell the operator.") from None
        raise Unavailable(f"Discord did not answer ({describe(error)}).") from None
