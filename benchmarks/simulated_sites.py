"""Thousands of invented sites, most at a loopback address of their own, served by one thread.

Linux only: other systems answer at 127.0.0.1 alone.
"""

import asyncio
import gzip
import ipaddress
import random
import re
import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import cache

FIRST_ADDRESS = ipaddress.IPv4Address("127.1.0.1")
MOST_SITES = 100_000
# A fifth of the sites have names, and a hundred of these share a server that allows this many.
SHARED_REQUESTS = 10
# These have front pages of 4 MB.
HEAVY_SITES = range(100, 322)
# Every tenth site has one of these faults, and should end with this status.
FAULTS = {
    "dead": "unreachable",
    "silent": "unreachable",
    "redirect loop": "http_error",
    "huge": "http_error",
    "403": "blocked",
    "dead again": "unreachable",
    "dripping": "unreachable",
    "refresh loop": "http_error",
    "huge once unzipped": "http_error",
    "robots.txt": "blocked",
}

_SYLLABLES = ["ash", "bel", "cor", "dun", "el", "fair", "glen", "har", "kin", "lang"]
_TRADES = ["Joinery", "Bakery", "Garage", "Florists", "Printers", "Roofing", "Opticians"]
_STREETS = ["Mill Road", "High Street", "Station Road", "Church Lane", "Park Avenue"]
_TOWNS = [("Cambridge", "CB1 2AD"), ("Leeds", "LS1 4AP"), ("Bristol", "BS1 5TR")]
_SENTENCES = [
    "We have served customers across the region for more than twenty years.",
    "Every order is made by hand and checked twice before it leaves the workshop.",
    "Ask for a free quote and we will get back to you within two working days.",
    "Our prices are fixed, so there are no surprises when the bill arrives.",
    "Most of our work comes from people who were recommended by a friend.",
    "We use local suppliers wherever we can and recycle nearly all our waste.",
    "No job is too small, and we are happy to advise before you decide.",
]
_MENU = ["Services", "Prices", "Gallery", "News", "Reviews", "Offers", "Jobs", "About", "Contact"]
_STYLE = "".join(f".block-{n}{{margin:{n}px auto;color:#{n:03}}}" for n in range(400))
_HUGE_BYTES = 12_000_000


