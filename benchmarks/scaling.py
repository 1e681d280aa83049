"""Check that time and memory grow in step with a page, be it usual or hostile.

    python benchmarks/scaling.py [--bytes N] [NAME ...]

Each page is extracted in a fresh fork of a warm process. The figures are CPU seconds, and how far
peak memory rose. "Growth" is the time a byte against that of the size before: 1 is linear, and 10
is quadratic. The exit status is 1 if a case fails or grows by more than 2.5.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable

from sample_pages import directory_page, usual_page

from scrapy_webstruct import ContactExtractor
from scrapy_webstruct.errors import PageTooLargeError
from scrapy_webstruct.site.merge import merge_contacts

MOST_GROWTH = 2.5
# Shorter times are mostly noise, and say nothing of growth.
LEAST_SECONDS = 0.01
TIME_LIMIT = 60
URL = "https://firm.co.uk/contact"
CONTACT = "<p>Tel: 0113 496 0123"
JSON_LD = "<script type='application/ld+json'>"

# What comes first, what is repeated, and what comes last. NUMBER and COUNT count the repeats.
HOSTILE = {
    "digits": ("<p>Tel: ", "7", ""),
    "spaced digits": ("<p>Tel: ", "12 ", ""),
    "phone numbers": ("<p>", "Tel: 0113 496 0123, ", ""),
    "distinct phones": ("<p>", "Tel: 0113 4NUMBER, ", ""),
    "distinct mailboxes": ("<p>", "<a href='mailto:aNUMBER@firm.co.uk'>Write</a> ", ""),
    "table of people": ("<table>", "<tr><td>Ada Lane<td>Manager<td>aNUMBER@firm.co.uk", ""),
    "profile links": ("<p>Tel: 0113 496 0123", "<a href='https://x.com/aNUMBER'>X</a>", ""),
    "addresses in a line": ("<p>", "Acme Ltd, COUNT Mill Road, Leeds, ", ""),
    "recipients": ("<a href='mailto:", "aNUMBER@firm.co.uk,", "'>Write</a>"),
    "blanks and links": ("<div>", "<i>&nbsp;</i><a href='https://x.com/aNUMBER'></a>", CONTACT),
    "long tag names": (f"<{'x' * 60}>" * 250, "<p>aNUMBER@firm.co.uk</p>", ""),
    "one heading": ("", "<h3>Head Office</h3><p>12 Mill Road<br>aNUMBER@firm.co.uk</p>", ""),
    "at signs": ("<p>", "@", ""),
    "half mailboxes": ("<p>", "a.b@", ""),
    "hours": ("<p>Opening hours: ", "Mon-Fri 9:00-17:00, ", ""),
    "angle brackets": ("<p>", "<", ""),
    "unclosed tags": ("<p>", "<a ", ""),
    "unclosed comments": ("<p>", "<!--", ""),
    "ampersands": ("<p>", "&", ""),
    "references": ("<p>", "&amp;&#49", ""),
    "spaces": ("<p>Tel:", " ", "0113 496 0123"),
    "one word": ("<p>", "a", ""),
    "line breaks": ("<p>", "Leeds<br>", ""),
    "deep nesting": ("", "<div>", "Tel: 0113 496 0123"),
    "deep contacts": ("", "<div>Tel: 0113 496 0123 ", ""),
    "stray end tags": ("<div>" * 1000, "<b></p></i>", ""),
    "huge attribute": ("<a href='mailto:", "a", "@firm.test' class='x'>Write</a>"),
    "many attributes": ("<p ", "a=b ", ">Tel: 0113 496 0123"),
    "deep JSON-LD": (JSON_LD, '{"address":[', "</script>"),
    "broken JSON-LD": (JSON_LD + "[", "{'telephone': \"1,},", "</script>"),
    "many JSON-LD": ("", JSON_LD + '{"@type":"Store","telephone":"01134NUMBER"}</script>', ""),
    "deep microdata": ("", "<div itemscope itemprop='address'>a ", ""),
}
# One huge record or cell, and many that are compared with it.
HALVES = {
    "huge record": (
        ("<p>12 Mill Road<br>Leeds LS1 4AB<br>Email: ", "aNUMBER@firm.co.uk, ", ""),
        ("", "<div><h3>Depot COUNT</h3><p>Tel: 0113 4NUMBER</p></div>", ""),
    ),
    "huge cell": (
        ("<table><tr><td>", "Dr Ada Lane<br>", "<td>Dr John Smith"),
        ("", "<tr><td>Tel 0113 4NUMBER<td>Tel 0113 5NUMBER", ""),
    ),
}


def cases(size: int) -> dict[str, list[Callable[[], str]]]:
    def hostile(start: str, run: str, end: str, length: int) -> Callable[[], str]:
        numbers = range(length // len(run))
        runs = (run.replace("NUMBER", f"{n:06}").replace("COUNT", str(n + 1)) for n in numbers)
        return lambda: start + "".join(runs) + end

    def halves(first: tuple, second: tuple, length: int) -> Callable[[], str]:
        return lambda: hostile(*first, length // 2)() + hostile(*second, length // 2)()

    return {
        "usual page": [lambda times=times: usual_page(1, times) for times in (1, 10, 100)],
        "directory": [lambda count=count: directory_page(count) for count in (50, 500, 5000)],
        **{name: [hostile(*run, size // 10), hostile(*run, size)] for name, run in HOSTILE.items()},
        **{name: [halves(*two, size // 10), halves(*two, size)] for name, two in HALVES.items()},
        "over the limit": [lambda: "<p>" + "a " * 6_000_000],
    }


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(extractor: ContactExtractor, make_page: Callable[[], str], results) -> None:
    page = make_page().encode()
    # The first use after a fork copies memory, which is no cost of the page.
    extractor.extract(usual_page(0), url=URL)
    memory, start = peak_megabytes(), time.process_time()
    try:
        records = len(merge_contacts(extractor.extract(page, url=URL).contacts))
    except PageTooLargeError:
        records = "skipped"
    results.send((len(page), time.process_time() - start, peak_megabytes() - memory, records))


def in_a_fork(extractor: ContactExtractor, make_page: Callable[[], str]) -> tuple | None:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=measure, args=(extractor, make_page, sender))
    process.start()
    process.join(TIME_LIMIT)
    process.kill()
    return receiver.recv() if receiver.poll() else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--bytes", type=int, default=500_000, help="of the larger hostile pages")
    parser.add_argument("names", nargs="*", help="only these cases")
    options = parser.parse_args()
    all_cases = cases(options.bytes)
    if unknown := set(options.names) - set(all_cases):
        parser.error(f"no case {unknown.pop()!r}; there are: {', '.join(all_cases)}")
    extractor = ContactExtractor()
    extractor.extract(usual_page(0), url=URL)
    print(f"{'Page':<19}{'kB':>8}{'Seconds':>9}{'MB':>6}{'Records':>9}{'Growth':>8}")
    bad = []
    for name in options.names or all_cases:
        before = None
        for make_page in all_cases[name]:
            if not (result := in_a_fork(extractor, make_page)):
                print(f"{name:<19} failed, or took over {TIME_LIMIT} s", flush=True)
                bad.append(name)
                break
            size, seconds, megabytes, records = result
            growth = seconds / size / before if before else None
            line = f"{name:<19}{size / 1000:>8,.0f}{seconds:>9.3f}{megabytes:>6.0f}{records:>9}"
            print(line + (f"{growth:>8.1f}" if growth else ""), flush=True)
            if growth and growth > MOST_GROWTH:
                bad.append(name)
            before = max(seconds, LEAST_SECONDS) / size
    sys.exit(f"Failed or worse than linear: {', '.join(bad)}" if bad else 0)


if __name__ == "__main__":
    main()
