"""The network is a proxy or a server of the test's own, which stops answering."""

from urllib.parse import urlsplit

from tests.support.firms import card, mailbox, read_table
from tests.support.server import Background, Page, Server, cli_command, dead_port, html, run_cli

NAMES = [f"firm{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
NAMES += [f"{name}s" for name in NAMES[:8]]
COMMAND = ("crawl", "list.txt", "--table", "table.csv", "--job", "job")
FEW_AT_ONCE = {"CONCURRENT_REQUESTS": 8, "WEBSTRUCT_SITE_PAGES": 1}


class Internet:
    """Goes down after some answers."""

    def __init__(self, page_while_down):
        self.answers_left = 16
        self.page_while_down = page_while_down

    def __call__(self, hit):
        self.answers_left -= 1
        if self.answers_left < 0:
            return self.page_while_down
        name = hit.headers["Host"].removeprefix("www.").partition(".")[0]
        return html(card(name)) if urlsplit(hit.path).path == "/" else Page(status=404)


def outcomes(folder):
    return [(row["status"], row["email"]) for row in read_table(folder / "table.csv")]


def test_an_outage_behind_a_proxy_is_waited_out(tmp_path):
    internet = Internet(Page(status=502))
    (tmp_path / "list.txt").write_text("\n".join(f"http://{name}.test" for name in NAMES))
    with Server({"*": internet}) as proxy:
        env = {"http_proxy": proxy.url, "https_proxy": proxy.url}
        with Background(cli_command(*COMMAND, settings=FEW_AT_ONCE), tmp_path, env) as crawl:
            crawl.wait_for(lambda: "is down; waiting" in crawl.output)
            internet.answers_left, internet.page_while_down = 10_000, None
            assert crawl.process.wait(120) == 0
    assert "The network is back" in crawl.output
    assert outcomes(tmp_path) == [("found", mailbox(name)) for name in NAMES]
    asked = {hit.headers["Host"].removeprefix("www.").partition(":")[0] for hit in proxy.hits}
    assert asked == {f"{name}.test" for name in NAMES}


def test_a_long_outage_stops_the_crawl_with_its_rows_open(tmp_path):
    internet = Internet(Page(drop=True))
    with Server({"*": internet}) as server:
        lines = [f"http://{name}.test:{server.port}" for name in NAMES]
        (tmp_path / "list.txt").write_text("\n".join(lines))
        names = {f"{name}.test": ["127.0.0.1"] for name in NAMES}
        settings = FEW_AT_ONCE | {"FAKE_DNS": names, "WEBSTRUCT_OUTAGE_WAIT": 0.5}
        # The second run starts in the outage, and tells it by the sites that the first one read.
        for at_once in (8, 50):
            settings["CONCURRENT_REQUESTS"] = at_once
            done = run_cli(*COMMAND, cwd=tmp_path, settings=settings, status=1)
            assert "has been down for 0.5 s" in done.stderr
            assert {status for status, _ in outcomes(tmp_path)} == {"found", ""}
        internet.answers_left = 10_000
        run_cli(*COMMAND, cwd=tmp_path, settings=settings)
    assert outcomes(tmp_path) == [("found", mailbox(name)) for name in NAMES]


def test_a_proxy_that_is_down_from_the_start_fails_no_site(tmp_path):
    (tmp_path / "list.txt").write_text("http://oak.test")
    with dead_port() as holder:
        proxy = f"http://127.0.0.1:{holder.getsockname()[1]}"
        options = {"env": {"http_proxy": proxy}, "settings": {"WEBSTRUCT_OUTAGE_WAIT": 0}}
        done = run_cli(*COMMAND, cwd=tmp_path, status=1, **options)
    assert "the proxy has been down" in done.stderr
    assert outcomes(tmp_path) == [("", "")]


def test_a_list_that_is_all_dead_ends(tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(f"{name}.test" for name in NAMES))
    done = run_cli(*COMMAND, cwd=tmp_path, settings={"WEBSTRUCT_OUTAGE_WAIT": 10})
    assert "No site has answered; trying them again in 0.5 s" in done.stderr
    assert outcomes(tmp_path) == [("unreachable", "")] * len(NAMES)
