"""Serve the demo sites on loopback, each on a port of its own. All their details are invented.

Run this file to keep them up while you try commands in another terminal.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SITES = Path(__file__).parent / "sites"


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve_demo_sites() -> Iterator[dict[str, str]]:
    """Give each site's URL by the name of its folder."""
    with ExitStack() as stack:
        urls = {}
        for home_page in sorted(SITES.glob("*/index.html")):
            handler = partial(_QuietHandler, directory=home_page.parent)
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            urls[home_page.parent.name] = f"http://127.0.0.1:{server.server_port}/"
        yield urls


if __name__ == "__main__":
    with serve_demo_sites() as urls, suppress(KeyboardInterrupt):
        print("Serving until Ctrl-C. In example_project/, try:\n")
        print(
            f"scrapy crawl contacts -a sites={','.join(urls.values())} -O contacts.jsonl",
            flush=True,
        )
        threading.Event().wait()
