"""Measure a worker's resident memory as it extracts pages that keep bringing new words.

    python benchmarks/worker_memory.py [--pages N]

The exit status is 1 if the last figure is above the target.
"""

import argparse
import sys
from collections import deque

import psutil
from sample_pages import usual_page

from scrapy_webstruct import ContactExtractor
from scrapy_webstruct.workers.pool import WorkerPool

TARGET_MB = 250
PAGES_AHEAD = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, default=10_000)
    pages = parser.parse_args().pages
    with WorkerPool(ContactExtractor(), workers=1, page_timeout=60) as pool:
        pool.wait_until_ready()
        [worker] = psutil.Process().children()
        pending = deque()
        records = 0
        for number in range(1, pages + 1):
            pending.append(pool.submit(usual_page(number).encode(), f"https://firm{number}.co.uk/"))
            is_reported = number in (1, pages) or number % max(pages // 10, 1) == 0
            while len(pending) > (0 if is_reported else PAGES_AHEAD):
                records += len(pending.popleft().result().contacts)
            if is_reported:
                megabytes = worker.memory_info().rss / 1e6
                print(f"{number:>7,} pages {records:>7,} records {megabytes:6.0f} MB", flush=True)
    print(f"The target is {TARGET_MB} MB after 10,000 pages.")
    sys.exit(megabytes > TARGET_MB)


if __name__ == "__main__":
    main()
