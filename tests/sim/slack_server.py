"""The workspace on loopback: HTTP, Socket Mode's envelopes, and `response_url`."""

import asyncio
import inspect
import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from tests.sim.slack_api import TEAM, Conversation, Refusal, Workspace, stamp
from tests.sim.slack_rules import EVENT_SCOPES, MANIFEST, METHOD_SCOPES

BOT_TOKEN, APP_TOKEN = "xoxb-simulated-bot", "xapp-simulated-app"
DEADLINE = 3
FAMILIES = {
    "conversations.history": "history",
    "conversations.replies": "history",
    "chat.postMessage": "post",
}


@dataclass
class Envelope:
    socket: web.WebSocketResponse
    sent: float = field(default_factory=time.monotonic)
    settled: asyncio.Event = field(default_factory=asyncio.Event)  # acknowledged, or its socket closed


@dataclass
class Interaction:
    """A command or a press, and what has come back so far."""

    person: str
    channel: Conversation
    message: dict | None = None  # the one that carried the button
    id: str = ""
    uses_left: int = 5
    parts: list = field(default_factory=list)  # (message, private)
    files: dict = field(default_factory=dict)


class Server(Workspace):
    def __init__(self, history_open):
        super().__init__()
        self.history_open = history_open
        self.sockets = {}  # socket -> its transport
        self.connections = 0
        self.envelopes = {}
        self.interactions = {}
        self.last_event = None
        self.calls = Counter()
        self.pages_served = 0
        self.failures = {}  # method or family -> what the next requests get
        self.gates = {}  # method -> an event that its requests wait for
        self.token_error = ""
        self.links_expire = False

    async def start(self):
        app = web.Application(client_max_size=2**30)
        app.router.add_route("*", "/api/{method}", self.on_method)
        app.router.add_get("/socket/{ticket}", self.on_socket)
        app.router.add_post("/respond/{id}", self.on_response)
        app.router.add_post("/upload/{id}", self.on_upload)
        self.runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self.runner.addresses[0][1]}"

    # HTTP

    async def on_method(self, request):
        method = request.match_info["method"]
        family = FAMILIES.get(method, method)
        body = await (request.json() if request.content_type == "application/json" else request.post())
        given = {k: json.loads(v) if k == "files" else v for k, v in {**request.query, **body}.items()}
        self.calls[method] += 1
        if gate := self.history_open if family == "history" else self.gates.get(method):
            await gate.wait()
        planned = self.failures.get(method) or self.failures.get(family)
        failure = planned.pop(0) if planned else None
        if failure == 429:
            return web.json_response(Refusal("ratelimited").body, status=429, headers={"Retry-After": "1"})
        if isinstance(failure, int):
            return web.Response(status=failure, text="<h1>Server error</h1>", content_type="text/html")
        try:
            if failure:
                raise Refusal(failure)
            self.authenticate(method, request.headers.get("Authorization", "").removeprefix("Bearer "))
            answer = {"ok": True} | self.run(method, given)
            self.pages_served += family == "history"
        except Refusal as refusal:
            answer = refusal.body
        channel = self.channels.get(given.get("channel"))
        scopes = self.scopes - (channel.lacks if channel else set())
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(sorted(scopes))})

    def authenticate(self, method, token):
        wanted = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if token != wanted:
            raise Refusal("not_allowed_token_type" if token in (APP_TOKEN, BOT_TOKEN) else "invalid_auth")
        if token == BOT_TOKEN and self.token_error:
            raise Refusal(self.token_error)

    def run(self, method, given):
        try:
            if "*" not in (METHOD_SCOPES[method] or ""):
                self.require(method)
            handler = getattr(self, method.replace(".", "_"))
            inspect.signature(handler).bind(**given)
        except (KeyError, TypeError):
            self.broken_rules.append(f"unknown method or arguments: {method} {sorted(given)}")
            raise Refusal("invalid_arguments") from None
        return handler(**given)

    async def on_upload(self, request):
        self.uploads[request.match_info["id"]]["content"] = await request.read()
        return web.Response(text="OK")

    async def on_response(self, request):
        interaction, body = self.interactions[request.match_info["id"]], await request.json()
        self.require_acknowledged(interaction)
        if self.links_expire:
            return web.Response(status=404, text="expired_url")
        if not interaction.uses_left:
            self.broken_rules.append("a response_url was used more than five times")
            return web.Response(status=404, text="used_url")
        try:
            self.validate(body)
        except Refusal:
            return web.Response(status=400, text="invalid_blocks")
        interaction.uses_left -= 1
        original = interaction.message
        # After a press, Slack replaces the message unless it is told not to.
        if original and body.get("replace_original", True):
            original.update(text=body["text"], blocks=body["blocks"])
            interaction.parts.append((original, original["ts"] not in interaction.channel.messages))
        elif body.get("response_type") == "in_channel":
            self.broken_rules.append("a public reply through response_url cannot be deleted later")
        else:
            interaction.parts.append((body | {"ts": stamp(self.now())}, True))
        return web.Response(text="ok")

    # Socket Mode

    async def on_socket(self, request):
        if request.match_info["ticket"] not in self.tickets or len(self.sockets) >= 10:
            raise web.HTTPForbidden
        self.tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.sockets[socket] = request.transport
        self.connections += 1
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.sockets)})
            async for frame in socket:
                if frame.type is web.WSMsgType.TEXT:
                    self.settle(frame.json()["envelope_id"])
        finally:
            self.sockets.pop(socket, None)
            for id in [id for id, envelope in self.envelopes.items() if envelope.socket is socket]:
                self.settle(id)
        return socket

    def require_acknowledged(self, interaction):
        if interaction.id in self.envelopes:
            self.broken_rules.append("a reply came before its acknowledgement")

    def settle(self, id):
        if envelope := self.envelopes.pop(id, None):
            envelope.settled.set()
            if time.monotonic() - envelope.sent > DEADLINE:
                self.broken_rules.append(f"an envelope was not acknowledged within {DEADLINE} seconds")

    async def send(self, kind, payload, id="", **extra):
        """Give an envelope to the next socket in turn, and wait for its acknowledgement."""
        if not self.sockets:
            return
        socket, id = next(iter(self.sockets)), id or self.new_id("E")
        self.sockets[socket] = self.sockets.pop(socket)
        envelope = self.envelopes[id] = Envelope(socket)
        with suppress(ConnectionError, TimeoutError):
            await socket.send_json({"type": kind, "envelope_id": id, "payload": payload, **extra})
            await asyncio.wait_for(envelope.settled.wait(), DEADLINE + 0.1)
        self.settle(id)

    async def emit(self, event, channel=None):
        name = f"message.{channel.kind}" if event["type"] == "message" else event["type"]
        subscribed = name in MANIFEST["settings"]["event_subscriptions"]["bot_events"]
        if subscribed and EVENT_SCOPES[name] in {None, *self.scopes}:
            self.last_event = {
                "type": "event_callback",
                "team_id": TEAM,
                "event_id": self.new_id("Ev"),
                "event": event,
            }
            await self.send("events_api", self.last_event, retry_attempt=0)
