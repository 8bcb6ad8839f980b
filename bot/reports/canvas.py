"""A dark page to draw on from the top down, in units that are about a point on a phone.

It uses Matplotlib's renderer alone: no figure, no shared settings, and no reading of text as formulas.
"""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, Literal

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from bot.reports.fonts import drawable, font
from bot.reports.panels import Label, one_line

WIDTH, MARGIN = 540, 24
LEFT, RIGHT = MARGIN, WIDTH - MARGIN
MAX_HEIGHT = 2000
SCALE = 2

PAGE, TRACK, INK, MUTED = "#191b22", "#272a35", "#f1f2f6", "#a3a9ba"
PALETTE = ("#ffc145", "#5cc8ff", "#ff8a80", "#6fdc9c", "#c3a1ff", "#ff9f5a", "#5fe0d8", "#f79ad3", "#c2c8da")

Colour = str | tuple[float, float, float]


def colour_of(label: Label) -> str:
    """The first few each have a colour of their own, and the rest share a grey."""
    return PALETTE[min(label.number, len(PALETTE)) - 1]


def blend(under: Colour, over: Colour, amount: float) -> Colour:
    red, green, blue = (a + (b - a) * amount for a, b in zip(to_rgb(under), to_rgb(over), strict=True))
    return red, green, blue


def name_of(label: Label) -> str:
    """The name, or what can be drawn of it after the number that it has in the tables."""
    text, whole = drawable(one_line(label.name))
    return text if whole and text else f"#{label.number} {text}".strip()


class Canvas:
    """A point is the complex number x + y * 1j, with y downwards. `y` is where the free space begins."""

    def __init__(self) -> None:
        self.y = 0.0
        pixels = WIDTH * SCALE, MAX_HEIGHT * SCALE
        self._renderer: Any = RendererAgg(*pixels, dpi=72 * SCALE)  # type: ignore[no-untyped-call]
        self._to_pixels = Affine2D().scale(SCALE, -SCALE).translate(0, MAX_HEIGHT * SCALE)

    def width(self, text: str, size: float, bold: bool = False) -> float:
        extent = self._renderer.get_text_width_height_descent(text, font(text, size, bold), False)
        return float(extent[0]) / SCALE

    def fit(self, text: str, size: float, room: float, bold: bool = False) -> str:
        """The text, cut short if it is wider than `room`."""
        while len(text) > 2 and (width := self.width(text, size, bold)) > room:
            text = text[: max(1, min(len(text) - 2, int(len(text) * room / width)))] + "…"
        return text

    def text(
        self,
        at: complex,
        text: str,
        size: float = 17,
        colour: Colour = INK,
        *,
        align: Literal["left", "centre", "right"] = "left",
        bold: bool = False,
        angle: float = 0,
    ) -> None:
        """Write drawable text, with `at` level with the middle of its letters."""
        if align != "left":
            at -= self.width(text, size, bold) / (2 if align == "centre" else 1)
        pen = self._renderer.new_gc()
        pen.set_foreground(colour)
        x, y = at.real * SCALE, (at.imag + 0.35 * size) * SCALE
        self._renderer.draw_text(pen, x, y, text, font(text, size, bold), angle)

    def box(self, corner: complex, size: complex, colour: Colour, radius: float = 4) -> None:
        """Fill a rectangle with round corners."""
        radius = min(radius, size.real / 2, size.imag / 2)
        inset = radius * (1 + 1j)
        centres = size - inset, size.imag * 1j + inset.conjugate(), inset, size.real - inset.conjugate()
        arcs = radius * 1j ** (np.arange(4)[:, None] + np.linspace(0, 1, 12))
        self.shape(list((corner + np.array(centres)[:, None] + arcs).flat), colour)

    def shape(self, points: Sequence[complex], colour: Colour, line: float = 0) -> None:
        """Fill a polygon or, given the width of a `line`, trace the points."""
        pen = self._renderer.new_gc()
        pen.set_foreground(colour)
        pen.set_linewidth(line)
        pen.set_snap(False)
        path = Path([(point.real, point.imag) for point in points])
        self._renderer.draw_path(pen, path, self._to_pixels, None if line else to_rgb(colour))

    def png(self) -> bytes:
        """The page, down to `y`."""
        pixels = np.asarray(self._renderer.buffer_rgba())[: int(self.y * SCALE)]
        file = BytesIO()
        ink = Image.fromarray(pixels)
        page = Image.new("RGB", ink.size, PAGE)
        page.paste(ink, mask=ink)
        page.save(file, "PNG", compress_level=2)
        return file.getvalue()
