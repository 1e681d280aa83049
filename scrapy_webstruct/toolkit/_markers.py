"""The ``__START_X__`` and ``__END_X__`` words that carry annotations in a tree's text."""

import re

from scrapy_webstruct.toolkit._trees import Element, slots

# A marker owns the space on each side of it, so that removing it gives back the original text.
MARKER = re.compile(r"(?:^|\s)__(START|END)_(\w+?)__(?:\s|\Z)")

# A page's own text that looks like a marker gets an invisible word joiner in front.
_JOINER = "\u2060"
_LOOKALIKE = re.compile(r"(?=__(?:START|END)_)")
_ESCAPED = re.compile(_JOINER + _LOOKALIKE.pattern)


def start_marker(entity_type: str) -> str:
    return f" __START_{_as_word(entity_type)}__ "


def end_marker(entity_type: str) -> str:
    return f" __END_{_as_word(entity_type)}__ "


def escape(text: str) -> str:
    return _LOOKALIKE.sub(_JOINER, text) if "__" in text else text


def unescape(text: str, filler: str = "") -> str:
    return _ESCAPED.sub(filler, text) if _JOINER in text else text


def escape_tree(root: Element) -> None:
    for slot in slots(root):
        text = slot.text
        if "__" in text and not slot.is_code:
            slot.write(escape(text))


def without_markers(text: str) -> str:
    return MARKER.sub("", text) if "__" in text else text


def _as_word(entity_type: str) -> str:
    return re.sub(r"\W", "_", entity_type)
