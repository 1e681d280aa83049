"""What one line can be to a block of opening hours."""

from enum import IntEnum
from functools import cache, lru_cache

from scrapy_webstruct.languages import languages
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.hours.tokens import likeliest_languages, split, tokenize
from scrapy_webstruct.values.hours.week import UnsureError

_LONGEST_LINE = 160
_LONGEST_HEADING = 60
_SHORTEST_PART = 5  # of a compound
_JOINING = frozenset({"filler", "to", "also", "between"})
_RULING = frozenset({"day", "clock", "closed", "no_times", "all_day", "always", "pause", "lunch"})


class Part(IntEnum):
    NONE = 0
    JOINT = 1  # a dash, "from", or a heading such as "Office hours"
    DAYS = 2
    RULE = 3  # times or "closed", with or without their days


@lru_cache(maxsize=4096)
def part_of(line: str) -> Part:
    pieces = split(line) if len(line) <= _LONGEST_LINE else ["?"]
    if pieces == ["?"]:
        return Part.NONE
    return max(_part_in(pieces, language) for language in likeliest_languages(pieces))


def _part_in(pieces: list[str], language: str) -> Part:
    try:
        tokens = tokenize(pieces, language)
    except UnsureError:
        return Part.NONE
    kinds = [token.kind for token in tokens if token.kind != "filler"]
    if _JOINING.issuperset(kinds):
        return Part.JOINT
    first = next(kind for kind in kinds if kind not in _JOINING)
    if first not in _RULING and first != "but":
        return Part.NONE
    has_span = "clock to clock" in " ".join(kinds)
    if "dated" in kinds and (not has_span or kinds.index("dated") < kinds.index("to")):
        return Part.NONE  # "Monday 24 December", but not "Monday 9-5 in summer"
    if not {"unknown", "unsure", "dated", "aside"}.isdisjoint(kinds):
        # Prose may start with "We" or "So", and an address with "10-12".
        has_minutes = any(len(piece) > 2 for piece in pieces if piece[0].isdigit())
        is_timed = any(token.clock.half for token in tokens) or has_minutes or first == "day"
        is_led = "unknown" not in kinds[: kinds.index("clock") + 3] if has_span else False
        return Part.RULE if has_span and is_timed and (is_led or first == "day") else Part.NONE
    return Part.DAYS if _JOINING.issuperset(set(kinds) - {"day"}) else Part.RULE


def is_dated_heading(line: str) -> bool:
    """Whether a line says that the hours below it are of a season, a feast or some dates."""
    if len(line) > _LONGEST_HEADING or not (pieces := split(line)):
        return False
    if any(map(_is_dated_compound, pieces)):
        return True
    return any(_is_dated_in(pieces, language) for language in likeliest_languages(pieces))


def _is_dated_in(pieces: list[str], language: str) -> bool:
    words = [piece for piece in pieces if piece.isalpha()]
    kinds = [token.kind for token in tokenize(words, language)]
    # "12 Spring Street" has a word too many.
    return "dated" in kinds and kinds.count("unknown") <= kinds.count("filler")


def _is_dated_compound(word: str) -> bool:
    """Such as "Sommeröffnungszeiten"."""
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    return any(word[:cut] in _parts("dated") and word[cut:] in _parts("filler") for cut in cuts)


@cache
def _parts(kind: str) -> frozenset[str]:
    tables = [language["hours"] for language in languages().values()]
    return frozenset(fold(word) for table in tables for word in table[kind])
