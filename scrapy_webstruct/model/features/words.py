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

_MINUTES = r":\d\d\w{0,3}"
_POSTCODE = re.compile(r"\d{4,6}|\d{4}[A-Z]{2}|\d[A-Z]{2}|\d[A-Z]\d|(?:[A-Z]\d){3}")
# A compound is what its last part is. Of endings that fit alike, the earlier list's counts.
_CLASS_OF_ENDINGS = {
    "street_endings": "street_ending",
    "role_endings": "role",
    "org_endings": "org_word",
}
_SHORTEST_STEM = 3
_PLACES = BIT["state"] | BIT["town"] | BIT["town_part"] | BIT["country"]
_SIGNS = {"©": "copyright", "@": "at", ":": "colon", ",": "comma"}
_TELLING_CLASSES = [
    (name, BIT[name])
    for name in (
        "weekday", "fax_cue", "phone_cue", "mail_cue", "particle", "legal_form", "street_type",
        "street_ending", "po_box", "unit", "honorific", "role", "country", "state", "org_word",
        "department", "id_cue", "hours_word", "name", "job_word", "common", "town", "surname",
    )
]  # fmt: skip


WORD_COLUMNS = ("word", "shape", "kind", "prefix3", "prefix5", "suffix2", "suffix4")


class Spelling:
    """The classes that follow from a word's letters, by a model's ``word_features``."""

    def __init__(self, words: dict[str, list[str]]) -> None:
        self.signs = {sign: BIT[name] for sign, name in _SIGNS.items()}
        self.signs |= dict.fromkeys(words["copyright_words"], BIT["copyright"])
        # An ending of one letter may have minutes after it, as in 9h30.
        times = [re.escape(e) + r"(?:\d\d)?" * (len(e) == 1) for e in words["time_endings"]]
        self.time = re.compile(rf"\d\d?(?:{'|'.join([_MINUTES, *times])})", re.IGNORECASE)
        self._class_of_ending: dict[str, int] = {}
        for key, name in _CLASS_OF_ENDINGS.items():
            for ending in words[key]:
                self._class_of_ending.setdefault(ending, BIT[name])
        self._by_last_letter: dict[str, tuple[str, ...]] = {}
        for ending in self._class_of_ending:
            self._by_last_letter[ending[-1]] = (*self._by_last_letter.get(ending[-1], ()), ending)

    def class_of_compound(self, word: str) -> int:
        endings = self._by_last_letter.get(word[-1], ())
        if not word.endswith(endings, _SHORTEST_STEM):
            return 0
        return self._class_of_ending[next(filter(word.endswith, endings))]


def describe_word(text: str, lexicon: dict[str, int], spelling: Spelling) -> tuple[str | int, ...]:
    """The word's value in each of ``WORD_COLUMNS``, and then its classes."""
    text = text[:40]
    lower, size = text.lower(), len(text)
    classes = lexicon.get(lower, 0) | spelling.signs.get(lower, 0)
    if not text.isalpha():
        classes = _with_spelling(classes, text, spelling)
        shape = "".join(map(_shape_of_character, text[:8]))
        # Longer numbers show only their shape, so that no phone number enters the weights.
        return lower if size < 3 else shape, shape, _kind(text, classes), "", "", "", "", classes
    if size > 5:
        classes |= spelling.class_of_compound(lower)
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


def _with_spelling(classes: int, text: str, spelling: Spelling) -> int:
    """The classes of what is no plain word."""
    if not text[0].isdigit():
        classes = _with_case(classes, text[0].isupper(), text[0].islower(), text.isupper())
    else:
        classes |= BIT["time" if spelling.time.fullmatch(text) else "number"]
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
