"""The titles of Hacker News's current top stories."""

import asyncio
from contextlib import suppress

from bot.errors import UserError
from bot.importers.source import Skip, Source, record, string
from bot.importers.text import paragraph_id
from bot.message import Message

TITLE = "Hacker News"
STORY_LIMIT = 500  # as many as the API lists
CONCURRENCY = 16
REQUEST_SECONDS = 10
TOTAL_SECONDS = 60


async def hacker_news(base_url: str) -> Source:
    """Fetch the titles. A story that cannot be fetched is counted as unreachable, and the rest are kept."""
    import aiohttp

    failures = (aiohttp.ClientError, TimeoutError, ValueError)
    stories: dict[int, object] = {}
    slots = asyncio.Semaphore(CONCURRENCY)
    timeout = aiohttp.ClientTimeout(total=REQUEST_SECONDS)
    unreachable = UserError(f"Hacker News gave no stories at {base_url}; check the connection and try again.")

    async with aiohttp.ClientSession(timeout=timeout, raise_for_status=True) as session:

        async def fetch(path: str) -> object:
            async with slots, session.get(f"{base_url.rstrip('/')}/v0/{path}.json") as response:
                return await response.json(content_type=None)

        async def fetch_story(number: int) -> None:
            with suppress(*failures):
                stories[number] = await fetch(f"item/{number}")

        try:
            listed = await fetch("topstories")
        except failures:
            raise unreachable from None
        if not isinstance(listed, list):
            raise unreachable
        top = list(dict.fromkeys(number for number in listed[:STORY_LIMIT] if isinstance(number, int)))
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(fetch_story, top)), TOTAL_SECONDS)
    if not stories:
        raise unreachable

    def to_message(number: int) -> Message:
        if number not in stories:
            raise Skip("unreachable")
        title = string(record(stories[number]).get("title")).strip()
        return Message("", "", title, thread=paragraph_id(TITLE, number, title))

    source = Source(TITLE, TITLE)
    source.messages = source.convert(enumerate(top, 1), to_message)
    return source
