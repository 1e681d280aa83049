"""A value on a page, on its way into a record."""

import re
from dataclasses import dataclass, field, fields
from enum import IntEnum
from operator import attrgetter

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Entity, Origin
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.characters import fold, visible
from scrapy_webstruct.values.phones import Phone

TYPES = tuple(FIELD_OF_TYPE)
NUMBERS = frozenset({"TEL", "FAX"})
CHANNELS = NUMBERS | {"EMAIL"}
CONTACT_TYPES = CHANNELS | {"STREET", "FUNC"}  # a model with none of these gives no contacts
ADDRESS_PARTS = frozenset({"STREET", "CITY", "STATE", "ZIPCODE", "COUNTRY"})

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


class Guess(IntEnum):
    """Why a text that the CRF did not choose is worth judging."""

    LIKELY = 1  # its tokens have a fair probability of the type
    POSSIBLE = 2  # or a small one
    AFTER = 3  # it stands beside a tagged value
    ABOVE = 4
    BELOW = 5
    AMONG_STAFF = 6  # it has the form of a name, and opens a line of a team's page
    PEER = 7  # or a line that looks like those of other names
    LISTED = 8  # or follows a name and a comma
    GIVEN_NAME = 9
    TITLED = 10
    FORM = 11  # it has the form of a week, or of a part of an address
    WRAPPED = 12  # it is a heading of two lines that each have the form of a name
    BEFORE = 13  # it opens the line of a name


@dataclass(eq=False, slots=True)
class Mention:
    """``start`` and ``end`` index the page's text; ``source`` indexes its HTML."""

    type: str
    text: str
    start: int
    end: int
    element: Element
    line: int
    tagged: float = 0.0  # the CRF's confidence; 0 where a rule found it or it is a guess
    confidence: float = 0.0
    origin: Origin = "text"
    source: tuple[int, int] | None = None
    value: str = ""
    key: str = ""  # equal for two mentions of one value
    has_cue: bool = False
    guess: Guess | None = None
    phone: Phone | None = None
    links: list["Mention"] = field(default_factory=list)  # those that repeat this value

    def __post_init__(self) -> None:
        if not self.key:
            self.set_value(self.value or visible(self.text))

    def set_value(self, value: str) -> None:
        self.value = value
        self.key = value if self.type == "EMAIL" else key_of(value)

    def has_digit(self) -> bool:
        return not self.key.isalpha() and any(map(str.isdigit, self.key))

    def with_confidence(self, confidence: float) -> "Mention":
        twin = Mention(*_fields_of(self))
        twin.confidence = confidence
        return twin

    def located(self, page: Page) -> tuple[int, int, str | None, float]:
        """The source range, the XPath and the confidence, as users are given them."""
        self.source = start, end = self.source or page.source_range(self.start, self.end)
        return start, end, page.xpath(self.element), int(self.confidence * 1000 + 0.5) / 1000

    def entity(self, page: Page) -> Entity:
        return Entity(self.type, self.text, self.origin, *self.located(page))


start_of = attrgetter("start")
_fields_of = attrgetter(*(field.name for field in fields(Mention)))


def text_mention(page: Page, kind: str, start: int, end: int, tagged: float = 0.0) -> Mention:
    element = page.element_around(start, end)
    text = page.text[start:end].replace("\n", " ")
    return Mention(kind, text, start, end, element, page.line_at(start), tagged, tagged)


def element_mention(page: Page, kind: str, text: str, element: Element, origin: Origin) -> Mention:
    """For a value in an attribute, which stands where the element does."""
    start, end = page.range_of(element)
    mention = Mention(kind, text, start, end, element, page.line_at(start), origin=origin)
    mention.source = page.attribute_range(element, text)
    return mention


def key_of(text: str) -> str:
    if text.isascii():
        is_plain = text.isalnum()
        return (
            text.lower()
            if is_plain
            else text.encode().translate(None, _ASCII_SIGNS).decode().lower()
        )
    return _NOT_ALPHANUMERIC.sub("", fold(text))
