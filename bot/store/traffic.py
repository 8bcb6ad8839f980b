"""Whether the store is in use by work that somebody may be waiting for."""

import asyncio
from contextlib import suppress


class Traffic:
    """Use as `with`, around each query or transaction."""

    def __init__(self) -> None:
        self.count = 0  # of all so far
        self._active = 0
        self._quiet = asyncio.Event()

    def __enter__(self) -> None:
        self.count += 1
        self._active += 1
        self._quiet.clear()

    def __exit__(self, *_: object) -> None:
        self._active -= 1
        if not self._active:
            self._quiet.set()

    async def lull(self, longest: float) -> None:
        """Wait until none is under way, or that many seconds."""
        with suppress(TimeoutError):
            async with asyncio.timeout(longest):
                while self._active:
                    await self._quiet.wait()
