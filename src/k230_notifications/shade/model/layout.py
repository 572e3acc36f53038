"""Places the open shade's header, its feed (the scrolling list of rows) and its footer.

The three are stacked, unless the shade is wide: then the header and the footer's buttons form a
sidebar. The heights of the header and the footer depend on how their text wraps. So the caller
first asks for their `widths`, lays out the text, and then passes the heights to `lay_out`.
"""

from typing import NamedTuple

from .geometry import GUTTER, NOWHERE, PANEL_WIDTH, TARGET, Box

SIDE_PANEL_WIDTH = 720  # the shade's width on a large screen, where it covers only one side
SIDEBAR_WIDTH = 440
HANDLE_HEIGHT = 30
_LEAST_FEED_HEIGHT = 2 * TARGET  # the header is left out if the list would be shorter than this


class Layout(NamedTuple):
    sheet: Box  # the whole shade
    header: Box  # NOWHERE if there is no room
    feed: Box
    footer: Box  # the buttons, or the text field


def widths(bounds: Box, *, handheld: bool, typing: bool) -> tuple[float, float]:
    """The widths of the header and of the footer."""
    width = _sheet_width(bounds, handheld)
    if width < SIDEBAR_WIDTH + PANEL_WIDTH:
        return width, width
    return SIDEBAR_WIDTH, width - SIDEBAR_WIDTH if typing else SIDEBAR_WIDTH


def lay_out(
    bounds: Box,
    header_height: float,
    footer_height: float,
    *,
    handheld: bool,
    on_left: bool,
    typing: bool,
) -> Layout:
    """Place the parts in `bounds`, which is what bars and an on-screen keyboard leave free."""
    width = _sheet_width(bounds, handheld)
    sheet = Box(0 if on_left else bounds.width - width, 0, width, bounds.height)
    header_width, footer_width = widths(bounds, handheld=handheld, typing=typing)
    header = Box(sheet.x, 0, header_width, header_height)
    footer = Box(sheet.x, sheet.bottom - footer_height, footer_width, footer_height)
    if header_width == width:
        header = header if footer.y - header.bottom >= _LEAST_FEED_HEIGHT else NOWHERE
        top = header.bottom or GUTTER
        return Layout(sheet, header, Box(sheet.x, top, width, max(0, footer.y - top)), footer)
    feed = Box(header.right, GUTTER, width - header_width, sheet.height - GUTTER)
    if typing:
        footer = footer._replace(x=feed.x)
        if _is_strip(bounds, handheld):
            return Layout(sheet, NOWHERE, feed._replace(x=sheet.x, width=header_width), footer)
        feed = feed._replace(height=max(0, feed.height - footer_height))
    has_room = header.bottom <= (sheet.bottom if typing else footer.y)
    return Layout(sheet, header if has_room else NOWHERE, feed, footer)


def tallest_field(bounds: Box, *, handheld: bool) -> float:
    return bounds.height if _is_strip(bounds, handheld) else bounds.height / 2


def _is_strip(bounds: Box, handheld: bool) -> bool:
    """Whether `bounds` is so low and wide that the list must go beside the text field."""
    is_wide = _sheet_width(bounds, handheld) >= SIDEBAR_WIDTH + PANEL_WIDTH
    return is_wide and bounds.height < 4 * TARGET


def _sheet_width(bounds: Box, handheld: bool) -> float:
    return bounds.width if handheld else min(bounds.width, SIDE_PANEL_WIDTH)
