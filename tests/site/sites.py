"""Read an invented site's pages, without a crawl."""

from scrapy_webstruct import ContactExtractor
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.row import SiteOutcome, summarize
from tests.contacts.pages import page


def read_site(pages, host="birchlane.co.uk", name="Birch &amp; Lane", lang="en-GB"):
    """``pages`` gives each path its body."""
    extractor = ContactExtractor()
    results = [
        extractor.extract(page(body, name, lang), f"https://{host}/{path}")
        for path, body in pages.items()
    ]
    contacts = [contact for result in results for contact in result.contacts]
    return merge_contacts(contacts, [hint for result in results for hint in result.hints])


def row_of(pages, **options):
    return summarize(SiteOutcome("found", contacts=read_site(pages, **options)))
