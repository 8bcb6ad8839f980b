"""Dates as people and programs spell them, turned into microseconds since 1970. No zone means UTC."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property

from bot.errors import UserError
from bot.importers.source import BadRow

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LATEST = (datetime.max.replace(tzinfo=UTC) - EPOCH) // _MICROSECOND
_NUMBER = re.compile(r"\d{1,19}(?:[.,]\d{1,20})?")
_YEAR_LAST = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]) ?(\d\d?)\2 ?\d\d")
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5}
_ZONES |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


class Clock:
    """Reads the times of one file. `all_times` reads them again, to settle a date such as 01/02/2024."""

    def __init__(self, all_times: Callable[[], Iterable[str]] = tuple) -> None:
        self._all_times = all_times

    def read(self, text: str) -> int:
        try:
            # Without the test, fromisoformat would take some counts of milliseconds for dates.
            moment = datetime.fromisoformat(text) if text[4:5] == "-" else None
        except ValueError:
            moment = None
        if moment is None:
            text = text.strip()
            if not text:
                return 0
            if _NUMBER.fullmatch(text) and not re.fullmatch(r"(19|20)\d{6}(\d{6})?", text):
                return _from_number(text)
            moment = self._parse(text)
        time = ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - EPOCH) // _MICROSECOND
        if not 0 <= time <= _LATEST:
            raise _bad_date(text)
        return time

    def _parse(self, text: str) -> datetime:
        from dateutil import parser

        if len(text) > 100:
            raise _bad_date(text)
        day_first = _day_first(text)
        if day_first is None and (date := _YEAR_LAST.search(text)) and int(date[1]) != int(date[3]):
            if len(self._orders) != 1:
                raise UserError(
                    f"{text!r} could have the day or the month first, and the other dates do not settle it; "
                    "write the dates year first, as in 2024-01-31 18:30."
                )
            [day_first] = self._orders
        # dateutil reads GMT+2 as POSIX does, two hours behind; people mean ahead.
        plain = re.sub(r"(?:GMT|UTC)(?=[+-])|\(.*\)$", "", text)
        try:
            moment = parser.parse(
                plain, default=datetime(1970, 1, 1), dayfirst=bool(day_first), tzinfos=_offset
            )
            moment.utcoffset()  # an impossible offset raises only when it is used
        except (ValueError, ArithmeticError, KeyError):
            raise _bad_date(text) from None
        return moment

    @cached_property
    def _orders(self) -> set[bool]:
        orders = set()
        try:
            for text in self._all_times():
                orders.add(_day_first(text))
        except UserError:
            pass  # the reader reports this fault when it comes to it
        return {order for order in orders if order is not None}


def _day_first(text: str) -> bool | None:
    """Whether a date with its year last starts with the day, if the date itself shows that."""
    if date := _YEAR_LAST.search(text):
        if int(date[3]) > 12:
            return False
        if int(date[1]) > 12 or date[2] == ".":
            return True
    return None


def _offset(zone: str | None, seconds: int | None) -> int | None:
    return _ZONES[zone] * 3600 if zone and seconds is None else seconds


def _from_number(text: str) -> int:
    number = Decimal(text.replace(",", "."))
    if 30_000 < number < 60_000:  # a spreadsheet's count of days, which starts 25,569 days before 1970
        return round((number - 25_569) * 86_400) * 10**6
    while number >= 10**11:  # milliseconds, or finer
        number /= 1000
    return int(number * 10**6)


def _bad_date(text: str) -> BadRow:
    return BadRow(f"{text[:40]!r} is not a date that Myna can read; write it as in 2024-01-31 18:30")
