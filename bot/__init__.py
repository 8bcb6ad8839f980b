"""Myna: the bot around the mathematics in `core`."""
