"""One crawl of many kinds of site, each on a port of its own; each test looks at one of them."""

import gzip
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import pytest

from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.site.reports import FAILURES
from tests.support.certificates import self_signed
from tests.support.firms import PROSE, card, emails_in, firm, links, mailbox, read_table
from tests.support.server import Page, Server, dead_port, html, read_lines, redirect, run_cli, text

LIMIT = 200_000
SIX_PAGES = links(contact="Contact", imprint="Imprint", about="About", team="Team", map="Find us")
TOO_LONG = {"Content-Length": 9000, "Connection": "close"}
PADDING = "# padding\n" * 1_200_000
WITH_FOOTER = {
    "/": html(f"{PROSE}{links(contact='Contact')}<footer>Phone: +44 20 7946 0123</footer>")
}
FORM = '<form action="/send"><input name="email"><textarea></textarea></form>'


def sitemap(*urls, root="urlset"):
    return f"<{root}>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</{root}>"


def own_url(hit, path):
    return f"http://{hit.headers['Host']}{path}"


def cookie_gate(hit):
    if "seen=1" in hit.headers.get("Cookie", ""):
        return html(card("cookie"))
    return Page(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})


def endless_pages(hit):
    return html(PROSE + "".join(f'<a href="{hit.path}x{n}">Contact</a>' for n in range(20)))


