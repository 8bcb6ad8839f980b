"""`myna`, with discord.py pointed at the simulated Discord whose address is in SIMULATED_DISCORD."""

import os
import runpy

import discord
import yarl
from discord.http import Route

ADDRESS = yarl.URL(os.environ["SIMULATED_DISCORD"])
create, run_event = discord.Client.__init__, discord.Client._run_event


def create_impatient(client, **options):
    create(client, **options, guild_ready_timeout=0.2)


async def identify_at_once(client, shard_id, *, initial=False):
    pass


async def run_and_report(client, handler, event, *arguments):
    """Discord has no sign that a reply is complete. This gives tests one, so that they need not sleep."""
    await run_event(client, handler, event, *arguments)
    if event == "on_interaction" and not client.is_closed():
        await client.http.request(Route("POST", "/finished/{channel_id}", channel_id=arguments[0].id))


Route.BASE = str(ADDRESS / "api")
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = ADDRESS.with_scheme("ws") / "gateway"
discord.Client.__init__ = create_impatient
discord.Client.before_identify_hook = identify_at_once
discord.Client._run_event = run_and_report
runpy.run_module("bot", run_name="__main__")
