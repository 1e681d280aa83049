"""An imprint names a firm's officers between its address and its details."""

from scrapy_webstruct.contacts.candidates.firms import has_legal_form
from scrapy_webstruct.contacts.grouping.groups import Group, join
from scrapy_webstruct.contacts.mentions import CHANNELS, Mention

_OF_OFFICER = ("PER", "FUNC")


def as_imprint(groups: list[Group], owner: Mention | None) -> list[Group]:
    seat = next((group for group in groups if group.houses), None)
    if not seat:
        return groups
    if owner and has_legal_form(owner.text) and seat.has("PER") and seat.has("FUNC"):
        officer = Group(mention for mention in seat.mentions if mention.type in _OF_OFFICER)
        seat.keep(lambda mention: mention.type not in _OF_OFFICER)
        groups = sorted([*groups, officer], key=lambda group: group.mentions[0].start)
    halves = _halves(groups)
    return join(groups, halves, [1] * len(halves))


def _halves(groups: list[Group]) -> list[tuple[int, int]]:
    """The only address and the only general details, if neither has the other."""
    general = [place for place, group in enumerate(groups) if not group.has("PER", "SUBJ", "ORG")]
    houses = [place for place, group in enumerate(groups) if group.houses]
    details = [place for place in general if groups[place].has(*CHANNELS)]
    is_one_each = len(houses) == len(details) == 1 and houses != details
    if is_one_each and houses[0] in general and not groups[details[0]].has("CITY", "ZIPCODE"):
        return [(houses[0], details[0])]
    return []
