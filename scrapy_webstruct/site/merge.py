"""Join the records that the pages of one site give for the same place, department or person."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Self

from scrapy_webstruct import languages
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.affiliation import affiliated
from scrapy_webstruct.site.combining import combined
from scrapy_webstruct.site.field_words import words_of_field
from scrapy_webstruct.site.name_spellings import with_full_names
from scrapy_webstruct.site.phone_spellings import with_full_numbers

_NAMES = ("organization", "person", "department", "street", "city", "postcode")
# A value that more records share, such as a switchboard's number, tells none of them apart.
_CANDIDATES_PER_KEY = 12


def merge_contacts(contacts: Iterable[Contact], hints: Iterable[Contact] = ()) -> list[Contact]:
    """One site's own records, the main one first. The order of the pages plays no part.

    ``hints`` are those of ``Result.hints``; they add to the records, but become none.
    """
    return affiliated(merge_records(contacts), sorted(hints, key=_page_order))


def _page_order(contact: Contact) -> tuple[int, str]:
    return len(contact.url or ""), contact.url or ""


def merge_records(contacts: Iterable[Contact]) -> list[Contact]:
    ordered = sorted(contacts, key=_page_order)
    spelt = with_full_names(list(with_full_numbers(ordered)))
    parties = [_Party(place, contact) for place, contact in enumerate(spelt)]
    index: defaultdict[Hashable, list[_Party]] = defaultdict(list)
    # The fullest records go first, so that a fragment finds every record it might belong to.
    for party in sorted(parties, key=lambda party: -party.fullness()):
        keys = list(party.keys())
        owner = _join(party, {other.owner(): None for key in keys for other in index[key]})
        for key in keys:
            if len(index[key]) < _CANDIDATES_PER_KEY and owner not in index[key]:
                index[key].append(owner)
    owners = sorted({party.owner() for party in parties}, key=lambda party: party.place)
    return [combined(party.contacts()) for party in _with_sole_trader_joined(owners)]


class _Party:
    """The records known so far to describe one place, department or person."""

    def __init__(self, place: int, contact: Contact) -> None:
        self.place = place
        self.members = {place: contact}
        self.pages = {contact.url}
        self.names = {name: words_of_field(name, getattr(contact, name)) for name in _NAMES}
        self.phones, self.emails = set(contact.phones), set(contact.emails)
        self.channels = {*contact.phones, *contact.faxes, *contact.emails}
        self.joined_to: Self | None = None

    def owner(self) -> Self:
        party = self
        while party.joined_to:
            party = party.joined_to
        return party

    def contacts(self) -> list[Contact]:
        return [self.members[place] for place in sorted(self.members)]

    def keys(self) -> Iterator[Hashable]:
        person = self.names["person"]
        yield tuple(self.names.values()), frozenset(self.channels)
        yield from ((person, channel) for channel in sorted(self.channels))
        for name in ("person",) if person else ("street", "postcode"):
            if self.names[name]:
                yield name, self.names[name]

    def fullness(self) -> int:
        return (
            100 * bool(self.names["street"])
            + sum(map(bool, self.names.values()))
            + len(self.channels)
        )

    def absorb(self, other: Self) -> None:
        self.place = min(self.place, other.place)
        self.members |= other.members
        self.pages |= other.pages
        self.phones |= other.phones
        self.emails |= other.emails
        self.channels |= other.channels
        for name, words in other.names.items():
            if words > self.names[name]:
                self.names[name] = words
        other.joined_to = self

    def agrees(self, other: Self, name: str) -> bool:
        ours, theirs = self.names[name], other.names[name]
        if not (ours and theirs):
            return False
        return ours <= theirs or theirs <= ours or (name == "street" and self._is_one_house(other))

    def _is_one_house(self, other: Self) -> bool:
        """Two spellings of a street with one number or none, one postcode and a shared line."""
        ours, theirs = (
            {word for word in it.names["street"] if word[0].isdigit()} for it in (self, other)
        )
        is_one_number = (ours <= theirs or theirs <= ours) and bool(ours) == bool(theirs)
        is_shared = not self.channels.isdisjoint(other.channels)
        return is_one_number and is_shared and self.agrees(other, "postcode")

    def differs(self, other: Self, name: str) -> bool:
        return bool(self.names[name] and other.names[name]) and not self.agrees(other, name)

    def covers(self, other: Self) -> bool:
        return other.channels <= self.channels and all(
            words <= self.names[name] for name, words in other.names.items()
        )

    def likeness(self, other: Self) -> int:
        agreed = sum(self.agrees(other, name) for name in _NAMES if name != "organization")
        return len(self.channels & other.channels) + agreed


def _join(party: _Party, candidates: Iterable[_Party]) -> _Party:
    """Give the party to the one that it belongs to, if any, and return its owner."""
    matches = [other for other in candidates if _are_same(other, party)]
    if not matches:
        return party
    best, *others = sorted(matches, key=lambda other: (-party.likeness(other), other.place))
    is_shared_by_branches = any(
        party.likeness(other) == party.likeness(best) and _are_apart(best, other)
        for other in others
    )
    if is_shared_by_branches and not best.covers(party):
        return party
    best.absorb(party)
    for other in others:
        if _are_same(best, other):
            best.absorb(other)
    return best


def _with_sole_trader_joined(parties: list[_Party]) -> list[_Party]:
    """A site's only person is the place whose address they give, or that is named after them."""
    people = [party for party in parties if party.names["person"]]
    if len(people) != 1:
        return parties
    [person] = people
    owner = person
    for place in parties:
        if place is not person and _is_traders(place, owner):
            place.absorb(owner)
            owner = place
    return [party for party in parties if not party.joined_to]


