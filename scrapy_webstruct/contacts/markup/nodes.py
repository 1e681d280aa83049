"""What all kinds of markup are read into: things with schema.org's properties."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["organization", "person", "address", "contact point", "site", "event", "other", ""]

# The properties whose text we use.
TEXT_PROPERTIES = frozenset(
    {
        "@id", "@type", "@value", "name", "legalname", "givenname", "familyname", "jobtitle",
        "contacttype", "telephone", "faxnumber", "email", "sameas", "vatid", "taxid", "address",
        "streetaddress", "extendedaddress", "postofficeboxnumber", "addresslocality",
        "addressregion", "postalcode", "addresscountry", "openinghours", "dayofweek", "opens",
        "closes", "validfrom", "validthrough", "worksfor", "publisher",
    }
)  # fmt: skip
MAX_TEXT_LENGTH = 1500
_MAX_VALUES = 50

_KIND_OF_TYPE: dict[str, Kind] = {
    "person": "person",
    "postaladdress": "address",
    "contactpoint": "contact point",
    "website": "site",
}
# schema.org has hundreds of kinds of business, so we list what is none.
_NO_PARTY = re.compile(
    r"""(?:page|article|posting|object|list|action|rating|review|offer|application|specification
          |element|work|series|episode|residence|value|coordinates|counter|gallery|audience)$
      | ^(?:wp|howto|product|breadcrumb|listitem|recipe|question|answer|comment|nutrition|geo
          |entrypoint|offer|merchant|course|music(?:album|rec)|educationaloccup)
      | ^(?:blog|book|movie|service|brand|thing|house|apartment|accommodation|car|vehicle|report
          |menu|country|city|state|administrativearea|language|dataset|map|table
          |document|image|item)$
    """,
    re.VERBOSE,
)


class Text(NamedTuple):
    """``start`` and ``end`` index the source."""

    text: str
    start: int
    end: int
    element: int


class Node:
    """A thing. ``holder`` has it as the value of the property ``role``."""

    __slots__ = ("holder", "properties", "role")

    def __init__(self, holder: "Node | None" = None, role: str = "") -> None:
        self.holder = holder
        self.role = role
        self.properties: dict[str, list[Node | Text]] = {}

    def add(self, name: str, value: "Node | Text") -> None:
        self.properties.setdefault(name, []).append(value)

    def values(self, name: str) -> "list[Node | Text]":
        # Many things can refer to one, so a limit keeps the time linear.
        return self.properties.get(name, [])[:_MAX_VALUES]

    def texts(self, name: str) -> list[Text]:
        """A property's texts; a thing stands for its name."""
        texts = []
        for value in self.values(name):
            if isinstance(value, Node):
                names = value.properties.get("@value") or value.properties.get("name")
                value = names[0] if names else value
            if isinstance(value, Text):
                texts.append(value)
        return texts

    def text(self, *names: str) -> Text | None:
        """The first text of the first of these properties that has one."""
        for name in names:
            if name in self.properties and (texts := self.texts(name)):
                return texts[0]
        return None


@lru_cache(maxsize=2048)
def local_name(name: str) -> str:
    """``telephone`` for ``schema:Telephone`` and ``https://schema.org/telephone``."""
    return re.split("[/:#]", name.strip().rstrip("/"))[-1].lower()


@lru_cache(maxsize=1024)
def kind_of_type(name: str) -> Kind:
    name = local_name(name)
    if name in _KIND_OF_TYPE:
        return _KIND_OF_TYPE[name]
    if name.endswith(("event", "festival")):
        return "event"
    return "other" if _NO_PARTY.search(name) else "organization"
