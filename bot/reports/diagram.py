"""A chain as states on a ring, with arrows as thick as their odds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.reports.canvas import PAGE, WIDTH, Canvas, Colour, blend, colour_of, name_of
from bot.reports.panels import Diagram, whole_percent

Points = NDArray[np.complex128]

NODE_HEIGHT = 32
ROUND_STATES = 10  # more than this go down the sides of a tall ring, as names are wide
MAX_FIGURES = 26  # any more would hide the arrows, so the least likely go without


class _Node(NamedTuple):
    centre: complex
    width: float

    def distance(self, points: Points) -> NDArray[np.float64]:
        """How far outside the node's round-ended box each point is."""
        offset, straight = points - self.centre, (self.width - NODE_HEIGHT) / 2
        return np.asarray(np.hypot((abs(offset.real) - straight).clip(0), offset.imag) - NODE_HEIGHT / 2)


def draw_diagram(canvas: Canvas, diagram: Diagram) -> None:
    labels, odds = diagram.labels, np.array(diagram.rows)
    size, room = (17, 112) if len(labels) <= 6 else (15, 70)
    names = [canvas.fit(name_of(label), size, room) for label in labels]
    places = _ring(len(labels))
    top = 74 if odds.diagonal()[places.imag < places.imag.min() + 50].any() else 30
    centre = complex(WIDTH / 2, canvas.y + top - places.imag.min())
    nodes = [
        _Node(centre + place, max(54, canvas.width(name, size) + 22))
        for place, name in zip(places, names, strict=True)
    ]

    figures, lowest = [], 0.0
    for a, b in sorted(np.argwhere(odds), key=lambda move: odds[*move]):
        route = _loop(nodes, a, centre) if a == b else _arc(nodes, a, b, both_ways=odds[b, a] > 0)
        route = route[(nodes[a].distance(route) > 2) & (nodes[b].distance(route) > 3)]
        colour, lowest = colour_of(labels[a]), max(lowest, route.imag.max())
        _arrow(canvas, route, blend(PAGE, colour, min(1, 0.4 + 1.6 * odds[a, b])), 1 + 3.5 * odds[a, b])
        if odds[a, b] < 1 or len(labels) <= ROUND_STATES:
            figures.append((_spots(route, nodes[a], centre, loop=a == b), odds[a, b], colour))
    for node, name, label in zip(nodes, names, labels, strict=True):
        box = complex(node.width, NODE_HEIGHT)
        canvas.box(node.centre - box / 2, box, colour_of(label), radius=NODE_HEIGHT)
        canvas.text(node.centre, name, size, PAGE, align="centre")
    for spots, chance, colour in figures[::-1][:MAX_FIGURES]:
        nodes.append(_figure(canvas, spots, chance, colour, nodes))
    canvas.y = max(lowest, *(node.centre.imag + NODE_HEIGHT / 2 for node in nodes)) + 6


def _ring(count: int) -> Points:
    """Clockwise from the top, about the origin."""
    if count <= 2:
        return np.array([0] if count == 1 else [-130, 130], dtype=complex)
    angles = 2 * np.pi * np.arange(count) / count
    if count <= ROUND_STATES:
        return np.asarray(190 * np.sin(angles) - (80 + 18 * count) * 1j * np.cos(angles))
    heights = 1 - 2 * abs(angles / np.pi - 1)
    return np.asarray(160 * np.sign(np.pi - angles) * np.sqrt(1 - heights**2) + 18j * count * heights)


def _curve(start: complex, first: complex, second: complex, end: complex) -> Points:
    """A cubic Bézier curve."""
    t = np.linspace(0, 1, 160)
    return np.asarray((1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * end)


def _arc(nodes: list[_Node], source: int, target: int, both_ways: bool) -> Points:
    """The straightest way that passes the other nodes, and the arrow that comes back."""
    start, end = nodes[source].centre, nodes[target].centre
    line, aside = end - start, -1j * (end - start) / abs(end - start)
    others = [node for i, node in enumerate(nodes) if i not in (source, target)]
    bends = aside * (np.array([0, 30, -30, 70, -70, 110, -110]) + 20 * both_ways)
    routes = [_curve(start, start + line / 4 + bend, end - line / 4 + bend, end) for bend in bends]
    return next((way for way in routes if all(node.distance(way).min() > 6 for node in others)), routes[0])


def _loop(nodes: list[_Node], state: int, centre: complex) -> Points:
    """On the side of the node that faces away from the other arrows."""
    node = nodes[state]
    away = node.centre - centre
    side = np.sign(round(away.real))
    if side and len(nodes) > ROUND_STATES:
        foot, out = node.centre + side * (node.width - NODE_HEIGHT) / 2, 0.8 * side
    else:
        foot, out = node.centre + side * (node.width / 2 - 24), 1j if away.imag > 1 else -1j
    return _curve(foot, foot + out * (62 - 60j), foot + out * (62 + 60j), foot)


def _arrow(canvas: Canvas, route: Points, colour: Colour, width: float) -> None:
    tip, length = route[-1], 8 + 1.5 * width
    shaft = route[: np.flatnonzero(abs(route - tip) > length).max(initial=0) + 1]
    back = shaft[-1] - tip
    canvas.shape(list(shaft), colour, line=width)
    canvas.shape([tip, tip + back * (1.05 + 0.45j), tip + back * (1.05 - 0.45j)], colour)


def _spots(route: Points, source: _Node, centre: complex, loop: bool) -> Points:
    """Where an arrow's figure may go: along it, or beside it where the figure would hide it."""
    middle = route[len(route) // 2 :][:1]
    if loop:
        out = middle - source.centre
        return np.asarray(
            middle + (13j * np.sign(out.imag) if abs(out.imag) > 20 else 21 * np.sign(out.real))
        )
    line = route[-1] - route[0]
    if abs(line) > 70:
        return route
    aside = 1j * line / abs(line)
    aside = complex(26 * aside.real, 16 * aside.imag)
    return np.array(sorted([middle[0] + aside, middle[0] - aside], key=lambda spot: -abs(spot - centre)))


def _figure(canvas: Canvas, spots: Points, chance: float, colour: Colour, taken: list[_Node]) -> _Node:
    """Write the odds as near the middle of `spots` as there is room, and return the space used."""
    room = np.min([node.distance(spots) for node in taken], axis=0).clip(max=14)
    spot = complex(spots[np.argmax(room - 12 * abs(np.linspace(-0.45, 0.55, len(spots))))])
    text = whole_percent(chance)
    box = complex(canvas.width(text, 14) + 6, 17)
    canvas.box(spot - box / 2, box, PAGE, radius=8)
    canvas.text(spot, text, 14, colour, align="centre")
    return _Node(spot, box.real + 8)
