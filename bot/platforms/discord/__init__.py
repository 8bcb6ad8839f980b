"""Myna on Discord."""

from bot.platforms.discord.client import serve
from bot.platforms.discord.setup import diagnose, setup_steps

__all__ = ["diagnose", "serve", "setup_steps"]
