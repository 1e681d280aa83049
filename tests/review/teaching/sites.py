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


def with_imprint(number):
    """The imprint has the legal name and the registered office, which rows prefer."""
    name = f"{TREES[number].title()} Kitchens"
    shop = f"<h1>Contact</h1><p>{name}<br>Marktstraße {number + 1}<br>24103 Kiel</p>"
    seat = f"<h1>Impressum</h1><p>{name} Handel GmbH<br>Am Deich {number + 1}<br>20095 Hamburg</p>"
    phone = f"<p>Tel: +49 431 9876 54{number}</p>"
    return {
        "contact": page(shop, title=f"Contact | {name}"),
        "impressum": page(seat + phone, title="Impressum"),
    }


def by_url(number, pages):
    """``pages`` are by path, or are the contact page alone."""
    pages = pages if isinstance(pages, dict) else {"contact": pages}
    return {f"https://{TREES[number]}.test/{path}": html for path, html in pages.items()}


def read(number, pages, model=None):
    extract = ContactExtractor(model, region="GB").extract
    results = (extract(html, url=url) for url, html in by_url(number, pages).items())
    return merge_contacts(contact for result in results for contact in result.contacts)


def row_of(contacts):
    return summarize(SiteOutcome("found", contacts=contacts))


def accepted(number, pages, **cells):
    found = read(number, pages)
    row = row_of(found)
    return AcceptedSite(TREES[number], by_url(number, pages), found, found, row, row | cells)


def with_desks_moved_out(site):
    people, desks = deepcopy(site.found), []
    for person in people:
        desk = person.phones.pop()
        proofs = [proof for proof in person.evidence if proof["value"] == desk]
        person.evidence = [proof for proof in person.evidence if proof not in proofs]
        desks.append(Contact(phones=[desk], evidence=proofs))
    return site._replace(corrected=people + desks)
