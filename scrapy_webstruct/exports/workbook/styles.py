"""Styles for our cells, made from those of the user's."""

from copy import deepcopy
from functools import cache

from lxml import etree

from scrapy_webstruct.exports.sheets import LINK_COLOR, UNSURE_COLOR
from scrapy_webstruct.exports.workbook.elements import Element, add, child

_GENERAL, _TEXT = "0", "49"
_BEFORE_COLOR = "b i strike condense extend outline shadow u vertAlign sz"


class Styles:
    def __init__(self, root: Element) -> None:
        self.root = root
        self._fonts = child(root, "fonts", "numFmts")
        self._fills = child(root, "fills", "fonts")
        self._formats = child(root, "cellXfs", "fills borders cellStyleXfs")
        self.like = cache(self._like)

    def _like(self, model: str, is_text: bool, is_link: bool, is_unsure: bool) -> int:
        """The number of a style with the font, fill and borders of style ``model``."""
        style = _copy_of(self._formats, model, "xf")
        style.attrib.update({"numFmtId": _TEXT if is_text else _GENERAL, "applyNumberFormat": "1"})
        # Our long cells would make every row tall, and what suits an amount does not suit text.
        for alignment in style.findall("{*}alignment"):
            etree.strip_attributes(alignment, "wrapText", "horizontal", "shrinkToFit", "indent")
        if is_link:
            font = _copy_of(self._fonts, style.get("fontId", "0"), "font")
            child(font, "u", "b i strike condense extend outline shadow")
            color = child(font, "color", _BEFORE_COLOR)
            color.clear()
            color.set("rgb", f"FF{LINK_COLOR}")
            style.attrib.update({"fontId": str(_number(self._fonts, font)), "applyFont": "1"})
        if is_unsure:
            fill = add(self._fills, "fill")
            add(add(fill, "patternFill", patternType="solid"), "fgColor", rgb=f"FF{UNSURE_COLOR}")
            style.attrib.update({"fillId": str(_number(self._fills, fill)), "applyFill": "1"})
        return _number(self._formats, style)


def _copy_of(entries: Element, number: str, tag: str) -> Element:
    """A new last entry."""
    if not number.isdecimal() or int(number) >= len(entries):
        return add(entries, tag)
    entries.append(deepcopy(entries[int(number)]))
    return entries[-1]


def _number(entries: Element, last: Element) -> int:
    """Keep the last entry only if it is new, so that a table filled each month does not grow."""
    written = etree.tostring(last, with_tail=False)
    number = [etree.tostring(entry, with_tail=False) for entry in entries].index(written)
    if entries[number] is not last:
        entries.remove(last)
    entries.set("count", str(len(entries)))
    return number
