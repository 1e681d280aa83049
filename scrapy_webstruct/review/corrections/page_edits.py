"""What a user does to a page's text, as statements about the site."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.review.corrections.cell_edits import CellEditor
from scrapy_webstruct.review.corrections.marks import Mark, Place, locate, proof_at
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.corrections.placing import likely_card
from scrapy_webstruct.review.corrections.record_edits import Given
from scrapy_webstruct.site.corrections.cards import Card
from scrapy_webstruct.site.corrections.matching import are_named_alike
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN
from scrapy_webstruct.site.corrections.statements import AcceptValues, Label, Unlabel
from scrapy_webstruct.values.hours import open_days, to_opening_hours

_MOST_PAGES_SEARCHED = 20


class PageEditor:
    """Positions index the page's text. ``chosen`` is the field and place that it last marked."""

    def __init__(self, site: OpenSite, url: str) -> None:
        if not (page := site.page(url)):
            raise InputError("the job did not keep this page")
        self.site, self.url, self.page = site, url, page
        self.editor = CellEditor(site)
        self.chosen: tuple[str, int] | None = None

    @property
    def marks(self) -> list[Mark]:
        return self.site.marks(self.url)

    def find(self, mark_id: str) -> Mark:
        for mark in self.marks:
            if mark.id == mark_id:
                return mark
        raise InputError("that value is no longer on the page; reload it")

    def label(self, name: str, start: int, end: int, *, is_exact: bool = False) -> str:
        """The new mark takes the place, and the record, of those that it touches.

        A line of opening hours joins the others, unless the mark ``is_exact``.
        """
        place = self._whole_words(start, end)
        touched = [mark for mark in self.marks if mark.overlaps(*place)]
        same = [mark for mark in touched if (mark.start, mark.end) == place and mark.cards]
        if same and all(mark.field != name for mark in touched):
            return self.retype(same[0], name)
        own = [mark for mark in touched if mark.cards and mark.field == name]
        held = own or [mark for mark in touched if mark.cards and mark.field != "organization"]
        card = held[0].cards[0] if held else self._likely_card(name, place)
        given = self._given(name, place, card, is_exact=is_exact)
        for mark in touched:
            if mark not in own[:1]:
                self._delete_mention(mark)
        is_another_firm = (
            name == "organization"
            and not own
            and not are_named_alike(given.value, self.site.records.name)
            and card is not next(iter(self.site.records.live_cards()), None)
        )
        old = own[0].value if own else ""
        note = ""
        # Records that shared the mention, such as one address above a team, all follow it.
        for each in own[0].cards if own and name != "organization" else [card]:
            note = self.editor.put(each, given, old, only_here=is_another_firm)
        if own and old == given.value and name != "hours" and (own[0].start, own[0].end) != place:
            self.site.records.state(Unlabel(own[0].proof))
        self.chosen = name, place.start
        return note

    def fill(self, column: str, start: int, end: int) -> str:
        place, name = self._whole_words(start, end), FIELD_OF_COLUMN[column]
        value = self.site.checked(name, self.page.text[place.start : place.end]).value
        card = self.editor.card_for(column, value)
        given = self._given(name, place, card)
        for mark in self.marks:
            if mark.overlaps(*place) and mark.field != name:
                self._delete_mention(mark, everywhere=(mark.start, mark.end) == place)
        return self.editor.fill(column, given, card)

    def retype(self, mark: Mark, name: str) -> str:
        if not mark.cards:
            if mark.is_label:
                return self.label(name, mark.start, mark.end)
            raise InputError("this value is in no record; move it to one first")
        if name != mark.field:
            self.editor.retype(mark.cards, self._of(mark), name)
        self.chosen = name, mark.start
        return ""

    def resize(self, mark: Mark, start_by: int, end_by: int) -> str:
        """Move its ends by so many words."""
        if not mark.is_label:
            raise InputError("only a value in the page's text has ends to move")
        first, last = self.page.token_range(mark.start, mark.end)
        first, last = max(first + start_by, 0), min(last + end_by, len(self.page.words))
        if first >= last:
            raise InputError("a value needs at least one word")
        start, end = int(self.page.starts[first]), int(self.page.ends[last - 1])
        if any(it.overlaps(start, end) > it.overlaps(mark.start, mark.end) for it in self.marks):
            raise InputError("the next word belongs to another value")
        return self.label(mark.field, start, end, is_exact=True)

    def delete(self, mark: Mark) -> str:
        """The site's name goes altogether, as every page repeats it."""
        for card in filter(self.site.records.bears_name, mark.cards):
            if mark.field == "organization":
                return self.editor.remove(card, mark.field, mark.value)
        return self._delete_mention(mark)

    def move(self, mark: Mark, target: Card | None) -> str:
        """The value goes with all its mentions. None leaves a label that is in no record."""
        self.chosen = mark.field, mark.start
        if target is None:
            for card in mark.cards:
                self.editor.remove(card, mark.field, mark.value)
            if mark.is_label:
                self.site.records.state(Label(mark.proof | {"confidence": 1.0}))
            return ""
        given = (
            self._of(mark) if mark.cards or not mark.is_label else self._given_anew(mark, target)
        )
        cards = mark.cards[:1] if mark.field == "organization" else mark.cards
        notes = [self.editor.move(card, given, target) for card in cards]
        return max(notes) if cards else self.editor.put(target, given, only_here=True)

    def accept(self) -> str:
        values: defaultdict[str, list[str]] = defaultdict(list)
        for mark in self.marks:
            values[mark.field] += [mark.proof["value"]] if mark.cards else []
        self.site.accept_labels(self.url, self.site.labels(self.url))
        self.site.records.state(AcceptValues(self.url, dict(values)))
        return ""

    def adopt(self, spans: Iterable[Span]) -> None:
        """Take an annotated page's labels in place of the model's, but keep its grouping."""
        wanted = {(FIELD_OF_TYPE.get(it.type, it.type), it.start, it.end): it for it in spans}
        for name, start, end in wanted:
            if not any(
                (it.field, it.start, it.end) == (name, start, end) and it.cards for it in self.marks
            ):
                # What is no usable value is still the label that the file gives.
                with suppress(InputError):
                    self.label(name, start, end, is_exact=True)
        for mark in self.marks:
            if mark.is_label and (mark.field, mark.start, mark.end) not in wanted:
                self._delete_mention(mark, among=wanted)
        self.accept()
        self.site.accept_labels(self.url, list(wanted.values()), "annotated")

    def _delete_mention(
        self,
        mark: Mark,
        *,
        everywhere: bool = False,
        among: Iterable[tuple[str, int, int]] | None = None,
    ) -> str:
        """Its value leaves the record unless the site says it in other words too."""
        records = self.site.records
        others = (it for it in self._other_mentions(mark) if not everywhere)
        if among is not None:
            others = (
                it for it in others if it not in self.marks or (it.field, it.start, it.end) in among
            )
        other = next(others, None)
        if mark.field == "hours" and mark.cards and (rest := self._lines_besides(mark)):
            self.editor.put(mark.cards[0], rest)
        elif not other:
            for card in mark.cards:
                records.remove(card, mark.field, mark.value)
        records.state(Unlabel(mark.proof, other.proof if other else None))
        if not other or mark.field == "hours":
            return ""
        where = "this page" if other.proof["url"] == self.url else other.proof["url"]
        return f"The value stays, as {where} has it too. Shift Delete removes it altogether."

    def _other_mentions(self, mark: Mark) -> Iterator[Mark]:
        """A line that other pages repeat, as a footer, counts as this very mention."""
        proofs = (it for card in mark.cards for it in card.proofs if it["field"] == mark.field)
        urls = list(dict.fromkeys([self.url, *(proof["url"] or "" for proof in proofs)]))
        line = self._line_of(mark, self.url)
        for url in urls[:_MOST_PAGES_SEARCHED]:
            for other in self.site.marks(url):
                is_same = (other.field, other.value) == (mark.field, mark.value)
                if is_same and other.start < other.end and set(other.cards) & set(mark.cards):
                    is_it = (
                        other.id == mark.id
                        if url == self.url
                        else self._line_of(other, url) == line
                    )
                    if not is_it:
                        yield other

    def _line_of(self, mark: Mark, url: str) -> str:
        page = self.site.page(url)
        text = page.text if page else ""
        return text[text.rfind("\n", 0, mark.start) + 1 : mark.end]

    def _of(self, mark: Mark) -> Given:
        return Given.of(next(iter(mark.cards), Card()), mark.field, mark.value, [mark.proof])

    def _given_anew(self, mark: Mark, card: Card) -> Given:
        return self._given(mark.field, Place(mark.start, mark.end), card)

    def _given(self, name: str, place: Place, card: Card, *, is_exact: bool = False) -> Given:
        text = self.page.text[place.start : place.end]
        value, kind, extension = self.site.checked(name, text, card)
        if name == "hours":
            return self._with_other_lines(place, card, is_exact)
        proof = proof_at(self.page, name, value, place)
        return Given(name, value, [proof | {"extension": extension} if extension else proof], kind)

    def _with_other_lines(self, new: Place, card: Card, is_exact: bool) -> Given:
        """The record's other lines stay, but for those whose days the new ones give too."""
        places = self._lines_of(card)
        touched = [it for it in places if it.start < new.end and new.start < it.end]
        if touched and not is_exact:
            joined = (new, *touched)
            new = Place(min(it.start for it in joined), max(it.end for it in joined))
        days = _days_of(self.page.text[new.start : new.end])
        rest = [it for it in places if it not in touched]
        rest = [it for it in rest if not (days and _days_of(self.page.text[slice(*it)]) <= days)]
        given = self._hours_at([new, *rest])
        old = Given.of(card, "hours", card.value("hours"))
        if places or _days_of(old.value) <= days:
            return given
        if to_opening_hours(f"{old.value} {given.value}") == to_opening_hours(old.value):
            return old
        first = [it for it in old.proofs if it["url"] == old.proofs[0]["url"]]
        value = f"{old.value} {given.value}"
        return Given("hours", value, [it | {"value": value} for it in (*first, *given.proofs)])

    def _lines_of(self, card: Card) -> list[Place]:
        """Where the record's hours stand, if all of them are on this page."""
        proofs = card.proofs_of("hours", card.value("hours"))
        here = [it for it in proofs if it["url"] == self.url]
        places = [it for proof in here if (it := locate(self.page, proof)) and it.start < it.end]
        is_all = places and self._hours_at(places).value.split() == card.value("hours").split()
        return places if is_all else []

    def _lines_besides(self, mark: Mark) -> Given | None:
        rest = [it for it in self._lines_of(mark.cards[0]) if not mark.overlaps(*it)]
        return self._hours_at(rest) if rest else None

    def _hours_at(self, places: list[Place]) -> Given:
        places = sorted(set(places))
        text = " ".join(self.page.text[start:end] for start, end in places)
        value = self.site.checked("hours", text).value
        return Given("hours", value, [proof_at(self.page, "hours", value, it) for it in places])

    def _likely_card(self, name: str, place: Place) -> Card:
        return likely_card(self.page, self.marks, self.site.records.live_cards(), name, place)

    def _whole_words(self, start: int, end: int) -> Place:
        """The model sees nothing smaller."""
        size = len(self.page.text)
        first, last = self.page.token_range(min(max(start, 0), size), min(max(end, 0), size))
        if first >= last or start >= end:
            raise InputError("select some text first")
        return Place(int(self.page.starts[first]), int(self.page.ends[last - 1]))


def _days_of(hours: str) -> frozenset[int]:
    return open_days(week) if (week := to_opening_hours(hours)) else frozenset()