SITES = {
    "plain": firm("plain") | {"/contact": html(card("plain") + FORM)},
    "footer": {"*": html(f"{SIX_PAGES}{PROSE}<footer>{card('footer')}</footer>")},
    "empty": {"/": html(PROSE)},
    "script": {"/": html('<div id="root"></div><script src="/app.js"></script>')},
    "pdf": {"/": text("%PDF-1.4", "application/pdf")},
    "robots": firm("robots") | {"/robots.txt": text("User-agent: scrapy-webstruct\nDisallow: /")},
    "robots_page": firm("x") | {"/robots.txt": text("User-agent: *\nDisallow: /contact")},
    "401": {"*": Page(status=401)},
    "403": {"*": Page(status=403)},
    "429": {"/": Page(status=429)},
    "come_back_tomorrow": {"/": Page(status=429, headers={"Retry-After": "86400"})},
    "wall": {"/": Page(html("Wait", title="Just a moment..."), 503)},
    "wall_200": {"/": html("Please verify you are human.<script></script>")},
    "404": {},
    "500": {"/": Page(status=500)},
    "loop": {"/": redirect("/a"), "/a": redirect("/")},
    "refresh_loop": {"*": lambda hit: f'<meta http-equiv=refresh content="0;url={hit.path}x">'},
    "to_file": {"/": redirect(f"file://{__file__}")},
    "huge": {"/": html("x" * 2 * LIMIT)},
    "huge_unsized": {"/": Page(html("x" * 2 * LIMIT), headers={"Content-Length": None})},
    "bomb": {"/": Page(gzip.compress(b" " * 50 * LIMIT), headers={"Content-Encoding": "gzip"})},
    "heavy": {"*": lambda hit: endless_pages(hit) + f"<!--{' ' * (LIMIT - 9000)}-->"},
    "endless": {"*": endless_pages},
    "flaky": firm("flaky") | {"/": [Page(drop=True), Page(status=503), firm("flaky")["/"]]},
    "broken_contact": firm("x") | {"/contact": Page(status=500)},
    "retry_after": {"/": [Page(status=429, headers={"Retry-After": 3}), html(card("patient"))]},
    "crawl_delay": firm("delay") | {"/robots.txt": text("User-agent: *\nCrawl-delay: 1")},
    "long_delay": {"/robots.txt": text("User-agent: *\nCrawl-delay: 9000"), "*": endless_pages},
    "cookie": {"/": cookie_gate},
    "refresh": firm("refresh", "/en") | {"/": '<meta http-equiv="refresh" content="0; URL=en/">'},
    "splash": firm("splash", "/de") | {"/": html('<a href="/de/">Deutsch</a>')},
    "frames": {"/": '<frameset><frame src="main.htm"></frameset>', "/main.htm": card("frames")},
    "latin": {
        "/": Page(
            html(card("café").replace("café-", "cafe-")).encode("cp1252"),
            headers={"Content-Type": "text/html; charset=iso-8859-1"},
        )
    },
    "sitemap": {
        "/": html(PROSE),
        "/sitemap.xml": lambda hit: sitemap(own_url(hit, "/shop"), own_url(hit, "/kontakt")),
        "/kontakt": html(card("sitemap")),
    },
    "sitemap_index": {
        "/": html(PROSE),
        "/robots.txt": lambda hit: text(f"Sitemap: {own_url(hit, '/maps.xml')}"),
        "/maps.xml": lambda hit: sitemap(own_url(hit, "/pages.xml.gz"), root="sitemapindex"),
        "/pages.xml.gz": lambda hit: gzip.compress(sitemap(own_url(hit, "/contact")).encode()),
        "/contact": html(card("index")),
    },
    "iframe": {"/": html('<iframe src="main.htm"></iframe>'), "/main.htm": html(card("iframe"))},
    "refresh_header": firm("header", "/en") | {"/": Page(headers={"Refresh": "0; url=/en/"})},
    "dead_refresh": {
        "/": html(f"<meta http-equiv=refresh content=5;url=x>{PROSE * 9}{card('on')}")
    },
    "long_header": {
        "/": Page(html(card("long")), headers={"Content-Security-Policy": "x" * 30_000})
    },
    "wrong_length": {"/": Page(html(card("length")), headers=TOO_LONG)},
    "cut_short": {"/": Page(PROSE, headers=TOO_LONG)},
    "bad_gzip": {"/": Page(PROSE, headers={"Content-Encoding": "gzip"})},
    "bad_deflate": {"/": Page(PROSE, headers={"Content-Encoding": "deflate"})},
    "robots_dropped": firm("dropped") | {"/robots.txt": Page(drop=True)},
    "robots_flaky": firm("x")
    | {"/robots.txt": [Page(drop=True), text("User-agent: *\nDisallow: /")]},
    "utf16": {
        path: Page(page.encode("utf-16"), headers={"Content-Type": "text/html"})
        for path, page in firm("wide").items()
    },
    "lost_contact": WITH_FOOTER | {"/contact": Page(status=503)},
    "late_contact": WITH_FOOTER | {"/contact": [*[Page(status=503)] * 3, html(card("late"))]},
    "late_front": {"/": [*[Page(status=503)] * 3, html(card("later"))]},
    "dead_link": WITH_FOOTER,
    "walled_contact": WITH_FOOTER | {"/contact": html("Checking your browser")},
    "huge_contact": WITH_FOOTER | {"/contact": html("x" * 2 * LIMIT)},
    "slow_pace": WITH_FOOTER | {"/robots.txt": text("User-agent: *\nCrawl-delay: 9000")},
    "lost_sitemap": {"/": html(PROSE), "/sitemap.xml": Page(status=503)},
    "wall_202": {"/": Page(status=202, headers={"x-amzn-waf-action": "challenge"})},
    "robots_503": firm("x") | {"/robots.txt": Page(status=503)},
    "robots_429": firm("x") | {"/robots.txt": Page(status=429)},
    "robots_403": firm("open") | {"/robots.txt": Page(status=403)},
    "robots_huge": firm("x") | {"/robots.txt": text(f"User-agent: *\nDisallow: /\n{PADDING}")},
    "robots_tail": firm("tail") | {"/robots.txt": text(f"User-agent: *\n{PADDING}Disallow: /")},
    "robots_other": firm("other") | {"/robots.txt": text("User-agent: scrapy\nDisallow: /")},
    "big_sitemap": {
        "/": html(PROSE),
        "/sitemap.xml": lambda hit: sitemap(
            " " * 12_000_000, own_url(hit, "/?a=1&section=contact")
        ),
        "/?a=1&section=contact": html(card("big")),
    },
    "deep": firm("deep") | {"/": "<div>" * 6000 + firm("deep")["/"]},
    "new_home": firm("moved"),
    "neighbour": firm("neighbour"),
    "shared": {
        "/view/a/": html(f'{links(contact="Contact")}<a href="/view/b/contact">Contact B</a>')
        + '<a href="contact">Contact</a>',
        "/view/a/contact": html(card("tenant-a")),
        **firm("tenant-b", "/view/b"),
        "/view/gone/": redirect("/"),
        **firm("landlord"),
    },
}


