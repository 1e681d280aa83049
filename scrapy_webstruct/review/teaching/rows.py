"""What an accepted row says of the candidates for each of its cells."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.contacts.layout import Layout
from scrapy_webstruct.contacts.lessons.cells import cell_features
from scrapy_webstruct.contacts.lessons.grouping import log_odds_of
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.teaching.accepted import AcceptedSite
from scrapy_webstruct.review.teaching.fitting import Decision, Option
from scrapy_webstruct.site.cells import candidates
from scrapy_webstruct.site.cells.candidates import Candidate
from scrapy_webstruct.site.cells.scorer import LEAST_PROBABILITY, is_strangers, score
from scrapy_webstruct.site.reports import contacts_among
from scrapy_webstruct.site.sightings import SiteRecords


def cell_decisions(accepted: AcceptedSite) -> Iterator[tuple[str, Decision]]:
    """By cell. A value that was typed, and is no candidate, teaches nothing."""

    @cache
    def layout_of(url: str | None) -> Layout | None:
        return Layout(Page(accepted.pages[url], url)) if url in accepted.pages else None

    def features_of(candidate: Candidate) -> dict[str, float]:
        """Its preference is the mean of its evidence's."""
        if is_strangers(candidate):
            return {}
        holder_of = {id(proof): it for it in candidate.holders for proof in it.evidence}
        counts = Counter(
            name
            for proof in candidate.proofs
            if id(proof) in holder_of
            for name in cell_features(holder_of[id(proof)], proof, layout_of(proof["url"]))
        )
        return {name: count / len(candidate.proofs) for name, count in counts.items()}

    for cell, found, wanted in _cells(accepted):
        are_right = [key_of(candidate.value) == wanted for candidate in found]
        if found and (any(are_right) or not wanted):
            rows = zip(score(cell, found).tolist(), map(features_of, found), are_right, strict=True)
            empty = Option(log_odds_of(LEAST_PROBABILITY[cell]), {}, not wanted)
            yield cell, Decision(accepted.site, [*map(Option._make, rows), empty])


def _cells(accepted: AcceptedSite) -> Iterator[tuple[str, list[Candidate], str]]:
    """Each cell's candidates, given the accepted place, and the key of its value."""
    row = {name: str(value) for name, value in accepted.row.items()}
    site = SiteRecords(contacts_among(accepted.found))
    yield "organization", candidates.names(site), key_of(row["organization"])
    site.name = str(accepted.found_row["organization"])  # merging has given the records this name
    places, wanted = candidates.places(site), key_of(row["street"] or row["city"])
    yield "place", places, wanted
    place = _likeliest([it for it in places if key_of(it.value) == wanted])
    yield "phone", candidates.channels(site, "phones", place), key_of(row["phone"])
    yield "email", candidates.channels(site, "emails", place), key_of(row["email"])


def _likeliest(places: list[Candidate]) -> Contact | None:
    return places[score("place", places).argmax()].record if places else None
