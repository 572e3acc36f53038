"""The banners, the shade and the glance: a layer-shell client of the broker.

A banner shows a new notification briefly. The shade is the pull-down list of notifications. The
glance is a black screen with the time and an unread count, which covers the apps when a
notification wakes the display.

`model` makes decisions and does no I/O. `render` lays cards out, `display` speaks Wayland, and
`clients` talk to other programs. The windows are in `banner`, `panel` (the open shade, which shows
the `pages`) and `glance`, and app.py decides which window is on the screen.

The board has one slow core and no GPU, so cards are not trees of widgets. A card is laid out as a
`Sketch` (a list of drawing steps and touch targets) and painted, and later frames copy those pixels
until the card changes. display/surface.py explains how a frame is drawn.
"""
