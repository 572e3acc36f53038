"""The banners, the shade and the glance: a layer-shell client of the broker.

`model` and `input` make decisions and do no I/O. `render` lays cards out, `display` speaks Wayland,
and `clients` talk to other programs. `banner`, `panel` and `glance` join those into the three
things that the owner sees, and app.py decides which of them is on the screen.

The board has one slow core and no GPU, so cards are not trees of widgets. Each is laid out once as
a `Sketch`, painted once, and from then on only copied. display/surface.py follows one frame.
"""
