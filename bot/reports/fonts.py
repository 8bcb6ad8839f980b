"""Finding installed fonts for any script, so that no letter is drawn as an empty box."""

import sys
from contextlib import suppress
from functools import cache

import numpy as np
import regex
from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font
from numpy.typing import NDArray

BUNDLED = "DejaVu Sans"  # comes with Matplotlib

# Control and direction marks would upset the line, and a tower of accents would cover its neighbours.
_UNRULY = regex.compile(r"(?![\u200c\u200d])[\p{Cc}\p{Cf}]|(?<=\p{M}{3})\p{M}")


def drawable(text: str) -> tuple[str, bool]:
    """The part of `text` that can be drawn, and whether that is all of it."""
    signs = regex.findall(r"\X", _UNRULY.sub("", text))
    kept = [sign for sign in signs if all(map(_family, sign))]
    return "".join(kept).strip(), len(kept) == len(signs)


def font(text: str, size: float, bold: bool) -> FontProperties:
    """A font for drawable text. Only the bundled family is sure to have a bold."""
    others = sorted({_family(letter) for letter in text} - {BUNDLED})
    return FontProperties(
        family=[BUNDLED, *others], size=size, weight="bold" if bold and text.isascii() else "normal"
    )


def _family(letter: str) -> str:
    """The first family that has the letter, or nothing."""
    if ord(letter) in _bundled():
        return BUNDLED
    families, owners = _installed()
    return families[int(owners[ord(letter)])]


@cache
def _bundled() -> frozenset[int]:
    return frozenset(FT2Font(findfont(FontProperties(family=[BUNDLED]))).get_charmap())


@cache
def _installed() -> tuple[list[str], NDArray[np.uint16]]:
    """The families on this machine, and for each code point the number of one that has it."""
    files = {
        entry.fname: entry.name
        for entry in reversed(fontManager.ttflist)  # of a file with several faces, the first
        if (entry.style, entry.weight, entry.stretch) == ("normal", 400, "normal")
        and not entry.name.startswith("Last Resort")  # its every glyph is a box
    }
    families, owners = [""], np.zeros(sys.maxunicode + 1, np.uint16)
    for path, family in sorted(files.items(), key=lambda font: ("Sans" in font[1], font[1])):
        with suppress(OSError, RuntimeError):  # Matplotlib's list can be older than the files
            owners[[code for code in FT2Font(path).get_charmap() if code < len(owners)]] = len(families)
            families.append(family)
    owners[0xE000:0xF900] = 0  # private use: each font draws something else
    return families, owners
