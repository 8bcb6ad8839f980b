import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.errors import UserError
from bot.importers import hacker_news, news
from tests.importers.support import drain


async def fetch(top, item):
    async def stories(_):
        return web.json_response(top)

    app = web.Application()
    app.add_routes([web.get("/v0/topstories.json", stories), web.get("/v0/item/{number}.json", item)])
    async with TestServer(app) as server:
        return drain(await hacker_news(str(server.make_url("/"))))


async def test_titles_in_order_with_bounded_concurrency():
    busy, peaks = set(), []

    async def item(request):
        busy.add(number := request.match_info["number"])
        peaks.append(len(busy))
        await asyncio.sleep(0.01)
        busy.remove(number)
        return web.json_response({"title": f"Story {number}"})

    result = await fetch(list(range(60)), item)
    assert result.texts == [f"Story {number}" for number in range(60)]
    assert result.source.title == "Hacker News"
    assert 1 < max(peaks) <= news.CONCURRENCY


async def test_null_untitled_failed_and_stalled_items_are_skipped(monkeypatch):
    monkeypatch.setattr(news, "REQUEST_SECONDS", 1)

    async def item(request):
        number = int(request.match_info["number"])
        if number == 3:
            raise web.HTTPInternalServerError
        if number == 4:
            await asyncio.Event().wait()
        return web.json_response([None, {"id": 1}, {"title": "Kept"}][number])

    result = await fetch([0, 1, 2, 3, 4], item)
    assert (result.texts, result.source.skipped) == (["Kept"], {"empty": 2, "unreachable": 2})


@pytest.mark.parametrize("top", [None, {"error": "denied"}, [1]])
async def test_a_server_with_no_stories_is_a_clear_error(top):
    async def item(_):
        return web.Response(text="<html>")

    with pytest.raises(UserError, match="gave no stories"):
        await fetch(top, item)
