"""Which of a page's things are contact records."""

from dataclasses import dataclass

from scrapy_webstruct.contacts.markup.graph import Graph
from scrapy_webstruct.contacts.markup.nodes import Node, Text
from scrapy_webstruct.contacts.markup.values import MarkupValue, ValueReader

_REACHABLE = frozenset({"TEL", "FAX", "EMAIL", "STREET"})
_PART_ROLES = ("location", "department", "haspos", "contactpoint", "contactpoints")
_STAFF_ROLES = ("employee", "employees", "member", "members", "founder", "founders")


@dataclass(slots=True)
class MarkupRecord:
    values: list[MarkupValue]
    opening_hours: str | None = None
    is_owner: bool = False

    def texts(self, *types: str) -> set[str]:
        return {value.text for value in self.values if value.type in types}


def records_of(graph: Graph, html: str) -> list[MarkupRecord]:
    return _Builder(graph, html).run() if graph.nodes else []


class _Builder:
    def __init__(self, graph: Graph, html: str) -> None:
        self.graph = graph
        self.reader = ValueReader(graph, html)

    def run(self) -> list[MarkupRecord]:
        graph = self.graph
        nodes = [node for node in graph.nodes if self.is_party(node)]
        by_node = {node: self.records(node) for node in nodes}
        parts: dict[tuple[Node, str], list[Node]] = {}
        for node in nodes:
            if (holder := graph.holder(node)) and holder[0] in by_node and holder[1] in _PART_ROLES:
                parts.setdefault(holder, []).append(node)
        folded = {
            part
            for (whole, role), siblings in parts.items()
            for part in siblings
            if role != "department"
            and _fold(by_node[part], by_node[whole][0], is_only_part=len(siblings) == 1)
        }
        kept: dict[tuple[frozenset[tuple[str, str]], str | None], MarkupRecord] = {}
        for node in nodes:
            for record in () if node in folded else by_node[node]:
                unique = {(value.type, value.text): value for value in reversed(record.values)}
                record.values = sorted(unique.values(), key=lambda value: value.start)
                if self.is_worth_keeping(node, record):
                    first = kept.setdefault((frozenset(unique), record.opening_hours), record)
                    first.is_owner |= record.is_owner
        return list(kept.values())

    def is_party(self, node: Node) -> bool:
        kind = self.graph.kind(node)
        if kind == "address":  # one that belongs to nothing is a place of its own
            return not self.graph.has_role(node)
        return kind in ("organization", "person", "contact point") and not self.graph.is_foreign(
            node
        )

    def records(self, node: Node) -> list[MarkupRecord]:
        """The thing's record, and one more for each further address."""
        reader = self.reader
        names = self.names(node)
        first, *others = reader.addresses(node) or [[]]
        hours, osm = reader.hours(node)
        values = [*names, *reader.ways_to_reach(node), *first, *hours]
        record = MarkupRecord(
            values + reader.profiles_and_ids(node), osm, node in self.graph.owners
        )
        streets = record.texts("STREET")
        further = [MarkupRecord([*names, *address]) for address in others]
        return [record, *(other for other in further if other.texts("STREET") - streets)]

    def names(self, node: Node) -> list[MarkupValue]:
        value, kind = self.reader.value, self.graph.kind(node)
        holder, role = self.graph.holder(node) or (None, "")
        if holder and self.graph.kind(holder) == "person" and role in _PART_ROLES:
            return self.reader.person_name(holder)
        holder_name = _organization(holder) if holder else None
        if kind == "person":
            employers = self.graph.linked(node, "worksfor")
            employer = _organization(employers[0]) if employers else None
            return [
                *value("ORG", employer or (holder_name if role in _STAFF_ROLES else None)),
                *self.reader.person_name(node),
                *value("FUNC", node.text("jobtitle")),
            ]
        name = node.text("name", "contacttype")
        if kind == "contact point" or (holder_name and role in _PART_ROLES):
            is_same = name and holder and name.text in (t.text for t in holder.texts("name"))
            return [*value("ORG", holder_name), *value("SUBJ", None if is_same else name)]
        return value("ORG", _organization(node))

    def is_worth_keeping(self, node: Node, record: MarkupRecord) -> bool:
        types = {value.type for value in record.values}
        if types & _REACHABLE:
            return True
        if record.is_owner:
            return bool(types - {"ORG", "PER", "FUNC"} or record.opening_hours)
        return {"PER", "FUNC"} <= types and not self.graph.is_writer(node)


def _organization(thing: Node | Text) -> Text | None:
    if isinstance(thing, Text):
        return None if "//" in thing.text else thing
    return thing.text("legalname", "name")


def _fold(parts: list[MarkupRecord], whole: MarkupRecord, is_only_part: bool) -> bool:
    """Add a contact point or place to its organisation, if it says the same or all there is."""
    if len(parts) > 1:
        return False
    [part] = parts
    for types in (("TEL",), ("EMAIL",), ("FAX",), ("STREET",)):
        own, known = ({_squeezed(text) for text in r.texts(*types)} for r in (part, whole))
        if own - known and (known or not is_only_part):
            return False
    known_types = {value.type for value in whole.values} | {"ORG", "SUBJ"}
    whole.values += [value for value in part.values if value.type not in known_types]
    whole.opening_hours = whole.opening_hours or part.opening_hours
    return True


def _squeezed(text: str) -> str:
    """Enough of a value to know it again: a number's last digits, or all letters and digits."""
    squeezed = "".join(filter(str.isalnum, text.casefold()))
    return squeezed[-8:] if squeezed.isdigit() else squeezed
