"""The banners and the shade: a layer-shell client of the broker's `watch`.

`model` and `input` decide, with no toolkit. `render` lays cards out, `display` speaks Wayland and
GTK, and `clients` talk to other programs. `banner` and `panel` join them into the two windows.

The board has one slow core and no GPU, so cards are not trees of widgets. Each is laid out once
as a `Sketch`, painted once, and from then on only copied. Lengths are pixels of the board's
panel; a screen's zoom turns them into those of its output.
"""
