"""Ids and threads as they are stored: in the clear, so never as anything that someone wrote."""

from collections import Counter

from bot.message import Message
from bot.store.communities import LOCAL
from bot.store.vault import Vault

MADE_UP = "~"  # starts the key of a message that came without an id
LONGEST_ID = 64


def stored_id(vault: Vault, value: str) -> str:
    return value if len(value) <= LONGEST_ID and value.isprintable() else vault.digest(value)


def stored_thread(vault: Vault, value: str) -> str:
    """A file may name a thread by its title."""
    numeric = len(value) <= LONGEST_ID and not value.strip("0123456789.")
    return value if numeric else str(int(vault.digest(value), 16))


class Keys:
    """Keys for one file's messages, the same each time it is read."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._seen: Counter[str] = Counter()

    def of(self, message: Message) -> str:
        if message.id:
            return stored_id(self._vault, message.id)
        digest = self._vault.digest(message.channel or LOCAL, message.author, message.text)
        # The time comes first so that the index grows at its end.
        key = f"{MADE_UP}{message.time:x}-{digest[:16]}"
        # One person can say the same thing twice in a minute, and that is two messages.
        self._seen[key] = repeat = self._seen.get(key, 0) + 1
        return key if repeat == 1 else f"{key}-{repeat}"
