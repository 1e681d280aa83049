"""The mentions of one record, and joining such groups."""

import re
from collections.abc import Callable, Iterable

from scrapy_webstruct.contacts.mentions import CHANNELS, Mention

_PO_BOX = re.compile(
    r"(?i)(?:p\W*o\W*|post office )?box\b|post(?:fach|bus)|[bc]\.? ?[ps]\.? ?\d"
    r"|apartado|apdo|casella|caixa|skr"
)


class Group:
    """The mentions of one record, or of a part of it."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self.mentions: list[Mention] = []
        self.keys: dict[str, set[str]] = {}
        self.houses: set[str] = set()
        self.opening_hours: str | None = None
        self.add(mentions)

    def add(self, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            self.mentions.append(mention)
            self.keys.setdefault(mention.type, set()).add(mention.key)
            if mention.type == "STREET" and not is_po_box(mention):
                self.houses.add(house_key(mention))

    def keep(self, is_wanted: Callable[[Mention], bool]) -> None:
        kept = list(filter(is_wanted, self.mentions))
        if len(kept) < len(self.mentions):
            self.mentions, self.keys, self.houses = [], {}, set()
            self.add(kept)

    def has(self, *kinds: str) -> bool:
        return not self.keys.keys().isdisjoint(kinds)

    def shares(self, other: "Group", kind: str) -> bool:
        if kind == "STREET" and not self.houses.isdisjoint(other.houses):
            return True
        return not self.keys.get(kind, set()).isdisjoint(other.keys.get(kind, ()))

    def differs(self, other: "Group", kind: str) -> bool:
        return kind in self.keys and kind in other.keys and not self.shares(other, kind)

    def excludes(self, other: "Group") -> bool:
        """Two people, two houses or two firms are never one record."""
        two_houses = self.houses and other.houses and self.houses.isdisjoint(other.houses)
        return bool(two_houses) or self.differs(other, "PER") or self.differs(other, "ORG")

    def is_record(self) -> bool:
        if self.has(*CHANNELS) or (self.has("PER") and self.has("FUNC")):
            return True
        # Without a number or a town, "Mill House" is no address.
        is_numbered = any(c.isdigit() for key in self.keys.get("STREET", ()) for c in key)
        return is_numbered or (self.has("STREET") and self.has("CITY", "ZIPCODE"))


def is_po_box(street: Mention) -> bool:
    return bool(_PO_BOX.match(street.text))


def house_key(street: Mention) -> str:
    """Equal for "14 Mill Row" and "14 Mill Rd., Suite 2"."""
    number, name = re.search(r"\d+", street.text), re.search(r"[^\W\d]{4,}", street.text)
    return f"{number[0]} {name[0][:4].lower()}" if number and name else street.key


def join(groups: list[Group], pairs: list[tuple[int, int]], chances: list[float]) -> list[Group]:
    """Join the likeliest pairs first, unless what they have become by then forbids it."""
    leader = list(range(len(groups)))

    def find(place: int) -> int:
        while leader[place] != place:
            leader[place] = place = leader[leader[place]]
        return place

    for chance, pair in sorted(zip(chances, pairs, strict=True), key=lambda item: -item[0]):
        if chance < 0.5:
            break
        small, large = sorted(map(find, pair), key=lambda place: len(groups[place].mentions))
        if small != large and not groups[large].excludes(groups[small]):
            groups[large].add(groups[small].mentions)
            leader[small] = large
    joined = [group for place, group in enumerate(groups) if leader[place] == place]
    for group in joined:
        group.mentions.sort(key=lambda mention: mention.start)
    return sorted(joined, key=lambda group: group.mentions[0].start)
