"""Which objects of a page's embedded data speak of the site's owner, as schema.org's things.

Such data also holds authors, customers, vendors and the texts of forms, and nobody proofreads it.
So an object counts only if its mailbox, its name or its key ties it to the site.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from scrapy_webstruct.contacts.markup.nodes import Node, Text
from scrapy_webstruct.contacts.markup.payloads import LISTED, read_objects
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.languages import role_mailboxes
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.emails import clean_email, is_of_host
from scrapy_webstruct.values.phones import find_numbers

# Programmers' names for keys, which are English on sites of any language.
_FOREIGN = re.compile(
    r"author|(?<!p)review|testimonial|comment|user|customer|client|account|session|viewer|creat|updat"
    r"|editor|vendor|seller|supplier|partner|sponsor|agency|developer|designer|credit|provider"
    r"|dealer|reseller|stockist|listing|search|brand|venue|\bevent|organi[sz]er|speaker|\bposts?\b|article"
    r"|billing|shipping|checkout|cart|payment|\border|sentry|tracking|analytics|smtp|sender|plugin"
    r"|i18n|intl\b|locale|translat|message|dictionar|\blabel|\bstrings|placeholder|\bforms?\b"
    r"|\bfield|\binput|validation|error|example|demo|sample|mock|default|privacy|\bdpo|consent"
)
_OWN = re.compile(
    r"contact|company|business|organi[sz]ation|\b(?:web)?site|setting|footer|header|\bglobal"
    r"|\bstore\b|\bshop\b|branch|office|location|imprint|restaurant|clinic|practice"
)
_STAFF = re.compile(r"team|staff|employee|people")
_PARTS = re.compile(r"(?:\w+ )?(?:address|location|contact)(?: info\w*| details| data)?")
_WRAPPERS = frozenset(
    {"", "attributes", "data", "fields", "node", "edges", "nodes", "items", "acf"}
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_WAYS = ("telephone", "faxnumber", "email", "streetaddress", "address")
_SHORTEST_NAME = 4
_MOST_THINGS = 300


def read_nodes(page: Page) -> list[Node]:
    things: list[Node] = []
    owner: Node | None = None
    for node, key, is_listed in _objects_with_details(page):
        if len(things) < _MOST_THINGS and (kind := _kind(page, node, key, is_listed)):
            thing = _thing(page, node, kind)
            if kind == "Organization" and owner and _complement(owner, thing):
                owner.properties |= thing.properties
                continue
            if kind == "Organization" and not owner:
                owner, thing.role = thing, "publisher"
            things.append(thing)
    return things


def _objects_with_details(page: Page) -> Iterator[tuple[Node, str, bool]]:
    """Each with the key that says what it is, and whether it is one of a list."""
    places: dict[Node | None, tuple[str, bool]] = {None: ("", False)}
    wholes: dict[Node, Node] = {}
    for node in read_objects(page):
        key = _words(node.role[:80])
        if node.holder not in places or (key not in _WRAPPERS and _FOREIGN.search(key)):
            continue
        outer_key, is_listed = places[node.holder]
        is_entry = node.role.endswith(LISTED) and bool(key) and key != "children"
        places[node] = outer_key if key in _WRAPPERS else key, is_listed or is_entry
        whole = wholes.get(node.holder) if node.holder and not is_entry else None
        if whole and whole.properties and _PARTS.fullmatch(key) and _complement(whole, node):
            whole.properties = node.properties | whole.properties
            wholes[node] = whole
            places[whole] = places[whole][0] if _OWN.search(key) is None else key, places[whole][1]
        else:
            wholes[node] = node
    for node, whole in wholes.items():
        if node is whole and node.properties:
            _keep_real_details(page, node)
            if any(map(node.values, _WAYS)):
                yield node, *places[node]


@lru_cache(maxsize=1024)
def _words(key: str) -> str:
    return " ".join(_WORD_START.sub(" ", key).lower().split())


def _complement(one: Node, other: Node) -> bool:
    shared = (one.properties.keys() & other.properties.keys()).intersection(_WAYS)
    return all(_plain(one, name) == _plain(other, name) for name in shared)


def _plain(node: Node, name: str) -> list[str]:
    return [text.text for text in node.texts(name)]


def _keep_real_details(page: Page, node: Node) -> None:
    """Under the same keys, translations have "Your phone" and "Street"."""
    for name in _WAYS:
        real: list[Node | Text] = [t for t in node.texts(name) if _is_real(page, name, t.text)]
        node.properties.pop(name, None)
        node.properties |= {name: real} if real else {}


def _is_real(page: Page, name: str, text: str) -> bool:
    if name == "email":
        return bool(clean_email(text, page.host))
    if name in ("telephone", "faxnumber"):
        return bool(find_numbers(f"☎ {text}"))
    return " " in text and (name == "streetaddress" or any(map(str.isdigit, text)))


def _kind(page: Page, node: Node, key: str, is_listed: bool) -> str | None:
    emails = [clean_email(text, page.host) or "" for text in _plain(node, "email")]
    own = [email.partition("@")[0] for email in emails if is_of_host(email, page.host)]
    if node.values("jobtitle") or _STAFF.search(key):
        is_staff = _STAFF.search(key) and node.values("name") and (own or not emails)
        return "Person" if is_staff else None
    is_own_key = _OWN.search(key)
    is_named = _has_sites_name(page, node)
    if is_named or (own and (is_own_key or not role_mailboxes().isdisjoint(own))):
        return "ContactPoint" if is_listed else "Organization"
    # The key alone is a weak tie: it serves only where the page itself shows nothing.
    if is_own_key and not is_listed and not node.values("name"):
        if page.emails:
            node.properties.pop("email", None)
        if any(number.cue != "other" for number in page.numbers):
            node.properties = {name: v for name, v in node.properties.items() if name == "email"}
        return "Organization" if any(map(node.values, _WAYS)) else None
    return None


def _has_sites_name(page: Page, node: Node) -> bool:
    labels = [key_of(label) for label in (page.host or "").split(".")[:-1]]
    label = max(labels, key=len, default="")
    names = [key_of(name) for name in _plain(node, "name")]
    return len(label) >= _SHORTEST_NAME and any(
        len(name) >= _SHORTEST_NAME and (label in name or name in label) for name in names
    )


def _thing(page: Page, node: Node, kind: str) -> Node:
    thing = Node()
    thing.properties = {"@type": [Text(kind, 0, 0, 0)], **node.properties}
    if kind == "Organization" and not _has_sites_name(page, node):
        thing.properties.pop("name", None)
    street, number = node.text("streetaddress"), node.text("housenumber")
    if street and number:
        start, end = min(street.start, number.start), max(street.end, number.end)
        whole = Text(f"{street.text} {number.text}", start, end, street.element)
        thing.properties["streetaddress"] = [whole]
    if not street and not node.values("addresslocality"):
        for name in ("addressregion", "addresscountry"):  # as likely a status and a setting
            thing.properties.pop(name, None)
    elif not street and "address" in thing.properties:
        thing.properties["streetaddress"] = thing.properties.pop("address")
    return thing
