"""The program that ``crawl_sites`` starts.

It reads one order, and answers with messages of a kind and a value: ``text`` for stderr,
``progress``, and in the end ``results`` in batches, or an ``error``.
"""

import io
import os
import pickle
import shutil
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, TypeAlias

from scrapy_webstruct.batch.call import CrawlOrder, unusable_settings
from scrapy_webstruct.batch.commands import prepare_job
from scrapy_webstruct.batch.outputs import Outputs
from scrapy_webstruct.batch.runner import command_settings, run_crawl
from scrapy_webstruct.errors import WebstructError
from scrapy_webstruct.inputs.mailboxes import mail_domain
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.results import SiteResult
from scrapy_webstruct.workers.worker_main import receive, send

Tell: TypeAlias = Callable[[str, object], None]

_RESULTS_A_MESSAGE = 200


class _CallersStderr(io.TextIOBase):
    """A notebook shows only what is written to its own ``sys.stderr``."""

    def __init__(self, tell: Tell, is_terminal: bool) -> None:
        self._tell = tell
        self._is_terminal = is_terminal

    def write(self, text: str) -> int:
        self._tell("text", text)
        return len(text)

    def isatty(self) -> bool:
        return self._is_terminal


def _crawl(order: CrawlOrder, tell: Tell) -> Iterator[SiteResult]:
    settings = command_settings([], {"WEBSTRUCT_ALLOW_PRIVATE": order.allow_private})
    try:
        own_settings = pickle.loads(order.settings)
    except Exception as error:
        raise unusable_settings(error) from None
    settings.setdict(own_settings, "spider")
    outputs = Outputs(None, None, settings, [])
    typed = order.addresses
    site_list = SiteList(["url"], [[it] for it in typed], [mail_domain(it) or it for it in typed])
    with RunningJob(order.job or order.scratch, keeps_pages=bool(order.job)) as job:
        prepare_job(job, site_list, outputs, settings)
        run_crawl(
            job,
            settings,
            shows_progress=order.shows_progress,
            on_progress=lambda *counts: tell("progress", counts),
        )
        is_merged = settings.getbool("WEBSTRUCT_MERGE", True)
        for address, row in zip(typed, job.rows(), strict=True):
            report = outputs.omissions.of_report(job.row_report(row))
            yield SiteResult.of(address, report, is_merged=is_merged)


def _end_with_caller(orders: IO[bytes], scratch: str) -> None:
    orders.read(1)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _portable(error: Exception) -> Exception:
    """One that the caller can unpickle."""
    if not isinstance(error, WebstructError):
        error.add_note("In the crawl:\n" + "".join(traceback.format_tb(error.__traceback__)))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return WebstructError(f"{type(error).__name__}: {error}")
    return error


def main() -> None:
    orders, messages = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a user's component prints must not end up among the messages.
    os.dup2(2, 1)
    order: CrawlOrder = pickle.loads(receive(orders))
    watcher = threading.Thread(target=_end_with_caller, args=(orders, order.scratch), daemon=True)
    watcher.start()
    lock = threading.RLock()

    def tell(kind: str, value: object) -> None:
        with lock:
            send(messages, pickle.dumps((kind, value)))

    sys.stdout = sys.stderr = _CallersStderr(tell, order.has_terminal)
    try:
        results = _crawl(order, tell)
        while batch := list(islice(results, _RESULTS_A_MESSAGE)):
            tell("results", batch)
    except Exception as error:
        tell("error", _portable(error))
    watcher.join()  # The caller ends this process, together with any that it has left.


if __name__ == "__main__":
    main()
