"""The colours of entity types in WebAnnotator's files."""

import colorsys

_LIGHT = "#33CCFF #FF0000 #33FF33 #CC66CC #FF9900 #99FFFF #FF6666 #66FF99"
_DARK = "#3333FF #660000 #006600 #663366 #993300 #336666 #666600 #009900"
DEFAULT_COLORS = [
    *(("#000000", background) for background in _LIGHT.split()),
    *(("#FFFFFF", background) for background in _DARK.split()),
]


def type_colors(index: int) -> tuple[str, str]:
    """The foreground and background of a file's type number ``index``."""
    if index < len(DEFAULT_COLORS):
        return DEFAULT_COLORS[index]
    channels = colorsys.hsv_to_rgb(index * 0.618 % 1, 0.45, 1)
    return "#000000", "#" + bytes(round(255 * channel) for channel in channels).hex().upper()
