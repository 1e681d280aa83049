"""Invented sites that a user accepts, with or without a correction."""

from copy import deepcopy

from scrapy_webstruct import Contact, ContactExtractor
from scrapy_webstruct.review.teaching.accepted import AcceptedSite
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.row import SiteOutcome, summarize
from tests.contacts.pages import page

TREES = ("alder", "birch", "cedar", "hazel", "larch", "maple", "rowan")


def office(number, more=""):
    """A firm with a landline and a mobile number, a general mailbox and one for sales."""
    tree = TREES[number]
    return page(
        f"<h1>Contact</h1><p>{tree.title()} Joinery Ltd<br>1{number} Mill Row<br>Leeds LS1 4AB</p>"
        f"<p>Phone: 0113 496 012{number}<br>Mobile: 07400 12345{number}</p>"
        f"<p>E-mail: info@{tree}.test<br>E-mail: sales@{tree}.test</p>{more}",
        title=f"Contact | {tree.title()} Joinery Ltd",
    )


def team(number):
    """Each card ends in the number of a shared desk."""
    cards = (
        f"<div class=card><h3>{name}</h3><p>Sales Manager</p><p>Tel: 0113 496 0{number}{n}1</p>"
        f"<p class=cover>Out of hours: 0113 496 0{number}{n}2</p></div>"
        for n, name in enumerate(("Ann Reed", "Peter Lindley", "Helen Okafor"))
    )
    return page(f"<h1>Our team</h1>{''.join(cards)}")


def read(number, html, model=None):
    url = f"https://{TREES[number]}.test/contact"
    return merge_contacts(ContactExtractor(model, region="GB").extract(html, url=url).contacts)


def row_of(contacts):
    return summarize(SiteOutcome("found", contacts=contacts))


def accepted(number, html, **cells):
    found, site = read(number, html), f"{TREES[number]}.test"
    row = row_of(found)
    return AcceptedSite(site, {f"https://{site}/contact": html}, found, found, row, row | cells)


def with_desks_moved_out(site):
    people, desks = deepcopy(site.found), []
    for person in people:
        desk = person.phones.pop()
        proofs = [proof for proof in person.evidence if proof["value"] == desk]
        person.evidence = [proof for proof in person.evidence if proof not in proofs]
        desks.append(Contact(phones=[desk], evidence=proofs))
    return site._replace(corrected=people + desks)
