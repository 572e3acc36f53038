"""The banner and the shade: a layer-shell client of the broker's `watch`.

The board has one slow core and no GPU, so cards are not trees of widgets. Each is laid out once
as a `Sketch`, painted once, and from then on only copied. Lengths are pixels of the board's
panel; a surface's zoom turns them into those of its output.
"""
