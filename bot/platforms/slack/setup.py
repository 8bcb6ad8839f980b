"""What `myna init` prints for Slack, and what `myna doctor` checks."""

import json
from collections.abc import Awaitable, Sequence

from bot.config import Settings
from bot.corpus.platform import Place
from bot.errors import Unavailable, UserError
from bot.platforms.slack.client import COMMAND, MANIFEST, Client, Refused, granted_scopes, new_session


async def setup_steps(settings: Settings) -> str:
    return (
        "1. Open https://api.slack.com/apps, choose Create New App, then From a manifest, and paste this:\n\n"
        f"{MANIFEST}\n"
        "2. Under Basic Information, generate an App-Level Token with the scope connections:write.\n"
        "   It is your slack_app_token (xapp-…).\n"
        "3. Under Install App, install it. The Bot User OAuth Token is your slack_bot_token (xoxb-…).\n"
        "4. Run myna doctor, then myna run.\n"
        f"5. In a channel, type {COMMAND} train start, press Join, and try {COMMAND} babble."
    )


async def diagnose(settings: Settings, channels: Sequence[Place]) -> list[tuple[str, str]]:
    """What was checked, each with its problem and fix, or with nothing."""
    async with new_session() as session:
        client = Client(settings, session)
        app_token = ("Slack app token", await _problem(client.socket_address()))
        try:
            identity = await client.identify()
        except (UserError, Unavailable) as problem:
            return [("Slack bot token", str(problem)), app_token]
        granted = granted_scopes(identity)
        missing = [
            s for s in json.loads(MANIFEST)["oauth_config"]["scopes"]["bot"] if granted and s not in granted
        ]
        checks = [
            (f"Slack bot token, for {identity['team']}", ""),
            app_token,
            ("Slack scopes", str(Refused("missing_scope", ", ".join(missing))) if missing else ""),
        ]
        for place in channels:
            if place.community == identity["team_id"]:
                newest = client.conversations_history(channel=place.channel, limit=1)
                checks.append((f"Slack channel {place.channel}", await _problem(newest)))
        return checks


async def _problem(attempt: Awaitable[object]) -> str:
    try:
        await attempt
    except (UserError, Unavailable) as problem:
        return str(problem)
    return ""
