"""The shade's own icons, as strokes on a 24 by 24 grid. They need no icon theme or SVG library."""

from math import pi
from typing import Any

import cairo

from ..model.geometry import Box


def draw_glyph(canvas: Any, name: str, box: Box, colour: tuple[float, ...]) -> None:
    canvas.save()
    canvas.translate(box.x, box.y)
    canvas.scale(box.width / 24, box.height / 24)
    canvas.new_path()
    if name == "moon":
        canvas.arc(12, 12, 8.5, 0.03 * pi, 1.47 * pi)
        canvas.arc_negative(16.5, 7.5, 6.6, 1.2 * pi, 0.3 * pi)
        canvas.close_path()
    if name in ("clock", "alarm"):
        canvas.arc(12, 12.5, 8.5 if name == "clock" else 7.5, 0, 2 * pi)
    if name == "history":
        canvas.arc(12, 12.5, 8.5, 1.15 * pi, 0.9 * pi)
    if name == "search":
        canvas.arc(10.5, 10.5, 6.5, 0, 2 * pi)
    if name == "music":
        for centre in ((6, 18), (17, 16)):
            canvas.new_sub_path()
            canvas.arc(*centre, 3, 0, 2 * pi)
    for first, *rest in _STROKES.get(name, ()):
        canvas.move_to(*first)
        for step in rest:
            (canvas.line_to if len(step) == 2 else canvas.curve_to)(*step)
    canvas.set_source_rgba(*colour)
    canvas.set_line_width(2 if box.width < 60 else 1.4)
    canvas.set_line_cap(cairo.LINE_CAP_ROUND)
    canvas.set_line_join(cairo.LINE_JOIN_ROUND)
    canvas.stroke()
    canvas.restore()


_BELL: list[list[tuple[float, ...]]] = [
    [
        (4, 17),
        (5.5, 15.5, 6, 13.5, 6, 9.5),
        (6, 1.5, 18, 1.5, 18, 9.5),
        (18, 13.5, 18.5, 15.5, 20, 17),
        (4, 17),
    ],
    [(10, 20.3), (11, 21.7, 13, 21.7, 14, 20.3)],
]

_HANDS: list[tuple[float, ...]] = [(12, 8), (12, 12.5), (15, 14.5)]

# A stroke is a starting point, then lines (two numbers) and curves (six).
_STROKES: dict[str, list[list[tuple[float, ...]]]] = {
    "bell": _BELL,
    "silenced": [*_BELL, [(3.5, 3), (20.5, 21)]],
    "down": [[(6, 9), (12, 15), (18, 9)]],
    "up": [[(6, 15), (12, 9), (18, 15)]],
    "warning": [[(12, 3), (22, 20), (2, 20), (12, 3)], [(12, 9.5), (12, 13.5)], [(12, 17)] * 2],
    "back": [[(15, 6), (9, 12), (15, 18)]],
    "right": [[(9, 6), (15, 12), (9, 18)]],
    "close": [[(6.5, 6.5), (17.5, 17.5)], [(17.5, 6.5), (6.5, 17.5)]],
    "done": [[(5, 12.5), (10, 17.5), (19, 7)]],
    "plus": [[(5, 12), (19, 12)], [(12, 5), (12, 19)]],
    "minus": [[(5, 12), (19, 12)]],
    "clock": [_HANDS],
    "alarm": [_HANDS, [(3, 5.5), (6, 3)], [(21, 5.5), (18, 3)]],
    "history": [_HANDS, [(3.5, 4), (4.2, 8.8), (9, 8.2)]],
    "search": [[(15.5, 15.5), (20.5, 20.5)]],
    "sliders": [
        [(4, 7.5), (20, 7.5)],
        [(9, 4), (9, 11)],
        [(4, 16.5), (20, 16.5)],
        [(15, 13), (15, 20)],
    ],
    "copy": [[(9, 9), (20, 9), (20, 20), (9, 20), (9, 9)], [(4, 15), (4, 4), (15, 4)]],
    "repeat": [
        [(4, 11), (4, 7), (20, 7)],
        [(17, 4), (20, 7), (17, 10)],
        [(20, 13), (20, 17), (4, 17)],
        [(7, 14), (4, 17), (7, 20)],
    ],
    "send": [[(4, 4), (21, 12), (4, 20), (7, 12), (4, 4)], [(7, 12), (13, 12)]],
    "edit": [[(4, 20), (5, 15), (16, 4), (20, 8), (9, 19), (4, 20)]],
    "link": [[(7, 17), (17, 7)], [(9, 7), (17, 7), (17, 15)]],
    "music": [[(9, 18), (9, 5), (20, 3), (20, 16)]],
    "play": [[(7, 4.5), (19, 12), (7, 19.5), (7, 4.5)]],
    "pause": [[(8, 5), (8, 19)], [(16, 5), (16, 19)]],
    "next": [[(5, 5), (15, 12), (5, 19), (5, 5)], [(19, 5), (19, 19)]],
    "previous": [[(19, 5), (9, 12), (19, 19), (19, 5)], [(5, 5), (5, 19)]],
}
