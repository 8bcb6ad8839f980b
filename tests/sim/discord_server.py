"""simcord's routes over real HTTP, with faults on demand and with what simcord gets wrong put right."""

import asyncio
import base64
import io
import itertools
import json
import re
import traceback
from collections import defaultdict, deque
from types import SimpleNamespace

import discord
import simcord.http.routes  # noqa: F401  (importing it fills the route table)
from aiohttp import web
from simcord import intents
from simcord.backend import errors, serializers
from simcord.backend.cdn import CDN_BASE
from simcord.http.router import dispatch

from tests.sim import discord_rules as rules
from tests.sim.discord_backend import Discord
from tests.sim.discord_gateway import Gateway

HISTORY = re.compile(r"GET /channels/(\d+)/messages")
POST = re.compile(r"(?:POST|PATCH) /(?:channels/(\d+)/messages|webhooks/(\d+)/([^/]+))(?:/.*)?")


def respond(payload, status=200):
    if payload is None:
        return web.Response(status=204)
    # discord.py wants no charset here, and takes a 429 without Via for a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(body=json.dumps(payload).encode(), status=status, headers=headers)


async def read(request):
    """The JSON and the files of a request."""
    if request.content_type != "multipart/form-data":
        return (await request.json() if request.can_read_body else {}), []
    parts = [(part.filename, await part.read()) async for part in await request.multipart()]
    body = next(json.loads(data) for name, data in parts if name is None)
    alts = {item["filename"]: item.get("description") for item in body.get("attachments", [])}
    return body, [
        SimpleNamespace(filename=name, fp=io.BytesIO(data), description=alts.get(name))
        for name, data in parts
        if name
    ]


