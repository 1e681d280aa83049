"""A value's own evidence, in the words around it."""

from collections.abc import Iterable
from typing import Any

from scrapy_webstruct.contacts.items import Evidence
from scrapy_webstruct.review.corrections.marks import Mark, locate
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.site.corrections.cards import Card
from scrapy_webstruct.site.sightings import kind_of_page

_CONTEXT = 48
_FIELDS_OF_SOURCE = {"address": ("street", "postcode", "city"), "phone": ("phones", "faxes")}


def evidence_of(
    site: OpenSite, card: Card, name: str, value: str, url: str = ""
) -> dict[str, Any] | None:
    """``url`` is the page that is open."""
    proofs = card.proofs_of(name, value)
    inferred = next((it["inferred_from"] for it in proofs if "inferred_from" in it), None)
    if inferred and all(proof["origin"] == "inferred" for proof in proofs):
        return inference(site, card, inferred)
    if name == "country" and not proofs:  # Jobs of format 1 do not say more.
        return inference(site, card, "page")
    return best_evidence(site, proofs, url)


def inference(site: OpenSite, card: Card | None, source: str) -> dict[str, Any]:
    """It shows the value that a country was inferred from, if there is one."""
    for name in _FIELDS_OF_SOURCE.get(source, ()):
        if card and (value := card.value(name)):
            value = site.cells["phone"] if card.has(name, site.cells["phone"]) else value
            shown = evidence_of(site, card, name, value) or {}
            return {"text": value} | shown | {"origin": "inferred", "inferred_from": source}
    return {"origin": "inferred", "inferred_from": source}


def best_evidence(
    site: OpenSite, proofs: Iterable[Evidence], url: str = ""
) -> dict[str, Any] | None:
    def merit(proof: Evidence) -> tuple[object, ...]:
        origin, page = proof["origin"], proof["url"]
        is_contact_page = kind_of_page(page) == "contact"
        return (
            origin == "entered",
            origin == "text",
            page == url,
            is_contact_page,
            proof["confidence"],
        )

    if not (
        proof := max((it for it in proofs if it["origin"] != "inferred"), key=merit, default=None)
    ):
        return None
    view = {"origin": proof["origin"], "text": proof["text"], "url": proof["url"]}
    if not (page := site.page(proof["url"] or "")):
        return view
    if not (place := locate(page, proof)):
        return view | {"is_gone": True}
    start, end = place
    return view | {
        "mark": Mark(proof["field"], proof["value"], start, end, proof, []).id,
        "before": _cut(page.text[max(start - _CONTEXT, 0) : start][::-1])[::-1].replace(
            "\n", " · "
        ),
        "after": _cut(page.text[end : end + _CONTEXT]).replace("\n", " · "),
    }


def _cut(text: str) -> str:
    """At the end of a word."""
    return text if len(text) < _CONTEXT else text.rsplit(None, 1)[0] + "…"
