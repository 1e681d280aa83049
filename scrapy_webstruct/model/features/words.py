"""Word templates: what the CRF knows of a word by itself.

Stored models refer to these by name, so a template or class never changes its meaning.
"""

import re
from functools import cache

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

_TIME = re.compile(r"\d\d?(?::\d\d\w{0,3}|[hu]\d\d|[hu]|[ap]m|hs|uhr)", re.IGNORECASE)
_POSTCODE = re.compile(r"\d{4,6}|\d{4}[A-Z]{2}|\d[A-Z]{2}|\d[A-Z]\d|(?:[A-Z]\d){3}")
_STREET_ENDINGS = """straße strasse str weg platz gasse allee damm ufer straat laan plein kade
gracht dijk singel dreef lei"""
_ROLE_ENDINGS = """leiter leiterin leitung führer führerin wart wartin arzt ärztin berater
beraterin meister meisterin sprecher beauftragter beauftragte angestellte anwalt
anwältin vorsitzender vorsitzende therapeut therapeutin leider medewerker assistente adviseur
coördinator"""
_ORG_ENDINGS = """verein verband schule praxis gemeinde zentrum gesellschaft kanzlei stiftung
vereniging praktijk school centrum bedrijf"""
# German and Dutch compounds are what their last part is.
_CLASS_OF_ENDING = {
    ending: BIT[name]
    for name, endings in {
        "street_ending": _STREET_ENDINGS,
        "role": _ROLE_ENDINGS,
        "org_word": _ORG_ENDINGS,
    }.items()
    for ending in endings.split()
}
_ENDINGS = {
    last: tuple(ending for ending in _CLASS_OF_ENDING if ending.endswith(last))
    for last in {ending[-3:] for ending in _CLASS_OF_ENDING}
}
_PLACES = BIT["state"] | BIT["town"] | BIT["town_part"] | BIT["country"]
_SIGNS = {"©": "copyright", "copyright": "copyright", "@": "at", ":": "colon", ",": "comma"}
_TELLING_CLASSES = [
    (name, BIT[name])
    for name in (
        "weekday", "fax_cue", "phone_cue", "mail_cue", "particle", "legal_form", "street_type",
        "street_ending", "po_box", "unit", "honorific", "role", "country", "state", "org_word",
        "department", "id_cue", "hours_word", "name", "job_word", "common", "town", "surname",
    )
]  # fmt: skip


WORD_COLUMNS = ("word", "shape", "kind", "prefix3", "prefix5", "suffix2", "suffix4")


def describe_word(text: str, lexicon: dict[str, int]) -> tuple[str | int, ...]:
    """The word's value in each of ``WORD_COLUMNS``, and then its classes."""
    text = text[:40]
    lower, size = text.lower(), len(text)
    classes = lexicon.get(lower, 0)
    if lower in _SIGNS:
        classes |= BIT[_SIGNS[lower]]
    if not text.isalpha():
        classes = _with_spelling(classes, text)
        shape = "".join(map(_shape_of_character, text[:8]))
        # Longer numbers show only their shape, so that no phone number enters the weights.
        return lower if size < 3 else shape, shape, _kind(text, classes), "", "", "", "", classes
    if size > 5 and lower[-3:] in _ENDINGS and lower.endswith(_ENDINGS[lower[-3:]], 3):
        classes |= _CLASS_OF_ENDING[next(filter(lower.endswith, _ENDINGS[lower[-3:]]))]
    case = "x" if text.islower() else "Xx" if text.istitle() else "xX"
    if case != "x" and text.isupper():
        case = "X"
    initial = "X" if text[0].isupper() else "x" if text[0].islower() else ""
    shape, kind, classes = _of_letters(classes, initial, case, size if size < 4 else 0)
    return (
        lower,
        shape,
        kind,
        lower[:3] if size > 4 else "",
        lower[:5] if size > 6 else "",
        lower[-2:] if size > 3 else "",
        lower[-4:] if size > 5 else "",
        classes,
    )


@cache
def _of_letters(classes: int, initial: str, case: str, small_size: int) -> tuple[str, str, int]:
    """A plain word's shape, kind and classes; few words differ in what these depend on."""
    classes = _with_case(classes, initial == "X", initial == "x", case == "X")
    telling = (f":{name}" for name, bit in _TELLING_CLASSES if classes & bit)
    kind = (initial or "x") + ("1" if small_size == 1 else next(telling, ""))
    return f"{case}{small_size or ''}", kind, classes


def _with_case(classes: int, starts_upper: bool, starts_lower: bool, is_upper: bool) -> int:
    if starts_upper:
        classes |= BIT["upper" if is_upper else "capital"]
        if classes & BIT["given_name"] and not classes & BIT["common"]:
            classes |= BIT["name"]
    elif starts_lower:
        classes |= BIT["lower"]
        # In lower case, "in" is no state and "bath" no town.
        if classes & BIT["common"]:
            classes &= ~_PLACES
    return classes


def _with_spelling(classes: int, text: str) -> int:
    """The classes of what is no plain word."""
    if not text[0].isdigit():
        classes = _with_case(classes, text[0].isupper(), text[0].islower(), text.isupper())
    else:
        classes |= BIT["time" if _TIME.fullmatch(text) else "number"]
        if len(text) == 4 and text.startswith(("19", "20")):
            classes |= BIT["year"]
    return classes | BIT["postcode"] if _POSTCODE.fullmatch(text) else classes


def _shape_of_character(c: str) -> str:
    return "9" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c


def _kind(text: str, classes: int) -> str:
    """One coarse class for what is no plain word, for use in pairs and triples."""
    if not text[0].isalnum():
        return "-" if text in "-–—" else text if text in ",.:()/&@+|©" else "sign"
    if classes & BIT["time"]:
        return "time"
    return "9" * min(len(text), 6) if text.isdigit() else "9x" if text[0].isdigit() else "x9"
