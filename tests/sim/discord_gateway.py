"""Discord's gateway: sessions that identify, take their shard's events and resume."""

import asyncio
import contextlib
import json
import uuid

import discord
from aiohttp import web
from simcord import intents
from simcord.backend import serializers


class Session:
    def __init__(self, shard, count, wanted):
        self.id = uuid.uuid4().hex
        self.shard, self.count, self.intents = shard, count, wanted
        self.frames = []
        self.grown = asyncio.Event()
        self.transport = None

    def serves(self, guild):
        return (int(guild) >> 22) % self.count == self.shard

    def send(self, event, payload):
        self.frames.append(json.dumps({"op": 0, "t": event, "s": len(self.frames) + 1, "d": payload}))
        self.grown.set()

    async def write(self, socket, sent):
        with contextlib.suppress(ConnectionError):
            while True:
                self.grown.clear()
                while sent < len(self.frames):
                    await socket.send_str(self.frames[sent])
                    sent += 1
                await self.grown.wait()


class Gateway:
    def __init__(self, server):
        self.server, self.backend = server, server.backend
        self.sessions = {}
        self.identifies = self.resumes = 0
        self.backend.subscribers.append(self.publish)

    def publish(self, event, payload):
        about_guild = event in ("GUILD_CREATE", "GUILD_UPDATE", "GUILD_DELETE")
        guild = payload["id"] if about_guild else payload.get("guild_id")
        if not guild or not self.sessions:
            return
        if event.startswith("MESSAGE_") and not self.backend.bot_sees(payload["channel_id"]):
            return
        if event in ("THREAD_CREATE", "THREAD_UPDATE") and not self.backend.bot_sees(payload["id"]):
            return
        if event == "GUILD_CREATE":
            payload = self.guild_payload(self.backend.guilds[int(guild)])
        intent = intents.required_intent(event, payload)
        for session in self.sessions.values():
            if session.serves(guild) and (intent is None or getattr(session.intents, intent)):
                session.send(event, payload)

    def guild_payload(self, guild):
        payload = serializers.guild_create_payload(self.backend, guild)
        intents.prune_guild_create(payload, discord.Intents.none(), self.backend.bot_user.id)
        payload["threads"] = [
            thread
            for thread in payload["threads"]
            if not thread["thread_metadata"]["archived"] and self.backend.bot_sees(thread["id"])
        ]
        return payload

    def cut(self, resumable=True):
        for session in self.sessions.values():
            if session.transport:
                session.transport.abort()
        if not resumable:
            self.sessions.clear()

    async def connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        session = writer = None
        try:
            async for frame in socket:
                if frame.type is not web.WSMsgType.TEXT:
                    break
                op, data = frame.json()["op"], frame.json()["d"]
                if op == 1:
                    await socket.send_json({"op": 11})
                elif op == 2 and (code := self.refusal(data)):
                    await socket.close(code=code)
                elif op == 6 and data["session_id"] not in self.sessions:
                    await socket.send_json({"op": 9, "d": False})
                elif op == 8:
                    session.send("GUILD_MEMBERS_CHUNK", self.search(data))
                elif op in (2, 6):
                    session = self.identify(data) if op == 2 else self.resume(data)
                    session.transport = request.transport
                    writer = asyncio.create_task(session.write(socket, data.get("seq", 0)))
        finally:
            if writer:
                writer.cancel()
                if session.transport and session.transport.is_closing():
                    session.transport = None
        return socket

    def search(self, data):
        assert data["query"], "listing every member needs the members intent"
        guild = self.backend.guilds[int(data["guild_id"])]
        members = [
            serializers.member_payload(self.backend, guild, member)
            for id, member in guild.members.items()
            if self.backend.users[id].name.lower().startswith(data["query"].lower())
        ]
        chunk = {"guild_id": str(guild.id), "chunk_index": 0, "chunk_count": 1, "nonce": data["nonce"]}
        return chunk | {"members": members[: data["limit"]]}

    def refusal(self, data):
        self.identifies += 1
        wanted = discord.Intents._from_value(data["intents"])
        if data["token"] != self.server.token:
            return 4004
        if wanted.members or wanted.presences or (wanted.message_content and not self.server.content_intent):
            return 4014
        return None

    def identify(self, data):
        session = Session(*data["shard"], discord.Intents._from_value(data["intents"]))
        self.sessions = {
            key: old for key, old in self.sessions.items() if old.transport or old.shard != session.shard
        }
        self.sessions[session.id] = session
        bot = self.backend.bot_user
        guilds = [g for g in self.backend.guilds.values() if session.serves(g.id) and bot.id in g.members]
        ready = {
            "user": serializers.user_payload(bot),
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": session.id,
            "resume_gateway_url": self.server.gateway_url,
            "shard": data["shard"],
        }
        session.send("READY", ready)
        for guild in guilds:
            session.send("GUILD_CREATE", self.guild_payload(guild))
        return session

    def resume(self, data):
        self.resumes += 1
        session = self.sessions[data["session_id"]]
        session.send("RESUMED", {})
        return session
