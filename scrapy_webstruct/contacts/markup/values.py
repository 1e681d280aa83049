"""The contact values that one thing's properties give."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from scrapy_webstruct.contacts.markup.graph import Graph
from scrapy_webstruct.contacts.markup.nodes import Node, Text
from scrapy_webstruct.values.addresses import postcode_and_rest, split_address
from scrapy_webstruct.values.hours import Specification, from_specifications, to_opening_hours
from scrapy_webstruct.values.phones import find_numbers, is_placeholder_number, phone_in_link
from scrapy_webstruct.values.social import social_profile

_ADDRESS_PARTS = {
    "CITY": "addresslocality",
    "STATE": "addressregion",
    "ZIPCODE": "postalcode",
    "COUNTRY": "addresscountry",
}
_STREET_PARTS = ("streetaddress", "extendedaddress")
# What WordPress's search-engine plug-ins write until someone enters the real hours.
_PRESET_HOURS = "Monday,Tuesday,Wednesday,Thursday,Friday,Saturday,Sunday 09:00-17:00"
# What a template leaves where it has no value.
_BLANK = re.compile(r"\W*|n/?a|null|none|undefined|.*(?:\{\{|\{%|%%|\$\{).*", re.IGNORECASE)


class MarkupValue(NamedTuple):
    """``start`` and ``end`` index the source."""

    type: str
    text: str
    start: int
    end: int
    element: int


class ValueReader:
    def __init__(self, graph: Graph, html: str) -> None:
        self.graph = graph
        self.html = html

    def value(self, type: str, text: Text | None, part: str | None = None) -> list[MarkupValue]:
        """The text or a part of it as a value, in a list that is empty for a blank."""
        if not text or _BLANK.fullmatch(part or text.text):
            return []
        start, end = text.start, text.end
        if part and (found := self.html.find(part, start, min(end, start + 5000))) >= 0:
            start, end = found, found + len(part)
        shown = " ".join((part or text.text).split()).strip(" ,")
        return [MarkupValue(type, shown, start, end, text.element)]

    def person_name(self, node: Node) -> list[MarkupValue]:
        parts = [text for name in ("givenname", "familyname") if (text := node.text(name))]
        return self.value("PER", node.text("name") or _joined(parts, " "))

    def ways_to_reach(self, node: Node) -> list[MarkupValue]:
        values = []
        for type, name in (("TEL", "telephone"), ("FAX", "faxnumber")):
            for text in node.texts(name):
                values += self._numbers(type, text)
        for text in node.texts("email"):
            written = text.text
            if written[:7].lower() == "mailto:":
                written = unquote(written[7:].partition("?")[0])
            for address in re.split("[,;<>]", written):
                if "@" in address:
                    values += self.value("EMAIL", text, address.strip())
        return [v for v in values if v.type == "EMAIL" or not is_placeholder_number(v.text)]

    def profiles_and_ids(self, node: Node) -> list[MarkupValue]:
        values = []
        for text in node.texts("sameas"):
            for url in re.split(r"[\s,]+", text.text):
                values += self.value("SOCIAL", text, url) if social_profile(url) else []
        return values + self.value("VAT", node.text("vatid"))

    def addresses(self, node: Node) -> list[list[MarkupValue]]:
        """The parts of each address; some sites put them on the thing itself."""
        addresses = [
            self._address(value) if isinstance(value, Node) else self._one_line(value)
            for value in (*self.graph.linked(node, "address"), node)
        ]
        return [address for address in addresses if address]

    def hours(self, node: Node) -> tuple[list[MarkupValue], str | None]:
        """The hours as written, where they are text, and in OpenStreetMap's syntax."""
        texts = [text for text in node.texts("openinghours") if text.text != _PRESET_HOURS]
        entries = [
            value
            for name in ("openinghoursspecification", "hoursavailable", "openinghours")
            for value in self.graph.linked(node, name)
            if isinstance(value, Node)
        ]
        osm = to_opening_hours("\n".join(text.text for text in texts)) if texts else None
        usual = list(_usual_hours(entries, is_only_source=not osm))
        osm = from_specifications(usual) or osm
        return self.value("HOURS", _joined(texts, "; ")), osm

    def _numbers(self, type: str, text: Text) -> list[MarkupValue]:
        written = phone_in_link(text.text) or text.text
        numbers = find_numbers(written)
        if not numbers:
            is_number = sum(map(str.isdigit, written)) >= 5 and len(written) < 40
            return self.value(type, text, written) if is_number else []
        return [
            value
            for start, end, cue in numbers
            for value in self.value("FAX" if cue == "fax" else type, text, written[start:end])
        ]

    def _address(self, node: Node) -> list[MarkupValue]:
        lines = {text.text: text for name in _STREET_PARTS for text in node.texts(name)}
        street = _joined(list(lines.values()), ", ") or node.text("postofficeboxnumber")
        parts = {
            value.type: value
            for type, name in _ADDRESS_PARTS.items()
            for value in self.value(type, node.text(name))
        }
        city = node.text("addresslocality") if "ZIPCODE" not in parts else None
        if city and (both := postcode_and_rest(city.text)):
            for type, part in zip(("ZIPCODE", "CITY"), both, strict=True):
                parts |= {value.type: value for value in self.value(type, city, part) if part}
        if street and ("ZIPCODE" not in parts or parts["ZIPCODE"].text in street.text):
            # The whole address may stand in the street's place.
            split = {value.type: value for value in self._one_line(street, is_street=True)}
            return list((split | parts).values())
        return [*self.value("STREET", street), *parts.values()]

    def _one_line(self, text: Text, is_street: bool = False) -> list[MarkupValue]:
        if "//" in text.text or text.text[0] == "#":
            return []  # a reference that leads nowhere
        parts = split_address(text.text)
        if not parts:
            is_street = is_street or any(map(str.isdigit, text.text))
            return self.value("STREET", text) if is_street else []
        return [value for type, part in parts.items() for value in self.value(type, text, part)]


def _joined(texts: list[Text], separator: str) -> Text | None:
    if len(texts) < 2:
        return texts[0] if texts else None
    joined = separator.join(text.text.rstrip(",;") for text in texts)
    return Text(joined, min(t.start for t in texts), max(t.end for t in texts), texts[0].element)


def _usual_hours(entries: list[Node], is_only_source: bool) -> Iterator[Specification]:
    """Hours with an end are special ones. So are those with a start, beside any without."""
    lasting = [entry for entry in entries if not _plain(entry, "validthrough")]
    undated = [entry for entry in lasting if not _plain(entry, "validfrom")]
    for entry in lasting if is_only_source and not undated else undated:
        days = [
            text.text
            for day in entry.values("dayofweek")
            if (text := day.text("name", "@id") if isinstance(day, Node) else day)
        ]
        yield Specification(days, _plain(entry, "opens"), _plain(entry, "closes"))


def _plain(node: Node, name: str) -> str:
    text = node.text(name)
    return text.text if text else ""