# What a host shows over https under a name that its certificate lacks.
DEFAULT_PAGES = {
    "hosted": lambda servers: html(card("host")),
    "forwarded": lambda servers: redirect(servers["neighbour"].url),
}
TLS_SITES = (*DEFAULT_PAGES, "misnamed")


def named_or_default(name, default_page, hit):
    if hit.path != "/":
        return Page(status=404)
    return html(card(name)) if hit.headers["Host"].startswith("www.") else default_page


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    with ExitStack() as stack:

        def serve(pages, **options):
            return stack.enter_context(Server(pages, **options))

        servers = {name: serve(pages) for name, pages in SITES.items()}
        new_home, neighbour = servers["new_home"].url, servers["neighbour"].url
        servers["old_home"] = serve({"/": redirect(f"{new_home}/", 301)})
        servers["outward"] = serve(
            {
                "/": html(f'<a href="{neighbour}/contact">Contact</a>{links(imprint="Imprint")}'),
                "/imprint": redirect(f"{neighbour}/contact"),
            }
        )
        addresses = {name: server.url for name, server in servers.items()}
        servers["secure"] = serve(firm("secure"), tls=self_signed(folder, "secure.test"))
        for name, default_page in DEFAULT_PAGES.items():
            pages = {"*": partial(named_or_default, name, default_page(servers))}
            servers[name] = serve(pages, tls=self_signed(folder, f"www.{name}.test"))
        servers["misnamed"] = serve(firm("misnamed"), tls=self_signed(folder, "host.test"))
        servers |= {name: serve(firm(name)) for name in ("bare", "www", "idn")}
        servers["bare_403"] = serve({"*": Page(status=403)})
        shared = addresses.pop("shared")
        del addresses["neighbour"]
        addresses |= {
            "plain_again": f" {servers['plain'].url.upper()}/index.html?utm_source=list ",
            "tenant_a": f"{shared}/view/a/",
            "tenant_b": f"{shared}/view/b/",
            "tenant_gone": f"{shared}/view/gone/",
            "secure": f"secure.test:{servers['secure'].port}",
            **{name: f"https://{name}.test:{servers[name].port}" for name in TLS_SITES},
            "bare": f"bare.test:{servers['bare'].port}",
            "www": f"only-www.test:{servers['www'].port}",
            "idn": f"http://Müller.test:{servers['idn'].port}",
            "bare_403": f"bare.test:{servers['bare_403'].port}",
            "dead": f"http://127.0.0.1:{stack.enter_context(dead_port()).getsockname()[1]}",
            "no_such_name": "nowhere.test",
            "blank": "",
            "nonsense": "ask reception",
        }
        lines = [f"{name},{address}" for name, address in addresses.items()]
        (folder / "list.csv").write_text("\n".join(["name,website", *lines]), encoding="utf-8")
        names = ("secure.test", "bare.test", "www.only-www.test", "xn--mller-kva.test")
        names += tuple(f"{www}{name}.test" for name in TLS_SITES for www in ("", "www."))
        settings = {
            "FAKE_DNS": {name: ["127.0.0.1"] for name in names},
            "DOWNLOAD_TIMEOUT": 100,
            "WEBSTRUCT_MAX_BYTES": LIMIT,
            "WEBSTRUCT_SITE_BYTES": 3 * LIMIT,
            "WEBSTRUCT_WORKERS": 1,
        }
        options = ["-o", "out.jsonl", "--table", "table.csv", "--job", "job"]
        done = run_cli("crawl", "list.csv", *options, cwd=folder, settings=settings)
    table = read_table(folder / "table.csv")
    return SimpleNamespace(
        folder=folder,
        servers=servers,
        names=list(addresses),
        table=table,
        rows={row["name"]: row for row in table},
        records=read_lines(folder / "out.jsonl"),
        stderr=done.stderr,
    )


