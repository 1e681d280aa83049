"""Candidates for phone numbers in a page's text, found without knowing the country."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from scrapy_webstruct.languages import words
from scrapy_webstruct.values.characters import DASHES, INVISIBLE, visible
from scrapy_webstruct.values.phones.cues import (
    Cue,
    cue_after,
    cue_before,
    is_cue_word,
    only_joins,
    stacked_cues,
)
from scrapy_webstruct.values.phones.splitting import split_run

_NEXT_DIGIT = (
    rf"(?:[ \t\xa0\u2009\u202f./(){DASHES}{INVISIBLE}]{{0,6}}+|[·•]|(?<=0) ?[xX]{{2}} ?)\d"
)
_RUN = re.compile(
    rf"\d(?:(?:{_NEXT_DIGIT}){{4,}}+|(?:{_NEXT_DIGIT}){{2,3}}+(?=\)?[-. ]\d?[A-Z]{{2}}))"
)
_OPENING = re.compile(rf"(?:\( ?)?(?:[+＋]{{1,2}}[ {INVISIBLE}]{{0,2}}\(?|\( ?)\Z")
_VANITY = re.compile(
    r"""(?: (?:1[-. ]?\(?)?8(?:00|33|44|55|66|77|88)(?:\)[ ]?|[-.])(?:[A-Z\d][-.]?){6,10}[A-Z\d]
          | (?:1[-. ]?\(?)?[2-9]\d\d(?:\)[ ]?|[-. ])\d{3}[-.][A-Z\d]{4}
          | (?P<loose>(?:1[-. ]?[38]00|0800|0508)[- ](?:[A-Z\d][-.]?){5,9}[A-Z\d])
        )(?![a-zA-Z\d])""",
    re.VERBOSE,
)
_DAY, _MONTH, _YEAR = r"(?:[0-2]?\d|3[01])", r"(?:0?\d|1[0-2])", r"(?:1[89]|20)\d\d"
_DATE = (
    rf"{_DAY}(?:\.[ ]?{_DAY}\.[ ]?|/{_DAY}/|-{_DAY}-){_YEAR}|{_YEAR}[./-]{_MONTH}[./-]{_DAY}"
    rf"|{_DAY}\.{_MONTH}\.\d\d|{_DAY}/{_DAY}/\d\d|{_DAY}-{_MONTH}-\d\d(?!-)"
)
_DATE_PART = rf"(?:{_DATE}|{_MONTH}[./]{_YEAR}|{_YEAR}|{_DAY}[./][0-5]?\d\.?)"
_FULL_DATE = re.compile(
    rf"(?:{_DAY}(?:[./](?:{_MONTH}\.?)?)? ?[-/] ?)?(?:{_DATE})(?:$| |\.?-\d\d?[./])"
    rf"|{_MONTH}[./]{_YEAR} ?- ?{_MONTH}[./]{_YEAR}$"
)
# Shapes that are a phone number only if a cue says so.
_OTHER_SHAPE = re.compile(
    rf"""(?:{_DAY}\.?[ ]?-[ ]?)?{_DATE_PART}(?:(?:[ ]?[-/][ ]?|[ ]){_DATE_PART}){{1,5}}
      | {_YEAR}[ ]?[-/][ ]?\d\d | {_YEAR}(?:0\d|1[0-2])[0-3]\d(?:-?\d{{4,6}})?
      | [1-9]\d{{0,3}}/{_YEAR} | {_YEAR}/\d{{3,4}}   # laws
      | \d{{4,5}}-\d{{3}}                         # postcodes of Portugal and Brazil
      | [1-9]\d?(?:\.\d{{3}})+ | [1-9]\d?(?:[ ]\d{{3}})*[ ]000 | \d{{3}}[. ]000[. ]000     # amounts
      | [1-9]\d*\.\d+ | 0\.\d+                    # decimals
      | (?:(?:1\d\d|2[0-5]\d|[1-9]?\d)\.){{3}}(?:1\d\d|2[0-5]\d|[1-9]?\d)  # IP addresses
      | \d\d?(?:[ ]\d)(?:[ ]\d\d?)+ | [1-9]\d(?:[ ][1-9]\d){{5,}}          # page numbers
      | 97[89][-\d]{{10,14}}                      # ISBN
    """,
    re.VERBOSE,
)
_BRAZILIAN_ID = re.compile(r"\d{2,3}\.\d{3}\.\d{3}(?:/\d{4})?(?:-\d\d)?")
_HOUSE_AND_POSTCODE = re.compile(
    r"[1-9]\d{0,3}(?: ?[-/] ?\d{1,4})?(?: | ?- ?)(?:\d{4,5}|\d\d-\d{3}|\d{4,5}-\d{3})"
)
_ZIP_PLUS_FOUR = re.compile(r"\d{5}-\d{4}")
_CAPITALISED_BEFORE = re.compile(r"\b[A-Z][A-Za-z.]+,? \Z")
_CLEARLY_A_PHONE = re.compile(r"\(?\+|\(\d{2,5}\) ?\d|(?:1[-.])?\d{3}[-.]\d{3}[-.]\d{4}$")
_LINK_EXTENSION = re.compile(r"(?:;ext=|,{1,3})(\d{1,6})(?=[\"';])", re.IGNORECASE)
_IBAN_START = re.compile(r"\b[A-Z]{2} ?\d\d ?(?:[A-Z]{4} ?)?\Z")
_VAT_PREFIX = re.compile(r"\b(?:ATU|BE|CHE|DE|ES|FR|GB|IT|LU|NL|PL|PT)[ -]?\Z")
_INSIDE_CODE = re.compile(r"(?:[_=#%&?@\\§]|\w/|[€$£¥₹] ?|\d[,:]|[^\W\d]-)\Z")
_CODE_GOES_ON = re.compile(r"[_=@%°]|[,:]\d\d?(?!\d)| ?[€$£%]|\.[a-z]{2,4}\b|,-|[-/][a-z]+[-./_]")
_WORD_BEFORE = re.compile(r"[^\W\d_]+\Z")
_WORD_AFTER = re.compile(r" ?([^\W\d_]+)")
_STRAY_END = re.compile(r" [-/(]? ?\d\d?$")
_ACCOUNT = re.compile(r"\d{4} \d{4} \d{4} \d{4}")
_DASH = re.compile(f"[{DASHES}]")


class FoundNumber(NamedTuple):
    start: int
    end: int
    cue: Cue | None


def find_numbers(text: str) -> list[FoundNumber]:
    """What may be phone numbers, in order. An extension is left outside the range."""
    found: list[FoundNumber] = []
    stacked: list[Cue] = []
    floor = 0
    for start, end, needs_cue in _candidates(text):
        start = _with_opening(text, start, end)
        stacked = stacked if text[floor : floor + 1] == "\n" and start == floor + 1 else []
        stacked = stacked or stacked_cues(text, floor, start, end)
        cue = stacked.pop(0) if stacked else cue_before(text, floor, start)
        extension = _extension().match(text, end)
        label_start = extension.end() if extension else end
        later_cue, label_end = cue_after(text, label_start, cue is not None)
        cue = later_cue or cue
        is_short = needs_cue and end - start < 7
        if not cue and not is_short and found and only_joins(text[floor : min(start, floor + 9)]):
            cue = found[-1].cue
        elif needs_cue and not (later_cue or _follows_cue_word(text, start)):
            continue
        number = text[start:end]
        if not number.isascii():
            number = _DASH.sub("-", visible(number))
        if cue == "other" and _CLEARLY_A_PHONE.match(number):
            cue = None
        if cue in (None, "other"):
            if needs_cue or _is_something_else(text, start, end, number, bool(extension)):
                continue
            before = text[max(0, start - 12) : start]
            if _IBAN_START.search(before) or (
                number[0] not in "0+(" and _VAT_PREFIX.search(before)
            ):
                cue = cue if _CLEARLY_A_PHONE.match(number) else "other"
        elif _FULL_DATE.match(number) or _is_time_or_price(text, end, number):
            continue
        found.append(FoundNumber(start, end, cue))
        floor = label_end
    return found


def _candidates(text: str) -> Iterator[tuple[int, int, bool]]:
    """Ranges from first digit to last, and whether each is too doubtful to stand without a cue."""
    done = 0
    for run in _RUN.finditer(text):
        start, end = run.span()
        if start < done or (end - start > 18 and _ACCOUNT.search(text, start, end)):
            continue
        if text[start - 1 : start].isalpha():
            start = _after_glued_digits(text, start, end)
        run_text = text[start:end]
        is_simple = len(run_text) < 9 or run_text.isdigit() or _is_other_shape(run_text)
        for first, last in [(start, end)] if is_simple else split_run(text, start, end):
            vanity = _VANITY.match(text, first) if last == end else None
            if vanity and vanity.end() > last:
                done = vanity.end()
                yield first, done, bool(vanity["loose"]) and " " in vanity[0]
                continue
            # In "555 0123 9am" and "555 0123 8:30" the last digits belong to what follows.
            is_glued = text[last : last + 1].isalpha() or text[last : last + 1] == ":"
            stray = _STRAY_END.search(text, max(first, last - 5), last) if is_glued else None
            if stray and not _extension().match(text, last):
                last = stray.start()
            digits = sum(map(str.isdigit, text[first:last])) if last - first < 60 else 0
            if 5 <= digits <= 17:
                yield first, last, digits < 7 or (digits == 7 and last - first == 7)


def _is_other_shape(run: str) -> bool:
    return len(run) > 14 and bool(_OTHER_SHAPE.fullmatch(_DASH.sub("-", run[:500])))


def _follows_cue_word(text: str, start: int) -> bool:
    word = _WORD_BEFORE.search(text[max(0, start - 20) : start].rstrip(" .:\n"))
    return bool(word and is_cue_word(word[0]))


def _after_glued_digits(text: str, start: int, end: int) -> int:
    """Skip digits that end a code, as in "6X4 450 555-0116"; all of them for an IBAN."""
    word = _WORD_BEFORE.search(text[max(0, start - 15) : start])
    if not word or not word[0].isascii() or len(word[0]) > 3 or is_cue_word(word[0]):
        return start
    space = text.find(" ", start, min(end, start + 3))
    is_iban = len(word[0]) == 2 and space == start + 2 and end - space > 14
    return end if space < 0 or is_iban or not text[space + 1].isdigit() else space + 1


def _with_opening(text: str, start: int, end: int) -> int:
    opening = _OPENING.search(text, max(0, start - 5), start)
    if not opening:
        return start
    is_unclosed = opening[0][0] == "(" and text.count(")", start, end) <= text.count(
        "(", opening.start() + 1, end
    )
    return start - len(opening[0].lstrip("( ")) if is_unclosed else opening.start()


def _is_something_else(text: str, start: int, end: int, number: str, has_extension: bool) -> bool:
    if number[0] in "+＋":
        return _is_time_or_price(text, end, number) or bool(
            re.fullmatch(r".\d{1,3}\.\d{4,7}", number)
        )
    before = text[max(0, start - 20) : start]
    is_clear = _CLEARLY_A_PHONE.match(number)
    if (_INSIDE_CODE.search(before[-2:]) and not is_clear) or _CODE_GOES_ON.match(text, end):
        return True
    if _FULL_DATE.match(number) or _OTHER_SHAPE.fullmatch(number):
        return True
    if _BRAZILIAN_ID.fullmatch(number) and len(number) != len("952.384.716"):
        return True
    if _ZIP_PLUS_FOUR.fullmatch(number) and _CAPITALISED_BEFORE.search(before):
        return True
    if sum(map(str.isdigit, number)) > 13 and not number.startswith(("00", "(", "011")):
        return True
    after = None if has_extension else _WORD_AFTER.match(text, end, end + 30)
    if not after:
        return False
    word = after[1]
    if word.lower() in words("units") or (after[0] == word and len(word) < 3 and word.isascii()):
        return True
    return (
        word[0].isupper() and bool(_HOUSE_AND_POSTCODE.fullmatch(number)) and not is_cue_word(word)
    )


def _is_time_or_price(text: str, end: int, number: str) -> bool:
    is_time = re.fullmatch(r"[012]?\d\.[0-5]\d ?- ?[012]?\d(?:\.[0-5]\d)?", number)
    return bool(is_time) or text[end : end + 2].lstrip()[:1] in ("€", "%")


def extension_after(text: str, end: int) -> str | None:
    """The digits of the extension that follows a number, as in " ext. 12" or a link's ";ext=12"."""
    match = _extension().match(text, end) or _LINK_EXTENSION.match(text, end)
    return match[1] if match else None


@cache
def _extension() -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(words("extension_words"))))
    return re.compile(rf"[ ,:]{{0,2}}\(?(?:{names}|#)[.:]{{0,2}} ?(\d{{1,6}})\b\)?(?![-.]\d)", re.I)
