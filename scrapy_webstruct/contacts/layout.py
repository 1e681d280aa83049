"""How mentions stand in a page's tree and among its words: what the judges ask about."""

import re
from bisect import bisect_left
from functools import cache, cached_property, lru_cache

from scrapy_webstruct.contacts.mentions import TYPES, Mention, key_of
from scrapy_webstruct.page.looks import ELEMENT_BIT
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.page.tree import Element
from scrapy_webstruct.values.languages import link_words, words
from scrapy_webstruct.values.phrases import any_of

TYPE_NUMBER = {kind: number for number, kind in enumerate(TYPES)}
FAR = 50

_SENTENCE = 60
_BREAK = re.compile(r"[\n|·•©]|\w{4}\. ")
_BY = (" by", " von", " par", " por", " da", " door", " przez")
_PAGE_KINDS = ("contact", "imprint", "about", "team", "location")
_COPYRIGHT = re.compile(r"©|\(c\)|copyright")


class Layout:
    def __init__(self, page: Page) -> None:
        self.page = page

    def zones(self, element: Element, *names: str) -> tuple[bool, ...]:
        classes = self.page.looks[element][0]
        return _in_zones(classes, names)

    def line_of(self, mention: Mention) -> str:
        return self.page.lines[mention.line] if self.page.lines else ""

    def line_start(self, mention: Mention) -> int:
        return self.page.line_starts[mention.line] if self.page.lines else 0

    def share_of_line(self, mention: Mention) -> float:
        return min(1.0, (mention.end - mention.start) / (len(self.line_of(mention)) or 1))

    def lines_after_third_party(self, line: int) -> int:
        """How far a line stands below words such as "hosted by" or "supervisory authority"."""
        place = bisect_left(self.third_party_lines, line + 1)
        return min(line - self.third_party_lines[place - 1], FAR) if place else FAR

    def is_credited(self, mention: Mention) -> bool:
        """Whether a mention directly follows such words, or starts with them."""
        ends = self._third_party_ends
        place = bisect_left(ends, mention.start - 3)
        if place == len(ends) or ends[place] >= mention.end:
            return False
        # "Handwerkskammer Kiel" may well be the owner, but "Website by Acme" is no name.
        return ends[place] <= mention.start or self.lower_text.endswith(_BY, 0, ends[place])

    def follows_third_party(self, mention: Mention) -> bool:
        """Whether such words stand before a mention in its sentence."""
        place = bisect_left(self._third_party_ends, mention.start + 1)
        cue_end = self._third_party_ends[place - 1] if place else -_SENTENCE
        is_near = mention.start - cue_end < _SENTENCE
        return is_near and not _BREAK.search(self.page.text, cue_end, mention.start)

    @cached_property
    def page_kinds(self) -> list[bool]:
        """Whether the URL's path or the title says contact, imprint, about, team or location."""
        path = (self.page.url or "").partition("//")[2].partition("/")[2]
        names = f"{path[:200].replace('-', ' ')} {self.page.title[:200]}".lower()
        kinds = set(map(_kind_of_word().get, _kind_word().findall(names)))
        return [kind in kinds for kind in _PAGE_KINDS]

    @cached_property
    def copyright_lines(self) -> list[int]:
        notices = _COPYRIGHT.finditer(self.lower_text)
        return sorted({self.page.line_at(notice.start()) for notice in notices})

    @cached_property
    def third_party_lines(self) -> list[int]:
        return [self.page.line_at(end - 1) for end in self._third_party_ends]

    @cached_property
    def _third_party_ends(self) -> list[int]:
        return [cue.end() for cue in _third_party_cue().finditer(self.lower_text)]

    @cached_property
    def lower_text(self) -> str:
        # The dotted capital I is the one letter that grows in lower case.
        return self.page.text.replace("İ", "I").lower()


class Census:
    """Counts the mentions of each type inside any element."""

    def __init__(self, page: Page, mentions: list[Mention]) -> None:
        self.page = page
        self.starts: dict[str, list[int]] = {kind: [] for kind in ("", *TYPES)}
        for mention in mentions:
            self.starts[""].append(mention.start)
            self.starts[mention.type].append(mention.start)
        self._lists = [self.starts[k] for k in ("", "PER", "STREET", "TEL", "EMAIL", "SUBJ")]
        self._counted: dict[Element, list[int]] = {}

    def bounds(self, element: Element) -> tuple[int, int]:
        """The places in ``mentions`` of the first and the last one inside."""
        first = bisect_left(self.starts[""], self.page.range_of(element)[0])
        return first, first + self.inside(element)[0] - 1

    def inside(self, element: Element) -> list[int]:
        """All mentions, then people, streets, phones, e-mails and headings."""
        if element not in self._counted:
            start, end = self.page.range_of(element)
            self._counted[element] = [
                bisect_left(s, end) - bisect_left(s, start) if s else 0 for s in self._lists
            ]
        return self._counted[element]


@lru_cache(maxsize=4096)
def _in_zones(classes: int, names: tuple[str, ...]) -> tuple[bool, ...]:
    return tuple(bool(classes & ELEMENT_BIT[name]) for name in names)


def type_flags(kind: str) -> list[bool]:
    return _TYPE_FLAGS[kind]


_TYPE_FLAGS = {kind: [kind == other for other in TYPES] for kind in ("", *TYPES)}


@cache
def _third_party_cue() -> re.Pattern[str]:
    cues = any_of(words("third_party_cues"))
    # A long cue may start a compound.
    return re.compile(rf"[ \n(](?:{cues})(?:(?<=\w{{12}})\w*+|(?!\w{{3}}))")


@cache
def _kind_of_word() -> dict[str, str]:
    return {word: kind for kind, phrases in link_words().items() for word in phrases}


@cache
def _kind_word() -> re.Pattern[str]:
    return re.compile(any_of(_kind_of_word()))


@cache
def keys_of(list_name: str) -> frozenset[str]:
    """A word list of the language files, in the form of mentions' keys."""
    return frozenset(map(key_of, words(list_name)))
