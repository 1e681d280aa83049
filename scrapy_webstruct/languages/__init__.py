"""What the package knows of each language: one TOML file a language, in this folder."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def languages() -> dict[str, dict[str, Any]]:
    """Each language's file, by ISO 639-1 code."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}


@cache
def words(key: str) -> frozenset[str]:
    """The entries of one top-level list, over all languages. Words are in lower case."""
    lists = [language[key] for language in languages().values() if key in language]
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
    for language in languages().values():
        for kind, phrases in language.get("links", {}).items():
            kinds.setdefault(kind, set()).update(phrases)
    order = ("contact", "imprint", "about", "team", "location")
    return {kind: tuple(sorted(kinds[kind])) for kind in order}


def role_mailboxes() -> frozenset[str]:
    """Local parts of e-mail addresses that are no person's."""
    return words("role_mailboxes")
