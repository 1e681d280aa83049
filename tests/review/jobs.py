"""Jobs whose records are given, so that no test hangs on what the model decides."""

import csv
import http.client
import io
import json
import shutil
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from scrapy_webstruct.contacts.extractor import ContactExtractor
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.review.opening import open_workspace
from scrapy_webstruct.review.web.api import Api
from scrapy_webstruct.review.web.arguments import Arguments
from scrapy_webstruct.review.web.server import ReviewServer, listen
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.reports import FOUND, KeptPage, SiteReport

SITE = "oak.test"
HOME, TEAM = "https://oak.test/", "https://oak.test/team"
FOOTER = "<footer>Oak Yard Ltd, 14 Mill Row, Leeds LS1 4AB. Tel: 0113 496 0123</footer>"
PAGES = {
    HOME: f"<html><title>Oak Yard</title><body><p>Welcome</p>{FOOTER}</body></html>",
    TEAM: (
        "<html><title>Oak Yard</title><body>"
        "<div><h3>Ann Reed</h3><p>Head Sawyer</p><a href='mailto:ann@oak.test'>Write</a></div>"
        "<div><h3>zq vorn</h3><p>0113 496 0777</p><p>from £5 an hour</p></div>"
        f"{FOOTER}</body></html>"
    ),
}


def proof(field, text, url, value=None, origin="text", confidence=0.9, pages=PAGES):
    start = pages[url].index(text)
    return {
        "field": field,
        "value": value or text,
        "text": text,
        "url": url,
        "start": start,
        "end": start + len(text),
        "xpath": None,
        "origin": origin,
        "confidence": confidence,
    }


def oak_records():
    office = Contact(
        organization="Oak Yard Ltd",
        street="14 Mill Row",
        city="Leeds",
        postcode="LS1 4AB",
        country="GB",
        phones=["+441134960123"],
        url=HOME,
        site=SITE,
        confidence=0.9,
    )
    for url in PAGES:
        for field in ("organization", "street", "city", "postcode"):
            office.evidence.append(proof(field, getattr(office, field), url))
        office.evidence.append(proof("phones", "0113 496 0123", url, "+441134960123"))
    ann = Contact("Oak Yard Ltd", "Ann Reed", "Head", emails=["ann@oak.test"], url=TEAM, site=SITE)
    ann.confidence = 0.5
    ann.evidence = [
        proof("organization", "Oak Yard Ltd", TEAM),
        proof("person", "Ann Reed", TEAM, confidence=0.4),
        proof("job_title", "Head", TEAM, confidence=0.4),
        proof("emails", "ann@oak.test", TEAM, origin="link", confidence=0.3),
    ]
    return [office, ann]


def report(site, records, pages):
    kept = [KeptPage.of(url, html, records) for url, html in pages.items()]
    return SiteReport(site, FOUND, home=site, records=records, kept_pages=kept)


def crawled(pages, site=SITE):
    """The report of a crawl with the bundled model."""
    results = [ContactExtractor().extract(html, url=url) for url, html in pages.items()]
    contacts = [contact for result in results for contact in result.contacts]
    hints = [hint for result in results for hint in result.hints]
    return replace(
        report(site, merge_contacts(contacts, hints), pages), final_url=next(iter(pages))
    )


def make_job(folder, reports=None, more_addresses=(), settings=None):
    reports = [report(SITE, oak_records(), PAGES)] if reports is None else reports
    addresses = [*(each.key for each in reports), *more_addresses]
    with RunningJob(folder) as job:
        job.load(SiteList(["url"], [[each] for each in addresses], addresses), settings)
        for each in reports:
            job.finish(each)
    return folder


@contextmanager
def serving(folder):
    with listen(0) as listener, open_workspace(folder, print) as workspace:
        server = ReviewServer(workspace, listener)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield Client(server.url)
        finally:
            server.stop()
            thread.join()


class Client:
    def __init__(self, url):
        self.url = url
        self.host, self.prefix = urlsplit(url)[1:3]

    def send(self, path, body=None, **headers):
        """The status, headers and body; a body makes it a POST."""
        with closing(http.client.HTTPConnection(self.host, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def get(self, request, /, code=200, **parameters):
        answer = self.send(f"{self.prefix}api/{request}?{urlencode(parameters)}")
        assert answer[0] == code, answer[2][:300]
        return (
            json.loads(answer[2]) if "json" in answer[1]["Content-Type"].split("/") else answer[2]
        )

    def post(self, request, /, code=200, **values):
        path, origin = f"{self.prefix}api/{request}", f"http://{self.host}"
        answer = self.send(path, json.dumps(values), Origin=origin)
        assert answer[0] == code, answer[2][:300]
        return json.loads(answer[2])

    def rows(self, table, **query):
        while (found := self.get("rows", table=table, **query))["indexing"]["running"]:
            pass
        return found


@contextmanager
def reviewing(folder, site=SITE):
    with open_workspace(folder, print) as workspace, closing(Api(workspace)) as api:
        yield Reviewer(workspace, api, site)


class Reviewer:
    """Makes the interface's requests for one site, without a server."""

    def __init__(self, workspace, api, site):
        self.workspace, self.api, self.site = workspace, api, site

    def ask(self, request, /, **values):
        return getattr(self.api, request)(Arguments({"site": self.site, **values}))

    def view(self, url=""):
        return self.ask("site", url=url)

    def edit(self, action, url="", **values):
        return self.ask("edit", action=action, url=url, **values)

    def cell(self, column):
        return next(cell for cell in self.view()["cells"] if cell["column"] == column)

    def pick(self, column, value):
        [found] = (it for it in self.cell(column)["candidates"] if it["value"] == value)
        return self.edit("pick", column=column, candidate=found["id"])

    def record(self, value):
        """The number of the first record that has this value."""
        records = self.view()["records"]
        return next(it["number"] for it in records if value in [v["value"] for v in it["values"]])

    def label(self, kind, text, url=TEAM, **values):
        start = self.workspace.open(self.site).page(url).text.index(text)
        return self.edit("label", url, type=kind, start=start, end=start + len(text), **values)

    def marks(self, value, url=TEAM):
        return [mark for mark in self.view(url)["marks"] if mark["value"] == value]

    def change(self, action, value, url=TEAM, **values):
        """Acts on the value's last mention on the page."""
        return self.edit(action, url, mark=self.marks(value, url)[-1]["id"], **values)

    def exported(self):
        with Job(self.workspace.job.folder) as job:
            return job.report(self.site).records

    def download(self, name, **query):
        path = Path(self.ask("export", name=name, **query).path)
        data = path.read_bytes()
        shutil.rmtree(path.parent)
        return data

    def table(self, name="table.csv", **query):
        return list(csv.DictReader(io.StringIO(self.download(name, **query).decode("utf-8-sig"))))

    def learn(self, *steps):
        for step in steps:
            state = self.ask("learn", step=step)
            while state["task"]["running"]:
                time.sleep(0.01)
                state = self.ask("learning")
            assert not state["task"]["error"]
