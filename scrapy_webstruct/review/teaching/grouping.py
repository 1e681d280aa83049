"""What a site's corrected records answer to the questions of the grouping judges."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE
from scrapy_webstruct.contacts.judges.panel import bundled_judges
from scrapy_webstruct.contacts.lessons.grouping import log_odds_of
from scrapy_webstruct.contacts.mentions import Mention, key_of
from scrapy_webstruct.contacts.reading import STEPS, Reading
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.teaching.accepted import AcceptedSite
from scrapy_webstruct.review.teaching.fitting import Decision, Option
from scrapy_webstruct.site.reports import Record, contacts_among

GROUPING_JUDGES = ("link", "pair")


class _Holders:
    """Which of a site's records a mention is in."""

    def __init__(self, records: list[Record]) -> None:
        self._by_value: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        self._by_place: defaultdict[tuple[str, str | None, int], set[int]] = defaultdict(set)
        for number, contact in enumerate(contacts_among(records)):
            for proof in contact.evidence:
                self._by_value[proof["field"], key_of(proof["value"])].add(number)
                self._by_place[proof["field"], proof["url"], proof["start"]].add(number)

    def of(self, page: Page, mention: Mention) -> set[int]:
        """A role or town that several records have is told by where it stands, or not at all."""
        field = FIELD_OF_TYPE[mention.type]
        by_value = self._by_value[field, key_of(mention.value)]
        by_place = self._by_place[field, page.url, mention.located(page)[0]]
        return by_place or (by_value if len(by_value) == 1 else set())

    def are_together(self, page: Page, *sides: list[Mention]) -> bool | None:
        """None if a side is in no record, or is itself spread over several."""
        holders = ([it for m in side if (it := self.of(page, m))] for side in sides)
        first, second = (set.intersection(*each) if each else set() for each in holders)
        return not first.isdisjoint(second) if first and second else None


def grouping_decisions(
    accepted: AcceptedSite, judge: str, model: Model, region: str | None
) -> Iterator[Decision]:
    found, corrected = _Holders(accepted.found), _Holders(accepted.corrected)
    for url, html in accepted.pages.items():
        page = Page(html, url)
        reading = Reading(page, model.tag(page), model.lexicon, region)
        probabilities = _answers(reading, judge, model)
        rows = zip(
            probabilities, reading.lesson_features(judge), _sides(reading, judge), strict=True
        )
        for probability, features, sides in rows:
            if (are_together := corrected.are_together(page, *sides)) is None:
                continue
            log_odds = log_odds_of(probability)
            # Where the user changed nothing, a later step has already overruled this judge.
            if (log_odds > 0) != are_together == found.are_together(page, *sides):
                continue
            together = Option(log_odds, dict.fromkeys(features, 1), are_together)
            yield Decision(accepted.site, [together, Option(0, {}, not are_together)])


def _answers(reading: Reading, judge: str, model: Model) -> list[float]:
    """Takes the reading as far as this judge's question."""
    for name, (ask, take) in STEPS.items():
        answers = bundled_judges()[name].probabilities(ask(reading))
        answers = reading.taught(name, answers, model.lessons)
        if name == judge:
            break
        take(reading, answers)
    return answers


def _sides(reading: Reading, judge: str) -> Iterable[tuple[list[Mention], list[Mention]]]:
    if judge == "link":
        return pairwise([value] for value in reading.values)
    return ((reading.groups[a].mentions, reading.groups[b].mentions) for a, b in reading.pairs)