class Server:
    def __init__(self, history_open):
        self.backend = Discord()
        self.gateway = Gateway(self)
        self.token = base64.b64encode(b"%d" % self.backend.application_id).decode().rstrip("=") + ".sim.token"
        self.content_intent = True
        self.upload_limit = rules.UPLOAD_LIMIT
        self.history_open = history_open
        self.history_requests = self.syncs = 0
        self.faults = defaultdict(deque)  # "history", "post" or "any" -> the coming statuses; None passes
        self.broken = []  # the rules that the bot broke
        self.finished = {}  # interaction -> an event, set once the bot is done with it
        self.acknowledgements = []  # the seconds that each interaction waited for its first answer

    async def open(self):
        app = web.Application(client_max_size=64 * 2**20)
        app.router.add_get("/gateway", self.gateway.connect)
        app.router.add_get("/cdn/{path:.*}", self.download)
        app.router.add_post("/api/finished/{id}", self.finish)
        app.router.add_route("*", "/api/{path:.*}", self.handle)
        self.runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self.runner.addresses[0][1]}"
        self.gateway_url = self.url.replace("http", "ws") + "/gateway"

    async def download(self, request):
        data = self.backend.cdn.get(f"{CDN_BASE}/{request.match_info['path']}")
        return web.Response(body=data, status=404 if data is None else 200)

    async def finish(self, request):
        self.finished.pop(int(request.match_info["id"]), asyncio.Event()).set()
        return respond(None)

    async def handle(self, request):
        path = "/" + request.match_info["path"]
        route = f"{request.method} {path}"
        body, files = await read(request)
        kind = "history" if HISTORY.fullmatch(route) else "post" if POST.fullmatch(route) else "other"
        faults = self.faults[kind] or self.faults["any"]
        if faults and (status := faults.popleft()):
            return respond({"message": "Try again", "code": 0, "retry_after": 0.2}, status)
        by_token = re.match(r"/(interactions|webhooks)/\d+/", path)
        if not by_token and request.headers.get("Authorization") != f"Bot {self.token}":
            return respond({"message": "401: Unauthorized", "code": 0}, 401)
        try:
            answer = self.answer(route, dict(request.query), body, files)
        except errors.BackendError as error:
            if error.status in (400, 501):
                self.broken.append(f"{route}: {error}")
            return respond(error.to_json(), error.status)
        except Exception:
            self.broken.append(traceback.format_exc())
            raise
        if kind == "history":
            await self.history_open.wait()  # a page that is held back is as stale as a slow one
            self.history_requests += 1
        return respond(answer)

    def answer(self, route, query, body, files):
        def plain():
            return dispatch(self.backend, *route.split(), json=body, params=query, files=files)

        backend = self.backend
        if match := HISTORY.fullmatch(route):
            return self.history(int(match[1]), query)
        if match := POST.fullmatch(route):
            self.broken += rules.of_message(body, files, self.upload_limit)
            if match[3] not in backend.webhook_tokens:
                self.check_rights(match[1], match[3], body, files)
        if "thread_id" in query:
            return self.in_thread(int(route.split("/")[2]), int(query["thread_id"]), plain)
        if match := re.fullmatch(r"POST /interactions/(\d+)/.*", route):
            waited = backend.clock.now() - discord.utils.snowflake_time(int(match[1]))
            self.acknowledgements.append(waited.total_seconds())
            self.broken += rules.of_choices(body.get("data", {}).get("choices", []))
        if route.startswith("PUT /applications/"):
            self.syncs += 1
            self.broken += rules.of_commands(body)
        match = re.match(r"GET /guilds/(\d+)", route)
        if match and backend.bot_user.id not in backend.get_guild(int(match[1])).members:
            raise errors.unknown_guild()
        if route == "GET /gateway/bot":
            limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
            return {"url": self.gateway_url, "shards": 1, "session_start_limit": limit}
        if route == "GET /oauth2/applications/@me":
            return plain() | {"flags": self.content_intent << 19}
        if "/threads/archived/" in route:
            return self.archive_page(plain(), query, by_id="@me" in route)
        return plain()

    def history(self, channel, query):
        backend = self.backend
        backend.require_permissions(backend.get_channel(channel).guild_id, backend.bot_user.id, channel)
        if backend.channels[channel].type == discord.ChannelType.forum.value:
            raise errors.cannot_execute_on_channel_type()
        if query.keys() - {"limit", "before"} or int(query["limit"]) > 100:
            raise errors.invalid_form_body("history takes only `before` and a limit up to 100 here")
        if not backend.bot_sees(channel, history=True):
            return []
        newest = backend.newest(channel, int(query.get("before", 1 << 64)))
        page = [
            serializers.message_payload(backend, m) for m in itertools.islice(newest, int(query["limit"]))
        ]
        if not self.content_intent:
            for payload in page:
                intents.censor_message(payload, backend.bot_user.id, backend=backend)
        return page

    def check_rights(self, channel, token, body, files):
        """Public embeds and files each need a permission."""
        if token:
            record = self.backend.interaction_by_token(token)
            channel = None if record.ephemeral or body.get("flags", 0) & 64 else record.channel_id
        if channel:
            needs = ["embed_links"] * bool(body.get("embeds")) + ["attach_files"] * bool(files)
            guild = self.backend.get_channel(int(channel)).guild_id
            if needs:
                self.backend.require_permissions(guild, self.backend.bot_user.id, int(channel), *needs)

    def in_thread(self, webhook_id, thread, plain):
        webhook = self.backend.get_webhook(webhook_id)
        parent = webhook.channel_id
        if self.backend.get_thread(thread).parent_id != parent:
            raise errors.unknown_channel()
        webhook.channel_id = thread
        try:
            return plain()
        finally:
            webhook.channel_id = parent

    def archive_page(self, listing, query, by_id):
        def key(thread):
            return thread["id"] if by_id else thread["thread_metadata"]["archive_timestamp"]

        older = sorted((t for t in listing["threads"] if key(t) < query.get("before", "~")), key=key)[::-1]
        limit = int(query["limit"])
        return listing | {"threads": older[:limit], "has_more": len(older) > limit}