FOUND = {
    "plain": "plain",
    "plain_again": "plain",
    "footer": "footer",
    "flaky": "flaky",
    "retry_after": "patient",
    "crawl_delay": "delay",
    "cookie": "cookie",
    "refresh": "refresh",
    "splash": "splash",
    "frames": "frames",
    "iframe": "iframe",
    "refresh_header": "header",
    "dead_refresh": "on",
    "long_header": "long",
    "wrong_length": "length",
    "robots_dropped": "dropped",
    "utf16": "wide",
    "latin": "cafe",
    "sitemap": "sitemap",
    "sitemap_index": "index",
    "late_contact": "late",
    "late_front": "later",
    "robots_403": "open",
    "robots_tail": "tail",
    "robots_other": "other",
    "big_sitemap": "big",
    "deep": "deep",
    "new_home": "moved",
    "old_home": "moved",
    "tenant_a": "tenant-a",
    "tenant_b": "tenant-b",
    "secure": "secure",
    **{name: name for name in TLS_SITES},
    "bare": "bare",
    "www": "www",
    "idn": "idn",
}
# Sites with a phone in their footer, and what their reason says of /contact.
LOST = {
    "lost_contact": "/contact: HTTP 503 Service Unavailable",
    "walled_contact": "/contact: a bot wall",
    "huge_contact": "/contact: the page is larger than",
    "slow_pace": "/contact: asks to wait",
    "dead_link": "",
}
NOT_FOUND = {
    "lost_sitemap": ("http_error", "/sitemap.xml: HTTP 503"),
    "wall_202": ("blocked", "bot wall"),
    "robots_503": ("blocked", "robots.txt cannot be had, which forbids the site for now (HTTP 503"),
    "robots_429": ("blocked", "for now (HTTP 429"),
    "robots_huge": ("blocked", "forbidden by robots.txt"),
    "empty": ("no_contacts", ""),
    "outward": ("no_contacts", ""),
    "endless": ("no_contacts", ""),
    "pdf": ("no_contacts", "not an HTML page"),
    "tenant_gone": ("no_contacts", "shared host"),
    "script": ("needs_javascript", "scripts"),
    "robots": ("blocked", "robots.txt"),
    "robots_page": ("blocked", "/contact: forbidden by robots.txt"),
    "robots_flaky": ("blocked", "robots.txt"),
    "401": ("blocked", "401"),
    "403": ("blocked", "403"),
    "bare_403": ("blocked", "403"),
    "429": ("blocked", "429"),
    "come_back_tomorrow": ("blocked", "429"),
    "long_delay": ("blocked", "asks to wait"),
    "wall": ("blocked", "bot wall"),
    "wall_200": ("blocked", "bot wall"),
    "404": ("http_error", "404"),
    "500": ("http_error", "500"),
    "broken_contact": ("http_error", "/contact: HTTP 500"),
    "loop": ("http_error", "too many redirects"),
    "refresh_loop": ("http_error", "too many redirects"),
    "to_file": ("http_error", "no http or https"),
    "huge": ("http_error", "larger than"),
    "huge_unsized": ("http_error", "larger than"),
    "bomb": ("http_error", "larger than"),
    "heavy": ("http_error", "bytes in all"),
    "bad_gzip": ("http_error", "decompressed"),
    "bad_deflate": ("http_error", "decompressed"),
    "cut_short": ("unreachable", "connection was lost"),
    "dead": ("unreachable", "refused"),
    "no_such_name": ("unreachable", "does not resolve"),
    "blank": ("invalid_url", "no address"),
    "nonsense": ("invalid_url", "not a web address"),
}


def test_one_row_for_each_input_row_in_order(crawl):
    assert [row["name"] for row in crawl.table] == crawl.names
    assert set(crawl.names) == FOUND.keys() | LOST.keys() | NOT_FOUND.keys()


def test_sites_that_give_contacts(crawl):
    rows = {name: crawl.rows[name] for name in FOUND}
    seen = {name: (row["status"], row["email"], row["other_emails"]) for name, row in rows.items()}
    assert seen == {name: ("found", mailbox(owner), "") for name, owner in FOUND.items()}


def test_sites_that_give_none_say_why(crawl):
    seen = {}
    for name, (_, reason) in NOT_FOUND.items():
        row = crawl.rows[name]
        seen[name] = (row["status"], reason if reason in row["reason"] else row["reason"])
    assert seen == NOT_FOUND


