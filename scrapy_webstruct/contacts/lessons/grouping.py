"""Lessons on which values are one record, for the link judge and the pair judge."""

from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from math import log, tanh

from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.lessons.wording import label_words
from scrapy_webstruct.contacts.mentions import Mention
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.page.tokens import Page

_TAGS_OF_BRANCH = 3
_LEAST_PROBABILITY = 0.001


def link_features(page: Page, values: list[Mention]) -> Iterator[list[str]]:
    """Of each two neighbouring values."""
    for first, second in pairwise(values):
        yield _of_gap(page, first, second, f"{first.type} to {second.type}")


def pair_features(
    page: Page, groups: list[Group], pairs: list[tuple[int, int]]
) -> Iterator[list[str]]:
    for a, b in pairs:
        first, second = groups[a].mentions[-1], groups[b].mentions[0]
        distance = "next" if b == a + 1 else "later"
        yield _of_gap(
            page, first, second, f"{_kind_of(groups[a])} to {distance} {_kind_of(groups[b])}"
        )


def shifted(probability: float, features: list[str], weights: dict[str, float]) -> float:
    shift = sum(weights.get(name, 0) for name in features)
    return (1 + tanh((log_odds_of(probability) + shift) / 2)) / 2 if shift else probability


def log_odds_of(probability: float) -> float:
    probability = min(max(probability, _LEAST_PROBABILITY), 1 - _LEAST_PROBABILITY)
    return log(probability / (1 - probability))


def _kind_of(group: Group) -> str:
    return "person" if group.has("PER") else "place" if group.has("STREET") else "details"


def _of_gap(page: Page, first: Mention, second: Mention, types: str) -> list[str]:
    """Each feature names a trait of the layout, as the types alone would apply to any page."""
    parent = page.tree.common_ancestor(first.element, second.element)
    up, down = (_branch(page, mention.element, parent) for mention in (first, second))
    lines = min(second.line - first.line, 3)
    styles = " > ".join(page.looks.of(mention.element)[1] for mention in (first, second))
    tags = f"{up} < {page.tree.tags[parent]} > {down}"
    features = [f"{types}, tags {tags}, lines {lines}, styles {styles}"]
    if styles != " > ":
        features.append(f"{types}, styles {styles}")
    if label := label_words(page, second.start, after=first.end):
        features.append(f"{types}, label {' '.join(label)}")
    return features


def _branch(page: Page, element: Element, parent: Element) -> str:
    inside = takewhile(lambda each: each != parent, page.tree.lineage(element))
    return " ".join(page.tree.tags[each] for each in islice(inside, _TAGS_OF_BRANCH))
