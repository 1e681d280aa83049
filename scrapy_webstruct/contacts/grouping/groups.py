"""The mentions of one record, and joining such groups."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from scrapy_webstruct.contacts.layout import keys_of
from scrapy_webstruct.contacts.mentions import CHANNELS, Mention, start_of
from scrapy_webstruct.languages import words
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.phrases import any_of

_WORDS_OF_STREET = 3
LEAST_LINK = 0.5


class Group:
    """The mentions of one record, or of a part of it."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self.mentions: list[Mention] = []
        self.keys: dict[str, set[str]] = {}
        self.houses: set[str] = set()
        self.opening_hours: str | None = None
        self.is_staff = False  # then a name is a record without its role
        self.add(mentions)

    def add(self, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            self.mentions.append(mention)
            self.keys.setdefault(mention.type, set()).add(mention.key)
            if mention.type == "STREET" and not is_po_box(mention.text):
                self.houses.update(house_keys(mention.text) or [mention.key])

    def insert(self, mentions: Iterable[Mention]) -> None:
        """Add them, and keep the order of the text."""
        self.add(mentions)
        self.mentions.sort(key=start_of)

    def keep(self, is_wanted: Callable[[Mention], bool]) -> None:
        kept = list(filter(is_wanted, self.mentions))
        if len(kept) < len(self.mentions):
            self.mentions, self.keys, self.houses = [], {}, set()
            self.add(kept)

    def has(self, *kinds: str) -> bool:
        return not self.keys.keys().isdisjoint(kinds)

    def mailboxes(self) -> list[str]:
        return sorted([email.partition("@")[0] for email in self.keys.get("EMAIL", ())])

    def shares(self, other: "Group", kind: str) -> bool:
        if kind == "STREET" and not self.houses.isdisjoint(other.houses):
            return True
        return not self.keys.get(kind, set()).isdisjoint(other.keys.get(kind, ()))

    def differs(self, other: "Group", kind: str) -> bool:
        return kind in self.keys and kind in other.keys and not self.shares(other, kind)

    def excludes(self, other: "Group") -> bool:
        """Two people, places or firms are never one record; two headings only at one house."""
        if self.houses.isdisjoint(other.houses) and (
            (self.houses and other.houses) or self.differs(other, "SUBJ")
        ):
            return True
        if self.differs(other, "ZIPCODE") and not (self.has("STREET") and other.has("STREET")):
            return True
        return self.differs(other, "PER") or self.differs(other, "ORG")

    def is_record(self) -> bool:
        if self.has(*CHANNELS) or (self.has("PER") and (self.has("FUNC") or self.is_staff)):
            return True
        # Without a number or a town, "Mill House" is no address.
        is_numbered = any(c.isdigit() for key in self.keys.get("STREET", ()) for c in key)
        return is_numbered or (self.has("STREET") and self.has("CITY", "ZIPCODE"))


def is_po_box(street: str) -> bool:
    return bool(_po_box().match(street.lower().replace(".", " ").replace("  ", " ")))


@cache
def _po_box() -> re.Pattern[str]:
    """Two letters, such as "BP", mean a box only before its number."""
    boxes = words("po_box_words")
    short = {word for word in boxes if len(word.replace(" ", "")) < 3}
    return re.compile(rf"(?:{any_of(boxes - short)})(?![^\W\d])|(?:{any_of(short)}) ?\d")


@lru_cache(maxsize=1024)
def house_keys(street: str) -> list[str]:
    """One is shared by "14 Mill Row" and "14 Mill Rd., Suite 2"."""
    number = re.search(r"\d+", street)
    parts = re.findall(r"[^\W\d]{3,}", fold(street))
    own = [word for word in parts if word not in keys_of("street_words")]
    names = ([word for word in own if len(word) > 3] or own or parts)[:_WORDS_OF_STREET]
    return [f"{number[0]} {name[:4]}" for name in names] if number else []


def join(
    groups: list[Group], pairs: list[tuple[int, int]], probabilities: list[float]
) -> list[Group]:
    """Join the likeliest pairs first, unless what they have become by then forbids it."""
    leader = list(range(len(groups)))

    def find(place: int) -> int:
        while leader[place] != place:
            leader[place] = place = leader[leader[place]]
        return place

    for probability, pair in sorted(
        zip(probabilities, pairs, strict=True), key=lambda item: -item[0]
    ):
        if probability < LEAST_LINK:
            break
        small, large = sorted(map(find, pair), key=lambda place: len(groups[place].mentions))
        if small != large and not groups[large].excludes(groups[small]):
            groups[large].add(groups[small].mentions)
            leader[small] = large
    joined = [group for place, group in enumerate(groups) if leader[place] == place]
    for group in joined:
        group.mentions.sort(key=start_of)
    return sorted(joined, key=lambda group: group.mentions[0].start)
