"""Myna on Slack: Bolt over Socket Mode."""

from bot.platforms.slack.app import serve
from bot.platforms.slack.setup import diagnose, setup_steps

__all__ = ["diagnose", "serve", "setup_steps"]
