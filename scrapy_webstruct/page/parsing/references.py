"""Character references, resolved with or without their positions."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from html.entities import html5

_REFERENCE = re.compile(r"&(?:#[0-9]++|#[xX][0-9a-fA-F]++|[a-zA-Z][a-zA-Z0-9]{0,31});?")
_LONGEST = 40


def unescape(source: str) -> str:
    return _REFERENCE.sub(lambda match: _resolve(match[0]), source) if "&" in source else source


def unescape_attribute(source: str) -> str:
    """In an attribute, ``&copy=1`` is part of a query and no reference."""

    def resolve(match: re.Match[str]) -> str:
        name = match[0][1:]
        is_query = name[-1] != ";" and source.startswith("=", match.end())
        return (
            _resolve(match[0]) if name[0] == "#" or (name in html5 and not is_query) else match[0]
        )

    return _REFERENCE.sub(resolve, source) if "&" in source else source


def references(source: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and value of each reference."""
    for match in _REFERENCE.finditer(source):
        name, value = match[0], _resolve(match[0])
        if value == name:
            continue
        # Old names need no semicolon, so the tail of "&copy2024" is plain text.
        is_whole = name[1] == "#" or name[1:] in html5
        tail = 0 if is_whole else len(value) - 1
        yield match.start(), match.end() - tail, value[: len(value) - tail]


def _resolve(reference: str) -> str:
    if len(reference) > _LONGEST:
        reference = re.sub(r"(?<=[#xX])0++(?=[0-9a-fA-F])", "", reference)
    return _resolve_short(reference) if len(reference) <= _LONGEST else "\ufffd"


_resolve_short = lru_cache(maxsize=4096)(html.unescape)
