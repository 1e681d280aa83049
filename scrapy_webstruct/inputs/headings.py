"""Tell web addresses, and the headings above them, from the other cells of a list."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from scrapy_webstruct import languages
from scrapy_webstruct.values.characters import fold

_ADDRESS = re.compile(
    r"""
    https?://\S+
    | (?://)?
      (?: (?:[\w-]{1,63}\.){1,10} (?:[^\W\d_]{2,24}|xn--[\w-]{2,59}) \.?
        | \d{1,3} (?:\.\d{1,3}){3} (?=[:/])
        | (?:(?:[1-9]?\d|1\d\d|2[0-5]\d)\.){3} (?:[1-9]?\d|1\d\d|2[0-5]\d)
        | localhost
        | \[[0-9a-f:]{2,45}\]
      )
      (?::\d{1,5})? (?:[/?\#]\S*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PROFILE_OR_FILE = re.compile(
    r"(?:^|[/.])(?:facebook|instagram|linkedin|tiktok|twitter|x|xing|youtube)\.com/"
    r"|google\.[a-z.]{2,6}/maps|maps\.app\.goo\.gl/|\.(?:docx?|gif|jpe?g|pdf|png|svg|webp|xlsx?)$",
    re.IGNORECASE,
)
_LONGEST_HEADING = 80
# A list with three of these is a table that we filled.
_TELLING_COLUMNS = (
    "status", "reason", "final_url", "pages", "other_emails", "other_phones", "contact_form_url",
    "source_url",
)  # fmt: skip

PREFIX = "found_"
DIFFERS = "differs"
NO_HEADING, MENTIONS_URL, NAMES_URL = range(3)


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None


def is_profile_or_file(address: str) -> bool:
    return _PROFILE_OR_FILE.search(address) is not None


def heading_strength(text: str) -> int:
    """NAMES_URL for "Web site", MENTIONS_URL for "Partner website", else NO_HEADING."""
    if len(text) > _LONGEST_HEADING or is_address(text) or "@" in text or "://" in text:
        return NO_HEADING
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    words = re.findall(r"[^\W_]+", text)
    headings = languages.words("url_headings")
    # A heading may be written as two words: "Home page".
    halves = {word for pair in pairwise(words) if "".join(pair) in headings for word in pair}
    others = [word for word in words if word not in headings and word not in halves]
    if len(others) == len(words):
        return NO_HEADING
    return NAMES_URL if languages.words("url_heading_fillers").issuperset(others) else MENTIONS_URL


def columns_by_field(header: Sequence[str]) -> dict[str, int]:
    """The first of the list's own columns for each thing that we find: "Ort" is ``city``."""
    columns: dict[str, int] = {}
    for index, heading in enumerate(header):
        if field := _fields().get(_key(heading)):
            columns.setdefault(field, index)
    return columns


def earlier_columns(header: Sequence[str], names: Iterable[str]) -> dict[str, int]:
    """Where an earlier crawl wrote each of our columns, if this list is its table."""
    # Of two with one name, ours is that with the prefix.
    by_length = sorted(enumerate(header), key=lambda column: len(column[1]))
    columns = {re.sub(f"^(?:{PREFIX})+", "", heading): index for index, heading in by_length}
    telling = [columns[name] for name in _TELLING_COLUMNS if name in columns]
    if len(telling) < 3 or "final_url" not in columns or "status" not in columns:
        return {}
    first = columns["status"]
    return {name: columns[name] for name in names if columns.get(name, -1) >= first}


def _key(heading: str) -> str:
    return "".join(filter(str.isalnum, fold(heading[:_LONGEST_HEADING])))


@cache
def _fields() -> dict[str, str]:
    table = languages.word_table("column_headings")
    return {_key(heading): field for field, headings in table.items() for heading in headings}
