"""Time import, model load and first page in fresh interpreters.

    python benchmarks/startup.py [--rounds N]

The exit status is 1 if the median of their sum is above the target. The whole process includes
Python's own start and end.
"""

import argparse
import json
import subprocess
import sys
import time
from statistics import median

from sample_pages import usual_page

TARGET_SECONDS = 0.7
STEPS = ("import", "model load", "first page", "sum", "process")
PROGRAM = """
import sys, time
html = sys.stdin.buffer.read()
start = time.perf_counter()
from scrapy_webstruct import ContactExtractor
imported = time.perf_counter()
extractor = ContactExtractor()
loaded = time.perf_counter()
assert extractor.extract(html, url="https://firm.co.uk/contact").contacts
print([imported - start, loaded - imported, time.perf_counter() - loaded])
"""


def run(page: bytes) -> list[float]:
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], input=page)
    steps = json.loads(output)
    return [*steps, sum(steps), time.perf_counter() - start]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=9)
    page = usual_page(0).encode()
    rounds = [run(page) for _ in range(parser.parse_args().rounds)]
    medians = dict(zip(STEPS, map(median, zip(*rounds, strict=True)), strict=True))
    for step, seconds in medians.items():
        print(f"{step:<11}{seconds:6.2f} s")
    print(f"Medians of {len(rounds)}; the target for the sum is {TARGET_SECONDS:g} s.")
    sys.exit(medians["sum"] > TARGET_SECONDS)


if __name__ == "__main__":
    main()
