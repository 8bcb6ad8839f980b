"""Finding installed fonts for any script, so that no letter is drawn as an empty box."""

from functools import cache, lru_cache
from pathlib import Path

import regex
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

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
        [BUNDLED, *others], size=size, weight="bold" if bold and text.isascii() else "normal"
    )


@lru_cache(maxsize=4096)
def _family(letter: str) -> str:
    """The first family that has the letter, or nothing."""
    if get_font(findfont(FontProperties([BUNDLED]))).get_char_index(ord(letter)):
        return BUNDLED
    if regex.match(r"\p{C}", letter):  # private use: each font draws something else
        return ""
    return next((name for name, path in _installed() if get_font(path).get_char_index(ord(letter))), "")


@cache
def _installed() -> list[tuple[str, str]]:
    """The name and file of each upright, regular font, plain faces first. Last Resort is all boxes."""
    fonts = {
        entry.fname: entry.name
        for entry in reversed(fontManager.ttflist)
        if (entry.style, entry.weight, entry.stretch) == ("normal", 400, "normal")
        and not entry.name.startswith("Last Resort")
        and Path(entry.fname).exists()
    }
    return sorted(((name, path) for path, name in fonts.items()), key=lambda f: ("Sans" not in f[0], f))
