"""One crawl of sites whose pages are hard to reach, or not theirs; all behind a loopback proxy."""

from types import SimpleNamespace

import pytest

from tests.support.firms import PROSE, card, links, mailbox, read_table
from tests.support.server import Page, Server, html, read_lines, redirect, run_cli, text

LONG = PROSE * 10
NGINX = html("<h1>Welcome to nginx!</h1>", "Welcome to nginx!")
OPERATOR = card("operator")
PEOPLE = {"ann-marsh": "Ann Marsh", "peter-holt": "Peter Holt", "susan-reed": "Susan Reed"}


def script(source):
    return text(source, "text/javascript")


def team(person):
    return "".join(
        f'<div><h3>{name}</h3><p>Solicitor</p><a href="/{person}{slug}">More</a></div>'
        for slug, name in PEOPLE.items()
    )


def profile(slug):
    address = f"{slug}@profiles-joinery.co.uk"
    return html(f'<h1>{PEOPLE[slug]}</h1><p>Solicitor</p><a href="mailto:{address}">{address}</a>')


PAGES = {
    "frame.com/": '<iframe src="http://framed.com/" style="height: 100vh"></iframe>',
    "framed.com/": html(card("frame")),
    "video.com/": html('<iframe src="http://operator.com/embed/1" height="100%"></iframe>'),
    "operator.com/embed/1": html(OPERATOR),
    "operator.com/": html(OPERATOR),
    "forward.com/": "<body onload=\"location.replace('http://forwarded.com/')\">One moment",
    "forwarded.com/": html(card("forward")),
    "app.com/": '<div id="app"></div><script>if (old) location = "http://operator.com/"</script>',
    "splash.com/": html('<a href="/i.php?lang=de"><img src="de.png"></a><a href="/b">Blog</a>'),
    "splash.com/i.php?lang=de": html(LONG + links(x="Kontakt")),
    "splash.com/x": html(card("splash")),
    "usual.it/": html(LONG),
    "usual.it/contatti": html(card("usual")),
    "shut.com/robots.txt": text("User-agent: *\nDisallow: /contact\nDisallow: /footer"),
    "shut.com/": html(f'{LONG}<div w3-include-html="footer.html"></div>'),
    "attribute.com/": html(f'{LONG}<div w3-include-html="footer.html"></div>'),
    "attribute.com/footer.html": card("attribute"),
    "loader.com/": html(f'{LONG}<div id="nav"></div><script src="js/site.js"></script>'),
    "loader.com/js/site.js": script("$('#nav').load('parts/nav.html')"),
    "loader.com/parts/nav.html": links(x="Contact"),
    "loader.com/x": html(card("loader")),
    "writer.com/": html(f'{LONG}<footer></footer><script src="/footer.js"></script>'),
    "writer.com/footer.js": script(f"foot.innerHTML = `{card('writer')}`;"),
    "foreign.com/": html(f'{LONG}<div data-include="http://operator.com/footer.html"></div>'),
    "profiles.com/": html(f"<nav>{links(s='Our solicitors', news='News')}</nav>{card('profiles')}"),
    "profiles.com/s": html(f"<h1>Our solicitors</h1>{team('cv/')}"),
    **{f"profiles.com/cv/{slug}": profile(slug) for slug in PEOPLE},
    "branches.com/": html(LONG + links(offices="Offices")),
    "branches.com/offices": html('<a href="/in/a">Ely</a> <a href="/in/b">Diss</a>'),
    "branches.com/in/a": html(card("branches")),
    "default.com/": NGINX,
    "www.default.com/": html(card("default")),
    "www.missing.com/": html(card("missing")),
    "nginx.com/": NGINX,
    "centos.com/": Page(html("<h1>HTTP Server Test Page</h1>"), 403),
    "sale.com/": html(f"<h1>Diese Domain steht zum Verkauf</h1>{OPERATOR}"),
    "market.com/": redirect("http://www.hugedomains.com/domain_profile.cfm?d=market.com"),
    "soon.com/": html(f"<h1>Coming soon</h1>{card('soon')}"),
    "social.com/": redirect("http://www.facebook.com/socialjoinery"),
    "curl-salon.com/": redirect("http://glowly.com/salon/curl-salon-88213"),
    "glowly.com/salon/curl-salon-88213": html(links(contact="Contact") + OPERATOR),
    "towns.com/e/elm": html(f"<h1>Elm Bakery</h1><p>Claim this listing</p>{OPERATOR}"),
    "alder-inn.com/": redirect("http://taverns.com/hotels/alder-inn"),
    "taverns.com/hotels/alder-inn": html(links(contact="Contact") + card("alder")),
    "taverns.com/contact": html(OPERATOR),
    "old-name.com/": redirect("http://renamed.com/pages/hello"),
    "renamed.com/pages/hello": html(LONG + links(contact="Contact")),
    "renamed.com/contact": html(card("renamed")),
    "oak.weebly.com/": html(f'<a href="http://ash.weebly.com/contact">Contact</a>{card("oak")}'),
    "ash.weebly.com/contact": html(OPERATOR),
}
FOUND = {
    **{f"{name}.com": name for name in ("frame", "forward", "splash", "attribute", "loader")},
    **{f"{name}.com": name for name in ("writer", "profiles", "branches", "default", "missing")},
    "usual.it": "usual",
    "soon.com": "soon",
    "alder-inn.com": "alder",
    "old-name.com": "renamed",
    "oak.weebly.com": "oak",
}
EMPTY = {
    "no_contacts": ["video.com", "shut.com", "foreign.com"],
    "needs_javascript": ["app.com"],
    "blocked": ["sly-frame.com", "sly-script.com"],
    "parked": ["nginx.com", "centos.com", "sale.com", "market.com"],
    "platform": ["social.com", "curl-salon.com", "towns.com/e/elm", "yelp.co.uk/biz/elm"],
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reach")
    names = [*FOUND, *(name for names in EMPTY.values() for name in names)]
    (folder / "list.csv").write_text("name,website\n" + "".join(f"{n},http://{n}\n" for n in names))
    pages = {f"http://{name}": page for name, page in PAGES.items()}
    with Server(pages) as proxy, Server({"*": html(OPERATOR)}) as inside:
        proxy.pages["http://sly-frame.com/"] = f'<frameset><frame src="{inside.url}"></frameset>'
        proxy.pages["http://sly-script.com/"] = f'<script>location = "{inside.url}"</script>'
        options = ["--column", "website", "-o", "out.jsonl", "--table", "table.csv", "--job", "job"]
        env = {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": "127.0.0.1"}
        done = run_cli("crawl", "list.csv", *options, cwd=folder, env=env)
        paths = [path.removeprefix("http://") for path in proxy.paths]
        first_hits = len(proxy.hits)
        run_cli("crawl", "list.csv", *options, "--retry-failed", cwd=folder, env=env)
    return SimpleNamespace(
        rows={row["name"]: row for row in read_table(folder / "table.csv")},
        records=read_lines(folder / "out.jsonl"),
        paths=paths,
        inside=inside,
        retried={hit.headers["Host"] for hit in proxy.hits[first_hits:]},
        summary=[" ".join(line.split()) for line in done.stderr.splitlines()],
    )


def test_sites_that_are_reached(crawl):
    seen = {name: (crawl.rows[name]["status"], crawl.rows[name]["email"]) for name in FOUND}
    assert seen == {name: ("found", mailbox(owner)) for name, owner in FOUND.items()}


def test_sites_that_fill_no_cell(crawl):
    expected = {name: (status, "") for status, names in EMPTY.items() for name in names}
    rows = {name: crawl.rows[name] for name in expected}
    cells = ("organization", "email", "phone", "street", "country")
    seen = {name: (row["status"], "".join(map(row.get, cells))) for name, row in rows.items()}
    assert seen == expected
    assert {"parked 4", "platform 4"} <= set(crawl.summary)
    assert crawl.rows["social.com"]["final_url"] == "http://www.facebook.com/socialjoinery"


def test_no_operator_gives_a_record(crawl):
    assert "operator" not in str(crawl.records).lower()


def test_what_is_not_asked_for(crawl):
    hosts = ("operator.com", "facebook.com", "yelp.co.uk", "hugedomains.com", "ash.weebly.com")
    assert not [path for path in crawl.paths if path.partition("/")[0].endswith(hosts)]
    unwanted = {"shut.com/contact", "shut.com/footer.html", "profiles.com/news"}
    assert unwanted.isdisjoint(crawl.paths)


def test_no_frame_or_script_forwards_to_a_private_address(crawl):
    assert crawl.inside.connections == 0


def test_profiles_are_read_though_the_row_is_complete(crawl):
    emails = {email for record in crawl.records for email in record["emails"]}
    assert {f"{slug}@profiles-joinery.co.uk" for slug in PEOPLE} <= emails


def test_a_tenant_is_a_site_of_its_own(crawl):
    [record] = [each for each in crawl.records if mailbox("oak") in each["emails"]]
    assert record["site"] == "oak.weebly.com"


def test_parked_sites_and_platforms_are_no_failures_to_retry(crawl):
    assert crawl.retried == {"app.com", "sly-frame.com", "sly-script.com"}
