import os
import shutil
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from tests.support.firms import PROSE, card, firm, mailbox, read_table
from tests.support.server import Page, Server, html, redirect, run_cli, text

pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") and find_spec("scrapy_playwright")),
    reason="needs chromium on the PATH and the 'browser' extra",
)
# Chromium's sandbox does not start as root.
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def shell(script):
    return html(f'<div id="root"></div><script>{script}</script>')


def show(markup):
    return f"root.innerHTML = {markup!r};"


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    """The sites are public, being behind the test's proxy; ``inside`` is a private server."""
    folder = tmp_path_factory.mktemp("render")
    with Server({"*": html(card("secret"))}) as inside, Server() as proxy:
        by_name = f"http://intranet.test:{inside.port}"
        prying = f"""
            for (const url of ["{inside.url}/a", "{by_name}/b", "/bounce"]) {{
                fetch(url).then(r => r.text()).then(t => root.innerHTML += t).catch(() => {{}});
                new Image().src = url;
                navigator.sendBeacon(url, "x");
                document.body.appendChild(document.createElement("iframe")).src = url;
                window.open(url);
            }}
            new WebSocket("ws://{inside.host}/socket");
            new Worker(URL.createObjectURL(new Blob(['fetch("{inside.url}/worker")'])));
            setTimeout(() => location.href = "{inside.url}/away", 100);
        """
        routed = f"""
            if (location.hash == "#/contact") {{ {show(card("routed"))} }}
            else {{ {show('<a href="#/contact">Contact</a>')} }}
        """
        # It tells what it saw by the address that it then asks for.
        curious = f"""
            const tell = (name, ask) => ask.catch(() => "failed").then(
                seen => fetch(`/saw/${{name}}/${{seen}}`));
            const body = (...given) => fetch(...given).then(r => r.text());
            const asking = {{headers: {{"X-Key": "1"}}}};
            for (const code of [401, 404, 503])
                tell(code, fetch(`/${{code}}`).then(async r => r.status + await r.text()));
            tell("open", body("http://api.test/open"));
            tell("shut", body("http://api.test/shut"));
            tell("bounced", body("/to-shut"));
            tell("asked", body("http://api.test/asked", asking));
            tell("unasked", body("http://api.test/unasked", asking));
            tell("moved", fetch("/old.js").then(r => r.url.endsWith("/v2/main.js")));
            tell("module", import("/old.js").then(module => module.word));
            {show(PROSE)}
        """
        allowed = {"Access-Control-Allow-Origin": "*"}
        proxy.pages |= {
            "http://curious.test/": shell(curious),
            **{f"http://curious.test/{code}": Page("why", code) for code in (401, 404, 503)},
            "http://curious.test/to-shut": redirect("http://api.test/shut"),
            "http://curious.test/old.js": redirect("/v2/main.js"),
            "http://curious.test/v2/main.js": text('export * from "./part.js"', "text/javascript"),
            "http://curious.test/v2/part.js": text('export const word = "v2"', "text/javascript"),
            "http://api.test/open": Page("read", headers=allowed),
            "http://api.test/shut": "read",
            "http://api.test/asked": Page(
                "read", headers=allowed | {"Access-Control-Allow-Headers": "X-Key"}
            ),
            "http://api.test/unasked": Page("read", headers=allowed),
            "http://app.test/": html('<div id="root"></div><script src="/app.js"></script>'),
            "http://app.test/app.js": text(
                show('<a href="/kontakt">Kontakt</a>'), "text/javascript"
            ),
            "http://app.test/kontakt": shell(
                'fetch("/api", {method: "POST", body: "{}"})'
                ".then(r => r.text()).then(t => root.innerHTML = t)"
            ),
            "http://app.test/api": card("app"),
            "http://late.test/": shell(f"setTimeout(() => {{ {show(card('late'))} }}, 1500)"),
            "http://blank.test/": shell("throw 1"),
            "http://routed.test/": shell(routed),
            "http://prying.test/": shell(show(PROSE) + prying),
            "http://prying.test/bounce": redirect(f"{inside.url}/bounced"),
            "http://static.test/app.js": text("", "text/javascript"),
            **firm("static", "http://static.test"),
        }
        proxy.pages["http://static.test/"] += '<script src="/app.js"></script>'
        done = run_cli(
            "crawl",
            *(
                f"http://{name}.test"
                for name in ("app", "routed", "late", "blank", "prying", "static", "curious")
            ),
            *("--render", "--table", "table.csv"),
            cwd=folder,
            env={"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": "intranet.test"},
            settings={
                "FAKE_DNS": {"intranet.test": ["127.0.0.1"]},
                "DOWNLOAD_TIMEOUT": 100,
                "WEBSTRUCT_CHROMIUM_SANDBOX": not IS_ROOT,
            },
        )
    rows = {row["url"][7:-5]: row for row in read_table(folder / "table.csv")}
    return SimpleNamespace(rows=rows, inside=inside, proxy=proxy, stderr=done.stderr)


