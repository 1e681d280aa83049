"""A page's things with their references resolved, and what each is to the page."""

from collections import defaultdict

from scrapy_webstruct.contacts.markup.attributes import CARD
from scrapy_webstruct.contacts.markup.nodes import Kind, Node, Text, kind_of_type

_OWNER_ROLES = frozenset({"publisher", "copyrightholder", "sourceorganization"})
_MAIN_ROLES = frozenset({"", "about", "mainentity", "provider"})
_WRITER_ROLES = frozenset({"author", "editor", "contributor", "reviewedby"})
# Those who are only spoken of, with all that they hold.
_FOREIGN_ROLES = frozenset(
    {
        "review", "reviews", "comment", "brand", "manufacturer", "performer", "actor", "director",
        "creator", "sponsor", "funder", "alumniof", "memberof", "affiliation", "areaserved",
        "servicearea", "mentions", "citation", "birthplace", "homelocation", "foundinglocation",
        "contentlocation", "containedinplace", "joblocation", "shippingdestination", "venue",
        "recognizedby", "knowsabout",
    }
)  # fmt: skip
_KIND_OF_ROLE: dict[str, Kind] = {
    "address": "address",
    "contactpoint": "contact point",
    "contactpoints": "contact point",
    "publisher": "organization",
    "location": "organization",
    "department": "organization",
    "employee": "person",
    "founder": "person",
}
_KINDS_BY_WEIGHT: tuple[Kind, ...] = (
    "person", "organization", "contact point", "address", "site", "event", "other",
)  # fmt: skip


class Graph:
    def __init__(self, nodes: list[Node]) -> None:
        self._by_id: dict[str, Node] = {}
        self._same: dict[Node, Node] = {}
        self.nodes = [node for node in nodes if self._is_first_of_its_id(node)]
        self._kinds = {node: _kind_of(node) for node in self.nodes}
        self._roles: dict[Node, set[str]] = defaultdict(set)
        self._holders: dict[Node, tuple[Node, str]] = {}
        foreign: set[Node] = set()
        for node in nodes:
            role = self._role_of(node)
            if role in _FOREIGN_ROLES or node.holder in foreign:
                foreign.add(node)
                role = "mentions"
            if role:
                self._note_role(self.resolve(node), role, node.holder)
        for node in self.nodes:
            for value in self.linked(node, "address") if "address" in node.properties else ():
                if isinstance(value, Node):  # also one that a bare text refers to
                    self._note_role(value, "address", node)
        self.owners = self._find_owners()

    def resolve(self, node: Node) -> Node:
        return self._same.get(node, node)

    def kind(self, node: Node) -> Kind:
        return self._kinds[node]

    def linked(self, node: Node, name: str) -> list[Node | Text]:
        """A property's values, with what each reference stands for."""
        return [
            self.resolve(value) if isinstance(value, Node) else self._by_id.get(value.text, value)
            for value in node.values(name)
        ]

    def holder(self, node: Node) -> tuple[Node, str] | None:
        """The organisation or person that this is a part of, and as what."""
        return self._holders.get(node)

    def has_role(self, node: Node) -> bool:
        return bool(self._roles.get(node))

    def is_foreign(self, node: Node) -> bool:
        return self._roles.get(node) == {"mentions"} and node not in self.owners

    def is_writer(self, node: Node) -> bool:
        return not _WRITER_ROLES.isdisjoint(self._roles.get(node, ()))

    def site_names(self) -> list[Text]:
        sites = [node for node in self.nodes if self.kind(node) == "site"]
        texts = [node.text(name) for node in self.owners for name in ("legalname", "name")]
        texts += [node.text("name") for node in sites]
        texts += [
            value
            for node in self.nodes
            if "publisher" in node.properties
            for value in self.linked(node, "publisher")
            if isinstance(value, Text) and "//" not in value.text
        ]
        return list({text.text: text for text in texts if text}.values())

    def _is_first_of_its_id(self, node: Node) -> bool:
        id = node.text("@id")
        first = self._by_id.setdefault(id.text, node) if id else node
        if first is node:
            return True
        # Sites also give one id to different things.
        if any(_differ(first, node, name) for name in ("telephone", "streetaddress", "name")):
            return True
        self._same[node] = first
        for name, values in node.properties.items():
            first.properties.setdefault(name, values)
        return False

    def _role_of(self, node: Node) -> str:
        is_in_event = node.holder and self.kind(self.resolve(node.holder)) == "event"
        return "venue" if is_in_event and node.role == "location" else node.role

    def _note_role(self, node: Node, role: str, holder: Node | None) -> None:
        self._roles[node].add(role)
        if not self._kinds[node]:
            self._kinds[node] = _KIND_OF_ROLE.get(role, "")
        holder = holder and self.resolve(holder)
        if holder and holder is not node and self.kind(holder) in ("organization", "person"):
            self._holders.setdefault(node, (holder, role))

    def _find_owners(self) -> dict[Node, None]:
        """Publishers, and the page's main business unless it is one of a list."""
        parties = [node for node in self.nodes if self.kind(node) in ("organization", "person")]
        publishers = [node for node in parties if self._roles[node] & _OWNER_ROLES]
        main = [
            node
            for node in parties
            if self.kind(node) == "organization"
            and (not self._roles[node] or self._roles[node] & _MAIN_ROLES)
            and _name(node)
        ]
        if len({_name(node) for node in main}) > 1:
            sites = [node for node in self.nodes if self.kind(node) == "site"]
            own_names = {_name(node) for node in (*publishers, *sites)}
            named = [node for node in main if _name(node) in own_names]
            plain = [node for node in main if _is_plain_organization(node)]
            main = named or (plain if len({_name(node) for node in plain}) == 1 else [])
        return dict.fromkeys([*publishers, *main])


def _name(node: Node) -> str:
    name = node.text("name", "legalname")
    return "".join(filter(str.isalnum, name.text.casefold())) if name else ""


def _is_plain_organization(node: Node) -> bool:
    return any(text.text.endswith(("Organization", "Corporation")) for text in node.texts("@type"))


def _differ(first: Node, second: Node, name: str) -> bool:
    one, other = first.text(name), second.text(name)
    return bool(one and other and one.text != other.text)


def _kind_of(node: Node) -> Kind:
    types = [value.text for value in node.values("@type") if isinstance(value, Text)]
    if types == [CARD]:
        return _kind_of_card(node)
    if len(types) == 1:
        return kind_of_type(types[0])
    kinds = set(map(kind_of_type, types))
    if {"person", "organization"} <= kinds:
        return "person" if "givenname" in node.properties else "organization"
    return next((kind for kind in _KINDS_BY_WEIGHT if kind in kinds), "")


def _kind_of_card(card: Node) -> Kind:
    """A card is an organisation's if it has no other name, or just a name and an address."""
    name, organization = card.text("name", "familyname"), card.text("worksfor")
    if name and organization:
        if name.text != organization.text:
            return "person"
    elif name and ("jobtitle" in card.properties or "streetaddress" not in card.properties):
        return "person"
    if organization:
        card.properties["name"] = [organization]
    return "organization"
