"""What the headings above a line say of it: staff, customers, authors or a third party."""

import re
from bisect import bisect_right
from functools import cache

from scrapy_webstruct.languages import link_words, words
from scrapy_webstruct.page.looks import ELEMENT_BIT
from scrapy_webstruct.page.parsing.rules import HEADINGS
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.phrases import any_of

TEAM, REVIEWS, AUTHORS = 1, 2, 3

_LONGEST_HEADING = 60
_THIRD_PARTY_LINES = 7
_TITLE = ELEMENT_BIT["h"] | ELEMENT_BIT["bold"]
_FOOTER = ELEMENT_BIT["footer"]


class Sections:
    """A heading holds until the next one of its rank or above."""

    def __init__(self, page: Page) -> None:
        tags, parents = page.tree.tags, page.tree.parents
        self.heading_lines: list[int] = []
        self._kinds = [0]
        open_headings: list[tuple[str, int]] = []
        for line, element in enumerate(page.line_elements):
            if (tag := tags[element]) in HEADINGS or (tag := tags[parents[element]]) in HEADINGS:
                while open_headings and open_headings[-1][0] >= tag:
                    open_headings.pop()
                kind = _kind_of(page.lines[line]) or (open_headings[-1][1] if open_headings else 0)
                open_headings.append((tag, kind))
                self.heading_lines.append(line)
                self._kinds.append(kind)

    def has_kind(self, kind: int) -> bool:
        return kind in self._kinds

    def kind_at(self, line: int) -> int:
        """A heading's own line is of the section above, as a name under "Our team" may be one."""
        place = bisect_right(self.heading_lines, line)
        return self._kinds[place] or self._kinds[bisect_right(self.heading_lines, line - 1)]


def third_party_block(page: Page, heading: int) -> range:
    """The lines under words such as "Hosted by:", up to the next heading or the footer."""
    text, near = page.lines[heading], page.line_elements[max(heading - 1, 0) : heading + 1]
    above, own = page.looks.of(near[0])[0], page.looks.of(near[-1])[0]
    is_title = above & ELEMENT_BIT["h"] or own & _TITLE or text.endswith(":")
    if len(text) > _LONGEST_HEADING or own & (ELEMENT_BIT["link"] | _FOOTER) or not is_title:
        return range(0)
    last = min(heading + 1 + _THIRD_PARTY_LINES, len(page.lines))
    for line in range(heading + 1, last):
        bits = page.looks.of(page.line_elements[line])[0]
        if (bits & (_TITLE | _FOOTER) and line > heading + 1) or "©" in page.lines[line]:
            return range(heading, line)
    return range(heading, last)


def _kind_of(heading: str) -> int:
    found = len(heading) < _LONGEST_HEADING and _section_word().search(heading.lower())
    return 0 if not found else REVIEWS if found[1] else AUTHORS if found[2] else TEAM


@cache
def _section_word() -> re.Pattern[str]:
    reviews, team = any_of(words("review_headings")), any_of(link_words()["team"])
    return re.compile(rf"\b(?:({reviews})s?|^({any_of(words('author_headings'))})|{team})\b")
