"""Contact records from JSON-LD, microdata, RDFa, h-card and a page's embedded data."""

from weakref import WeakKeyDictionary

from scrapy_webstruct.contacts.markup import attributes, jsonld, page_data
from scrapy_webstruct.contacts.markup.graph import Graph
from scrapy_webstruct.contacts.markup.parties import MarkupRecord, records_of
from scrapy_webstruct.contacts.markup.values import MarkupValue, ValueReader
from scrapy_webstruct.page.tokens import Page

__all__ = ["MarkupRecord", "MarkupValue", "read_markup", "site_names"]

_graphs: WeakKeyDictionary[Page, list[Graph]] = WeakKeyDictionary()


def read_markup(page: Page) -> list[MarkupRecord]:
    """One record for each organisation, place, contact point or person."""
    return [record for graph in _graphs_of(page) for record in records_of(graph, page.html)]


def site_names(page: Page) -> list[MarkupValue]:
    """What the markup calls the site's owner, and then the site."""
    return [
        value
        for graph in _graphs_of(page)
        for text in graph.site_names()
        for value in ValueReader(graph, page.html).value("ORG", text)
    ]


def _graphs_of(page: Page) -> list[Graph]:
    """Embedded data has a graph of its own, so that it cannot unseat the declared owner."""
    if page not in _graphs:
        nodes = list(jsonld.read_nodes(page))
        # A script mostly hands over just what the server has already written out.
        if not any(
            "telephone" in node.properties or "address" in node.properties for node in nodes
        ):
            nodes += jsonld.read_injected_nodes(page)
        declared, embedded = [*nodes, *attributes.read_nodes(page)], page_data.read_nodes(page)
        _graphs[page] = [Graph(things) for things in (declared, embedded) if things]
    return _graphs[page]