def _is_traders(place: _Party, person: _Party) -> bool:
    if not (person.channels <= place.channels or place.channels <= person.channels):
        return False
    if place.agrees(person, "street"):
        return True
    written = " ".join([*place.names["organization"], *place.emails])
    is_named_after = any(len(word) > 3 and word in written for word in person.names["person"])
    has_partners = any("&" in (it.organization or "") for it in place.contacts())
    is_more = has_partners or place.names["department"] or place.differs(person, "street")
    return is_named_after and not is_more and not place.channels.isdisjoint(person.channels)


def _are_same(one: _Party, other: _Party) -> bool:
    if one.names == other.names and one.channels == other.channels:
        return True
    if _are_apart(one, other):
        return False
    if one.names["person"] or one.agrees(other, "street"):
        return True
    return not one.channels.isdisjoint(other.channels)


def _are_apart(one: _Party, other: _Party) -> bool:
    if one.names["person"] != other.names["person"]:
        return True
    is_one_place = (
        one.agrees(other, "street")
        and not one.phones.isdisjoint(other.phones)
        and not any(one.differs(other, name) for name in ("postcode", "department"))
    )
    if is_one_place and (
        one.pages.isdisjoint(other.pages) or not one.differs(other, "organization")
    ):
        return _are_two_units(one, other)
    # Records that a page sets side by side are two, unless one only repeats the other.
    if not one.pages.isdisjoint(other.pages) and None not in one.pages:
        return not (one.covers(other) or other.covers(one)) or _are_two_units(one, other)
    if one.differs(other, "street") or one.differs(other, "postcode"):
        return True
    if one.names["person"]:
        return _are_namesakes(one, other)
    if one.differs(other, "city") and not one.agrees(other, "postcode"):
        return True
    if one.differs(other, "organization") and one.channels.isdisjoint(other.channels):
        return True
    return _are_two_units(one, other)


def _are_namesakes(one: _Party, other: _Party) -> bool:
    if not one.channels.isdisjoint(other.channels):
        return False
    roles = languages.role_mailboxes()
    return all(
        any(email.partition("@")[0] not in roles for email in party.emails)
        for party in (one, other)
    )


def _are_two_units(one: _Party, other: _Party) -> bool:
    """Whether a department's heading, rather than just another title for the place, parts them."""
    headed = [party for party in (one, other) if party.names["department"]]
    if not headed or one.names["person"] or one.names["department"] == other.names["department"]:
        return False
    if len(headed) == 2:
        return not (one.channels == other.channels and one.agrees(other, "street"))
    if not headed[0].names["street"]:
        return one.channels != other.channels
    return any(
        ours and theirs and ours.isdisjoint(theirs)
        for ours, theirs in ((one.phones, other.phones), (one.emails, other.emails))
    )
