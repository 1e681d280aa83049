"""Contact records from JSON-LD, microdata, RDFa and h-card."""

from weakref import WeakKeyDictionary

from scrapy_webstruct.contacts.markup import attributes, jsonld
from scrapy_webstruct.contacts.markup.graph import Graph
from scrapy_webstruct.contacts.markup.parties import MarkupRecord, records_of
from scrapy_webstruct.contacts.markup.values import MarkupValue, ValueReader
from scrapy_webstruct.page.document import HTMLDoc

__all__ = ["MarkupRecord", "MarkupValue", "read_markup", "site_names"]

_graphs: WeakKeyDictionary[HTMLDoc, Graph] = WeakKeyDictionary()


def read_markup(doc: HTMLDoc) -> list[MarkupRecord]:
    """One record for each organisation, place, contact point or person."""
    return records_of(_graph_of(doc), doc.html)


def site_names(doc: HTMLDoc) -> list[MarkupValue]:
    """What the markup calls the site's owner, and then the site."""
    graph = _graph_of(doc)
    reader = ValueReader(graph, doc.html)
    return [value for text in graph.site_names() for value in reader.value("ORG", text)]


def _graph_of(doc: HTMLDoc) -> Graph:
    if doc not in _graphs:
        _graphs[doc] = Graph([*jsonld.read_nodes(doc), *attributes.read_nodes(doc)])
    return _graphs[doc]
