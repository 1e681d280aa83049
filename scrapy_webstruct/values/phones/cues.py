"""What the words and symbols beside a number say that it is."""

import re
from functools import cache, lru_cache
from typing import Literal

from scrapy_webstruct.languages import words
from scrapy_webstruct.values.characters import fold

Cue = Literal["phone", "fax", "both", "other"]

_PHONE_SYMBOLS = "☎☏✆📞📱📲🕻🕽🕾🕿℡"
_FAX_SYMBOLS = "📠🖷🖨℻"
# From Devanagari to Thai, and Khmer: their vowel signs are no letters to a regular expression.
_WITH_VOWEL_SIGNS = "\u0900-\u0e4e\u1780-\u17d3"
_TOKEN = re.compile(rf"[{_PHONE_SYMBOLS}{_FAX_SYMBOLS}]|[{_WITH_VOWEL_SIGNS}]+|[^\W\d_]+|\d+")
_AFTER = re.compile(
    r" ?(?:[-–] ?)?(?:[(\[]([^\d()\[\]\n]{1,25})[)\]]|([^\W\d_]+(?:/[^\W\d_]+)?)\.?(?![\w:@]))"
)
_ITEM_END = re.compile(r" ?(?:[\n|•·,;]|\Z)")
_LINE_ENDS_IN_WORD = re.compile(r"[ +(\d][\d ().+-]{7,25}([^\W\d_]+)\.? ?(?:[\n|•·,;]|\Z)")
_LETTERS_AT_END = re.compile(
    r"(?:^ ?|[|•·,;(] ?)[a-zA-Z](?: ?[/&+] ?[a-zA-Z])?\W*$|\b[a-zA-Z] ?:\W*$| [TF]\.? $"
)
_NUMBER_BELOW = re.compile(r"\n[+(\d][\d ()./-]{6}")
_MAX_STACKED_LABEL = 15
_REACH = 50
_MAX_LABEL_LINE = 32
# How many unknown words may stand between a cue and its number.
_WORDS_BETWEEN = {"phone": 3, "fax": 2, "other": 1}


def cue_before(text: str, floor: int, start: int) -> Cue | None:
    """The cue in ``text[floor:start]``: on the number's line, or alone on the line above."""
    above, _, label = text[max(floor, start - _REACH) : start].rpartition("\n")
    if above and not _TOKEN.search(label):
        _, line_break, label = above.rpartition("\n")
        is_whole_line = line_break or start - floor <= _REACH or label.rstrip().endswith(":")
        if not is_whole_line or (len(label) > _MAX_LABEL_LINE and not label.endswith(":")):
            return None
    return _cue_of_label(label)


def stacked_cues(text: str, floor: int, start: int, end: int) -> list[Cue]:
    """A column of labels beside a column of numbers comes as all labels, then all numbers."""
    if text[start - 1 : start] != "\n" or not _NUMBER_BELOW.match(text, end):
        return []
    lines = text[max(floor, start - _REACH) : start - 1].split("\n")[-4:]
    cues = [_cue_of_label(line) for line in lines if len(line) <= _MAX_STACKED_LABEL]
    stacked: list[Cue] = [cue for cue in cues if cue in ("phone", "fax")]
    return stacked if len(set(stacked)) > 1 else []


def cue_after(text: str, end: int, has_cue_before: bool) -> tuple[Cue | None, int]:
    """The cue that follows a number, and where it ends."""
    after = _AFTER.match(text, end)
    if not after:
        return None, end
    bracketed, bare = after.groups()
    cue = _cue_of_label(bracketed or bare)
    if cue in (None, "other"):
        return None, end
    if not bracketed and (has_cue_before or not _ITEM_END.match(text, after.end())):
        # It labels the next number, unless that too has its label behind it.
        following = None if has_cue_before else _LINE_ENDS_IN_WORD.match(text, after.end())
        if not following or _cue_of_label(following[1]) in (None, "other"):
            return None, end
    return cue, after.end()


def is_cue_word(word: str) -> bool:
    return len(word) > 1 and _cue_of_label(word) in ("phone", "fax")


def only_joins(between: str) -> bool:
    """Whether the text between two numbers is no more than a comma, a slash or "or"."""
    if len(between) > 8 or "\n" in between:
        return False
    return all(_kinds().get(fold(word)) == "filler" for word in _TOKEN.findall(between))


@lru_cache(maxsize=4096)
def _cue_of_label(label: str) -> Cue | None:
    written = _TOKEN.findall(label)[-7:]
    tokens = [token if token in _PHONE_SYMBOLS + _FAX_SYMBOLS else fold(token) for token in written]
    kinds = _kinds()
    found: list[str] = []
    unknown = 0
    end = len(tokens)
    while end:
        size, kind = 1, None
        for length in range(min(3, end), 0, -1):
            if kind := kinds.get(" ".join(tokens[end - length : end])):
                size = length
                break
        end -= size
        word = written[end]
        if kind in ("phone letter", "fax letter"):
            kind = kind.split()[0] if not unknown and _LETTERS_AT_END.search(label) else None
        elif kind == "other" and size == 1 and len(word) < 4 and word.islower():
            kind = None  # "ein" and "big" are words; "EIN" and "BIG" are registers
        if kind == "filler":
            continue
        if kind and unknown <= _WORDS_BETWEEN[kind]:
            found.append(kind)
        elif found or word.isdigit():
            break
        else:
            unknown += 1
    if "fax" in found:
        # In "Tel.: Fax: 123" the first label has lost its number.
        return "both" if "phone" in found and label.count(":") < 2 else "fax"
    return "phone" if "phone" in found else "other" if found else None


@cache
def _kinds() -> dict[str, str]:
    lists = {
        "number_words": "filler",
        "phone_letters": "phone letter",
        "fax_letters": "fax letter",
        "not_phone_cues": "other",
        "phone_cues": "phone",
        "fax_cues": "fax",
    }
    kinds = {fold(word): kind for key, kind in lists.items() for word in words(key)}
    return kinds | dict.fromkeys(_PHONE_SYMBOLS, "phone") | dict.fromkeys(_FAX_SYMBOLS, "fax")
