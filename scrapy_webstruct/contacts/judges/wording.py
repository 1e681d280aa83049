"""What a candidate's words, and the words around it, say of its being a name, role or place."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from scrapy_webstruct.contacts.candidates.people import DEGREE, is_told_of
from scrapy_webstruct.contacts.judges.features import Features, Table
from scrapy_webstruct.contacts.layout import Layout
from scrapy_webstruct.contacts.mentions import Mention
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.values.characters import fold

_DESCRIBED = frozenset({"PER", "FUNC", "SUBJ", "CITY", "STREET"})
_CLASSES = (
    "given_name",
    "surname",
    "common",
    "role",
    "job_word",
    "town",
    "org_word",
    "street_type",
    "id_cue",
    "hours_word",
)
_BITS = [BIT[name] for name in _CLASSES]
_WORD = re.compile(r"[^\W\d_]{2,}")
_MOST_PEERS = 12
_CARD_ELEMENTS = 6
_LONGEST_TAG = 300


class _PageWords:
    def __init__(self, layout: Layout, mentions: list[Mention], lexicon: dict[str, int]) -> None:
        self.layout, self.page, self.lexicon = layout, layout.page, lexicon
        self.mentions = mentions

    @cached_property
    def mailboxes(self) -> str:
        return " ".join([m.key.partition("@")[0] for m in self.mentions if m.type == "EMAIL"][:50])

    @cached_property
    def peers(self) -> dict[tuple[str, str], list[Mention]]:
        """The names that open a line, by the tag and the style of their element."""
        found: dict[tuple[str, str], list[Mention]] = {}
        for mention in self.mentions:
            if mention.type == "PER" and mention.start - self.layout.line_starts[mention.line] < 12:
                found.setdefault(self.style_of(mention), []).append(mention)
        return found

    def style_of(self, mention: Mention) -> tuple[str, str]:
        return self.page.tree.tags[mention.element], self.page.looks.of(mention.element)[1]


class _Worded:
    __slots__ = ("classes", "mention", "page", "words")

    def __init__(self, page: _PageWords, mention: Mention) -> None:
        self.page, self.mention = page, mention
        self.words = _WORD.findall(mention.text.lower())[:12] or [""]
        self.classes = tuple([page.lexicon.get(word, 0) for word in self.words])


feature = Features[_Worded]()


@feature.each((*_CLASSES, "unknown"))
def share_of_words(it: _Worded) -> Iterable[float]:
    return _shares(it.classes)


@feature
def starts_with_given_name(it: _Worded) -> bool:
    return it.classes[0] & BIT["given_name"] > 0


@feature
def ends_in_common_word(it: _Worded) -> bool:
    return it.classes[-1] & (BIT["common"] | BIT["surname"]) == BIT["common"]


of_person = Features[_Worded]()


@of_person
def follows_honorific(it: _Worded) -> bool:
    before = it.page.page.lower_text[max(it.mention.start - 14, 0) : it.mention.start]
    word = before.replace(".", " ").split()[-1:]
    return bool(word) and it.page.lexicon.get(word[0], 0) & BIT["honorific"] > 0


@of_person
def has_degree(it: _Worded) -> bool:
    return bool(DEGREE.match(it.page.page.text, it.mention.end))


@of_person
def matches_a_mailbox(it: _Worded) -> bool:
    return any(len(word) > 3 and fold(word) in it.page.mailboxes for word in it.words)


@of_person
def is_told_of_below(it: _Worded) -> bool:
    words = it.mention.text.split()
    return any(is_told_of(it.page.page, it.mention.line, w.title()) for w in (words[0], words[-1]))


@of_person
def is_in_attributes_nearby(it: _Worded) -> bool:
    """A card names its person again, in the portrait's file or the profile's address."""
    element, name = it.mention.element, fold(it.words[-1])
    near = it.page.page.tree.sources[max(element - _CARD_ELEMENTS, 0) : element + _CARD_ELEMENTS]
    return len(name) > 3 and name in "".join([source[:_LONGEST_TAG] for source in near]).lower()


@of_person.each(("above", "below"))
def length_of_line(it: _Worded) -> Iterable[int]:
    lines, line = it.page.layout.lines, it.mention.line
    below = it.page.page.line_at(it.mention.end - 1) + 1
    return len(lines[line - 1]), len(lines[below]) if below < len(lines) else 0


@of_person
def characters_before_on_line(it: _Worded) -> int:
    return it.mention.start - it.page.layout.line_starts[it.mention.line]


@of_person.each(("count", "share tagged", "share with given name"))
def peers(it: _Worded) -> Iterable[float]:
    alike = it.page.peers.get(it.page.style_of(it.mention), [])[:_MOST_PEERS]
    size = len(alike) or 1
    given = [it.page.lexicon.get(m.text.partition(" ")[0].lower(), 0) & _BITS[0] for m in alike]
    return len(alike), sum([m.tagged for m in alike]) / size, 1 - given.count(0) / size


NAMES = [*feature.names, *(f"person {name}" for name in of_person.names)]


def describe_wording(layout: Layout, mentions: list[Mention], lexicon: dict[str, int]) -> Table:
    """A feature is -1 for the types that it says nothing of."""
    page = _PageWords(layout, mentions, lexicon)
    table, width = np.full((len(mentions), len(NAMES)), -1, np.float32), len(feature.names)
    worded = {n: _Worded(page, m) for n, m in enumerate(mentions) if m.type in _DESCRIBED}
    table[list(worded), :width] = feature.table(list(worded.values()))
    if people := {row: it for row, it in worded.items() if it.mention.type == "PER"}:
        table[list(people), width:] = of_person.table(list(people.values()))
    return table


@lru_cache(maxsize=4096)
def _shares(classes: tuple[int, ...]) -> list[float]:
    counts = [len([word for word in classes if word & bit]) for bit in _BITS]
    return [count / len(classes) for count in (*counts, classes.count(0))]
