"""The parts of an address that is written as one text."""

import re

from scrapy_webstruct import languages
from scrapy_webstruct.values.countries import country_code, is_postcode
from scrapy_webstruct.values.states import countries_of_state

_MAX_LENGTH = 300
_SEPARATOR = re.compile(r"\s*[,\n|·•]\s*| [-–] ")


def split_address(text: str) -> dict[str, str] | None:
    """STREET, CITY, STATE, ZIPCODE and COUNTRY; None without a postcode to go by."""
    if len(text) > _MAX_LENGTH:
        return None
    cuts = list(_SEPARATOR.finditer(text))
    pieces = _SEPARATOR.split(text)
    if len(pieces) == 2 and (turned := _town_first(*pieces)):
        return turned
    parts: dict[str, str] = {}
    if len(pieces) > 2 and country_code(pieces[-1]) and not _is_state_code(pieces[-1]):
        parts["COUNTRY"] = pieces.pop()
    for index in range(len(pieces) - 1, max(0, len(pieces) - 4), -1):
        if found := postcode_and_rest(pieces[index]):
            break
    else:
        return None
    parts["ZIPCODE"], beside = found
    after = [piece for piece in pieces[index + 1 :] if piece]
    if beside and not (index > 1 and _is_state(beside, pieces[index - 1])):
        places = [beside, *after]
    elif after and not beside:
        places = after
    else:
        places = [beside] if beside else []
        while index > 1 and (
            not places or (len(places) == 1 and _is_state(places[0], pieces[index - 1]))
        ):
            index -= 1
            places.insert(0, pieces[index])
    if not places:
        return None
    city, _, last_word = places[0].rpartition(" ")
    if len(places) == 1 and city and _is_state_code(last_word):
        places = [city, last_word]
    parts |= dict(zip(("CITY", "STATE"), places, strict=False))
    street = text[: cuts[index - 1].start()].strip()
    # In "Tower B, 1200 Elm Row" the number is the house's.
    if parts["ZIPCODE"].isdigit() and len(parts) == 2 and not any(map(str.isdigit, street)):
        return None
    return {"STREET": street, **parts}


def _town_first(first: str, street: str) -> dict[str, str] | None:
    """As Hungary and Poland write it: "5130 Jászapáti, Fő utca 3"."""
    postcode, _, town = first.partition(" ")
    is_street = street[:1].isalpha() and re.search(r" \d{1,3}(?!\d)", street)
    if is_postcode(postcode) and town.isalpha() and is_street and not postcode_and_rest(street):
        return {"STREET": street, "CITY": town, "ZIPCODE": postcode}
    return None


def postcode_and_rest(piece: str) -> tuple[str, str] | None:
    """The postcode at either end of a piece, and the rest."""
    words = piece.split()
    for size in (2, 1):
        for code, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            # "MN 55802" and "DE 19801" are a state and a postcode, not a postcode with a prefix.
            is_prefixed = len(code) == 2 and _is_state_code(code[0])
            if not is_prefixed and is_postcode(" ".join(code)) and not _is_unit(words, code):
                return " ".join(code), " ".join(rest)
    return None


def _is_unit(words: list[str], code: list[str]) -> bool:
    """Whether the number is that of "Suite 1200" or "PO Box 27160", not of "Geelong VIC 3220"."""
    if len(words) < 2 or code != words[-1:] or not code[0].isdigit():
        return False
    is_box = words[-2].lower() in languages.words("not_phone_cues")
    return is_box or (len(code[0]) == 4 and not countries_of_state(words[-2]))


def _is_state_code(word: str) -> bool:
    return (
        word.isupper()
        and len(word) <= 5
        and word.replace(".", "").strip("()").isalpha()
        and bool(countries_of_state(word))
    )


def _is_state(name: str, piece_before: str) -> bool:
    """A state follows a town; "New York" after a street is the town."""
    return bool(countries_of_state(name)) and not any(map(str.isdigit, piece_before))
