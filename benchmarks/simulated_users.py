"""Users who accept whole labelled sites: one by the labels, the others each by a habit."""

import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import phonenumbers

from scrapy_webstruct import Contact, ContactExtractor, load_model
from scrapy_webstruct.contacts.items import CHANNEL_FIELDS
from scrapy_webstruct.review.corrections.marks import TYPE_OF_FIELD
from scrapy_webstruct.review.teaching.accepted import AcceptedSite
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.row import SiteOutcome, summarize
from scrapy_webstruct.values.mail_providers import is_free_mail
from training.matching import agree

_FIELD_OF_COLUMN = {"organization": "organization", "phone": "phones", "email": "emails"}


def read(extractor: ContactExtractor, pages: dict[str, str]) -> list[Contact]:
    results = [extractor.extract(html, url=url) for url, html in pages.items()]
    hints = [hint for result in results for hint in result.hints]
    return merge_contacts([contact for result in results for contact in result.contacts], hints)


def as_found(site: str, pages: dict[str, str]) -> AcceptedSite:
    """Read whole, as a taught model reads, so that skimming plays no part in a comparison."""
    found = read(ContactExtractor(load_model()), pages)
    row = summarize(SiteOutcome("found", contacts=found))
    return AcceptedSite(site, pages, found, found, row, row)


def labelled_sites(folder: Path) -> Iterator[tuple[AcceptedSite, dict]]:
    """The front page and the labelled pages of each."""
    for label in map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()):
        with gzip.open(folder / f"{label['id']}.jsonl.gz") as lines:
            stored = {page["path"]: page["html"] for page in map(json.loads, lines)}
        home = f"http://{urlsplit(label['url']).hostname}/"
        paths = [path for path in ("index.html", *label["pages"]) if path in stored]
        pages = {home + path.removesuffix("index.html"): stored[path] for path in paths}
        yield as_found(label["id"], pages), label


def regrouped(site: AcceptedSite, records: list[dict]) -> AcceptedSite:
    """Each value that was found moves to the labelled records that have it."""
    proofs = [proof for contact in site.found for proof in contact.evidence]
    contacts = defaultdict(Contact)
    for number, record in enumerate(records):
        contact = contacts[record.get("key", number)]
        for proof in proofs:
            name, value = proof["field"], proof["value"]
            kind = TYPE_OF_FIELD.get(name)
            if any(agree(kind, value, text) for text in record.get(kind, ())):
                contact.evidence.append(proof)
                old = getattr(contact, name)
                is_list = name in CHANNEL_FIELDS
                setattr(contact, name, list({*old, value}) if is_list else old or value)
    return site._replace(corrected=list(contacts.values()))


def by_the_labels(site: AcceptedSite, label: dict) -> AcceptedSite:
    """A wrong cell gets a found value that the labels allow, or else their own text."""
    row = dict(site.row)
    for column in (*_FIELD_OF_COLUMN, "street", "city", "postcode"):
        name, texts = _FIELD_OF_COLUMN.get(column, column), label["row"].get(column, [])
        found = [p["value"] for it in site.found for p in it.evidence if p["field"] == name]
        kind = TYPE_OF_FIELD[name]
        fitting = (v for v in (row[column], *found) if any(agree(kind, v, text) for text in texts))
        row[column] = next(fitting, texts[0] if texts else "")
    records = [record for records in label["pages"].values() for record in records]
    return regrouped(site._replace(row=row), records)


def _choosing(column: str, wanted: Callable[[Contact, str], bool]) -> Callable:
    """A user who wants such a value in this cell, wherever the site has one."""

    def accept(site: AcceptedSite) -> AcceptedSite:
        name, old = _FIELD_OF_COLUMN[column], site.row[column]
        values = [value for it in site.found for value in getattr(it, name) if wanted(it, value)]
        is_fine = old in values or not values
        return site if is_fine else site._replace(row=site.row | {column: values[0]})

    return accept


def _is_mobile(contact: Contact, phone: str) -> bool:
    mobile = phonenumbers.PhoneNumberType.MOBILE
    return phone[0] == "+" and phonenumbers.number_type(phonenumbers.parse(phone)) == mobile


def _without_free_mail(site: AcceptedSite) -> AcceptedSite:
    others = (email for it in site.found for email in it.emails if not is_free_mail(email))
    is_fine = not (site.row["email"] and is_free_mail(site.row["email"]))
    return site if is_fine else site._replace(row=site.row | {"email": next(others, "")})


HABITS = {
    "a mobile number": _choosing("phone", _is_mobile),
    "a person's mailbox": _choosing("email", lambda contact, email: bool(contact.person)),
    "a landline": _choosing("phone", lambda contact, phone: not _is_mobile(contact, phone)),
    "no free mail": _without_free_mail,
}
