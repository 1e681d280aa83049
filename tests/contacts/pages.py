"""Put a page together, and read what it gives."""

import json

from scrapy_webstruct import ContactExtractor


def page(body, title="Contact", lang="en", head=""):
    return (
        f'<!DOCTYPE html>\n<html lang="{lang}">\n'
        f'<head><meta charset="utf-8"><title>{title}</title>{head}</head>\n'
        f"<body>\n{body}\n</body>\n</html>\n"
    )


def json_ld(data):
    text = data if isinstance(data, str) else json.dumps({"@context": "https://schema.org"} | data)
    return f'<script type="application/ld+json">{text}</script>'


def extract(html, url, **options):
    return ContactExtractor(**options).extract(html, url=url).contacts


def values(contacts, field):
    """All that the records hold in one field, sorted. A value that is doubled shows twice."""
    found = [getattr(contact, field) for contact in contacts]
    return sorted(
        v for value in found if value for v in ([value] if isinstance(value, str) else value)
    )


def rows(contacts, *fields):
    """Some fields of each record, with lists joined by spaces."""
    found = [[getattr(contact, field) for field in fields] for contact in contacts]
    return [tuple(" ".join(v) if isinstance(v, list) else v for v in row) for row in found]
