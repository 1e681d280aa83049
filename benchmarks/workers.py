"""Time ``extract`` with two workers against one, start-up included.

    python benchmarks/workers.py FOLDER [--pages N] [--rounds N]

The folder's pages are given again and again until there are N. The exit status is 1 below the
target.
"""

import argparse
import hashlib
import math
import subprocess
import sys
import time
from pathlib import Path

TARGET = 1.7


def run(folders: list[str], workers: int) -> tuple[float, str]:
    command = [sys.executable, "-m", "scrapy_webstruct", "extract", "--workers", str(workers)]
    start = time.perf_counter()
    done = subprocess.run([*command, *folders], capture_output=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr.decode())
    return seconds, hashlib.sha256(done.stdout).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    count = len(list(options.folder.rglob("*.html")))
    if not count:
        parser.error(f"no .html files in {options.folder}")
    folders = [str(options.folder)] * math.ceil(options.pages / count)
    pages = count * len(folders)
    best, outputs = {1: math.inf, 2: math.inf}, set()
    for _ in range(options.rounds):
        for workers in best:
            seconds, output = run(folders, workers)
            best[workers] = min(best[workers], seconds)
            outputs.add(output)
    if len(outputs) > 1:
        sys.exit("The runs gave different records.")
    for workers, seconds in best.items():
        print(
            f"--workers {workers}: {pages} pages in {seconds:.1f} s, {pages / seconds:.0f} a second"
        )
    ratio = best[1] / best[2]
    print(f"Two against one: {ratio:.2f} times (best of {options.rounds}; target {TARGET})")
    sys.exit(ratio < TARGET)


if __name__ == "__main__":
    main()
