"""The `myna` program."""

import gc
import os
import sys


def main() -> int:
    # Myna's matrices are small or sparse, and a pool of BLAS threads only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What is loaded at start lives until exit, so the collector need never look at it.
    gc.disable()
    from bot.cli.dispatch import dispatch

    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    gc.enable()
    return dispatch(sys.argv[1:])
