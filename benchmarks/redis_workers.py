"""Crawl simulated sites from one list in Redis with one worker, then with two, and check the rows.

    python benchmarks/redis_workers.py [--sites N]

Each worker has one core, as if it were a machine of its own. It needs Linux and redis-server.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from many_sites import SIMULATION, Run, start_command, write_list, wrong_records, wrong_rows
from psutil import Process
from redis import Redis
from scrapy.settings import Settings
from simulated_sites import HEAVY_SITES, SimulatedSites

from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.jobs.shared_list import SharedList

# The rate is taken after the large pages, and while each worker can still fill all its places.
FIRST_TIMED, UNTIMED_AT_END = HEAVY_SITES.stop + 150, 550
LEAST_SITES = 1500
LONG_LIST = 100_000


class Moment(NamedTuple):
    """Totals so far."""

    sites: int
    seconds: float
    worker_cpu: float
    redis_cpu: float
    redis_calls: int


@contextmanager
def redis_server() -> Iterator[tuple[Path, str]]:
    """A new folder, and the URL of a server that listens in it."""
    with tempfile.TemporaryDirectory() as name:
        socket = Path(name, "redis.sock")
        command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
        with subprocess.Popen(command, cwd=name, stdout=subprocess.DEVNULL) as server:
            try:
                while not socket.exists() and server.poll() is None:
                    time.sleep(0.02)
                yield Path(name), f"unix://{socket}"
            finally:
                server.terminate()


def cpu_of(redis: Redis) -> float:
    used = redis.info("cpu")
    return used["used_cpu_sys"] + used["used_cpu_user"]


def wait_for(sites: int, redis: Redis, workers: list[subprocess.Popen]) -> Moment:
    while (done := redis.hlen("webstruct:{contacts}:statuses")) < sites:
        if any(worker.poll() is not None for worker in workers):
            sys.exit("a worker ended too early")
        time.sleep(0.2)
    used = Run(done)
    for worker in workers:
        used.sample(Process(worker.pid))
    worker_cpu = sum(used.main_cpu.values()) + sum(used.worker_cpu.values())
    calls = redis.info("stats")["total_reads_processed"]
    return Moment(done, time.monotonic(), worker_cpu, cpu_of(redis), calls)


def measure_crawl(cores: list[int], count: int) -> list[str]:
    with redis_server() as (folder, url), ExitStack() as running:
        redis = Redis.from_url(url)
        write_list(folder, SimulatedSites(), count)
        workers = []
        for core in cores:
            pin = partial(os.sched_setaffinity, 0, {core})
            command = "crawl", "sites.csv", "--redis", url, *SIMULATION
            workers.append(running.enter_context(start_command(folder, *command, preexec_fn=pin)))
            running.callback(workers[-1].kill)
        first = wait_for(FIRST_TIMED, redis, workers)
        last = wait_for(count - UNTIMED_AT_END, redis, workers)
        spent = Moment(*(after - before for before, after in zip(first, last, strict=True)))
        outputs = "-o", "contacts.jsonl", "--table", "table.csv"
        if any(worker.wait() for worker in workers) or (
            start_command(folder, "collect", "--redis", url, *outputs).wait()
        ):
            sys.exit("a worker or collect failed")
        stored = sum(redis.memory_usage(key, samples=0) for key in redis.scan_iter())
        mistakes = wrong_rows(folder, count) + wrong_records(folder, count)
    print(
        f"| {len(cores)} | {spent.sites / spent.seconds:.1f} "
        f"| {1000 * spent.worker_cpu / spent.sites:.0f} "
        f"| {1000 * spent.redis_cpu / spent.sites:.2f} | {spent.redis_calls / spent.sites:.1f} "
        f"| {stored / count:,.0f} | {len(mistakes)} |",
        flush=True,
    )
    return mistakes


def measure_loading() -> None:
    addresses = [f"www.firm-{number}.test" for number in range(LONG_LIST)]
    site_list = SiteList(["website"], [[address] for address in addresses], addresses)
    with redis_server() as (_, url), SharedList(Settings({"REDIS_URL": url}), "long", 30) as shared:
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        start = time.process_time()
        shared.load(site_list)
        seconds = time.process_time() - start
        kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        redis = Redis.from_url(url)
        blocked = redis.info("commandstats")["cmdstat_exec"]["usec"] / 1e6
    print(
        f"Storing {LONG_LIST:,} sites takes {seconds:.1f} CPU seconds and "
        f"{kilobytes / 1000:.0f} MB, and holds up Redis for {blocked:.2f} s.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sites", type=int, default=2000)
    count, cores = parser.parse_args().sites, sorted(os.sched_getaffinity(0))
    if count < LEAST_SITES or len(cores) < 2:
        parser.error(f"it needs two cores and {LEAST_SITES:,} sites")
    measure_loading()
    print(
        "| Workers | Sites/s | CPU ms a site: workers | Redis | Calls a site | Bytes a site "
        "| Mistakes |\n|---|---|---|---|---|---|---|"
    )
    mistakes = measure_crawl(cores[:1], count) + measure_crawl(cores[:2], count)
    if mistakes:
        sys.exit("\n".join(mistakes[:10]))


if __name__ == "__main__":
    main()