def test_links_and_contacts_that_scripts_write_are_found(crawl):
    assert crawl.rows["app"]["email"] == mailbox("app")
    assert crawl.rows["routed"]["email"] == mailbox("routed")
    assert crawl.rows["late"]["email"] == mailbox("late")
    assert crawl.proxy.paths.count("http://app.test/") == 1
    assert "ERROR" not in crawl.stderr


def test_a_page_that_stays_blank_is_not_taken_for_one_without_contacts(crawl):
    assert crawl.rows["blank"]["status"] == "needs_javascript"


def test_a_page_that_needs_no_scripts_is_not_rendered(crawl):
    assert crawl.rows["static"]["email"] == mailbox("static")
    assert "http://static.test/app.js" not in crawl.proxy.paths


def test_scripts_reach_no_private_address(crawl):
    assert "http://prying.test/bounce" in crawl.proxy.paths
    assert crawl.inside.connections == 0
    assert not [hit for hit in crawl.proxy.hits if f":{crawl.inside.port}" in hit.path]
    assert crawl.rows["prying"]["status"] == "no_contacts"


def seen_by_script(crawl):
    return dict(path.split("/")[-2:] for path in crawl.proxy.paths if "/saw/" in path)


def test_a_script_gets_an_error_status_with_its_body(crawl):
    expected = {code: f"{code}why" for code in ("401", "404", "503")}
    assert seen_by_script(crawl).items() >= expected.items()


def test_a_script_reads_another_origin_only_with_its_leave(crawl):
    expected = dict.fromkeys(["shut", "bounced", "unasked"], "failed")
    assert seen_by_script(crawl).items() >= (expected | {"open": "read", "asked": "read"}).items()
    assert crawl.proxy.paths.count("http://api.test/unasked") == 1  # The preflight alone.


def test_what_was_redirected_has_its_new_url(crawl):
    assert seen_by_script(crawl).items() >= {"moved": "true", "module": "v2"}.items()


@pytest.mark.skipif(not IS_ROOT, reason="needs a user for whom the sandbox cannot start")
def test_without_a_sandbox_the_crawl_stops_and_names_the_setting(tmp_path):
    with Server(firm("oak")) as site:
        done = run_cli("crawl", site.url, "--render", cwd=tmp_path, status=2)
    [line] = done.stderr.splitlines()
    assert "WEBSTRUCT_CHROMIUM_SANDBOX=False" in line
    assert not site.hits


def test_a_missing_browser_is_named(tmp_path):
    settings = {"WEBSTRUCT_CHROMIUM": "no-such-browser"}
    done = run_cli("crawl", "firm.test", "--render", cwd=tmp_path, settings=settings, status=2)
    assert done.stderr == "error: WEBSTRUCT_CHROMIUM='no-such-browser': there is no such program\n"
