"""What the pages of a site have given so far, and so what is still worth looking for."""

from collections.abc import Sequence

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.spider.link_scorer import NEEDS

# What a page that gives this is worth: while the site has given none, and afterwards.
_WORTH = {
    "organization": (0.4, 0.03),
    "phones": (0.8, 0.03),
    "emails": (0.8, 0.03),
    "street": (0.8, 0.05),
    "hours": (0.3, 0.0),
    "person": (1.2, 0.3),
}
_WAYS_TO_REACH = ("phones", "emails", "street")
_SURE = 0.5


class Findings:
    def __init__(self, *, wants_people: bool = True) -> None:
        self.wants_people = wants_people
        self._values: set[tuple[str, str]] = set()
        self._met: set[str] = set()

    def add(self, contacts: Sequence[Contact]) -> bool:
        """Whether they tell anything new."""
        before = len(self._values)
        # An owner in the imprint says nothing of whether there is a team page.
        lists_people = sum(bool(contact.person) for contact in contacts) > 2
        for contact in contacts:
            for need in (*NEEDS, "job_title"):
                found = getattr(contact, need) or []
                values = [found] if isinstance(found, str) else found
                if need != "organization":
                    self._values.update((need, value.casefold()) for value in values)
                if values and contact.confidence >= _SURE and (need != "person" or lists_people):
                    self._met.add(need)
        return len(self._values) > before

    def lacks_a_way_to_reach(self) -> bool:
        """Whether a phone, a mailbox or an address is still missing."""
        return not self._met.issuperset(_WAYS_TO_REACH)

    def is_complete(self) -> bool:
        return not self.lacks_a_way_to_reach() and ("person" in self._met or not self.wants_people)

    def worths(self) -> dict[str, float]:
        worths = {need: _WORTH[need][need in self._met] for need in NEEDS}
        return worths if self.wants_people else worths | {"person": 0.0}
