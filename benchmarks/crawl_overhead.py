"""Measure a local crawl's pages a second without the add-on, and with each number of workers.

    python benchmarks/crawl_overhead.py [FOLDER] [--pages N]

An ordinary spider reads the title and links of each page, with no delay. The pages are those of
FOLDER, else invented ones. Time runs from the first response to the last, so start-up is left out,
but for that of the default, which loads the model and starts workers as pages come.
The first look is off, as the pages come round again and would be taken for copies.
"""

import argparse
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sample_pages import usual_page

SETUPS = {
    "without": "no add-on",
    **{str(n): f"WEBSTRUCT_WORKERS={n}" for n in range(4)},
    "": "the default",
}


def serve(pages: list[bytes]) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = pages[int(self.path[1:]) % len(pages)]
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def crawl(setup: str, port: int, pages: int) -> None:
    """Runs in a process of its own, and prints the rate."""
    import scrapy
    from scrapy.crawler import AsyncCrawlerProcess

    times = []

    class Titles(scrapy.Spider):
        name = "titles"

        async def start(self):
            for number in range(pages):
                yield scrapy.Request(f"http://127.0.0.1:{port}/{number}")

        def parse(self, response):
            times.append(time.perf_counter())
            links = response.css("a::attr(href)").getall()
            yield {"title": response.css("title::text").get(), "links": len(links)}

    settings = {
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "DOWNLOAD_DELAY": 0,
        "HTTPPROXY_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }
    if setup != "without":
        settings |= {
            "ADDONS": {"scrapy_webstruct.Addon": 500},
            "WEBSTRUCT_FIRST_LOOK": False,
            "WEBSTRUCT_WORKERS": setup,
        }
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(Titles)
    process.crawl(crawler)
    process.start()
    extracted = crawler.stats.get_value("webstruct/pages", 0)
    if len(times) != pages or extracted != (0 if setup == "without" else pages):
        sys.exit(f"Of {pages} pages, {len(times)} were fetched and {extracted} extracted.")
    print((pages - 1) / (times[-1] - times[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--pages", type=int, default=3000)
    parser.add_argument("--crawl", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.crawl:
        return crawl(options.crawl[0], int(options.crawl[1]), options.pages)
    if options.folder:
        pages = [path.read_bytes() for path in sorted(options.folder.rglob("*.html"))]
    else:
        pages = [usual_page(seed).encode() for seed in range(200)]
    if not pages:
        parser.error(f"no .html files in {options.folder}")
    with serve(pages) as server:
        for setup, label in SETUPS.items():
            arguments = ["--pages", str(options.pages), "--crawl", setup, str(server.server_port)]
            rate = float(subprocess.check_output([sys.executable, __file__, *arguments]))
            print(f"{label:<22}{rate:6.0f} pages a second", flush=True)
        server.shutdown()


if __name__ == "__main__":
    main()
