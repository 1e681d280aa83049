"""Requests a site, and the share of labelled pages and values that the spider reaches.

    python benchmarks/reach.py SHARED [--set train] [--languages en,de] [--folds 4] [--errors]

SHARED holds data/sites with the labelled sites, and tools/ with their server's rules. The real
visit runs on pages from memory. With --folds, each site's links are ranked by weights that were
fitted without it.
"""

import argparse
import asyncio
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import urljoin, urlsplit

from protego import Protego
from scrapy.http import HtmlResponse, TextResponse

from scrapy_webstruct import ContactExtractor
from scrapy_webstruct.components.config import Config
from scrapy_webstruct.inputs.targets import plan_sites
from scrapy_webstruct.spider.download.failures import ErrorPage, NotFollowed
from scrapy_webstruct.spider.download.fetcher import Answer
from scrapy_webstruct.spider.link_scorer import bundled_link_weights
from scrapy_webstruct.spider.visit import Tools, Visit
from scrapy_webstruct.workers.parsing import ParsedPage, parse_page


class StoredSite:
    """Stands in for a visit's fetcher, extension and pipeline."""

    rules = SimpleNamespace(follows_refresh=True)
    retries = 0
    config = Config(workers=0)
    extractor = ContactExtractor()

    def __init__(self, site, server):
        self.site, self.server = site, server
        self.requests = ["/robots.txt"]
        self.bodies, self.contacts = set(), []

    def sitemaps_of(self, url):
        return list(Protego.parse(self.server.answer(self.site, "/robots.txt")[2]).sitemaps)

    async def fetch(self, order):
        path = urlsplit(order.url).path
        self.requests.append(path)
        status, headers, text = self.server.answer(self.site, path)
        if status == 301:
            url = urljoin(order.url, headers["Location"])
            if not order.follows(url):
                raise NotFollowed("http_error", "not followed")
            return await self.fetch(order._replace(url=url))
        if status != 200 or self.server.host(order.url) != self.server.host(self.site["url"]):
            raise ErrorPage("http_error", "not found")
        self.bodies.add(text)
        kind = HtmlResponse if "html" in headers["Content-Type"] else TextResponse
        return Answer(kind(order.url, headers=headers, body=text.encode()), False)

    async def parse(self, response, url):
        return parse_page(self.extractor, response.body, url, "utf-8", True)

    async def outline_of(self, error_page):
        return ParsedPage.empty().outline

    def count(self, response, result, entity_counts):
        pass

    def has_left_out(self, key):
        return False

    def fail(self, url, error):
        raise error

    def hold(self, key, records, hints):
        self.contacts += records

    def release(self, key, site):
        return self.contacts

    def has_read(self, path):
        return self.server.answer(self.site, f"/{path}")[2] in self.bodies


def visit(site, server, weights):
    stored = StoredSite(site, server)
    [target] = plan_sites([f"http://{server.host(site['url'])}/"]).targets
    with patch("scrapy_webstruct.spider.frontier.bundled_link_weights", lambda: weights):
        asyncio.run(Visit(target, stored, Tools(stored, stored, None, False)).run())
    return stored


def count(stored, score):
    pages = stored.site["pages"]
    read = [path for path in pages if stored.has_read(path)]
    wanted = score.values(record for records in pages.values() for record in records)
    reached = score.values(record for path in read for record in pages[path])
    found = set(_found(stored.contacts))
    strangers = [v for v in found if not any(k == v[0] and score.same(*v, t) for k, t in wanted)]
    return Counter(
        requests=len(stored.requests),
        pages=len(pages),
        pages_reached=len(read),
        values=len(wanted),
        values_reached=len(reached),
        people=sum(kind == "PER" for kind, _ in wanted),
        people_reached=sum(kind == "PER" for kind, _ in reached),
        unlabelled=len(strangers),
    )


def _found(contacts):
    for contact in contacts:
        yield from (("TEL", phone) for phone in contact.phones)
        yield from (("EMAIL", email) for email in contact.emails)
        if contact.person:
            yield "PER", contact.person


def weights_by_fold(data, sites, folds):
    if folds < 2:
        return [bundled_link_weights()]
    sys.path.append(str(Path(__file__).parents[1]))
    links = import_module("training.links")
    examples = links.link_examples(data)
    held_out = ({site["id"] for site in sites[fold::folds]} for fold in range(folds))
    return [links.fit_link_weights([x for x in examples if x.site not in ids]) for ids in held_out]


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("shared", type=Path)
    parser.add_argument("--set", default="train")
    parser.add_argument("--languages", type=lambda text: text.split(","))
    parser.add_argument("--folds", type=int, default=1)
    parser.add_argument("--errors", action="store_true", help="list each site's requests")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.shared / "tools"))
    server, score = import_module("sites"), import_module("score")
    data = arguments.shared / "data"
    sites = server.load(data / "sites" / arguments.set, arguments.languages)
    weights = weights_by_fold(data, sites, arguments.folds)
    total = Counter()
    for number, site in enumerate(sites):
        stored = visit(site, server, weights[number % len(weights)])
        total += (counts := count(stored, score))
        if arguments.errors:
            missed = [f"MISSED:{path}" for path in site["pages"] if not stored.has_read(path)]
            print(site["id"], counts["unlabelled"], *stored.requests[2:], *missed)
    print(f"{len(sites)} sites, {total['requests'] / len(sites):.2f} requests a site")
    for name in ("pages", "values", "people"):
        reached = total[f"{name}_reached"]
        print(f"{name:<7}{reached:>5} of {total[name]:>5} reached: {reached / total[name]:.3f}")
    print(f"{total['unlabelled']} people, phones and mailboxes were found that no label has")


if __name__ == "__main__":
    main()
