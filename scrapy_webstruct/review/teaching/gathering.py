"""Gather what the user has accepted in a workspace."""

from collections.abc import Callable

from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.teaching.accepted import Accepted, AcceptedSite
from scrapy_webstruct.review.workspace import Workspace


def gather(workspace: Workspace, before_each: Callable[[], None] = lambda: None) -> Accepted:
    """The accepted pages, each as it was then, and the sites whose row is still as accepted."""
    accepted = Accepted([], [])
    with workspace.lock:
        keys = workspace.edited_sites()
    for key in keys:
        before_each()
        with workspace.lock:
            site = workspace.open(key)
            for url in site.accepted_pages:
                accepted.pages.append(LabelledPage(url, key, *site.accepted_copy(url)))
            if site.state == "accepted":
                accepted.sites.append(_accepted_site(workspace, site))
    return accepted


def _accepted_site(workspace: Workspace, site: OpenSite) -> AcceptedSite:
    found, corrected = workspace.crawled(site.key), workspace.report(site.key)
    pages = {it.url: site.html(it.url) or "" for it in workspace.job.pages(site.key)}
    rows = workspace.row(found), dict(site.row)
    return AcceptedSite(site.key, pages, found.records, corrected.records, *rows)
