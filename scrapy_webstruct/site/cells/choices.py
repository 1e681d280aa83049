"""Choose a site's name, then its place, then the phone and mailbox that go with that place."""

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.cells import candidates
from scrapy_webstruct.site.cells.candidates import Candidate
from scrapy_webstruct.site.cells.scorer import Choice, Weights, choose
from scrapy_webstruct.site.sightings import SiteRecords


class Choices:
    """``candidates`` and ``chosen`` are by cell: organization, place, phone and email."""

    def __init__(self, contacts: list[Contact], weights: Weights | None = None) -> None:
        self.site, self._weights = SiteRecords(contacts), weights
        self.candidates: dict[str, list[Candidate]] = {}
        self.chosen: dict[str, Choice] = {}
        if name := self._choose("organization", candidates.names(self.site)):
            self.site.name = name.value
        place = self._choose("place", candidates.places(self.site))
        self.place = place.record if place else None
        self._choose("phone", candidates.channels(self.site, "phones", self.place))
        self._choose("email", candidates.channels(self.site, "emails", self.place))

    @property
    def main(self) -> Contact | None:
        """The record that gives the row its address, or else its phone or its mailbox."""
        cells = (self.chosen.get(cell) for cell in ("place", "phone", "email"))
        return next((choice.candidate.record for choice in cells if choice), None)

    def _choose(self, cell: str, found: list[Candidate]) -> Candidate | None:
        self.candidates[cell] = found
        if choice := choose(cell, found, self._weights):
            self.chosen[cell] = choice
        return choice.candidate if choice else None
