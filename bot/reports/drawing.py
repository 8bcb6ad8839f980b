"""How each panel looks."""

from collections.abc import Sequence

from bot.reports.canvas import (
    INK,
    LEFT,
    MARGIN,
    MUTED,
    PAGE,
    PALETTE,
    RIGHT,
    TRACK,
    Canvas,
    blend,
    colour_of,
    name_of,
)
from bot.reports.diagram import draw_diagram
from bot.reports.fonts import drawable
from bot.reports.panels import Bars, Diagram, HeatMap, Label, Pairs, Panel, Podiums, whole_percent

SPAN = RIGHT - LEFT
ROW = 27
TEXT, SMALL = 17, 14


def picture(title: str, subtitle: str, panels: Sequence[Panel]) -> bytes:
    """The panels, one under the other, as a PNG."""
    canvas = Canvas()
    canvas.text(LEFT + 38j, canvas.fit(drawable(title)[0], 26, SPAN, bold=True), 26, bold=True)
    canvas.text(LEFT + 68j, canvas.fit(subtitle, 15, SPAN), 15, MUTED)
    canvas.y = 78
    for panel in panels:
        canvas.box(complex(LEFT, canvas.y + 12), SPAN + 1j, TRACK)
        canvas.y += 36
        match panel:
            case Bars():
                _bars(canvas, panel)
            case HeatMap():
                _heat_map(canvas, panel)
            case Pairs():
                _pairs(canvas, panel)
            case Podiums():
                _podiums(canvas, panel)
            case Diagram():
                _heading(canvas, panel.title)
                draw_diagram(canvas, panel)
    canvas.y += MARGIN - 4
    return canvas.png()


def _heading(canvas: Canvas, title: str, hint: str = "") -> None:
    canvas.text(complex(LEFT, canvas.y), title, TEXT, bold=True)
    if hint:
        canvas.y += 22
        canvas.text(complex(LEFT, canvas.y), hint, SMALL, MUTED)
    canvas.y += 18


def _names(canvas: Canvas, labels: Sequence[Label], room: float) -> tuple[list[str], float]:
    """The names cut to fit, and where the space to their right begins."""
    names = [canvas.fit(name_of(label), TEXT, room) for label in labels]
    return names, LEFT + max(canvas.width(name, TEXT) for name in names) + 12


def _bars(canvas: Canvas, bars: Bars) -> None:
    _heading(canvas, bars.title)
    names, start = _names(canvas, [label for label, _ in bars.rows], 180)
    full, most = RIGHT - 76 - start, max(size for _, size in bars.rows)
    for name, (label, size) in zip(names, bars.rows, strict=True):
        middle = (canvas.y + ROW / 2) * 1j
        canvas.text(LEFT + middle, name)
        canvas.box(start + middle - 8j, full + 16j, TRACK)
        if size > 0:
            colour = PALETTE[1] if bars.plain else colour_of(label)
            canvas.box(start + middle - 8j, max(2, full * size / most) + 16j, colour)
        canvas.text(RIGHT + middle, bars.figure(size), align="right")
        canvas.y += ROW


def _heat_map(canvas: Canvas, grid: HeatMap) -> None:
    _heading(canvas, grid.title, "After the person on the left, in percent")
    names, start = _names(canvas, grid.labels, 130)
    step, most = (RIGHT - start) / len(names), max(map(max, grid.rows))
    slanted = max(canvas.width(name, SMALL) for name in names) > step - 3
    heads = [canvas.fit(name, SMALL, 96) for name in names] if slanted else names
    canvas.y += 12 + (0.87 * max(canvas.width(head, SMALL) for head in heads) if slanted else 10)
    for column, (head, label) in enumerate(zip(heads, grid.labels, strict=True)):
        foot = complex(start + (column + 0.5) * step, canvas.y - 12)
        if slanted:
            canvas.text(foot - 12, head, SMALL, colour_of(label), angle=60)
        else:
            canvas.text(foot, head, SMALL, colour_of(label), align="centre")
    for name, label, row in zip(names, grid.labels, grid.rows, strict=True):
        canvas.text(complex(LEFT, canvas.y + 15), name, TEXT, colour_of(label))
        for column, odds in enumerate(row):
            corner, heat = complex(start + column * step, canvas.y), odds / (most or 1)
            canvas.box(corner + 1 + 1j, step - 2 + 28j, blend(TRACK, PALETTE[0], heat))
            figure = "–" if not odds else "<1" if odds < 0.0095 else f"{100 * odds:.0f}"
            ink = PAGE if heat > 0.52 else INK if odds >= 0.0095 else MUTED
            canvas.text(corner + step / 2 + 15j, figure, 15, ink, align="centre")
        canvas.y += 30
    canvas.y += 4


def _pairs(canvas: Canvas, pairs: Pairs) -> None:
    _heading(canvas, pairs.title)
    for first, second, answers, chance in pairs.rows:
        at = complex(LEFT, canvas.y + ROW / 2)
        for text, colour in (
            (name_of(first), colour_of(first)),
            ("⇄", MUTED),
            (name_of(second), colour_of(second)),
        ):
            text = canvas.fit(text, TEXT, 140)
            canvas.text(at, text, TEXT, colour)
            at += canvas.width(text, TEXT) + 8
        canvas.text(complex(RIGHT - 116, at.imag), f"{answers:,}", align="right")
        canvas.text(complex(RIGHT - 108, at.imag + 1), f"chance: {pairs.figure(chance)}", SMALL, MUTED)
        canvas.y += ROW


def _podiums(canvas: Canvas, podiums: Podiums) -> None:
    step = (SPAN + 16) / len(podiums.rows)
    for column, ranking in enumerate(podiums.rows):
        at = complex(LEFT + column * step, canvas.y)
        canvas.text(at, ranking.title, TEXT, bold=True)
        for place, (label, share) in enumerate(ranking.rows):
            middle = at + (31 + place * ROW) * 1j
            figure = whole_percent(share)
            name = canvas.fit(name_of(label), 16, step - 22 - canvas.width(figure, SMALL))
            canvas.text(middle, name, 16, colour_of(label))
            canvas.text(middle + step - 16, figure, SMALL, MUTED, align="right")
    canvas.y += 18 + ROW * max(len(ranking.rows) for ranking in podiums.rows)
