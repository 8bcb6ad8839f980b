"""What `myna init` and `myna doctor` say about Discord."""

import base64
from collections.abc import Sequence

import discord

from bot.config import Settings
from bot.corpus.platform import Gone, Place
from bot.errors import Unavailable, UserError
from bot.platforms.discord import faults
from bot.platforms.discord.history import NO_ACCESS, fetch_afresh, has_content_intent, require_readable

# What Myna asks for besides reading, and what it does without each.
WRITING = {
    "send_messages": "Send Messages, for notices and for talking back",
    "send_messages_in_threads": "Send Messages in Threads, for talking back there",
    "embed_links": "Embed Links, for tidy replies",
    "attach_files": "Attach Files, for charts",
    "manage_webhooks": "Manage Webhooks, for conversations under their speakers' names",
}
PERMISSIONS = discord.Permissions(
    view_channel=True, read_message_history=True, **dict.fromkeys(WRITING, True)
)


async def setup_steps(settings: Settings) -> str:
    client_id = _client_id(settings)
    invitation = discord.utils.oauth_url(client_id or "APPLICATION_ID", permissions=PERMISSIONS)
    steps = [
        "Create an application at https://discord.com/developers/applications.",
        "Under Bot, switch on Message Content Intent.",
        "Under Bot, press Reset Token, and put the token in discord_token.",
        "Invite the bot to your server"
        + ("" if client_id else ", with the Application ID from General Information")
        + f":\n   {invitation}",
        "Run myna doctor, then myna run, and type /train start in a channel.",
    ]
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def _client_id(settings: Settings) -> int | None:
    """A token starts with its bot's id, in base 64."""
    token = settings.discord_token.get_secret_value() if settings.discord_token else ""
    try:
        return int(base64.urlsafe_b64decode(token.partition(".")[0] + "=="))
    except ValueError:
        return None


async def diagnose(settings: Settings, channels: Sequence[Place]) -> list[tuple[str, str]]:
    """Check over HTTP alone, so that a running bot keeps its sessions."""
    assert settings.discord_token
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        try:
            await client.login(settings.discord_token.get_secret_value())
            invited = [guild async for guild in client.fetch_guilds(limit=1, with_counts=False)]
        except discord.LoginFailure:
            return [("Discord token", faults.BAD_TOKEN)]
        except faults.FAULTS as error:
            return [
                ("Discord", f"It did not answer ({faults.describe(error)}). Check the network and try again.")
            ]
        assert client.application
        invitation = discord.utils.oauth_url(client.application.id, permissions=PERMISSIONS)
        return [
            ("Discord token", ""),
            (
                "Discord Message Content Intent",
                "" if has_content_intent(client.application) else faults.NO_INTENT,
            ),
            ("Discord servers", "" if invited else f"Myna is in no server yet. Invite it: {invitation}"),
            *[await _check_channel(client, place) for place in channels],
        ]


async def _check_channel(client: discord.Client, place: Place) -> tuple[str, str]:
    subject = f"Discord channel {place.channel}"
    try:
        with faults.translated(NO_ACCESS):
            guild, me = await fetch_afresh(client, int(place.community))
            channel = await guild.fetch_channel(int(place.channel))
        assert isinstance(channel, discord.abc.GuildChannel)
        subject = f"Discord #{channel.name} in {guild.name}"
        require_readable(channel, me)
    except Gone:
        return subject, "It was deleted. Myna erases its messages when it next connects."
    except Unavailable as error:
        return subject, f"{error} Check that Myna is still in server {place.community}."
    except UserError as error:
        return subject, str(error)
    held = channel.permissions_for(me)
    missing = [purpose for name, purpose in WRITING.items() if not getattr(held, name)]
    return subject, f"Give Myna {'; '.join(missing)}." if missing else ""
