"""Split a person's name. nameparser does that, once we have told it which name comes first."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.languages import languages, words
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.countries import region_of_host

if TYPE_CHECKING:
    from nameparser import Parser

_LONGEST_NAME = 200
_FAMILY_FIRST = "HU"
_GIVEN, _FAMILY = BIT["given_name"], BIT["surname"]
# nameparser's packs for two family names, and for Dutch particles.
_PACKS = {"BR": "pt_br", "PT": "pt_pt", "AR": "es_ar", "NL": "nl", "BE": "nl"}
_TWO_WORDS = re.compile(r"([^\W\d_]{3,40}) ([^\W\d_]{4,40})")
_INITIAL = re.compile(r"(?:[^\W\d_]\.-?)+|[A-Z]")


class PersonName(NamedTuple):
    """In the order of a vCard's ``N``."""

    family: str
    given: str = ""
    middle: str = ""
    title: str = ""
    suffix: str = ""

    @property
    def first_names(self) -> str:
        """For a form without a field for middle names."""
        spelt_out = [word for word in self.middle.split() if not _INITIAL.fullmatch(word)]
        return " ".join([self.given, *spelt_out]).strip()


def name_of(contact: Contact) -> PersonName:
    return split_name(contact.person or "", contact.country or region_of_host(contact.site or ""))


@lru_cache(maxsize=4096)
def split_name(text: str, country: str | None = None) -> PersonName:
    plain = _TWO_WORDS.fullmatch(text)
    is_usual = text.istitle() and country != _FAMILY_FIRST
    # Most names are a known given name and one more word, and the parser is slow for long lists.
    if (
        plain
        and is_usual
        and _kinds(plain[1]) & _GIVEN
        and plain[1].lower() not in words("honorifics")
    ):
        return PersonName(family=plain[2], given=plain[1])
    pack = _PACKS.get(country or "", "es" if country in _spanish_regions() else "")
    parsed = _parser(pack).parse(text[:_LONGEST_NAME])
    name = PersonName(parsed.family, parsed.given, parsed.middle, parsed.title, parsed.suffix)
    parts = f"{name.given} {name.middle} {name.family}".split()
    capitals = [part for part in parts if _is_in_capitals(part)]
    if capitals and any(part.istitle() and not _INITIAL.fullmatch(part) for part in parts):
        # Capitals mark the family name, wherever it stands: "DUPONT Jean".
        in_family = [part in capitals or part.lower() in words("name_particles") for part in parts]
        if not all(in_family):
            family = [part for part, is_in in zip(parts, in_family, strict=True) if is_in]
            return _regrouped(name, family, [part for part in parts if part not in family])
    is_reordered = "," in text and text.find(name.family) < text.find(name.given)
    if len(parts) > 1 and not is_reordered and _has_family_first(parts, country):
        size = 2 if len(parts) > 2 and not _kinds(parts[1]) & _GIVEN else 1
        return _regrouped(name, parts[:size], parts[size:])
    return name


def _is_in_capitals(part: str) -> bool:
    """Two letters may be initials: "JP Smith"."""
    return part.isupper() and len(part) > 2 and "." not in part


def _regrouped(name: PersonName, family: list[str], given: list[str]) -> PersonName:
    in_case = (part.title() if part.isupper() and "." not in part else part for part in family)
    return name._replace(family=" ".join(in_case), given=given[0], middle=" ".join(given[1:]))


def _has_family_first(parts: list[str], country: str | None) -> bool:
    first, last = _kinds(parts[0]), _kinds(parts[-1])
    if country == _FAMILY_FIRST:
        # Hungarian sites turn their names round on their pages in other languages.
        return not first & _GIVEN or bool(last & _GIVEN)
    return country is None and len(parts) == 2 and (first, last) == (_FAMILY, _GIVEN)


def _kinds(word: str) -> int:
    """Whether the model knows it as a given name, a family name or both."""
    lexicon = load_model().lexicon
    return (lexicon.get(word.lower(), 0) | lexicon.get(fold(word), 0)) & (_GIVEN | _FAMILY)


@cache
def _spanish_regions() -> frozenset[str]:
    return frozenset(languages()["es"]["regions"]) - {"US"}


@cache
def _parser(pack: str) -> "Parser":
    # It takes a tenth of a second to import, which a crawl without such an output can save.
    from nameparser import Parser, locales, parser_for

    return parser_for(locales.get(pack)) if pack else Parser()
