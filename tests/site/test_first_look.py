"""Which of a site's later pages are read."""

import json

import pytest

from scrapy_webstruct import ContactExtractor
from scrapy_webstruct.workers.crawling import Source, read_if_new
from tests.support.firms import PROSE, card, mailbox
from tests.support.server import html

SITE = "https://birch-joinery.co.uk"
EXTRACTOR = ContactExtractor()
BRANCH = {"@type": "LocalBusiness", "name": "Birch Joinery Ltd", "telephone": "+44 113 496 0777"}


def page(content, title="Oak | Birch Joinery Ltd"):
    return html(f"<main>{content}</main><footer>{card('birch')}</footer>", title)


def visit(known, path, source):
    findings = read_if_new(EXTRACTOR, Source(source, SITE + path), False, known)
    known |= findings.marks
    return findings.fields.get("contacts")


@pytest.fixture
def known():
    marks = set()
    assert visit(marks, "/", page(PROSE))
    return marks


@pytest.fixture
def judged(monkeypatch):
    """The pages that get past the look."""
    urls, read_values = [], ContactExtractor._read_values

    def spy(extractor, parsed):
        urls.append(parsed.url)
        return read_values(extractor, parsed)

    monkeypatch.setattr(ContactExtractor, "_read_values", spy)
    return urls


@pytest.mark.parametrize(
    "content",
    [
        PROSE,
        "<h2>Garden benches</h2><p>Made of oak, 180 cm long, for £420.</p>",
        f"<p>To order, call +44 20 7946 0123 or write to {mailbox('birch')} today.</p>",
        "<p>Posted on 12 March 2024</p>",
    ],
)
def test_a_page_that_repeats_the_sites_details_is_not_read(known, judged, content):
    assert visit(known, "/wood/oak", page(content)) is None
    assert not judged


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("<p>Showroom phone: 0113 496 0555</p>", "+441134960555"),
        ("<p>Fax: +44 20 7946 0123</p>", "faxes=['+442079460123']"),
        ('<a href="tel:+441134960556"><i class="icon"></i></a>', "+441134960556"),
        ('<a href="mailto:sales@birch-joinery.co.uk">Write to us</a>', "sales@"),
        ("<p>Email: sales [at] birch-joinery.co.uk</p>", "sales@"),
        (f'<script type="application/ld+json">{json.dumps(BRANCH)}</script>', "+441134960777"),
        ('<a href="https://www.facebook.com/birchjoinery">Facebook</a>', "facebook.com"),
        ("<p>VAT number: GB 980 7806 84</p>", "GB980780684"),
        ("<div><h3>Helen Marsh</h3><p>Managing Director</p></div>", "Helen Marsh"),
        ("<h3>Showroom</h3><p>48 Station Road<br>Leeds LS1 4AB</p>", "48 Station Road"),
        ("<h3>Opening hours</h3><p>Monday to Friday: 9:00 - 17:00</p>", "Mo-Fr 09:00-17:00"),
    ],
)
def test_a_page_with_one_new_value_is_read_once(known, content, value):
    contacts = visit(known, "/wood/oak", page(content))
    fields = [f"{name}={it!r}" for contact in contacts for name, it in contact.as_row().items()]
    assert value in " ".join(fields)
    assert visit(known, "/wood/ash", page(PROSE + content)) is None


@pytest.mark.parametrize(
    "template",
    [
        "<h3>{}</h3><p>Managing Director</p>",
        "<p>Managing Director</p><p>{}</p>",
        "<p>{}, Senior Partner and head of the workshop</p>",
    ],
)
def test_a_name_that_no_list_has_is_told_by_its_role(known, judged, template):
    assert visit(known, "/wood/oak", page(template.format("Helen Marsh")))
    visit(known, "/wood/ash", page(template.format("Zwelinzima Qwabe")))
    assert f"{SITE}/wood/ash" in judged


@pytest.mark.parametrize("path", ["/contact", "/about/team.html", "/impressum"])
def test_a_page_that_is_named_for_contacts_is_judged(known, judged, path):
    visit(known, path, page(PROSE * 2))
    assert judged == [SITE + path]


def test_known_values_are_neither_grouped_nor_given_evidence(known, judged, monkeypatch):
    monkeypatch.delattr(ContactExtractor, "_read_records")
    assert visit(known, "/contact", page(PROSE * 2)) is None
    assert judged


def test_a_new_name_of_the_owner_is_a_new_value(known):
    source = page(PROSE).replace("Birch Joinery Ltd", "Birch Joinery Limited")
    assert visit(known, "/contact", source)[0].organization == "Birch Joinery Limited"


def test_a_few_more_pages_are_judged_while_the_owner_is_in_doubt(judged, monkeypatch):
    monkeypatch.setattr("scrapy_webstruct.site.first_look._SURE_OWNER", 1.0)
    known = set()
    for number in range(12):
        visit(known, f"/wood/oak-{number}", page(f"<p>Plank {number} is sold.</p>"))
    assert len(judged) == 1 + 5


def test_a_page_that_came_before_is_not_parsed(known, monkeypatch):
    monkeypatch.delattr(ContactExtractor, "_parse")
    assert visit(known, "/index.html", page(PROSE)) is None
