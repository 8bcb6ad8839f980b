"""A chain as states on a ring, with arrows as thick as their odds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.reports.canvas import PAGE, WIDTH, Canvas, Colour, blend, colour_of, name_of
from bot.reports.panels import Diagram

Points = NDArray[np.complex128]

NODE_HEIGHT = 36
LOOP_ROOM = 62
MAX_FIGURES = 26  # any more would hide the arrows, so the least likely go without


class _Node(NamedTuple):
    centre: complex
    width: float

    def distance(self, points: Points) -> NDArray[np.float64]:
        """How far outside the node's round-ended box each point is."""
        offset, straight = points - self.centre, (self.width - NODE_HEIGHT) / 2
        return np.hypot((abs(offset.real) - straight).clip(0), offset.imag) - NODE_HEIGHT / 2


def draw_diagram(canvas: Canvas, diagram: Diagram) -> None:
    labels, odds = diagram.labels, np.array(diagram.rows)
    size = 17 if len(labels) <= 6 else 15
    names = [canvas.fit(name_of(label), size, 112 if len(labels) <= 6 else 76) for label in labels]
    places = _ring(len(labels))
    edge = LOOP_ROOM if odds.diagonal().any() else 26
    centre = complex(WIDTH / 2, canvas.y + edge - places.imag.min())
    nodes = [
        _Node(centre + place, max(54, canvas.width(name, size) + 22))
        for place, name in zip(places, names, strict=True)
    ]

    figures = []
    for a, b in sorted(np.argwhere(odds), key=lambda move: odds[*move]):
        route = _loop(nodes[a], centre) if a == b else _arc(nodes[a], nodes[b], both_ways=odds[b, a] > 0)
        route = route[(nodes[a].distance(route) > 2) & (nodes[b].distance(route) > 4)]
        colour = colour_of(labels[a])
        _arrow(canvas, route, blend(PAGE, colour, min(1, 0.4 + 1.6 * odds[a, b])), 1 + 5 * odds[a, b])
        figures.append((route, odds[a, b], colour))
    for node, name, label in zip(nodes, names, labels, strict=True):
        box = complex(node.width, NODE_HEIGHT)
        canvas.box(node.centre - box / 2, box, colour_of(label), radius=NODE_HEIGHT)
        canvas.text(node.centre, name, size, PAGE, align="centre")

    taken = list(nodes)
    for route, chance, colour in figures[::-1][:MAX_FIGURES]:
        # As near the middle of the arrow as there is room.
        room = np.min([node.distance(route) for node in taken], axis=0).clip(max=14)
        spot = complex(route[np.argmax(room - 12 * abs(np.linspace(-0.45, 0.55, len(route))))])
        text = "<1%" if chance < 0.0095 else ">99%" if 0.995 <= chance < 1 - 1e-9 else f"{chance:.0%}"
        box = complex(canvas.width(text, 14) + 6, 18)
        canvas.box(spot - box / 2, box, PAGE, radius=8)
        canvas.text(spot, text, 14, colour, align="centre")
        taken.append(_Node(spot, box.real + 8))
    canvas.y = centre.imag + places.imag.max() + (edge if len(labels) > 2 else 44)


def _ring(count: int) -> Points:
    """Clockwise from the top, about the origin."""
    if count <= 2:
        return np.array([0] if count == 1 else [-130, 130], dtype=complex)
    angles = 2 * np.pi * np.arange(count) / count
    if count <= 8:
        return np.asarray(185 * np.sin(angles) - (80 + 18 * count) * 1j * np.cos(angles))
    # Names are wide, so many of them go down the sides in even steps.
    heights = 1 - 2 * abs(angles / np.pi - 1)
    return np.asarray(170 * np.sign(np.pi - angles) * np.sqrt(1 - heights**2) + 17j * count * heights)


def _curve(start: complex, first: complex, second: complex, end: complex) -> Points:
    """A cubic Bézier curve."""
    t = np.linspace(0, 1, 160)
    return np.asarray((1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * end)


def _arc(source: _Node, target: _Node, both_ways: bool) -> Points:
    """Bent to one side, if need be, to pass the arrow that comes back."""
    line = target.centre - source.centre
    bend = -1j * line / abs(line) * (26 if both_ways else 0)
    return _curve(
        source.centre, source.centre + line / 4 + bend, target.centre - line / 4 + bend, target.centre
    )


def _loop(node: _Node, centre: complex) -> Points:
    """On the side of the node that faces away from the other arrows."""
    away = node.centre - centre
    up = 1j if away.imag > 1 else -1j
    foot = node.centre + np.sign(round(away.real)) * (node.width / 2 - 24)
    return _curve(foot, foot + up * (66 - 58j), foot + up * (66 + 58j), foot)


def _arrow(canvas: Canvas, route: Points, colour: Colour, width: float) -> None:
    tip, length = route[-1], 8 + 1.5 * width
    shaft = route[: np.flatnonzero(abs(route - tip) > length).max(initial=0) + 1]
    back = shaft[-1] - tip
    canvas.shape(list(shaft), colour, line=width)
    canvas.shape([tip, tip + back * (1.05 + 0.45j), tip + back * (1.05 - 0.45j)], colour)
