"""What the add-on's first look loses and saves, against a crawl that reads every page.

    python benchmarks/first_look.py SHARED [--sets train dev] [--errors]

SHARED holds data/sites with whole sites, and tools/ with their server and an ordinary spider.
A value is a site, a field and a text. It fails if under 99.5% of them are emitted. The two crawls
run side by side, so that a busy machine slows both alike.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from functools import partial
from importlib import import_module
from pathlib import Path

from accuracy import print_table

from scrapy_webstruct import Contact

LEAST_SHARE = 0.995
FIELDS = {it.name for it in fields(Contact)} - {"url", "site", "confidence", "evidence"}
SETTINGS = {
    "ADDONS": json.dumps({"scrapy_webstruct.Addon": 500}),
    "DEPTH_LIMIT": 4,
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "ERROR",
    "REMOTE_CONTROL_ENABLED": False,
    "RETRY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "WEBSTRUCT_FEED": "contacts.jsonl",
    "WEBSTRUCT_WORKERS": 0,
}
STATS = """
    def closed(self, reason):
        for name in ("pages", "nothing_new"):
            print(self.crawler.stats.get_value(f"webstruct/{name}", 0))
        print(time.process_time())
"""


def texts_in(value):
    if isinstance(value, dict):
        return [text for texts in value.values() for text in texts]
    return [value] if isinstance(value, str) else value or []


def crawl(tool, sites, first_look):
    """The values, how many pages came and had nothing new, and the CPU seconds."""
    hosts = [tool.host(site["url"]) for site in sites]
    spider = tool.SPIDER.format(urls=[f"http://{host}/" for host in hosts], hosts=hosts)
    settings = SETTINGS | {"WEBSTRUCT_FIRST_LOOK": first_look}
    command = [sys.executable, "-m", "scrapy", "runspider", "titles.py"]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    with tool.serve(sites) as proxy, tempfile.TemporaryDirectory() as folder:
        Path(folder, "titles.py").write_text(f"import time{spider}{STATS}")
        printed = subprocess.check_output(command, cwd=folder, env=tool.through(proxy))
        records = tool.read_lines(Path(folder, "contacts.jsonl"))
    values = {(it["site"], f, text) for it in records for f in FIELDS for text in texts_in(it[f])}
    pages, unread, seconds = printed.split()
    return values, int(pages), int(unread), float(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path)
    parser.add_argument("--sets", nargs="+", default=["train", "dev"])
    parser.add_argument("--errors", action="store_true", help="list the values that are lost")
    options = parser.parse_args()
    sys.path.append(str(options.shared / "tools"))
    tool = import_module("sites")
    rows, shares = [], []
    for name in options.sets:
        sites = tool.load(options.shared / "data/sites" / name)
        with ThreadPoolExecutor() as threads:
            crawls = threads.map(partial(crawl, tool, sites), (False, True))
        (every, _, _, slow), (emitted, pages, unread, quick) = crawls
        for value in sorted(every - emitted) if options.errors else ():
            print(*value, sep="\t")
        kept = len(every & emitted)
        shares.append(kept / len(every))
        values = f"{kept:,} of {len(every):,} ({shares[-1]:.1%})"
        read = f"{pages - unread:,} of {pages:,}"
        rows.append([f"`{name}`", read, values, f"{quick:.1f}", f"{slow:.1f}"])
    print_table(
        ["Sites", "Pages read in full", "Values emitted", "CPU seconds", "Reading all"], rows
    )
    if min(shares) < LEAST_SHARE:
        sys.exit(f"Under {LEAST_SHARE:.1%} of the values were emitted.")


if __name__ == "__main__":
    main()
