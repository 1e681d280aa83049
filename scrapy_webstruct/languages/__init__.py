"""What the package knows of each language: one TOML file a language, in this folder.

Of many further languages it knows only the few words in phrasebook.toml.
"""

from functools import cache
from pathlib import Path
from typing import Any

# It is compiled, and three times as quick as tomllib. Every process reads all the files.
import tomli

_FOLDER = Path(__file__).parent


@cache
def languages() -> dict[str, dict[str, Any]]:
    """Each language's file, by ISO 639-1 code."""
    paths = sorted(_FOLDER.glob("??.toml"))
    return {path.stem: tomli.loads(path.read_text("utf-8")) for path in paths}


@cache
def phrasebook() -> dict[str, dict[str, Any]]:
    """The languages without a file. The name of a page is there also a generic title."""
    entries = tomli.loads((_FOLDER / "phrasebook.toml").read_text("utf-8"))
    for entry in entries.values():
        entry["generic_titles"] += [name for names in entry["links"].values() for name in names]
    return entries


@cache
def by_code() -> dict[str, dict[str, Any]]:
    """The files and then the phrasebook's entries, under every code that a page may give."""
    known = languages() | phrasebook()
    return known | {code: it for it in known.values() for code in it.get("other_codes", ())}


@cache
def words(key: str) -> frozenset[str]:
    """The entries of one top-level list, over all languages. Words are in lower case."""
    lists = [language[key] for language in by_code().values() if key in language]
    if not lists:
        raise KeyError(key)
    return frozenset().union(*lists)


def word_table(key: str) -> dict[str, list[str]]:
    """The lists of one table, each over all languages, and sorted."""
    joined: dict[str, set[str]] = {}
    for language in languages().values():
        for name, entries in language.get(key, {}).items():
            joined.setdefault(name, set()).update(entries)
    return {name: sorted(joined[name]) for name in sorted(joined)}


def link_words() -> dict[str, tuple[str, ...]]:
    """Words of links to pages with contact details, by kind of page."""
    kinds: dict[str, set[str]] = {}
    for language in by_code().values():
        for kind, phrases in language.get("links", {}).items():
            kinds.setdefault(kind, set()).update(phrases)
    order = ("contact", "imprint", "about", "team", "location")
    return {kind: tuple(sorted(kinds[kind])) for kind in order}


def role_mailboxes() -> frozenset[str]:
    """Local parts of e-mail addresses that are no person's."""
    return words("role_mailboxes")
