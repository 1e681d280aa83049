"""Propose people's names by their form and place, where the CRF may have missed them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from scrapy_webstruct.contacts.layout import Layout
from scrapy_webstruct.contacts.mentions import Guess, Mention
from scrapy_webstruct.contacts.sections import TEAM
from scrapy_webstruct.languages import languages, words
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.phrases import any_of

Proposal = tuple[str, int, int, Guess]  # a type, a start, an end and why

DEGREE = re.compile(r",? \(?[A-Z][a-z]{0,3}\.? ?[A-Z][A-Za-z]{0,2}\b")

_WORD = re.compile(r" ?([^\W\d_]+(?:['’-][^\W\d_]+)*)(\.?)")
_NICKNAME = re.compile(r' ["“(][^\W\d_]{2,12}["”)](?= [^\W\d_])')
_NAMES = BIT["given_name"] | BIT["surname"]
NO_NAMES = BIT["common"] | BIT["role"] | BIT["org_word"] | BIT["legal_form"] | BIT["department"]
_PLAIN_TAGS = ("p", "a", "div", "span")  # too many lines of any page look like these
_MOST_WORDS = 5
_SHORT_LINE = 60
_OPENING = 40
_INFORMAL = 25  # the longest line on which one word is taken for a name


@cache
def honorifics() -> re.Pattern[str]:
    """One or more titles, with the space after them."""
    return re.compile(rf"(?:{any_of(words('honorifics'))}(?:\.-?[ª°]? ?|ª? ))+", re.IGNORECASE)


def is_told_of(page: Page, line: int, word: str) -> bool:
    """Whether a paragraph just below a line opens with a word of it, as a biography does."""
    below = page.lines[line + 1 : line + 4]
    return any(len(text) > _SHORT_LINE and word in text[:_OPENING].split() for text in below)


class NameFinder:
    def __init__(self, layout: Layout, lexicon: dict[str, int]) -> None:
        self.layout, self.page, self.lexicon = layout, layout.page, lexicon

    def proposals(self, found: list[Mention]) -> list[Proposal]:
        """``found`` are the CRF's mentions."""
        tagged = [(m.type, m.start, m.end, Guess.LIKELY) for m in found if m.type == "PER"]
        # Without any sign of people, the many lines that look like names are not worth judging.
        has_team = self.layout.page_kinds["team"] or self.layout.sections.has_kind(TEAM)
        has_people = has_team or any(mention.type in ("PER", "FUNC") for mention in found)
        names = [*(self._opening_lines() if has_people else ()), *self._after_honorifics()]
        names += self._on_peer_lines(tagged)
        names += [*self._over_two_lines(), *self._from_given_names(tagged)]
        ends = [end for _, _, end, _ in [*tagged, *names]]
        ends += [mention.end for mention in found if mention.type == "FUNC"]
        return names + list(self._listed_after(ends))

    def _opening_lines(self) -> Iterator[Proposal]:
        """Lines that start with a known given name; among staff, with any name."""
        for line, text in enumerate(self.page.lines):
            if not text[0].isupper() or (" " not in text and not self._is_among_staff(line)):
                continue
            classes = self.lexicon.get(text[:20].partition(" ")[0].lower(), 0)
            is_given_name, is_word = classes & BIT["given_name"], classes & NO_NAMES
            if is_word and not is_given_name:
                continue
            start = self.page.line_starts[line]
            if self._is_among_staff(line):
                # Staff may go by their given names alone.
                is_informal = is_given_name and not is_word and len(text) < _INFORMAL
                guess = Guess.GIVEN_NAME if is_given_name else Guess.AMONG_STAFF
                yield from self._name_at(start, guess, least_words=1 if is_informal else 2)
            elif is_given_name and not is_word:
                yield from self._name_at(start, Guess.GIVEN_NAME, least_words=2)
            elif len(text) < _SHORT_LINE and is_told_of(self.page, line, text.partition(" ")[0]):
                yield from self._name_at(start, Guess.AMONG_STAFF, least_words=2)

    def _is_among_staff(self, line: int) -> bool:
        return self.layout.page_kinds["team"] or self.layout.sections.kind_at(line) == TEAM

    def _over_two_lines(self) -> Iterator[Proposal]:
        """A narrow card breaks its heading after the given name."""
        page = self.page
        for line, below in pairwise(self.layout.sections.heading_lines):
            start, end = page.line_starts[line], page.line_starts[below] + len(page.lines[below])
            is_one = below == line + 1 and page.line_elements[line] == page.line_elements[below]
            if is_one and end - start < _SHORT_LINE:
                first = next(self._name_at(start, Guess.WRAPPED, least_words=1), None)
                rest = self._ends_of_name(page.line_starts[below], of_surname=True)
                if first and first[2] == page.line_starts[below] - 1 and rest[-1:] == [end]:
                    yield "PER", first[1], end, Guess.WRAPPED

    def _from_given_names(self, names: list[Proposal]) -> Iterator[Proposal]:
        """A tagged name may have taken in the end of a role that no list has."""
        for _, start, end, _ in names:
            for word in list(_WORD.finditer(self.page.text, start, end))[:-1]:
                if self.lexicon.get(word[1].lower(), 0) & BIT["given_name"]:
                    if word.start(1) > start:
                        yield "PER", word.start(1), end, Guess.GIVEN_NAME
                    break

    def _after_honorifics(self) -> Iterator[Proposal]:
        page = self.page
        for title in _honorific_in_text().finditer(page.lower_text):
            is_short = len(page.lines[page.line_at(title.end())]) < _SHORT_LINE
            yield from self._name_at(title.end(), Guess.TITLED, least_words=2 - is_short)

    def _on_peer_lines(self, names: list[Proposal]) -> list[Proposal]:
        """In repeated cards, the lines that look like those of tagged names."""
        page, tree = self.page, self.page.tree

        def look_of(line: int) -> tuple[str, int, str]:
            element = page.line_elements[line]
            return tree.tags[element], tree.depths[element], page.looks.of(element)[1]

        lines = {page.line_at(start) for _, start, _, _ in names}
        named = Counter(look_of(line) for line in lines if len(page.lines[line]) < _SHORT_LINE)
        looks = {look for look, count in named.items() if count > 1 and look[0] not in _PLAIN_TAGS}
        tags = {tag for tag, _, _ in looks}
        return [
            proposal
            for line, element in enumerate(page.line_elements if looks else ())
            if tree.tags[element] in tags
            and line not in lines
            and len(page.lines[line]) < _SHORT_LINE
            and look_of(line) in looks
            for proposal in self._name_at(page.line_starts[line], Guess.PEER, least_words=1)
        ]

    def _listed_after(self, ends: list[int]) -> Iterator[Proposal]:
        """As in "Board: Ann Lee (chair), Bo Chan and Dr Cy Wu"."""
        waiting, seen = sorted(set(ends)), set(ends)
        while waiting:
            if comma := _between_names().match(self.page.text, waiting.pop()):
                for proposal in self._name_at(comma.end(), Guess.LISTED, least_words=2):
                    yield proposal
                    if proposal[2] not in seen:
                        seen.add(proposal[2])
                        waiting.append(proposal[2])

    def _name_at(self, start: int, guess: Guess, least_words: int) -> Iterator[Proposal]:
        """The words from here on that could be a name; and the first two, if a text follows."""
        text = self.page.text
        if titles := honorifics().match(text, start):
            start = titles.end()
        ends = self._ends_of_name(start)
        if len(ends) >= least_words:
            yield "PER", start, ends[-1], guess
        if len(ends) > 2 and text[ends[-1] : ends[-1] + 1] not in "\n" and text[ends[1] - 1] != ".":
            yield "PER", start, ends[1], guess

    def _ends_of_name(self, start: int, of_surname: bool = False) -> list[int]:
        text, place, common = self.page.text, start, 0
        ends: list[int] = []
        for _ in range(_MOST_WORDS + 2):
            if nickname := _NICKNAME.match(text, place):
                place = nickname.end()
            if not (word := _WORD.match(text, place)):
                break
            place, lower = word.end(), word[1].lower()
            if (ends or of_surname) and not word[2] and word[1] in words("name_particles"):
                continue
            classes = self.lexicon.get(lower, 0)
            is_initial = len(lower) == 1
            if classes & NO_NAMES and not classes & _NAMES and not is_initial:
                # One plain word may be a surname that no list has, but only as the last.
                common += 1
                if len(ends) + of_surname != 1 or classes & ~BIT["common"] & NO_NAMES:
                    break
            if not word[1][0].isupper():
                break
            ends.append(word.end() if is_initial else word.end(1))
            if common or (word[2] and not is_initial):
                break
        while ends and text[ends[-1] - 1] == "." and len(ends) != 2:
            ends.pop()  # the initials of a degree
        return ends if len(ends) <= _MOST_WORDS else []


@cache
def _honorific_in_text() -> re.Pattern[str]:
    return re.compile(rf"[ \n(]{any_of(words('honorifics'))}(?:\. ?| )")


@cache
def _between_names() -> re.Pattern[str]:
    also = any_of(word for language in languages().values() for word in language["hours"]["also"])
    return re.compile(rf"(?: \([^()\n]{{1,40}}\))?(?:,? (?:{also}|&) | ?[,;:/|] ?)")
