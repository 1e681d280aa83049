"""VAT and company-register numbers, checked by their check digits where they have any."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from scrapy_webstruct.languages import languages, words
from scrapy_webstruct.values.countries import USUAL_REGIONS
from scrapy_webstruct.values.phones.cues import is_cue_word
from scrapy_webstruct.values.phrases import any_of


class FoundId(NamedTuple):
    start: int
    end: int
    kind: str
    value: str


class _Register(NamedTuple):
    kind: str
    abbreviation: str  # a pattern; the language files have the names in words
    form: str  # without spaces and punctuation
    checker: str | None = None  # a module of python-stdnum
    checked_digits: int | None = None  # if the checker knows only the first ones


_REGISTERS = (
    _Register("siret", r"siret|siren|r\.?c\.?s", r"\d{14}", "fr.siret"),
    _Register("siren", r"siret|siren|r\.?c\.?s", r"\d{9}", "fr.siren"),
    _Register("kvk", r"k\.?v\.?k", r"\d{8}"),
    _Register("kbo", r"kbo|bce", r"[01]\d{9}", "be.vat"),
    _Register("krs", r"krs", r"0\d{9}"),
    _Register("regon", r"regon", r"\d{9}|\d{14}", "pl.regon"),
    _Register("rea", r"r\.?e\.?a", r"(?:[A-Z]{2})?\d{5,7}"),
    _Register("cnpj", r"cnpj", r"\d{14}", "br.cnpj"),
    _Register("cuit", r"c\.?u\.?i\.?t", r"\d{11}", "ar.cuit"),
    _Register("abn", r"a\.?b\.?n", r"\d{11}", "au.abn"),
    _Register("acn", r"a\.?c\.?n", r"\d{9}", "au.acn"),
    _Register("nzbn", r"nzbn", r"94\d{11}", "ean"),
    _Register("ein", r"(?-i:F?EIN)", r"\d{9}", "us.ein"),
    _Register("orgnr", "", r"\d{10}", "se.orgnr"),
    _Register("orgnr", "", r"\d{9}", "no.orgnr"),
    _Register("cvr", "", r"\d{8}", "dk.cvr"),
    _Register("y_tunnus", "", r"\d{8}", "fi.ytunnus"),
    _Register("ico", "", r"\d{8}", "cz.dic"),
    _Register("cui", r"(?-i:C\.?U\.?I)", r"\d{6,10}", "ro.cui"),
    _Register("adoszam", "", r"\d{8}[1-5]\d\d", "hu.anum", 8),
    _Register("cegjegyzekszam", "", r"[0-2]\d{9}"),
    _Register("vkn", "", r"\d{10}", "tr.vkn"),
    _Register("mersis", "", r"\d{16}"),
    _Register("charity_number", "", r"(?:SC|NIC)?\d{6,8}"),
    _Register("company_number", "", r"(?:[A-Z]{2})?\d{6,8}"),
)
# These carry their cue as a part of the number. A literal start makes each search quick.
_LETTERED = (
    ("handelsregister", re.compile(r"HR(?<!\wHR) ?([AB])(?:[ .:-]|Nr){0,5}(\d{2,6})\b( B\b)?")),
    ("vereinsregister", re.compile(r"VR(?<!\wVR)()(?:[ .:-]|Nr){0,5}(\d{3,6})\b( B\b)?")),
    ("firmenbuch", re.compile(r"FN(?<!\wFN)():? ?(\d{4,6}) ?([a-z])\b")),
)
_VAT_COUNTRIES = {
    "AT", "BE", "BG", "CH", "CY", "CZ", "DE", "DK", "EE", "EL", "ES", "FI", "FR", "GB", "HR", "HU",
    "IE", "IT", "LT", "LU", "LV", "MT", "NL", "PL", "PT", "RO", "SE", "SI", "SK",
}  # fmt: skip
_RUN = re.compile(r"[0-9](?:[ ./-]{0,2}+[0-9]){5,}+")
_LETTERS_BEFORE = re.compile(r"(?:\b[A-Z]{1,3}[ .:-]{0,3})?(?:\b[A-Z\d]{0,2}[A-Z][ .-]{0,3})?\Z")
_GROUP = re.compile(r"[ ./:–-]{0,3}([A-Z0-9]++)(?![a-zà-ÿ])")
_MORE_DIGITS = re.compile(r"[./-]?\d| \d{2,5}\b(?! \w)")
_WORD = re.compile(r"[^\W\d_]+")
_REACH = 70
_MAX_GAP = 45  # between a cue and its number: "RCS Clermont-Ferrand sous le numéro"


def find_ids(text: str, region: str | None = None) -> list[FoundId]:
    """The numbers in a text, in order. A VAT number gets its country's prefix."""
    found = [
        FoundId(*match.span(), kind, _lettered_value(match))
        for kind, pattern in _LETTERED
        for match in pattern.finditer(text)
        if kind != "vereinsregister" or _follows_register(text, match.start())
    ]
    floor = 0
    for run in _RUN.finditer(text):
        if run.start() >= floor:
            number = _id_at(text, max(floor, run.start() - _REACH), run.start(), region)
            found += [number] if number else []
            floor = number.end if number else run.end()
    return sorted(found)


def clean_vat(text: str, region: str | None = None) -> str | None:
    """A value that is said to be a VAT number, checked and with its country's prefix."""
    code = re.sub(r"[\W_]", "", text[:40].upper())
    return _vat(code, [region] if region else [])


