"""Characters that look alike or not at all."""

import re
import unicodedata

# These two are written for use inside a regular expression's square brackets.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
DASHES = "\\-\u2010-\u2015\u2212\uff0d"

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_ACCENTS = re.compile("[\u0300-\u036f]")


def visible(text: str) -> str:
    """The text without zero-width characters, soft hyphens and direction marks."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def lower_evenly(text: str) -> str:
    """Lower case of the same length; the dotted capital I is the one letter that would grow."""
    return text.replace("İ", "I").lower()


def fold(text: str) -> str:
    """The text in lower case and without accents, for looking it up."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", visible(text)).casefold()
    plain = _ACCENTS.sub("", letters).replace("ł", "l").replace("ı", "i").replace("đ", "d")
    return plain.replace("ø", "o").replace("æ", "ae").replace("’", "'")
