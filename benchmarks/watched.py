"""`myna` on simulated Discord, writing to stalls.txt how late its event loop wakes."""

import asyncio
import runpy
from pathlib import Path

TICK = 0.01  # seconds


class Watching(asyncio.DefaultEventLoopPolicy):
    def new_event_loop(self):
        loop, record = super().new_event_loop(), Path("stalls.txt").open("w", buffering=1)  # noqa: SIM115

        def tick(due):
            if (late := loop.time() - due) > TICK:
                record.write(f"{late}\n")
            loop.call_later(TICK, tick, loop.time() + TICK)

        loop.call_soon(tick, loop.time())
        return loop


asyncio.set_event_loop_policy(Watching())
runpy.run_module("tests.sim.discord_launcher", run_name="__main__")
