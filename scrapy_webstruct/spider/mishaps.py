"""What went wrong on a site, and what that means for its row."""

from typing import NamedTuple

from scrapy_webstruct.site import reports
from scrapy_webstruct.site.page_kinds import MAIN_KINDS
from scrapy_webstruct.spider.download import failures
from scrapy_webstruct.spider.download.failures import Failure
from scrapy_webstruct.spider.frontier import GUESS, OTHER, Link

# What is fetched besides pages, as kinds of link.
SITEMAP = "sitemap"
PART = "part"  # a footer, or a script that may write one


class Loss(NamedTuple):
    """A page that is there, as far as can be told, but could not be had."""

    link: Link
    status: str
    reason: str
    may_pass: bool


class Mishaps:
    def __init__(self) -> None:
        self._losses: list[Loss] = []
        self._remark: tuple[str, str] | None = None
        self._unrendered: list[str] = []

    def remark(self, status: str, reason: str) -> None:
        """Keep the first thing that may explain an empty result; a failure outranks the rest."""
        if self._remark is None or self._remark[0] == reports.NO_CONTACTS != status:
            self._remark = status, reason

    def note(self, link: Link, failure: Failure) -> None:
        reason = f"{link.url}: {failure.reason}"
        if _is_a_loss(link.kind, failure):
            # A part cannot be read again without its page.
            may_pass = failure.retries > 0 and link.kind != PART
            self._losses.append(Loss(link, failure.status, reason, may_pass))
        elif link.kind not in (GUESS, OTHER, SITEMAP, PART):
            self.remark(reports.NO_CONTACTS, reason)

    def note_unrendered(self, url: str, failure: Failure) -> None:
        self.remark(failure.status, failure.reason)
        self._unrendered.append(f"{url}: {failure.reason}")

    def passing_losses(self) -> list[Loss]:
        return [loss for loss in self._losses if loss.may_pass]

    def forget(self, loss: Loss) -> None:
        self._losses.remove(loss)

    def verdict(self, *, has_records: bool) -> tuple[str, str]:
        """The row's status and reason."""
        lost = "; ".join(dict.fromkeys(loss.reason for loss in self._losses))
        if has_records:
            return reports.FOUND, "; ".join(filter(None, (lost, *self._unrendered)))
        status, reason = self._remark or (reports.NO_CONTACTS, "")
        if lost and status == reports.NO_CONTACTS:
            return self._losses[0].status, lost
        return status, "; ".join(filter(None, (reason, lost)))


def _is_a_loss(kind: str, failure: Failure) -> bool:
    """A dead link is none, nor is a closed door that leads to neither contacts nor people."""
    if isinstance(failure, failures.OutOfBudget | failures.TimedOut):
        return True
    if failure.status == reports.UNREACHABLE:
        is_dead = failure.is_elsewhere or isinstance(failure, failures.WrongCertificate)
        return not (is_dead or kind == GUESS)
    if failure.retries:
        return True
    if kind in (GUESS, SITEMAP, PART):
        return False
    if failure.status == reports.BLOCKED:
        return kind in (*MAIN_KINDS, "team") or isinstance(failure, failures.BotWall)
    if isinstance(failure, failures.ErrorPage):
        return failure.code >= 500
    return not isinstance(failure, failures.DeadEnd)
