"""Time as Myna stores it: microseconds since 1970."""

import time

SECOND = 1_000_000
MINUTE = 60 * SECOND
DAY = 24 * 60 * MINUTE


def now() -> int:
    return time.time_ns() // 1000
