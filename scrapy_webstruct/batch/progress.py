"""What a crawl shows on stderr: how far it is, and how it ended."""

import sys
from collections import deque
from datetime import timedelta
from time import monotonic
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from scrapy_webstruct.batch.outputs import Outputs, Tally
from scrapy_webstruct.jobs.ages import KeptSites, age_of
from scrapy_webstruct.jobs.job import NOT_CRAWLED
from scrapy_webstruct.site.reports import STATUSES

_RATE_WINDOW_SECONDS = 60
_SECONDS_BETWEEN_LINES = 10
_SECONDS_IN = {"day": 86_400, "hour": 3600, "minute": 60}


class CrawlProgress:
    """A bar on a terminal; elsewhere, a line now and then."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        self._bar = Progress(
            BarColumn(),
            TextColumn("{task.description}"),
            console=console,
            auto_refresh=False,
            redirect_stdout=False,
            disable=not console.is_interactive,
        )
        self._task = self._bar.add_task("starting", total=None)
        self._samples: deque[tuple[float, int]] = deque()
        self._last_line = monotonic()
        self._unprinted = ""

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        elif self._unprinted:
            print(self._unprinted, file=sys.stderr)

    def show(self, done: int, total: int) -> None:
        now = monotonic()
        self._samples.append((now, done))
        while now - self._samples[0][0] > _RATE_WINDOW_SECONDS:
            self._samples.popleft()
        then, done_then = self._samples[0]
        rate = (done - done_then) / (now - then) if now > then else 0.0
        left = timedelta(seconds=round((total - done) / rate)) if rate else "-:--:--"
        self._unprinted = f"{done:,}/{total:,} sites, {rate:.1f} sites/s, {left} left"
        self._bar.update(
            self._task, completed=done, total=total, description=self._unprinted, refresh=True
        )
        if self._bar.disable and now - self._last_line >= _SECONDS_BETWEEN_LINES:
            print(self._unprinted, file=sys.stderr)
            self._last_line, self._unprinted = now, ""


def print_summary(tally: Tally, outputs: Outputs) -> None:
    counts = tally.rows_by_status
    lines = [
        f"{status or NOT_CRAWLED:<17}{counts[status]:>9,}"
        for status in (*STATUSES, "")
        if counts[status]
    ]
    if outputs.contacts:
        target = outputs.contacts.path or "stdout"
        lines.append(f"Wrote {_counted(tally.records, 'record')} to {target}")
    lines += [f"Wrote {_counted(rows, 'row')} to {to}" for to, rows in tally.rows_by_file.items()]
    lines += [f"note: {note}" for note in tally.notes]
    print(*lines, sep="\n", file=sys.stderr)


def print_freshness(done: int, kept: KeptSites, setbacks: int = 0, *, advice: str = "") -> None:
    """Tell the ``done`` sites that this run fetched from those that it only kept."""
    lines = [f"Fetched {_counted(done - kept.total - setbacks, 'site')}"]
    if kept.total:
        lines.append(
            f"Kept {_counted(kept.total, 'site')} from earlier runs, {_ages(kept)}{advice}"
        )
    if setbacks:
        lines.append(f"Kept the earlier details of {_counted(setbacks, 'site')} that failed now")
    print(*lines, sep="\n", file=sys.stderr)


def _ages(kept: KeptSites) -> str:
    if kept.undated == kept.total:
        return "of unknown age"
    span = " to ".join(dict.fromkeys(map(age_in_words, (kept.newest, kept.oldest))))
    return f"crawled {span} ago" + (f" ({kept.undated:,} of unknown age)" if kept.undated else "")


def age_in_words(time: str) -> str:
    seconds = age_of(time).total_seconds()
    for unit, length in _SECONDS_IN.items():
        if seconds >= length:
            return _counted(int(seconds // length), unit)
    return "under a minute"


def print_retry_advice(sites: int, *, has_state: bool) -> None:
    if not sites:
        return
    how = "run the same crawl command with --retry-failed"
    if not has_state:
        how = "crawl with --job DIR, then run that command again with --retry-failed"
    print(f"A retry could mend {_counted(sites, 'site')}: {how}", file=sys.stderr)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
