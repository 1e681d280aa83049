"""The strings of a script, and the JSON that stands inside one of them."""

import json
import re

from scrapy_webstruct.page.parsing.references import unescape

# It takes the place of what unquoting removes, so that offsets stay. Patterns see white space.
_GAP = "\x1f"
_BACKSLASHES = re.compile("((?:\0\0)++)(\1\1)?")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\(.)", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_TAG = re.compile(r"</?[a-z][^<>]*>")


def unquoted(source: str) -> str:
    """The source with one level of quoting taken off, and every character in its place."""
    source = source.replace("\\\\", "\0\0").replace('\\"', "\1\1")
    source = source.replace('"', _GAP).replace("\\n", " \n")
    return _BACKSLASHES.sub(_halved, source).replace("\1\1", f'{_GAP}"')


def decoded(raw: str) -> str:
    """A string's text, without escapes, tags and surplus white space."""
    raw = raw.replace(_GAP, "")
    if "\\" in raw:
        raw = _ESCAPE.sub(_unescaped, raw)
    if "&" in raw:
        raw = unescape(raw)
    if "<" in raw:
        raw = _TAG.sub(" ", raw)
    return " ".join(raw.split())


def trimmed_range(raw: str, start: int) -> tuple[int, int]:
    return start + len(raw) - len(raw.lstrip()), start + len(raw.rstrip())


def _halved(run: re.Match[str]) -> str:
    return ("\\" * (len(run[1]) // 2) + '"' * bool(run[2])).rjust(len(run[0]), _GAP)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return " " if escape[1] in "nrtbf" else escape[1]
    return _SURROGATE.sub("\ufffd", json.loads(f'"{escape[0]}"')).replace("\0", "")
