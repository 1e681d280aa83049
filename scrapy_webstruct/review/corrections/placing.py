"""The record that a newly labelled text most likely belongs to."""

from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.corrections.marks import Mark, Place
from scrapy_webstruct.site.corrections.cards import Card

_LONGEST_CARD = 400
# A second value of these fields starts a record of its own.
_ONE_A_RECORD = ("person", "street")


def likely_card(page: Page, marks: list[Mark], cards: list[Card], name: str, place: Place) -> Card:
    """That of the same text, else that of the mark closest in the page's tree, else a new one."""
    placed = [mark for mark in marks if mark.cards and mark.start < mark.end]
    text = page.text[place.start : place.end]
    twins = (it for it in placed if it.field == name and page.text[it.start : it.end] == text)
    if name in (*_ONE_A_RECORD, "organization") and (twin := next(twins, None)):
        return twin.cards[0]
    placed = [mark for mark in placed if len(mark.cards) == 1]
    neighbours = [mark for mark in placed if mark.field != "organization"] or placed
    main = cards[0] if cards and name != "person" else Card()
    if not neighbours:
        return main
    before = [mark for mark in neighbours if mark.start < place.start][-1:]
    after = [mark for mark in neighbours if mark.start >= place.start][:1]
    nearest = min(before + after, key=lambda mark: _shared_text(page, place.start, mark.start))
    has_one = any(mark.field == name and mark.cards == nearest.cards for mark in neighbours)
    is_far = _shared_text(page, place.start, nearest.start) > _LONGEST_CARD
    if (name in _ONE_A_RECORD and has_one) or (is_far and name == "person"):
        return Card()
    return main if is_far and name == "organization" else nearest.cards[0]


def _shared_text(page: Page, *starts: int) -> int:
    """The length of the smallest element that holds both."""
    one, other = (page.element_at(min(start, len(page.text) - 1)) for start in starts)
    start, end = page.range_of(page.tree.common_ancestor(one, other))
    return end - start
