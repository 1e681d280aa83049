"""What a crawl might have found, so that most tests of the outputs need none."""

import csv

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.row import SiteOutcome

HOME = "https://birch.test/"
DEAD = SiteOutcome("unreachable", "connection refused")


def proof(field, value, confidence=0.95, **more):
    place = {"url": HOME, "start": 0, "end": 0, "xpath": None, "origin": "text"}
    return {
        "field": field,
        "value": value,
        "text": value,
        "confidence": confidence,
        **place,
        **more,
    }


def record(**fields):
    return Contact(**{"url": HOME, "site": "birch.test", "confidence": 0.95, **fields})


FIRM = record(
    organization="Birch & Lane Ltd",
    phones=["+441134960123", "+441134960124"],
    emails=["info@birch.test"],
    street="14 Mill Road",
    city="Leeds",
    postcode="LS1 4AB",
    country="GB",
    social={"facebook": ["https://www.facebook.com/birch"]},
    ids={"vat": ["GB980780684"]},
    evidence=[proof("city", "Leeds", 0.2), proof("street", "14 Mill Road")],
)
CLERK = record(person="Jane Smith, PhD", job_title="=1+1", emails=["jane@birch.test"])
OWNER = record(
    person="Anna van der Berg",
    job_title="Founder",
    emails=["anna@birch.test"],
    phones=["+441134960123"],
    social={"linkedin": ["https://www.linkedin.com/in/anna-berg"]},
    evidence=[proof("phones", "+441134960123", extension="12")],
)
BIRCH = SiteOutcome("found", "", HOME, 3, contacts=[FIRM, CLERK, OWNER])


def csv_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))
