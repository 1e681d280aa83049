"""Word templates: what the CRF knows of a word by itself.

Stored models refer to these by name, so a template or class never changes its meaning.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

# The classes that a model's lexicon gives, then those that follow from spelling.
LISTED_CLASSES = (
    "given_name", "surname", "town", "town_part", "state", "country", "street_name", "street_type",
    "unit", "po_box", "honorific", "role", "job_word", "department", "legal_form", "org_word",
    "weekday", "month", "hours_word", "phone_cue", "fax_cue", "mail_cue", "address_cue", "id_cue",
    "particle", "common", "proper",
)  # fmt: skip
SPELLED_CLASSES = (
    "capital", "upper", "lower", "number", "postcode", "time", "year", "copyright", "at", "colon",
    "comma", "street_ending", "name",
)  # fmt: skip
WORD_CLASSES = LISTED_CLASSES + SPELLED_CLASSES
BIT = {name: 1 << position for position, name in enumerate(WORD_CLASSES)}
# The bits above the classes hold the number of the word's cluster.
CLUSTER_SHIFT = 48

_TIME = re.compile(r"\d\d?(?::\d\d\w{0,3}|[hu]\d\d|[hu]|[ap]m|hs|uhr)", re.IGNORECASE)
_POSTCODE = re.compile(r"\d{4,6}|\d{4}[A-Z]{2}|\d[A-Z]{2}|\d[A-Z]\d|(?:[A-Z]\d){3}")
_STREET_ENDING = re.compile(
    r".{3}(?:stra(?:ß|ss)e|str|weg|platz|gasse|allee|damm|ufer|straat|laan|plein|kade|gracht|dijk"
    r"|singel|dreef|lei)$"
)
_SIGNS = {"©": "copyright", "copyright": "copyright", "@": "at", ":": "colon", ",": "comma"}
_TELLING_CLASSES = [
    (name, BIT[name])
    for name in (
        "weekday", "fax_cue", "phone_cue", "mail_cue", "particle", "legal_form", "street_type",
        "street_ending", "po_box", "unit", "honorific", "role", "country", "state", "org_word",
        "department", "id_cue", "hours_word", "name", "job_word", "common", "town", "surname",
    )
]  # fmt: skip


class Word(NamedTuple):
    text: str
    lower: str
    classes: int


def describe_word(text: str, lexicon: dict[str, int]) -> Word:
    text = text[:40]
    lower = text.lower()
    classes = lexicon.get(lower, 0)
    if text[0].isupper():
        classes |= BIT["upper" if text.isupper() else "capital"]
        if classes & BIT["given_name"] and not classes & BIT["common"]:
            classes |= BIT["name"]
    elif text[0].islower():
        classes |= BIT["lower"]
        # In lower case, "in" is no state and "bath" no town.
        if classes & BIT["common"]:
            classes &= ~(BIT["state"] | BIT["town"] | BIT["town_part"] | BIT["country"])
    elif text[0].isdigit():
        classes |= BIT["time" if _TIME.fullmatch(text) else "number"]
        if len(text) == 4 and text.startswith(("19", "20")):
            classes |= BIT["year"]
    if text.isalpha():
        if len(text) > 5 and _STREET_ENDING.search(lower):
            classes |= BIT["street_ending"]
    elif _POSTCODE.fullmatch(text):
        classes |= BIT["postcode"]
    if lower in _SIGNS:
        classes |= BIT[_SIGNS[lower]]
    return Word(text, lower, classes)


def identity(word: Word) -> str:
    """Longer numbers show only their shape, so that no phone number enters the weights."""
    return word.lower if len(word.text) < 3 or word.text.isalpha() else shape(word)


def shape(word: Word) -> str:
    text = word.text
    if text.isalpha():
        size = str(len(text)) if len(text) < 4 else ""
        case = "x" if text.islower() else "X" if text.isupper() else "Xx" if text.istitle() else "xX"
        return case + size
    return "".join(
        "9" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in text[:8]
    )


def kind(word: Word) -> str:
    """One coarse class for each word, for use in pairs and triples."""
    text, classes = word.text, word.classes
    if not text[0].isalnum():
        return "-" if text in "-–—" else text if text in ",.:()/&@+|©" else "sign"
    if classes & BIT["time"]:
        return "time"
    if text.isdigit():
        return "9" * min(len(text), 6)
    if not text.isalpha():
        return "9x" if text[0].isdigit() else "x9"
    case = "X" if text[0].isupper() else "x"
    if len(text) == 1:
        return case + "1"
    for name, bit in _TELLING_CLASSES:
        if classes & bit:
            return f"{case}:{name}"
    return case


def _affix(start: int | None, end: int | None) -> Callable[[Word], str]:
    size = abs(start or end or 0)
    return lambda word: (
        word.lower[start:end] if len(word.text) > size + 1 and word.text.isalpha() else ""
    )


WORD_COLUMNS: dict[str, Callable[[Word], str]] = {
    "word": identity,
    "shape": shape,
    "kind": kind,
    "prefix3": _affix(None, 3),
    "prefix5": _affix(None, 5),
    "suffix2": _affix(-2, None),
    "suffix4": _affix(-4, None),
    "cluster": lambda word: str(word.classes >> CLUSTER_SHIFT),
}
