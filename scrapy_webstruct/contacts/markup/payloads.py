"""The objects in the data that Next.js, Nuxt and the like embed, with their contact keys only.

Roles are the keys as written; properties have schema.org's names.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

from scrapy_webstruct.contacts.markup.nodes import MAX_TEXT_LENGTH, Node, Text
from scrapy_webstruct.contacts.markup.script_text import decoded, trimmed_range, unquoted
from scrapy_webstruct.page.document import HTMLDoc

LISTED = "[]"  # ends the role of an object in a list

# These are programmers' names, which are English on sites of any language.
_KEYS_OF_PROPERTY = {
    "telephone": "(?:tele|mobile_?|cell_?)?phone(?:_?(?:number|no))?s?|tel|mobile|whatsapp",
    "faxnumber": "fax(?:_?number)?",
    "email": "e_?mail(?:_?address)?s?|mail",
    "streetaddress": "street(?:_?address)?1?|address_?(?:line_?)?1|line_?1",
    "extendedaddress": "street2|address_?(?:line_?)?2|line_?2",
    "housenumber": "(?:house|street)_?(?:number|no|nr)",
    "address": "(?:full_?|formatted_?)?address",
    "addresslocality": "city|town|suburb|(?:address_?)?locality",
    "addressregion": "state|province|address_?region",
    "postalcode": "zip(?:_?code)?|post(?:al)?_?code",
    "addresscountry": "(?:address_?)?country(?:_?code)?",
    "openinghours": "(?:opening_?)?hours",
    "name": "(?:full_?|legal_?|site_?)?name|(?:site|address)_?title",
    "jobtitle": "job_?title|position|designation|role",
}
_PREFIX = "(?:(?:contact|business|company|store|shop|office|main|primary|public)_?)?"
_PROPERTY = re.compile(
    _PREFIX
    + "(?:"
    + "|".join(f"(?P<{name}>{keys})" for name, keys in _KEYS_OF_PROPERTY.items())
    + ")",
    re.IGNORECASE,
)
_HANDING_OVER = re.compile(
    r"__next_f|__NUXT__|__\w{1,30}_(?:STATE|DATA)__|__remixContext|__sveltekit|SQUARESPACE_CONTEXT"
    r"|window\.pageData"
)
# Most payloads have none of these, and are not parsed. A literal start makes each search quick.
_BEFORE_VALUE = r"""\w{0,10}+\\?["']?\s?:[\s\[]{0,40}+\\?["']"""
_DETAILS = [
    *(re.compile(rf"{key}{_BEFORE_VALUE}[+(0-9]") for key in ("hone", "tel", "obile")),
    *(re.compile(rf"{key}{_BEFORE_VALUE}[^\"'@ ]{{1,40}}+ ") for key in ("treet", "ddress")),
    re.compile(rf"ail{_BEFORE_VALUE}[\w.+:-]{{1,64}}+@"),
]
# Nuxt keeps values apart from their keys.
_NUXT_KEYS = [re.compile(rf'{key}(?:_?[nN]umber)?"?: ?\w') for key in ("hone", "mail", "treet")]
_STRING = r""""[^"\\]*+(?:\\.[^"\\]*+)*+(?:"|\\?\Z)|'[^'\\\n]*+(?:\\.[^'\\\n]*+)*+'?"""
_STEP = re.compile(
    rf"""[\s,]*+ (?: (?: "([^"\\]{{0,80}}+)" | '?([\w$]{{1,60}}+)'? ) \s*+:\s*+ )?+
    (?: ([{{}}\[\]]) | ({_STRING}) | ([\w$]++) | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_PARAMETERS = re.compile(r"__NUXT__\s*=\s*\(function\(([\w$,]*+)\)")
_CALL = re.compile(r"\}\s*+\}\)?\(")
_ARGUMENT = re.compile(rf"\s*+(?:({_STRING})|[^,\"']*+)\s*+,?", re.DOTALL)
_SEPARATOR = re.compile(r"[\s,]*+")
_HEAD = 400  # characters of a script in which it names its data
_MOST_STEPS = 200_000


def read_objects(doc: HTMLDoc) -> Iterator[Node]:
    """Holders come before what they hold."""
    for element in doc.tree.with_tag("script"):
        start, end = doc.raw_range(element)
        attributes = doc.tree.sources[element]
        named = _HANDING_OVER.search(doc.html, start, min(start + _HEAD, end))
        if not (named or "application/json" in attributes):
            continue
        is_flat = "__NUXT_DATA__" in attributes or "data-nuxt-data" in attributes
        signs = _DETAILS + _NUXT_KEYS * (is_flat or bool(named and named[0] == "__NUXT__"))
        if not any(sign.search(doc.html, start, end) for sign in signs):
            continue
        source = doc.html[start:end]
        if "__next_f" in source[:_HEAD] or '("{\\"' in source[:_HEAD]:
            source = unquoted(source)
        yield from (_of_flat_list if is_flat else _of_literal)(source, start, element)


@lru_cache(maxsize=4096)
def _property_of(key: str) -> str | None:
    found = _PROPERTY.fullmatch(key.strip())
    return found.lastgroup if found else None


def _text(string: str, start: int, element: int) -> Text | None:
    """``string`` has its quotes."""
    raw = string[1:-1]
    text = len(raw) <= MAX_TEXT_LENGTH and decoded(raw)
    return Text(text, *trimmed_range(raw, start + 1), element) if text else None


def _of_literal(source: str, offset: int, element: int) -> list[Node]:
    variables = _arguments(source)
    nodes: list[Node] = []
    node: Node | None = None
    list_key: str | None = None  # of the list that is open in ``node``
    outer: list[tuple[Node | None, str | None]] = []
    steps = _STEP.finditer(source, max(source.find("{"), 0))
    for _, step in zip(range(_MOST_STEPS), steps, strict=False):
        quoted_key, bare_key, bracket, string, variable = step.groups()
        key = quoted_key or bare_key or list_key or ""
        if bracket in ("{", "["):
            outer.append((node, list_key))
            if bracket == "{":
                nodes.append(node := Node(node, key.strip() + LISTED * (list_key is not None)))
            list_key = key if bracket == "[" else None
        elif bracket:
            node, list_key = outer.pop() if outer else (None, None)
        elif node and (string or variable in variables) and (name := _property_of(key)):
            written, start = (string, step.start(4)) if string else variables[variable]
            if text := _text(written, offset + start, element):
                node.add(name, text)
    return nodes


def _arguments(source: str) -> dict[str, tuple[str, int]]:
    """Nuxt 2 passes each repeated string to a function that returns the data."""
    parameters = _PARAMETERS.search(source, 0, 100_000)
    call = parameters and _CALL.search(source, parameters.end())
    if not parameters or not call:
        return {}
    pairs = zip(parameters[1].split(","), _ARGUMENT.finditer(source, call.end()), strict=False)
    return {name: (value[1], value.start(1)) for name, value in pairs if value[1]}


def _of_flat_list(source: str, offset: int, element: int) -> list[Node]:
    """Nuxt 3 lists all values, and its objects and lists hold their places in that list."""
    entries = list(_entries(source))
    nodes: list[Node] = []
    seen: set[int] = set()
    waiting: list[tuple[object, Node | None, str]] = [(0, None, "")]
    while waiting:
        place, holder, key = waiting.pop()
        if not isinstance(place, int) or not 0 <= place < len(entries) or place in seen:
            continue
        value, start, end = entries[place]
        if isinstance(value, dict):
            seen.add(place)
            nodes.append(node := Node(holder, key))
            waiting += [(inner, node, name) for name, inner in reversed(value.items())]
        elif isinstance(value, list):
            seen.add(place)
            is_wrapper = value and isinstance(value[0], str)  # such as ["Reactive", 1]
            role = key if is_wrapper else key[:80].removesuffix(LISTED) + LISTED
            waiting += [(inner, holder, role) for inner in reversed(value)]
        elif isinstance(value, str) and holder and len(value) < MAX_TEXT_LENGTH:
            name = _property_of(key[:80].removesuffix(LISTED))
            if name and (text := _text(source[start:end], offset + start, element)):
                holder.add(name, text)
    return nodes


def _entries(source: str) -> Iterator[tuple[object, int, int]]:
    decoder, end = json.JSONDecoder(), source.find("[") + 1
    for _ in range(_MOST_STEPS):
        gap = _SEPARATOR.match(source, end)
        start = gap.end() if gap else end
        try:
            value, end = decoder.raw_decode(source, start)
        except (ValueError, RecursionError):
            return
        yield value, start, end
