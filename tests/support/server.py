"""Loopback web servers, and real crawls of them in subprocesses."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
# No pause between requests, no worker to start, and no name that is really looked up.
# The lists name servers on loopback.
QUICK = {
    "DOWNLOAD_DELAY": 0,
    "WEBSTRUCT_WORKERS": 0,
    "WEBSTRUCT_ALLOW_PRIVATE": True,
    "TWISTED_DNS_RESOLVER": "tests.support.resolver.FakeResolver",
}


@dataclass
class Page:
    """``delay`` is the seconds before the answer; ``drop`` closes the connection in its place."""

    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drop: bool = False


class Hit(NamedTuple):
    path: str
    time: float
    headers: dict


def redirect(location, status=302):
    return Page(status=status, headers={"Location": location})


def text(body, content_type="text/plain"):
    return Page(body, headers={"Content-Type": content_type})


def html(body, title="Welcome"):
    return f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"


class Server:
    """Serves ``pages``: a path, or for a proxy a whole URL, gives a Page, HTML, or a function of
    the Hit. A list gives its members in turn, and the last one from then on."""

    def __init__(self, pages=None, tls=None, address="127.0.0.1"):
        self.pages = dict(pages or {})
        self.hits = []
        self.connections = 0
        self.closing = threading.Event()
        self._http = _Listener((address, 0), _Handler)
        self._http.site = self
        if tls:
            self._http.socket = tls.wrap_socket(
                self._http.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._http.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def paths(self):
        """What was asked for, robots.txt aside."""
        return [hit.path for hit in self.hits if not hit.path.endswith("/robots.txt")]

    def page_for(self, hit):
        page = self.pages.get(hit.path, self.pages.get("*", Page("Not found", 404)))
        if isinstance(page, list):
            page = page[min(sum(each.path == hit.path for each in self.hits), len(page)) - 1]
        page = page(hit) if callable(page) else page
        return page if isinstance(page, Page) else Page(page)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address, handler):
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        super().__init__(address, handler)

    def server_bind(self):
        # HTTPServer's own would look up the machine's name.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def verify_request(self, request, client_address):
        self.site.connections += 1
        return True

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        is_plain = type(self.connection) is socket.socket
        is_tls_hello = is_plain and self.connection.recv(1, socket.MSG_PEEK) == b"\x16"
        if is_tls_hello:
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        else:
            super().handle()

    def do_GET(self):
        site = self.server.site
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.path, time.monotonic(), dict(self.headers))
        site.hits.append(hit)
        page = site.page_for(hit)
        if site.closing.wait(page.delay) or page.drop:
            self.close_connection = True
            return
        body = page.body.encode() if isinstance(page.body, str) else page.body
        self.send_response(page.status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        for name, value in (usual | page.headers).items():
            if value is not None:
                self.send_header(name, str(value))
            elif name == "Content-Length":
                self.close_connection = True
        self.end_headers()
        self.wfile.write(body)

    do_OPTIONS = do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass


def dead_port():
    """Use in ``with``: a socket that holds a port on which nothing listens."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return closing(holder)


def environment(**extra):
    kept = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    kept.pop("SCRAPY_SETTINGS_MODULE", None)
    return kept | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"} | extra


def setting_options(settings):
    pairs = QUICK | (settings or {})
    as_text = {k: json.dumps(v) if isinstance(v, dict) else v for k, v in pairs.items()}
    return [part for name, value in as_text.items() for part in ("-s", f"{name}={value}")]


def cli_command(*arguments, settings=None):
    arguments = [*map(str, arguments), *setting_options(settings)]
    return [sys.executable, "-W", "error::DeprecationWarning", "-m", "scrapy_webstruct", *arguments]


def run(command, cwd=None, env=None, status=0, **options):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=environment(**(env or {})),
        capture_output=True,
        encoding="utf-8",
        timeout=240,
        **options,
    )
    assert done.returncode == status, done.stderr
    return done


def run_cli(*arguments, settings=None, **options):
    """``scrapy-webstruct crawl ...`` or ``collect ...``, which must exit with ``status``."""
    return run(cli_command(*arguments, settings=settings), **options)


def spider_command(source, *arguments, cwd, settings=None):
    """``scrapy runspider`` of this source; the stats go to ``stats.json``."""
    Path(cwd, "user_spider.py").write_text(source, encoding="utf-8")
    ours = {
        "EXTENSIONS": {"tests.support.resolver.StatsFile": 0},
        "LOG_LEVEL": "WARNING",
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }
    options = [*map(str, arguments), *setting_options(ours | (settings or {}))]
    return [sys.executable, "-m", "scrapy", "runspider", "user_spider.py", *options]


def run_spider(source, *arguments, cwd, settings=None, **options):
    return run(spider_command(source, *arguments, cwd=cwd, settings=settings), cwd=cwd, **options)


class Background:
    """A command that a test can signal; it is killed at the end of the ``with``."""

    def __init__(self, command, cwd, env=None):
        self._log = Path(cwd, f"log-{time.monotonic_ns()}.txt")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command,
                cwd=cwd,
                env=environment(**(env or {})),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            self.process.kill()
        self.process.wait()

    @property
    def output(self):
        return self._log.read_text("utf-8")

    def wait_for(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.process.poll() is None, self.output
            assert time.monotonic() < deadline, self.output
            time.sleep(0.02)

    def signal(self, number):
        """To its whole process group, as a terminal sends Ctrl-C. Gives the exit status."""
        os.killpg(self.process.pid, number)
        return self.process.wait(120)


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
