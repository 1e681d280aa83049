"""The corrections that can be made on one page."""

from collections.abc import Iterable
from dataclasses import replace

from scrapy_webstruct.contacts.items import Contact, Entity
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.corrections.sheet import Mark, Sheet
from scrapy_webstruct.values.characters import visible
from scrapy_webstruct.values.countries import country_code, region_of_host
from scrapy_webstruct.values.emails import clean_email
from scrapy_webstruct.values.phones import normalize_phone

_LONGEST_VALUE = 2000
_LONGEST_CARD = 400
# A second value of these types starts a record of its own.
_ONE_A_RECORD = ("PER", "STREET")


class PageEditor:
    """Changes a sheet in place. Positions given to it index the page's text."""

    def __init__(self, sheet: Sheet, page: Page, site: str, region: str | None = None) -> None:
        self.sheet = sheet
        self.page = page
        self.url = page.url or ""
        self._site = site
        self._region = region

    @property
    def marks(self) -> list[Mark]:
        return self.sheet.marks_on(self.url)

    def find(self, mark_id: str) -> Mark:
        for mark in self.marks:
            if mark.id == mark_id:
                return mark
        raise InputError("that value is no longer on the page; reload it")

    def add_loose(self, entities: Iterable[Entity]) -> None:
        """Show what the model tagged although no record took it."""
        taken = bytearray(len(self.page.html))
        for mark in self.marks:
            if mark.origin == "text":
                taken[mark.start : mark.end] = b"\1" * (mark.end - mark.start)
        # Markup may name the very words that the model tagged.
        known = {(mark.type, mark.start, mark.end) for mark in self.marks}
        for it in entities:
            is_known = (it.type, it.start, it.end) in known or any(taken[it.start : it.end])
            if it.origin == "text" and not is_known:
                mark = Mark(self.url, it.type, it.start, it.end, it.text, visible(it.text))
                self.sheet.marks.append(replace(mark, xpath=it.xpath, confidence=it.confidence))

    def label(self, kind: str, start: int, end: int) -> Mark:
        """The new mark takes the place, and the record, of those that it touches."""
        mark = self._new_mark(kind, start, end)
        replaced = [m for m in self.marks if m.is_label and m.overlaps(mark.start, mark.end)]
        same_place = [m for m in self.marks if (m.start, m.end) == (mark.start, mark.end)]
        replaced += [m for m in same_place if m.origin == "markup"]
        held = (m.records for m in replaced if m.records and (kind == "ORG" or m.type != "ORG"))
        mark.records = list(next(held, []) or self._likely_records(mark))
        mark.value = self._value(mark)
        self.sheet.marks.append(mark)
        for old in replaced:
            self.delete(old)
        if [kind, mark.value] in self.sheet.overruled:
            self.sheet.overruled.remove([kind, mark.value])
        return mark

    def retype(self, mark: Mark, kind: str) -> Mark:
        if mark.is_label:
            return self.label(kind, *self.page.text_range(mark.start, mark.end))
        new = replace(mark, type=kind, kind="", confidence=1.0, is_edited=True)
        new.records, new.value = list(mark.records), self._value(new)
        self.sheet.marks.append(new)
        self.delete(mark)
        return new

    def resize(self, mark: Mark, start_by: int, end_by: int) -> Mark:
        """Move its ends by so many words."""
        if not mark.is_label:
            raise InputError("only a value in the page's text has ends to move")
        first, last = self.page.token_range(*self.page.text_range(mark.start, mark.end))
        first, last = max(first + start_by, 0), min(last + end_by, len(self.page.words))
        if first >= last:
            raise InputError("a value needs at least one word")
        start, end = int(self.page.starts[first]), int(self.page.ends[last - 1])
        source = self.page.source_range(start, end)
        if any(
            m.is_label and m.overlaps(*source) > m.overlaps(mark.start, mark.end)
            for m in self.marks
        ):
            raise InputError("the next word belongs to another value")
        return self.label(mark.type, start, end)

    def delete(self, mark: Mark) -> None:
        """With the page's last visible mention, a value leaves its records altogether."""
        self.sheet.marks.remove(mark)
        shown = [m for m in self.marks if m.repeats(mark) and m.origin == "text"]
        for number in set(mark.records).difference(*(m.records for m in shown)):
            self._take_out(number, [m for m in (mark, *self.sheet.marks) if m.repeats(mark)])

    def remove(self, number: int, kind: str | None = None, value: str | None = None) -> None:
        """Delete a value with all its mentions; without a value, the whole record."""
        self._check_record(number)
        marks = self.sheet.marks_by_record()[number]
        marks = [m for m in marks if kind is None or (m.type, m.value) == (kind, value)]
        self._take_out(number, marks)
        gone = {mark for mark in marks if mark.url == self.url and not mark.records}
        self.sheet.marks = [mark for mark in self.sheet.marks if mark not in gone]

    def move(self, mark: Mark, number: int | None) -> Mark:
        """All mentions of the value go along. None leaves it as a label in no record."""
        if number is not None:
            self._check_record(number)
        old = set(mark.records)
        along = [m for m in self.sheet.marks if m.repeats(mark) and old.intersection(m.records)]
        if number is None:
            for place in old:
                self._take_out(place, along)
            return mark
        # The firm's name is shared: it joins one more record and stays in the others.
        left = set() if mark.type == "ORG" and len(old) > 1 else old
        for each in along or [mark]:
            each.records = sorted({*each.records} - left | {number})
        mark.value = mark.value if old else self._value(mark)
        mark.is_edited, mark.confidence = True, 1.0
        self.sheet.marks.remove(mark)
        self.sheet.marks.append(mark)
        return mark

    def new_record(self) -> int:
        """It starts with the name and the country of the site's main record."""
        number = len(self.sheet.originals)
        main = next(iter(self.sheet.originals), None)
        self.sheet.originals.append(
            Contact(site=self._site, country=getattr(main, "country", None))
        )
        names = [mark for mark in self.sheet.marks if mark.type == "ORG" and mark.records]
        if names:
            max(names, key=lambda m: (len(m.records), m.url == self.url)).records.append(number)
        return number

    def accept(self) -> None:
        self.sheet.pages[self.url] = "accepted"
        for mark in self.marks:
            mark.confidence = 1.0

    def adopt(self, spans: Iterable[Span]) -> None:
        """Take an annotated page's labels in place of the model's, but keep its grouping."""
        found = {(m.type, m.start, m.end): m for m in self.marks if m.is_label}
        for span in spans:
            if same := found.get((span.type, *self.page.source_range(span.start, span.end))):
                same.is_edited, same.confidence = True, 1.0
                continue
            try:
                self.label(span.type, span.start, span.end)
            except InputError:
                # Not a usable value, but still the label that the file gives.
                self.sheet.marks.append(self._mark_at(span.type, span.start, span.end))
        for mark in self.marks:
            if mark.is_label and not mark.is_edited:
                self.delete(mark)
        self.sheet.pages[self.url] = "annotated"

    def _check_record(self, number: int) -> None:
        if not 0 <= number < len(self.sheet.originals):
            raise InputError("there is no such record")

    def _take_out(self, number: int, marks: list[Mark]) -> None:
        for mark in marks:
            if number in mark.records:
                mark.records.remove(number)
                pair = [mark.type, mark.value]
                if not mark.records and pair not in self.sheet.overruled:
                    self.sheet.overruled.append(pair)
        self.sheet.marks = [
            mark
            for mark in self.sheet.marks
            if mark.records
            or (mark.is_label and (mark.url == self.url or mark.url in self.sheet.pages))
        ]

    def _new_mark(self, kind: str, start: int, end: int) -> Mark:
        """Widened to whole words, as the model sees nothing smaller."""
        size = len(self.page.text)
        first, last = self.page.token_range(min(max(start, 0), size), min(max(end, 0), size))
        if first >= last or start >= end:
            raise InputError("select some text first")
        start, end = int(self.page.starts[first]), int(self.page.ends[last - 1])
        if end - start > _LONGEST_VALUE:
            raise InputError(f"a value can have at most {_LONGEST_VALUE:,} characters")
        return self._mark_at(kind, start, end)

    def _mark_at(self, kind: str, start: int, end: int) -> Mark:
        page, text = self.page, self.page.text[start:end]
        xpath = page.xpath(page.element_around(start, end))
        value = visible(" ".join(text.split()))
        first, last = page.source_range(start, end)
        return Mark(self.url, kind, first, last, text, value, xpath=xpath, is_edited=True)

    def _value(self, mark: Mark) -> str:
        text = visible(" ".join(mark.text.split()))
        if mark.type == "EMAIL":
            if email := clean_email(text, self.page.host):
                return email
            raise InputError(f"“{text[:60]}” is not an e-mail address")
        if mark.type in ("TEL", "FAX"):
            if not any(map(str.isdigit, text)):
                raise InputError(f"“{text[:60]}” is not a number")
            phone = normalize_phone(text, self._regions(mark))
            return phone.e164 if phone else text
        return (mark.type == "COUNTRY" and country_code(text)) or text

    def _regions(self, mark: Mark) -> list[str]:
        records = [*(self.sheet.originals[n] for n in mark.records), *self.sheet.originals[:3]]
        numbers = [m.value for m in self.sheet.marks if m.type == "TEL" and m.value[:1] == "+"]
        phones = (normalize_phone(number, ()) for number in numbers[:3])
        regions = [
            *(getattr(record, "country", None) for record in records),
            *(phone.region for phone in phones if phone),
            region_of_host(self.page.host or ""),
            self._region,
        ]
        return list(dict.fromkeys(filter(None, regions)))

    def _likely_records(self, mark: Mark) -> list[int]:
        """Those of the same value, else that of the mark closest in the page's tree."""
        placed = [m for m in self.marks if m.records and m.origin == "text"]
        if twin := next((m for m in placed if (m.type, m.text) == (mark.type, mark.text)), None):
            return twin.records
        placed = [m for m in placed if len(m.records) == 1]
        neighbours = [m for m in placed if m.type != "ORG"] or placed
        if not neighbours:
            has_main = self.sheet.originals and mark.type != "PER"
            return [0 if has_main else self.new_record()]
        before = [m for m in neighbours if m.start < mark.start][-1:]
        after = [m for m in neighbours if m.start >= mark.start][:1]
        nearest = min(before + after, key=lambda other: self._shared_text(mark, other))
        own = [m for m in neighbours if m.records == nearest.records]
        is_second = mark.type in _ONE_A_RECORD and any(m.type == mark.type for m in own)
        is_far = self._shared_text(mark, nearest) > _LONGEST_CARD
        if is_second or (is_far and mark.type == "PER"):
            return [self.new_record()]
        if mark.type == "ORG" and is_far:
            return sorted({number for m in neighbours for number in m.records})
        return nearest.records

    def _shared_text(self, one: Mark, other: Mark) -> int:
        """The length of the smallest element that holds both."""
        page = self.page
        starts = (page.text_range(mark.start, mark.end)[0] for mark in (one, other))
        elements = (page.element_at(min(start, len(page.text) - 1)) for start in starts)
        start, end = page.range_of(page.tree.common_ancestor(*elements))
        return end - start
