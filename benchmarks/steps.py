"""The share of extraction's time by step, from samples of the running code. It needs Unix.

    python benchmarks/steps.py FOLDER

FOLDER holds pages and their labels.jsonl. Each page is read once, as in a crawl.
"""

import argparse
import json
import signal
import time
from collections import Counter
from pathlib import Path

from itemadapter import ItemAdapter

from scrapy_webstruct import ContactExtractor

INTERVAL = 0.0005
# A sample counts for the first step that names the innermost of the package's running modules.
STEPS = {
    "Records and their evidence": "page.parsing.xpaths contacts.writing contacts.extras",
    "Decoding and scanning the HTML": "page.decoding page.parsing.tag page.parsing.nesting"
    " page.parsing.scanner",
    "Features": "page.looks model.features",
    "Text and tokens": "page.",
    "Skimming": "model.segments model.skimming",
    "The CRF's scores, tags and marginals": "model.",
    "Finding and checking phones, e-mails, hours and ids": "values.",
    "Candidates and markup": "contacts.candidates contacts.mentions contacts.regions"
    " contacts.markup contacts.grouping.declared",
    "The judges and grouping": "contacts.",
    "`ItemAdapter.asdict`": "",
}


def step_of(frame):
    while frame and not frame.f_globals.get("__name__", "").startswith("scrapy_webstruct."):
        frame = frame.f_back
    module = frame.f_globals["__name__"].partition(".")[2] if frame else ""
    return next(step for step, names in STEPS.items() if module.startswith(tuple(names.split(" "))))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    labels = map(json.loads, filter(None, (folder / "labels.jsonl").read_text("utf-8").split("\n")))
    pages = [((folder / f"{label['id']}.html").read_bytes(), label.get("url")) for label in labels]
    extractor, seconds = ContactExtractor(), Counter()
    extractor.extract("<p>Birch Ltd, 14 Mill Row, Leeds LS1 4AB. Tel. +44 113 496 0123</p>")
    last = time.perf_counter()

    def sample(_, frame):
        nonlocal last
        seconds[step_of(frame)] += time.perf_counter() - last
        last = time.perf_counter()

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, INTERVAL, INTERVAL)
    for html, url in pages:
        for contact in extractor.extract(html, url=url).contacts:
            ItemAdapter(contact).asdict()
    signal.setitimer(signal.ITIMER_REAL, 0)
    for step in STEPS:
        print(f"{seconds[step] / seconds.total():4.0%} {step}")


if __name__ == "__main__":
    main()