def test_a_site_that_is_found_names_the_pages_that_it_lost(crawl):
    for name, reason in LOST.items():
        row = crawl.rows[name]
        assert (name, row["status"], row["phone"]) == (name, "found", "+442079460123")
        assert reason in row["reason"] if reason else not row["reason"]
    assert [name for name in FOUND if crawl.rows[name]["reason"]] == []


def test_the_last_try_asks_only_for_what_was_lost(crawl):
    paths = crawl.servers["late_contact"].paths
    assert (paths.count("/"), paths.count("/contact"), paths[-1]) == (1, 4, "/contact")
    assert crawl.servers["dead_link"].paths.count("/contact") == 1
    assert crawl.servers["robots_503"].paths == crawl.servers["robots_429"].paths == []


def test_no_record_is_lost_or_doubled(crawl):
    assert emails_in(crawl.records) == sorted(map(mailbox, set(FOUND.values())))


def test_a_site_listed_twice_is_crawled_once(crawl):
    server = crawl.servers["plain"]
    assert [hit.path for hit in server.hits] == ["/robots.txt", "/", "/contact"]
    assert server.hits[0].headers["User-Agent"].startswith("scrapy-webstruct/")
    assert [hit.headers.get("Referer") for hit in server.hits] == [None, None, f"{server.url}/"]
    row = crawl.rows["plain_again"]
    assert (row["pages"], row["phone"]) == ("2", "+442079460123")
    assert row["contact_form_url"] == row["source_url"] == f"{server.url}/contact"


def test_a_footer_on_six_pages_is_one_record(crawl):
    [record] = [each for each in crawl.records if each["site"] == crawl.servers["footer"].host]
    assert len({proof["url"] for proof in record["evidence"]}) == 6


def test_the_crawl_stays_on_the_site(crawl):
    assert crawl.servers["neighbour"].connections == 0
    assert "/contact" not in crawl.servers["shared"].paths
    assert crawl.rows["old_home"]["final_url"] == f"{crawl.servers['new_home'].url}/"
    assert crawl.rows["secure"]["final_url"].startswith("https://secure.test:")
    assert crawl.rows["www"]["final_url"].startswith("http://www.only-www.test:")


def test_limits_and_refusals_end_the_requests(crawl):
    paths = {name: server.paths for name, server in crawl.servers.items()}
    assert len(paths["endless"]) == 8
    assert len(paths["heavy"]) == 4
    assert len(paths["loop"]) == 11
    assert paths["500"] == ["/"] * 4
    assert paths["robots"] == []
    assert paths["come_back_tomorrow"] == paths["long_delay"] == paths["wall"] == ["/"]
    assert "/contact" not in paths["robots_page"]
    assert "/shop" not in paths["sitemap"]


def test_retry_after_and_crawl_delay_are_honoured(crawl):
    refused, again = (hit for hit in crawl.servers["retry_after"].hits if hit.path == "/")
    assert again.time - refused.time >= 3
    hits = crawl.servers["crawl_delay"].hits
    assert min(later.time - earlier.time for earlier, later in pairwise(hits)) >= 1


def test_the_job_keeps_the_pages_that_evidence_indexes(crawl):
    with Job(crawl.folder / "job") as job:
        proofs = [proof for record in crawl.records for proof in record["evidence"]]
        assert len(proofs) > 50
        for proof in proofs:
            source = job.page_html(proof["url"])[proof["start"] : proof["end"]]
            assert proof["origin"] != "text" or source == proof["text"]
        assert "Café" in job.page_html(f"{crawl.servers['latin'].url}/")
        assert job.page_html(f"{crawl.servers['empty'].url}/") == html(PROSE)


def test_stderr_has_progress_and_a_summary_and_no_noise(crawl):
    lines = [" ".join(line.split()) for line in crawl.stderr.splitlines()]
    *progress, found = lines[:-10]
    assert progress
    assert all("sites/s" in line and line.endswith("left") for line in progress)
    assert found == f"found {len(FOUND) + len(LOST)}"
    assert "invalid_url 2" in lines
    failed = [
        row
        for row in crawl.table
        if row["status"] in FAILURES or (row["status"] == "found" and row["reason"])
    ]
    assert lines[-1] == (
        f"A retry could mend {len(failed)} sites: run the same crawl command with --retry-failed"
    )