def load_usual_checkers() -> None:
    """Import the likeliest countries' check digits now, so that the first pages need not."""
    for region in _VAT_COUNTRIES.intersection(USUAL_REGIONS):
        _vat_checker(region)


def _lettered_value(match: re.Match[str]) -> str:
    return f"{match[0][:2]}{match[1]} {match[2]}{match[3] or ''}"


def _follows_register(text: str, start: int) -> bool:
    before = text[max(0, start - 2 * _REACH) : start].lower()
    return any(word in before for word in words("register_words"))


def _id_at(text: str, floor: int, start: int, region: str | None) -> FoundId | None:
    if "+" in text[max(floor, start - 2) : start]:
        return None
    line_above = text.rfind("\n", floor, max(floor, text.rfind("\n", floor, start)))
    floor = max(floor, line_above + 1)
    before = text[floor:start]
    cues = [cue for cue in _cues().finditer(before) if _reaches(before[cue.end() :])]
    if not cues and not before[-4:].rstrip(" .-")[-1:].isupper():
        return None
    letters = _LETTERS_BEFORE.search(before, max(0, len(before) - 12))
    first = floor + letters.start() if letters else start
    if cues:
        first = min(start, max(first, floor + cues[-1].end()))
    codes = list(_codes(text, first, start))
    for cue in reversed(cues):
        word = cue[0].lower()
        for code_start, end, code in codes:
            if word in _vat_regions():
                regions = _vat_regions()[word]
                if vat := _vat(code, [region, *regions] if region else regions):
                    return FoundId(code_start, end, "vat", vat)
            elif kind := _register_kind(cue[0], code):
                return FoundId(code_start, end, kind, code)
    for code_start, end, code in codes:
        # Without a cue, "DE 302 555 012" is too easily something else.
        is_plain = cues or text[code_start + 2] != " " or text[start:end].isdigit()
        if is_plain and (vat := _vat(code, [])):
            return FoundId(code_start, end, "vat", vat)
    return None


def _reaches(gap: str) -> bool:
    return len(gap) <= _MAX_GAP and not any(map(is_cue_word, _WORD.findall(gap)))


def _codes(text: str, first: int, digits_start: int) -> Iterator[tuple[int, int, str]]:
    """Each way to read the groups of capitals and digits here as one code, longest first."""
    groups: list[re.Match[str]] = []
    while len(groups) < 10 and (group := _GROUP.match(text, first, first + 30)):
        groups.append(group)
        first = group.end()
    for index, group in enumerate(groups):
        if group.start(1) > digits_start:
            return
        for last in range(len(groups), index, -1):
            code = "".join(part[1] for part in groups[index:last])
            end = groups[last - 1].end()
            if 5 <= len(code) <= 16 and not _MORE_DIGITS.match(text, end):
                yield group.start(1), end, code


def _register_kind(cue: str, code: str) -> str | None:
    for register in _REGISTERS:
        is_meant = re.fullmatch(_cue_of(register), cue, re.I) and re.fullmatch(register.form, code)
        checked = code[: register.checked_digits]
        if is_meant and (not register.checker or _is_valid(register.checker, checked)):
            return register.kind
    return None


def _vat(code: str, regions: list[str]) -> str | None:
    if len(code) < 8 or not code.isascii():
        return None
    if swiss := re.fullmatch(r"(CHE\d{9})(?:MWST|TVA|IVA|VAT)?", code):
        return swiss[1] if _is_valid("ch.uid", swiss[1]) else None
    # Its prefix alone would be the "No" of "VAT No".
    if norwegian := re.fullmatch(r"(?:NO)?(\d{9})MVA", code):
        return f"NO{norwegian[1]}MVA" if _is_valid("no.orgnr", norwegian[1]) else None
    has_prefix = code[:2] in _VAT_COUNTRIES
    for country in [code[:2]] if has_prefix else regions:
        number = code[2:] if has_prefix else code
        country = "EL" if country == "GR" else country
        if country not in _VAT_COUNTRIES or country == "CH":
            continue
        checker = _vat_checker(country)
        if checker and checker.is_valid(number) and len(set(number[-7:])) > 1:
            return f"{country}{checker.compact(number)}"
    return None


@cache
def _vat_checker(country: str) -> Any:
    from stdnum.util import get_cc_module

    return get_cc_module("gr" if country == "EL" else country, "vat")


def _is_valid(checker: str, code: str) -> bool:
    return bool(import_module(f"stdnum.{checker}").is_valid(code))


@cache
def _vat_regions() -> dict[str, list[str]]:
    """The countries that each word for a VAT number points to."""
    regions: dict[str, list[str]] = {}
    for language in languages().values():
        for cue in language.get("vat_cues", ()):
            regions.setdefault(cue, []).extend(language["regions"])
    return regions


@cache
def _cue_of(register: _Register) -> str:
    tables = [language.get("registers", {}) for language in languages().values()]
    names = any_of(name for table in tables for name in table.get(register.kind, ()))
    return "|".join(filter(None, [names, register.abbreviation]))


@cache
def _cues() -> re.Pattern[str]:
    cues = "|".join(dict.fromkeys([*map(_cue_of, _REGISTERS), any_of(_vat_regions())]))
    return re.compile(rf"\b(?:{cues})(?![^\W\d])", re.IGNORECASE)
