"""How mentions stand in a page's tree and among its words: what the judges ask about."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from operator import sub
from urllib.parse import unquote

from scrapy_webstruct.contacts.mentions import TYPES, Mention, key_of
from scrapy_webstruct.contacts.sections import Sections, third_party_block
from scrapy_webstruct.languages import link_words, words
from scrapy_webstruct.page.looks import ELEMENT_BIT
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.phrases import any_of

TYPE_NUMBER = {kind: number for number, kind in enumerate(TYPES)}
FAR = 50
FOOTER, HEADER, H, BOLD, QUOTE = (
    ELEMENT_BIT[name] for name in ("footer", "header", "h", "bold", "quote")
)

_SENTENCE = 100
_BREAK = re.compile(r"[\n|·•©]|\w{4}\. ")
_WORD = re.compile(r"\w+")
_END = re.compile(r"(?<=\w{7})|s?\b")  # a long word may start a compound
PAGE_KINDS = ("contact", "imprint", "about", "team", "location", "privacy", "aside", "front")
_COPYRIGHT = ("©", "(c)", "copyright")
_COUNTED = {"PER": 1, "STREET": 2, "TEL": 3, "EMAIL": 4, "SUBJ": 5}


class Layout:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._third_party_ends = [cue.end() for cue in _third_party_cue().finditer(page.lower_text)]
        self.third_party_lines = [page.line_at(end - 1) for end in self._third_party_ends]
        # On a page without text, mentions are of markup, and stand on line 0.
        self.lines, self.line_starts = page.lines or [""], page.line_starts or [0]

    def is_in(self, element: Element, zones: int) -> bool:
        """``zones`` are bits such as ``FOOTER``, of which one is enough."""
        return self.page.looks.of(element)[0] & zones > 0

    def share_of_line(self, mention: Mention) -> float:
        share = (mention.end - mention.start) / (len(self.lines[mention.line]) or 1)
        return share if share < 1 else 1.0

    def lines_after_third_party(self, line: int) -> int:
        """How far a line stands below words such as "hosted by" or "supervisory authority"."""
        cues = self.third_party_lines
        if not cues or line < cues[0]:
            return FAR
        return min(line - cues[bisect_left(cues, line + 1) - 1], FAR)

    def is_credited(self, mention: Mention) -> bool:
        """Whether a mention directly follows such words, or starts with them."""
        ends = self._third_party_ends
        place = bisect_left(ends, mention.start - 3)
        if place == len(ends) or ends[place] >= mention.end:
            return False
        # "Handwerkskammer Kiel" may well be the owner, but "Website by Acme" is no name.
        last_word = self.page.lower_text[max(ends[place] - 20, 0) : ends[place]].rpartition(" ")[2]
        return ends[place] <= mention.start or last_word in words("by_words")

    def follows_third_party(self, mention: Mention) -> bool:
        """Whether such words stand before a mention in its sentence."""
        place = bisect_left(self._third_party_ends, mention.start + 1)
        cue_end = self._third_party_ends[place - 1] if place else -_SENTENCE
        is_near = mention.start - cue_end < _SENTENCE
        return is_near and not _BREAK.search(self.page.text, cue_end, mention.start)

    @cached_property
    def sections(self) -> Sections:
        return Sections(self.page)

    @cached_property
    def third_party_blocks(self) -> set[int]:
        return {n for line in self.third_party_lines for n in third_party_block(self.page, line)}

    @cached_property
    def page_kinds(self) -> dict[str, bool]:
        """Whether the URL's path, the title or the first heading names each kind of page."""
        page = self.page
        path = unquote((page.url or "").partition("//")[2].partition("/")[2][:200])
        heading = [page.lines[line][:60] for line in self.sections.heading_lines[:1]]
        names = " | ".join([re.sub("[-_]", " ", path), page.title[:200], *heading]).lower()
        kinds = set(_kinds_named(names))
        is_front = bool(page.url) and path.partition(".")[0] in ("", *words("index_pages"))
        return {kind: kind in kinds for kind in PAGE_KINDS} | {"front": is_front}

    @cached_property
    def copyright_lines(self) -> list[int]:
        lines = set()
        for sign in _COPYRIGHT:
            place = -1
            while (place := self.page.lower_text.find(sign, place + 1)) >= 0:
                lines.add(self.page.line_at(place))
        return sorted(lines)


class Census:
    """Counts the mentions of each type inside any element."""

    COUNTS = ("all values", *_COUNTED)

    def __init__(self, page: Page, mentions: list[Mention]) -> None:
        self.page = page
        self.starts = [mention.start for mention in mentions]
        counts = [0] * (len(_COUNTED) + 1)
        self._before = [counts]
        for mention in mentions:
            counts = counts.copy()
            counts[0] += 1
            if mention.type in _COUNTED:
                counts[_COUNTED[mention.type]] += 1
            self._before.append(counts)
        self._counted: dict[Element, list[int]] = {}
        self.firsts: dict[Element, int] = {}  # of each counted element, the first mention inside

    def inside(self, element: Element) -> list[int]:
        """A number for each of ``COUNTS``."""
        if element not in self._counted:
            start, end = self.page.range_of(element)
            first = self.firsts[element] = bisect_left(self.starts, start)
            up_to_end = self._before[bisect_left(self.starts, end)]
            self._counted[element] = list(map(sub, up_to_end, self._before[first]))
        return self._counted[element]


@cache
def _third_party_cue() -> re.Pattern[str]:
    cues = words("third_party_cues")
    # A long cue may start a compound.
    return re.compile(rf"[ \n(](?:{any_of(cues)})(?:(?<=\w{{12}})\w*+|(?!\w{{3}}))")


def _kinds_named(text: str) -> Iterator[str]:
    """One pattern of all these phrases would take a tenth of a second to compile."""
    by_start, done = _kinds_by_start(), 0
    for word in _WORD.finditer(text):
        if (start := word.start()) < done:
            continue
        phrases = by_start.get(text[start : start + 2], {})
        for phrase in filter(text[start:].startswith, phrases):
            if end := _END.match(text, start + len(phrase)):
                done = end.end()
                yield phrases[phrase]
                break


@cache
def _kinds_by_start() -> dict[str, dict[str, str]]:
    """The phrases that name a kind of page, by their first two letters; the longest first."""
    kinds = {"aside": words("aside_links"), "privacy": words("privacy_links"), **link_words()}
    kind_of = {phrase: kind for kind, phrases in kinds.items() for phrase in phrases}
    by_start: dict[str, dict[str, str]] = {}
    for phrase in sorted(kind_of, key=len, reverse=True):
        by_start.setdefault(phrase[:2], {})[phrase] = kind_of[phrase]
    return by_start


@cache
def keys_of(list_name: str) -> frozenset[str]:
    """A word list of the language files, in the form of mentions' keys."""
    return frozenset(map(key_of, words(list_name)))