def fault_of(number: int) -> str | None:
    return list(FAULTS)[number // 10 % len(FAULTS)] if number % 10 == 9 else None


def is_on_shared_server(number: int) -> bool:
    return number % 10 in (3, 4)


def shared_address_of(number: int) -> str:
    return f"127.0.1.{1 + number // 500}"


def number_named(host: str) -> int | None:
    match = re.fullmatch(r"site(\d+)\.test", host)
    return int(match[1]) if match else None


def name_of(number: int) -> str:
    return "".join(_SYLLABLES[int(digit)] for digit in f"{number:03}")


def email_of(number: int) -> str:
    return f"info@{name_of(number)}.co.uk"


def phone_of(number: int) -> str:
    """From the range that the United Kingdom keeps for fiction."""
    return f"+442079460{number % 1000:03}"


def place_of(number: int) -> dict[str, str]:
    """By the names of the table's columns."""
    city, postcode = _TOWNS[number % len(_TOWNS)]
    return {
        "organization": f"{name_of(number).title()} {_TRADES[number % len(_TRADES)]} Ltd",
        "street": f"{number % 90 + 1} {_STREETS[number % len(_STREETS)]}",
        "city": city,
        "postcode": postcode,
    }


def page_of(number: int, path: str) -> str:
    """About 15 kB and 200 words. Every page has the phone; the contact page has the rest."""
    pick = random.Random(f"{number}{path}")
    firm, street, town, postcode = place_of(number).values()
    phone = f"020 7946 {phone_of(number)[-4:]}"
    menu = "".join(f'<li><a href="/{entry.lower()}">{entry}</a></li>' for entry in _MENU)
    main = "".join(
        f'<div class="block-{n}"><p>{" ".join(pick.sample(_SENTENCES, 3))}</p></div>'
        for n in range(4)
    )
    if path == "/contact":
        main += (
            f"<h2>Contact us</h2><p>{firm}<br>{street}<br>"
            f"{town} {postcode}<br>United Kingdom</p><p>Phone: {phone}<br>E-mail: "
            f'<a href="mailto:{email_of(number)}">{email_of(number)}</a></p>'
            "<p>Opening hours: Monday to Friday 9am - 5pm</p>"
        )
    elif path == "/" and number in HEAVY_SITES:
        main += _ballast()
    return (
        f'<!doctype html><html lang="en-GB"><head><title>{firm}</title><style>{_STYLE}</style>'
        f"</head><body><nav><ul>{menu}</ul></nav><main><h1>{firm}</h1>{main}</main><footer><p>"
        f'&copy; {firm}. Call <a href="tel:{phone_of(number)}">{phone}</a></p></footer>'
        "</body></html>"
    )


@cache
def _ballast() -> str:
    """As a site builder makes it: a little text in many elements, and its data in a script."""
    markup = f'<div class="{"cell " * 50}"><span>{_SENTENCES[0]}</span></div>' * 3000
    return f"{markup}<script>state = [{'[1,2,3,4],' * 300_000}]</script>"


class SimulatedSites:
    """``hits`` counts each site's requests for pages. Nothing answers before ``down_until``."""

    def __init__(self) -> None:
        self.hits: Counter[int] = Counter()
        self.down_until = 0.0
        self.refusals = 0
        self._busy: Counter[str] = Counter()
        self._listener = _loopback_socket()
        self._unanswered = _loopback_socket()
        self._listener.listen(4096)
        threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True).start()

    def url_of(self, number: int) -> str:
        is_dead = (fault_of(number) or "").startswith("dead")
        port = (self._unanswered if is_dead else self._listener).getsockname()[1]
        host = f"site{number}.test" if is_on_shared_server(number) else FIRST_ADDRESS + number
        return f"http://{host}:{port}/"

    @property
    def is_down(self) -> bool:
        return time.monotonic() < self.down_until

    async def _serve(self) -> None:
        server = await asyncio.start_server(self._talk, sock=self._listener, backlog=4096)
        await server.serve_forever()

    async def _talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        address = writer.get_extra_info("sockname")[0]
        with suppress(OSError, asyncio.IncompleteReadError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                if self.is_down:
                    break
                path = head.split()[1]
                number = number_named(re.search(r"Host: ([^:]+)", head)[1])
                if number is None:
                    number = int(ipaddress.IPv4Address(address)) - int(FIRST_ADDRESS)
                self.hits[number] += path != "/robots.txt"
                if is_on_shared_server(number) and not await self._has_room(address):
                    writer.write(_response(b"Busy", 503))
                else:
                    await _answer(number, path, writer)
                if "Connection: close" in head:
                    break
        writer.close()

    async def _has_room(self, address: str) -> bool:
        if self._busy[address] >= SHARED_REQUESTS:
            self.refusals += 1
            return False
        self._busy[address] += 1
        await asyncio.sleep(0.1)
        self._busy[address] -= 1
        return True


async def _answer(number: int, path: str, writer: asyncio.StreamWriter) -> None:
    fault = fault_of(number)
    if path == "/robots.txt":
        rule = "/" if fault == "robots.txt" else "/admin/"
        writer.write(_response(f"User-agent: *\nDisallow: {rule}\n".encode(), kind="text/plain"))
    elif fault == "403":
        writer.write(_response(b"Forbidden", 403))
    elif fault == "redirect loop":
        writer.write(_response(b"", 302, header=f"Location: {'/a' if path == '/' else '/'}\r\n"))
    elif fault == "refresh loop":
        writer.write(_response(f'<meta http-equiv="refresh" content="0;url={path}x">'.encode()))
    elif fault == "huge once unzipped":
        writer.write(_response(_zipped_spaces(), header="Content-Encoding: gzip\r\n"))
    elif fault == "huge":
        await _stream(writer, b" " * 100_000, _HUGE_BYTES // 100_000, pause=0)
    elif fault == "dripping":
        await _stream(writer, b" ", 300, pause=1)
    elif fault != "silent":
        writer.write(_response(page_of(number, path).encode()))


async def _stream(writer: asyncio.StreamWriter, chunk: bytes, times: int, pause: float) -> None:
    writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n")
    for _ in range(times):
        writer.write(chunk)
        await writer.drain()
        await asyncio.sleep(pause)
    writer.close()


def _response(body: bytes, status: int = 200, kind: str = "text/html", header: str = "") -> bytes:
    head = f"HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n{header}"
    return f"{head}\r\n".encode() + body


@cache
def _zipped_spaces() -> bytes:
    return gzip.compress(b" " * 3 * _HUGE_BYTES)


def _loopback_socket() -> socket.socket:
    """Bound to all of 127.0.0.0/8, and to nothing else."""
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
    listener.bind(("", 0))
    return listener
