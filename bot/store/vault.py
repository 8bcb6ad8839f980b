"""Encryption at rest, and the key file."""

import os
import secrets
import tempfile
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import orjson
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from bot.errors import UserError

NONCE = 12
SHORTEST_KEY = 16


class Vault:
    """Seals values with AES-256-GCM, and makes digests that only the key's holder can repeat."""

    def __init__(self, secret: str) -> None:
        if len(secret) < SHORTEST_KEY:
            raise UserError(f"The secret key must be at least {SHORTEST_KEY} random characters long.")
        keys = blake2b(secret.encode(), person=b"myna").digest()
        self._cipher = AESGCM(keys[:32])
        self._hash = blake2b(key=keys[32:], digest_size=12)
        self._nonces: list[bytes] = []

    def seal(self, text: str) -> bytes:
        nonce = self._nonce()
        return nonce + self._cipher.encrypt(nonce, text.encode(errors="replace"), None)

    def open(self, sealed: bytes) -> str:
        try:
            return self._cipher.decrypt(sealed[:NONCE], sealed[NONCE:], None).decode()
        except InvalidTag:
            raise UserError(
                "The key does not open this store: restore its own secret.key or MYNA_SECRET_KEY."
            ) from None

    def pack(self, value: object) -> bytes:
        return self.seal(orjson.dumps(value).decode())

    def unpack(self, sealed: bytes) -> Any:
        return orjson.loads(self.open(sealed))

    def digest(self, *parts: str) -> str:
        state = self._hash.copy()
        state.update("\0".join(parts).encode(errors="replace"))
        return state.hexdigest()

    def _nonce(self) -> bytes:
        """Random, and drawn in bulk: a system call for each costs more than the encryption."""
        while True:
            try:
                return self._nonces.pop()
            except IndexError:
                noise = os.urandom(1024 * NONCE)
                self._nonces = [noise[start : start + NONCE] for start in range(0, len(noise), NONCE)]


def create_key(path: Path) -> None:
    """Write a new key with mode 0600. Of several processes that try at once, one wins whole."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_urlsafe(32) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
