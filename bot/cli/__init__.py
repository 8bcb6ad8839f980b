"""The `myna` program."""

import gc
import os
import signal
import sys


def main() -> int:
    # Myna's matrices are small or sparse, and a pool of BLAS threads only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # asyncio replaces the default handler with one that would leave a prompt waiting for one more line.
    signal.signal(signal.SIGINT, lambda number, frame: signal.default_int_handler(number, frame))
    try:
        # What is loaded at start lives until exit, so the collector need never look at it.
        gc.disable()
        from bot.cli.dispatch import dispatch

        gc.freeze()
        gc.set_threshold(20_000, 20, 20)
        gc.enable()
        return dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        return 130
