import asyncio
import gzip
import threading
import time
from itertools import product

from scrapy_webstruct.spider.download import servers
from scrapy_webstruct.spider.download.memory import BytePool, Reservation
from tests.support.firms import card, mailbox, read_table
from tests.support.server import Page, Server, html, run_cli

NAMES = ["firm" + "".join(letters) for letters in product("abcdefgh", "abcde")]
ALLOWED = 3


class SmallHost:
    """Refuses more than a few requests at once. Every fourth site has a large page."""

    def __init__(self):
        self.busy = self.peak = 0
        self.lock = threading.Lock()

    def __call__(self, hit):
        with self.lock:
            self.busy += 1
            self.peak, is_full = max(self.peak, self.busy), self.busy > ALLOWED
        time.sleep(0.03)
        with self.lock:
            self.busy -= 1
        if is_full or hit.path != "/":
            return Page(status=503 if is_full else 404)
        name = hit.headers["Host"].partition(".")[0]
        padding = " " * 1_500_000 * (NAMES.index(name) % 4 == 0)
        body = gzip.compress(html(f"<!--{padding}-->{card(name)}").encode(), 1)
        return Page(body, headers={"Content-Encoding": "gzip"})


def test_no_site_of_a_small_server_is_lost_to_our_load_or_to_its_size(tmp_path):
    host = SmallHost()
    with Server({"*": host}) as server:
        lines = [f"http://{name}.test:{server.port}" for name in NAMES]
        (tmp_path / "list.txt").write_text("\n".join(lines))
        names = {f"{name}.test": ["127.0.0.1"] for name in NAMES}
        settings = {"FAKE_DNS": names, "WEBSTRUCT_SITE_PAGES": 1, "WEBSTRUCT_ALLOW_PRIVATE": False}
        options = ("--table", "table.csv", "--allow-private")
        run_cli("crawl", "list.txt", *options, cwd=tmp_path, settings=settings)
    rows = read_table(tmp_path / "table.csv")
    assert [(row["email"], row["reason"]) for row in rows] == [(mailbox(n), "") for n in NAMES]
    assert host.peak <= 10
    assert sum(hit.headers.get("Connection") != "close" for hit in server.hits) <= 3


def loads(requests, refuses):
    """How many requests were at a server as each was let in."""

    async def ask(server, host):
        with servers.Place(host, "https") as place:
            await server.enter(place)
            await asyncio.sleep(0)
            (server.note_refusal if refuses(place) else server.note_answer)(place)
            return place.load

    async def ask_all():
        server = servers.Server(32)
        return await asyncio.gather(*(ask(server, f"{n % 200}.test") for n in range(requests)))

    return asyncio.run(ask_all())


def test_a_large_server_is_soon_used_in_full_even_if_one_site_refuses():
    seen = loads(1500, lambda place: place.host == "7.test")
    assert max(seen[:5]) == 5
    assert max(seen[:800]) == max(seen) == 32


def test_a_server_that_has_refused_is_seldom_asked_too_much_again():
    seen = loads(2000, lambda place: place.load > 10)
    assert sum(load > 10 for load in seen[600:]) <= 14
    assert sum(seen) / len(seen) > 5


def test_large_pages_wait_until_there_is_room():
    async def hold(pool, held):
        reservation = Reservation(pool)
        await reservation.take(10)
        reservation.shrink(4)
        held.append(pool.size - pool.free)
        await asyncio.sleep(0)
        reservation.shrink(0)

    async def hold_all():
        pool, held = BytePool(30), []
        await asyncio.gather(*(hold(pool, held) for _ in range(50)))
        return pool, held

    pool, held = asyncio.run(hold_all())
    assert (len(held), pool.free) == (50, 30)
    assert 4 < max(held) <= 30
