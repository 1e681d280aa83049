"""Compile the word classes. Only lists whose terms allow it are used; NOTICE credits them."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from scrapy_webstruct.languages import languages, words
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.values import states
from training.invention import unaccented
from training.packaged import PACKAGED_LISTS
from training.sources import LANGUAGES, pool, word_list

_WORD = re.compile(r"[^\W\d_]{2,}")
_OFTEN_RESPELT = re.compile("[ıİșțşţăȘȚŞŢ]")
_OWN_CLASSES = (
    "particle", "street_type", "unit", "po_box", "honorific", "org_word", "address_cue", "role",
    "department",
)  # fmt: skip
MIN_SITES = 3


def count_sites(data: Path, texts: Iterable[tuple[str, str]]) -> Counter[str]:
    """How many sites use each word as it is spelt, in the given sites' texts and in the pool."""
    by_site: dict[str, set[str]] = {}
    for site, text in [*texts, *((p["site"], HTMLDoc(p["html"]).text) for p in pool(data))]:
        plain = " ".join(word for word in text.split() if not re.search(r"[@/_]|\w\.\w", word))
        by_site.setdefault(site, set()).update(_WORD.findall(plain))
    return Counter(word for used in by_site.values() for word in used)


def build_lexicon(data: Path, sites_using: Counter[str]) -> dict[str, int]:
    lexicon: dict[str, int] = {}

    def add(name: str, entries: Iterable[str], *, whole: bool = False) -> None:
        for entry in entries:
            found = _WORD.findall(entry)
            for word in _spellings(found) if len(found) == 1 or not whole else ():
                # "of" in "Head of Sales" says nothing of a role.
                if not lexicon.get(word, 0) & BIT["particle"]:
                    lexicon[word] = lexicon.get(word, 0) | BIT[name]

    for name in _OWN_CLASSES:
        add(name, (language[name] for language in LANGUAGES.values()))
    towns = word_list(data, "towns.*")
    add("given_name", word_list(data, "given_names.*"))
    # Only those of languages: the CRF must also learn from names that it does not know.
    add("surname", word_list(data, "surnames.[a-z]*") + word_list(data, "surnames.IN"))
    add("town", towns, whole=True)
    add("town_part", (town for town in towns if len(_WORD.findall(town)) > 1))
    for words_of_town in (town.lower().split() for town in towns):
        if words_of_town[0] in words("compass_words") and "".join(words_of_town).isalpha():
            lexicon.setdefault("_".join(words_of_town), BIT["town"])
    for names in tomllib.loads(
        Path(states.__file__).with_suffix(".toml").read_text("utf-8")
    ).values():
        add("state", names, whole=True)
    add("state", word_list(data, "towns.*", 1), whole=True)
    add("state", word_list(data, "regions.*"), whole=True)
    add("country", [*word_list(data, "countries.*"), "United", "States", "Kingdom"], whole=True)
    add("street_name", _unpackaged(data, "street_names"), whole=True)
    roles = word_list(data, "roles.*")
    add("role", roles, whole=True)
    add("role", _frequent_heads(word_list(data, "job_titles.en") + word_list(data, "roles.en")))
    add("job_word", roles + _unpackaged(data, "job_titles"))
    add("department", word_list(data, "departments.*"))
    add("weekday", word_list(data, "weekdays.*"))
    for hours in (language["hours"] for language in languages().values()):
        days = chain(*hours["days"], *(hours.get(key, ()) for key in ("weekdays", "daily")))
        add("weekday", (name for name in days if len(name) > 3), whole=True)
    add("month", word_list(data, "months.*"))
    add("hours_word", word_list(data, "hours_words.*"), whole=True)
    add("legal_form", words("legal_forms"), whole=True)
    packaged = (word_list(data, name) for name in PACKAGED_LISTS if name.startswith("legal_forms"))
    add("legal_form", (form for form in chain(*packaged) if len(form) > 3), whole=True)
    add("phone_cue", words("phone_cues"), whole=True)
    add("fax_cue", words("fax_cues"), whole=True)
    add("mail_cue", words("email_cues"), whole=True)
    add("id_cue", words("not_phone_cues"), whole=True)
    for word, sites in sites_using.items():
        if word.islower() and sites >= max(2, sites_using[word.title()] / 8):
            add("common", [word])
        elif word.istitle() and sites >= max(MIN_SITES, 8 * sites_using[word.lower()]):
            add("proper", [word])
    return lexicon


def _spellings(found: list[str]) -> Iterable[str]:
    """In lower case, as they may come out of a page."""
    for word in found:
        yield word.lower()
        # Capitals lose the dotless i, and many sites leave out these accents.
        if _OFTEN_RESPELT.search(word):
            yield unaccented(word.upper()).lower()
            yield word.upper().lower()


def _unpackaged(data: Path, name: str) -> list[str]:
    """The packages' lists of this name are long, and would slow the loading of the model."""
    lists = (f"{name}.{code}" for code in LANGUAGES)
    return [word for it in lists if it not in PACKAGED_LISTS for word in word_list(data, it)]


def _frequent_heads(titles: list[str]) -> list[str]:
    """An English job title ends in the word that makes it one."""
    heads = Counter(title.lower().split()[-1] for title in titles if " of " not in title)
    return [head for head, count in heads.items() if count >= 4]
