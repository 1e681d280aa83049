"""Give a person one name on all pages of a site, before its records are compared."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.site.sightings import is_confirmed

_MOST_COMPARED = 200  # names with one initial; more are a directory's
_LETTERS_SAVED = 3  # by "Chris" for "Christopher", but not by "Daniel" for "Daniela"
_LONG_SURNAME = 6


def with_full_names(contacts: list[Contact]) -> Iterator[Contact]:
    """Such as "Ada Pearl Quill" for "Ada Quill" or "A. P. Quill", if only she fits."""
    by_initial: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
    described: defaultdict[str, set[str | None]] = defaultdict(set)
    for contact in contacts:
        if contact.person and len(words := _words(contact.person)) > 1:
            by_initial[words[0][0]][contact.person] = words
            if contact.job_title or contact.emails or contact.phones:
                described[contact.person].add(contact.url)
    fuller: dict[str | None, str] = {}
    for names in (names for names in by_initial.values() if len(names) <= _MOST_COMPARED):
        for name, words in names.items():
            fits = [
                other
                for other, others in names.items()
                # Two who are described side by side are two, however alike their names.
                if _is_form_of(words, others) and described[name].isdisjoint(described[other])
            ]
            if len({tuple(names[other]) for other in fits}) == 1:
                fuller[name] = fits[0]
    for contact in contacts:
        is_renamed = contact.person in fuller and not is_confirmed(contact.evidence)
        yield replace(contact, person=fuller[contact.person]) if is_renamed else contact


def _words(name: str) -> list[str]:
    return list(filter(None, map(key_of, name.replace(".", " ").split())))


def _is_form_of(short: list[str], full: list[str]) -> bool:
    """Whether each word stands for one of the fuller name's, in order and from the first."""
    sizes = [(sum(map(len, words)), words) for words in (short, full)]
    rest = iter(full[1:])
    return (
        sizes[0] < sizes[1]
        and len(short[-1]) > 1
        and _stands_for(short[0], full[0])
        and all(any(_stands_for(word, other) for other in rest) for word in short[1:-1])
        and any(_is_one_surname(short[-1], other) for other in rest)
    )


def _stands_for(word: str, full: str) -> bool:
    saved = len(full) - len(word)
    return full.startswith(word) and (not saved or len(word) == 1 or saved >= _LETTERS_SAVED)


def _is_one_surname(one: str, other: str) -> bool:
    """A long one may have two letters swapped."""
    return one == other or (len(one) >= _LONG_SURNAME and sorted(one) == sorted(other))
