"""The interface in real Chromium."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from example_project.demo_sites import serve_demo_sites
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.jobs.job import Job
from tests.review.jobs import SITE, make_job, proof, report, serving
from tests.support.server import Server, read_lines, run_cli

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
PATIENCE = 90_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--no-proxy-server"])


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1300, "height": 700}) as context:
        context.set_default_timeout(PATIENCE)
        errors, page = [], context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


def export(page, name):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    return Path(download.value.path()).read_text("utf-8-sig").splitlines()


def chosen(page):
    return page.frame_locator("iframe").locator("mark.chosen")


def select(page, text):
    page.keyboard.press("/")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_crawl_correct_retrain_and_see_the_export_change(page, tmp_path):
    with serve_demo_sites() as urls:
        crawl = ["crawl", *urls.values(), "--job", "job", "-o", "out.jsonl"]
        run_cli(*crawl, cwd=tmp_path)
    with serving(tmp_path / "job") as client:
        page.goto(client.url)
        expect(page.locator("tbody tr")).to_have_count(len(urls))
        table_before = export(page, "table.csv")

        page.get_by_label("Search").fill("birchlane")
        expect(page.locator("tbody tr")).to_have_count(1)
        page.get_by_role("link", name="14 Mill Row").click()
        expect(chosen(page)).to_have_text("14 Mill Row")
        expect(page.locator("article.chosen")).to_contain_text("LS1 4AB")
        page.keyboard.press("Shift+ArrowDown")
        expect(chosen(page)).to_have_text("Mill Row")
        changes = [
            (old["street"], new["street"])
            for old, new in zip(
                *map(csv.DictReader, (table_before, export(page, "table.csv"))), strict=True
            )
            if old["street"] != new["street"]
        ]
        assert changes == [("14 Mill Row", "Mill Row")]

        # A new type, taught on two of the joinery's pages; each has the same last line.
        page.get_by_role("button", name="Own types").click()
        page.get_by_label("Name of the new type").fill("licence")
        page.keyboard.press("Enter")
        expect(page.locator("#own-types kbd")).to_have_text("l")
        page.keyboard.press("Escape")
        for name in ("contact.html", "team.html"):
            page.get_by_label("Page", exact=True).select_option(urls["joinery"] + name)
            page.reload()
            expect(page.frame_locator("iframe").locator("mark").first).to_be_visible()
            select(page, "All rights reserved")
            page.keyboard.press("l")
            expect(chosen(page)).to_have_attribute("data-type", "LICENCE")
        # These come first, since accepting opens the next page that is still unchecked.
        for name in ("bakery", "bistro"):
            site = urls[name].split("/")[2]
            client.post(
                "edit", site=site, url=client.get("page", site=site)["url"], action="accept"
            )
        page.keyboard.press("a")
        expect(page.locator(".bar .state")).to_have_text("not checked")

        def pages_with_licence():
            records = map(json.loads, export(page, "contacts.jsonl"))
            return {e["url"] for r in records for e in r["evidence"] if e["field"] == "LICENCE"}

        taught = pages_with_licence()
        page.get_by_role("link", name="Learning").click()
        page.get_by_role("button", name="Retrain").click()
        expect(page.locator(".scores")).to_contain_text("All types")
        assert pages_with_licence() == taught
        page.get_by_role("button", name="Keep the model").click()
        expect(page.get_by_text(f"It has read {len(urls)} of {len(urls)} sites")).to_be_visible()
        assert urls["joinery"] in pages_with_licence() - taught
        page.get_by_role("button", name="Go back").click()
        expect(page.get_by_text("The crawl's model is in use again")).to_be_visible()
        assert pages_with_licence() == taught
    run_cli(*crawl, cwd=tmp_path)
    streets = [record.get("street") for record in read_lines(tmp_path / "out.jsonl")]
    assert "Mill Row" in streets


def test_a_hostile_page_runs_nothing_and_loads_nothing(page, tmp_path):
    with Server({"*": ""}) as trap:
        bait, run = trap.url, f"fetch('{trap.url}/ran');top.document.title='ran'"
        name = f'<img src={bait}/name onerror="{run}">'
        shown = name.replace("<", "&lt;")
        url = f'https://{SITE}/"><img src={bait}/url>'
        html = f"""<html><head><title>{shown}</title><base href={bait}/>
            <meta http-equiv=refresh content="0;url={bait}/refresh">
            <link rel=stylesheet href={bait}/sheet><link rel=preconnect href={bait}>
            <style>@import "{bait}/import"; p {{ background: url({bait}/style) }}</style>
            <script>{run}</script><script src={bait}/script></script></head>
            <body onload="{run}" background={bait}/body>
            <p onclick="{run}" onmouseover="{run}" style="background:url({bait}/inline)">Press</p>
            <img src={bait}/image onerror="{run}"><video poster={bait}/poster></video>
            <svg onload="{run}"><image href={bait}/svg /></svg><object data={bait}/object></object>
            <iframe src={bait}/frame></iframe><iframe srcdoc="<script>{run}</script>"></iframe>
            <a href="javascript:{run}">Script</a> <a href={bait}/link target=_top>Link</a>
            <form action={bait}/form><button autofocus onfocus="{run}">Send</button></form>
            <h2>{shown}</h2></body></html>"""
        evidence = [proof("organization", shown, url, name, pages={url: html})]
        contact = Contact(name, emails=["a@oak.test"], url=url, evidence=evidence)
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        with serving(make_job(tmp_path, [report(SITE, [contact], {url: html})])) as client:
            for view in ("pages", "contacts", "sites"):
                page.goto(f"{client.url}#{view}")
                expect(page.locator(f"[data-table={view}] tbody")).to_contain_text("<img src=")
            page.get_by_role("link", name=name).click()
            expect(page.locator(".inspector")).to_contain_text(name)
            frame = page.frame_locator("iframe")
            expect(frame.locator("h2")).to_have_text(name)
            for text in ("Press", "Script", "Link", "Send"):
                frame.get_by_text(text, exact=True).click()
            assert page.locator("iframe").get_attribute("sandbox") == "allow-same-origin"
            assert page.locator("main img").count() == frame.locator("img").count() == 0
            assert "ran" not in page.title().split()
            assert [each for each in requested if not each.startswith(client.url)] == []
            assert trap.connections == 0

        # The same page does all that when it is opened as it is.
        with Server({"/": html.replace("http-equiv=refresh", "")}) as site:
            unguarded = page.context.new_page()
            unguarded.goto(site.url)
            assert {"/image", "/script"} <= set(trap.paths)
            expect(unguarded).to_have_title("ran")


def test_mouse_and_keys_correct_a_long_page(page, tmp_path):
    url = f"https://{SITE}/"
    html = f"{'<p>filler</p>' * 200}<p>😀😀😀😀😀😀 a b <b>vorn</b> x</p><p>Tel: 0113 496 0123</p>"
    evidence = [proof("phones", "0113 496 0123", url, "+441134960123", pages={url: html})]
    contact = Contact(phones=["+441134960123"], url=url, evidence=evidence)
    html = html.replace("<b>vorn</b>", "vorn       ")

    def exported():
        with Job(tmp_path) as job:
            return [(r.department, r.phones, r.faxes) for r in job.report(SITE).records]

    with serving(make_job(tmp_path, [report(SITE, [contact], {url: html})])) as client:
        page.goto(client.url)
        page.get_by_role("link", name="+441134960123").click()
        expect(chosen(page)).to_be_in_viewport()
        page.keyboard.press("f")
        expect(chosen(page)).to_have_attribute("data-type", "FAX")
        select(page, "vorn")
        page.keyboard.press("d")
        expect(chosen(page)).to_have_text("vorn")
        page.keyboard.press("n")
        expect(page.locator("article")).to_have_count(2)
        assert exported() == [(None, [], ["+441134960123"]), ("vorn", [], [])]

        page.frame_locator("iframe").get_by_text("filler").last.dblclick(position={"x": 9, "y": 9})
        page.keyboard.press("e")
        expect(page.locator("#toast")).to_have_text("Not saved. “filler” is not an e-mail address")
        page.frame_locator("iframe").locator("[data-type=FAX]").click()
        page.keyboard.press("Delete")
        expect(page.locator("article")).to_have_count(1)
        for _ in range(4):
            page.keyboard.press("u")
        expect(page.locator(".bar .state")).to_have_text("not checked")
        assert exported() == [(None, ["+441134960123"], [])]
        page.keyboard.press("a")
        expect(page.get_by_text("All checked")).to_be_visible()
    page.get_by_role("link", name="Sites").click()
    expect(page.get_by_text("server does not answer")).to_be_visible()
