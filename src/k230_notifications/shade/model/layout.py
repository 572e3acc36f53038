"""Where the parts of the open shade go."""

from typing import NamedTuple

from .geometry import GUTTER, NOWHERE, PANEL_WIDTH, TARGET, Box

SIDE_PANEL_WIDTH = 720
SIDEBAR_WIDTH = 440
HEADER_HEIGHT = 156
HANDLE_HEIGHT = 30
FIELD_HEIGHT = TARGET + 10
_LEAST_FEED_HEIGHT = 2 * TARGET  # the header gives way to it


class Layout(NamedTuple):
    sheet: Box
    header: Box  # NOWHERE if there is no room
    feed: Box
    controls: Box  # the buttons, or the text field
    stacked: bool  # the controls are in two rows, beside the feed


def lay_out(bounds: Box, *, handheld: bool, on_left: bool, typing: bool) -> Layout:
    """`bounds` is what bars and an on-screen keyboard leave, so neither covers the field."""
    width = bounds.width if handheld else min(bounds.width, SIDE_PANEL_WIDTH)
    sheet = Box(0 if on_left else bounds.width - width, 0, width, bounds.height)
    if width >= SIDEBAR_WIDTH + PANEL_WIDTH:
        return _with_sidebar(sheet, typing)
    height = FIELD_HEIGHT if typing else FIELD_HEIGHT + HANDLE_HEIGHT
    controls = Box(sheet.x, sheet.bottom - height, width, height)
    has_header = controls.y - HEADER_HEIGHT >= _LEAST_FEED_HEIGHT
    header = Box(sheet.x, 0, width, HEADER_HEIGHT) if has_header else NOWHERE
    top = header.bottom or GUTTER
    return Layout(
        sheet, header, Box(sheet.x, top, width, max(0, controls.y - top)), controls, False
    )


def _with_sidebar(sheet: Box, typing: bool) -> Layout:
    header = Box(sheet.x, 0, SIDEBAR_WIDTH, HEADER_HEIGHT)
    feed = Box(header.right, GUTTER, sheet.width - SIDEBAR_WIDTH, sheet.height - GUTTER)
    if typing:
        feed = feed._replace(height=max(0, feed.height - FIELD_HEIGHT))
        return Layout(
            sheet, header, feed, Box(feed.x, feed.bottom, feed.width, FIELD_HEIGHT), False
        )
    height = FIELD_HEIGHT + TARGET + HANDLE_HEIGHT
    controls = Box(sheet.x, sheet.bottom - height, SIDEBAR_WIDTH, height)
    return Layout(sheet, header if header.bottom <= controls.y else NOWHERE, feed, controls, True)
