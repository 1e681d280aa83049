"""Reports of one invented site, as two visits of it might give them."""

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.reports import SiteReport

SITE = "oak.test"
HOME, TEAM = "https://oak.test/", "https://oak.test/team"
PHONE, NEW_PHONE = "+441134960123", "+441134960999"
DOWN = SiteReport(SITE, "unreachable", "timed out")


def record(url, confidence=0.9, **values):
    contact = Contact(url=url, site=SITE, confidence=confidence, **values)
    place = {"url": url, "start": 0, "end": 1, "xpath": None, "origin": "text"}
    contact.evidence = [
        {"field": name, "value": text, "text": text, "confidence": confidence, **place}
        for name, value in values.items()
        if not isinstance(value, dict)
        for text in ([value] if isinstance(value, str) else value)
    ]
    return contact


def office(*phones, url=HOME, **values):
    usual = {"organization": "Oak Yard Ltd", "street": "14 Mill Row", "city": "Leeds"}
    return record(url, phones=list(phones or [PHONE]), emails=["info@oak.test"], **usual | values)


def person(name="Ann Reed", job_title="Director", **values):
    return record(TEAM, person=name, job_title=job_title, **values)


def found(*records, lost="", **values):
    reason = f"{lost}: HTTP 503" if lost else ""
    return SiteReport(SITE, "found", reason, HOME, 2 - bool(lost), records=[*records], **values)
