"""Adapters: the only code that knows a chat library or a terminal."""
