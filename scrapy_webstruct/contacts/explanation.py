"""Why each value of a page was kept or dropped, and why two were grouped or left apart."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from scrapy_webstruct.contacts.grouping.groups import LEAST_LINK, Group
from scrapy_webstruct.contacts.judges.features import Table
from scrapy_webstruct.contacts.judges.judge import Judge
from scrapy_webstruct.contacts.judges.panel import Judges
from scrapy_webstruct.contacts.mentions import Mention
from scrapy_webstruct.contacts.reading import LEAST_VALUE, STEPS, Reading
from scrapy_webstruct.model.tagger import Lessons

_MOST_VERDICTS = 300  # of each kind


class Verdict(NamedTuple):
    """``reasons`` has what each feature, with its value, adds to the judge's log-odds."""

    mentions: tuple[Mention, ...]
    outcome: str
    probability: float
    reasons: dict[str, float]


class _Answers:
    def __init__(self, judge: Judge, table: Table) -> None:
        self.judge, self.table = judge, table
        self.probabilities = judge.probabilities(table)
        self._taught: dict[int, dict[str, float]] = {}

    def add_lesson(self, reading: Reading, name: str, lessons: Lessons) -> None:
        self.probabilities = reading.taught(name, self.probabilities, lessons)
        weights = lessons[name]
        for row, features in enumerate(reading.lesson_features(name)):
            self._taught[row] = {f"taught: {f}": weights[f] for f in features if f in weights}

    def verdict(self, row: int, outcome: str, *mentions: Mention) -> Verdict:
        values = dict(zip(self.judge.names, self.table[row].tolist(), strict=True))
        reasons = {
            f"{name} = {round(values[name], 2):g}": change
            for name, change in self.judge.contributions(self.table[row]).items()
        }
        reasons |= self._taught.get(row, {})
        return Verdict(mentions, outcome, self.probabilities[row], reasons)


class Explanation:
    """Takes a reading through its steps, and keeps what each judge was asked and answered."""

    def __init__(self, reading: Reading, judges: Judges, lessons: Lessons | None = None) -> None:
        self._reading = reading
        self._answers: dict[str, _Answers] = {}
        self._parts: list[tuple[Mention, ...]] = []
        for name, (ask, take) in STEPS.items():
            if name == "pair":
                self._parts = [tuple(group.mentions) for group in reading.groups]
            self._answers[name] = _Answers(judges[name], ask(reading))
            if lessons and name in lessons:
                self._answers[name].add_lesson(reading, name, lessons)
            take(reading, self._answers[name].probabilities)
        self._records = [group for group in reading.groups if group.is_record()]
        self._group_of = {m: group for group in reading.groups for m in group.mentions}

    def owner(self) -> Iterator[Verdict]:
        chosen = self._reading.owner
        for row, name in enumerate(self._reading.names):
            is_chosen = chosen and chosen.key == name.best.key
            outcome = "the page’s owner" if is_chosen else "not the owner"
            yield self._answers["owner"].verdict(row, outcome, name.best)

    def values(self) -> Iterator[Verdict]:
        """Of all candidates but the guesses that the first judge has ruled out."""
        reading = self._reading
        rows = {place: row for row, place in enumerate(reading.contenders)}
        listed = [n for n, m in enumerate(reading.candidates) if n in rows or not m.guess]
        for place in listed[:_MOST_VERDICTS]:
            mention = reading.candidates[place]
            if place in rows:
                yield self._answers["value"].verdict(rows[place], self._fate(mention), mention)
            else:
                yield self._answers["contender"].verdict(place, "dropped: too unlikely", mention)

    def groups(self) -> Iterator[Verdict]:
        links, pairs = self._answers["link"], self._answers["pair"]
        for row, (first, second) in enumerate(pairwise(self._reading.values[:_MOST_VERDICTS])):
            outcome = self._bond(first, second, links.probabilities[row])
            yield links.verdict(row, outcome, first, second)
        for row, (a, b) in enumerate(self._reading.pairs[:_MOST_VERDICTS]):
            first, second = self._parts[a][0], self._parts[b][0]
            outcome = self._bond(first, second, pairs.probabilities[row])
            yield pairs.verdict(row, f"their groups: {outcome}", first, second)

    def _fate(self, mention: Mention) -> str:
        if group := self._group_of.get(mention):
            if not group.is_record():
                return "dropped: what it stands with is too little for a record"
            return f"kept, in {self._name_of(group)}"
        if mention.confidence < LEAST_VALUE:
            return "dropped: too unlikely"
        for other in self._group_of:
            if other.start < mention.end and mention.start < other.end:
                return f"dropped for the {other.type} “{other.text}”"
        match mention.type:
            case "ORG":
                return "dropped: records take the owner’s name, unless the page lists other firms"
            case "SUBJ":
                return "dropped: it is not the best heading of its place"
        return "dropped by a rule: it stands in prose, or is a customer’s or a third party’s"

    def _bond(self, first: Mention, second: Mention, probability: float) -> str:
        group = self._group_of.get(first)
        if group and group is self._group_of.get(second):
            how = "" if probability >= LEAST_LINK else ", by a rule or through other values"
            return f"together in {self._name_of(group)}{how}"
        if probability < LEAST_LINK:
            return "apart"
        return "apart by a rule, as two people, houses or firms are, or a card and the footer"

    def _name_of(self, group: Group) -> str:
        return f"record {self._records.index(group) + 1}" if group.is_record() else "no record"
