"""The interface in real Chromium."""

import re
from collections import Counter

import pytest

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.jobs.job import Job
from tests.review.jobs import SITE, make_job, proof, report, serving
from tests.review.web.screen import BAKERY, CLINIC, JOINERY, ROWS, Screen, read_csv
from tests.support.server import Server

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect

NAME, PHONE = "Birch & Lane Joinery Ltd", "+441134960123"


def test_from_the_queue_through_a_row_to_the_export(screen, page):
    page.get_by_role("link", name="Queue").click()
    expect(screen.rows).to_have_count(3)
    sureness = list(map(float, screen.rows.locator(".meter").all_text_contents()))
    assert sureness == sorted(sureness)
    screen.rows.get_by_role("link", name=BAKERY).click()
    expect(page.get_by_label("Your list")).to_contain_text("Zander")

    screen.press("t")
    expect(screen.cell("phone").locator(".evidence").first).to_contain_text("30 23125 100")
    expect(screen.chosen).to_contain_text("30 23125 100")
    pankow = screen.cell("phone").locator(".pick", has_text="Pankow")
    screen.press(pankow.locator("kbd").text_content())
    expect(screen.value("phone")).to_have_text("+493023125210")

    screen.press("z", "Delete")
    expect(screen.value("postcode")).to_have_text("cleared")
    screen.press("u")
    expect(screen.value("postcode")).to_have_text("10969")
    screen.press("c")
    expect(screen.chosen).to_have_text("Berlin")
    screen.drag_over("Kreuzberg")
    screen.press("Enter")
    expect(screen.value("city")).to_have_text("Kreuzberg")

    screen.press("ArrowUp", "ArrowUp", "Enter")
    screen.enter("nobody")
    expect(screen.cell("email").get_by_role("alert")).to_contain_text("is not an e-mail address")
    page.get_by_role("button", name="Accept row").click()
    expect(page.locator("#toast")).to_contain_text("Save or cancel")
    page.get_by_label("E-mail", exact=True).fill("")
    screen.enter("Brot@Morgenroth.test")
    expect(screen.cell("email")).to_contain_text("Entered by you")

    expect(page.locator(".bar .state")).to_have_text("saved, not yet accepted")
    assert screen.client.get("overview")["accepted"] == {"sites": 0, "pages": 0}
    screen.press("a")
    expect(page.locator(".bar .state")).to_have_text("not checked")
    assert screen.client.get("overview")["accepted"]["sites"] == 1
    row = read_csv(screen.download("table.csv"))[0]
    shown = [row[name] for name in ("phone", "email", "city", "postcode")]
    assert shown == ["+493023125210", "brot@morgenroth.test", "Kreuzberg", "10969"]
    assert "email entered" in row["cell_sources"]


def test_a_move_outlives_a_kept_model_and_can_still_be_undone(screen, page):
    def holders():
        return [it["person"] for it in screen.records(JOINERY) if PHONE in it.get("phones", ())]

    def is_licence_on_front_page():
        marks = screen.client.get("site", site=JOINERY, url=f"http://{JOINERY}/")["marks"]
        return any(mark["type"] == "LICENCE" and mark["records"] for mark in marks)

    screen.open_page(JOINERY, "contact.html")
    page.get_by_role("button", name="Own types").click()
    page.get_by_label("Name of the new type").fill("Phone")
    screen.press("Enter")
    expect(page.locator("#type-error")).to_contain_text("built in")
    page.get_by_label("Name of the new type").fill("licence")
    screen.press("Enter")
    expect(page.locator("#own-types kbd")).to_have_text("l")
    screen.press("Escape")
    for name in ("contact.html", "team.html"):
        screen.open_page(JOINERY, name)
        screen.find("All rights reserved")
        screen.press("l")
        expect(screen.chosen).to_have_attribute("data-type", "LICENCE")
        screen.client.post(
            "edit", site=JOINERY, url=f"http://{JOINERY}/{name}", action="accept_page"
        )
    screen.frame.locator("footer [data-type=TEL]").click()
    page.get_by_role("button", name="Move to").click()
    screen.press("ArrowDown", "ArrowDown", "ArrowUp")
    assert holders() == [None]
    screen.edit("Enter")
    assert holders() == ["Thomas Lane"]

    assert not is_licence_on_front_page()
    page.get_by_role("link", name="Learning").click()
    page.get_by_role("button", name="Retrain").click()
    page.get_by_role("button", name="Keep").click()
    expect(page.get_by_text("It has read 5 of 5 sites")).to_be_visible()
    assert (holders(), is_licence_on_front_page()) == (["Thomas Lane"], True)
    screen.open_page(JOINERY, "team.html")
    screen.press("u")
    expect(screen.record("Thomas Lane")).not_to_contain_text(PHONE)
    assert holders() == [None]


def test_each_value_has_its_own_evidence(screen, page):
    page.get_by_role("link", name="Contacts").click()
    screen.rows.filter(has_text="Filiale Pankow").get_by_role("link", name="Berlin").click()
    expect(screen.frame.locator("p", has=page.locator("mark.chosen"))).to_contain_text("Amselweg")
    screen.edit("Delete")
    cities = {it["street"]: it["city"] for it in screen.records(BAKERY)}
    assert (cities["Lindenstraße 27"], cities["Amselweg 8"]) == ("Berlin", None)
    screen.record("Filiale Hamburg").get_by_role("button", name=re.compile("^Mo–Sa")).click()
    expect(screen.chosen).to_have_text("Mo–Sa 7:00–19:00 Uhr")
    screen.press(".", "h")
    expect(screen.chosen.first).to_have_text("Mo–Fr 6:30–18:00 Uhr")
    expect(screen.cell("country")).to_contain_text("Inferred from the address: Lindenstraße 27")


def test_one_correction_mends_the_sites_name(screen):
    def names():
        return {screen.row(JOINERY)["organization"] or None} | {
            it["organization"] for it in screen.records(JOINERY)
        }

    screen.open_page(JOINERY, "contact.html")
    screen.frame.locator("address [data-type=ORG]").click()
    screen.press("Shift+ArrowLeft", "Shift+ArrowLeft")
    expect(screen.chosen).to_have_text("Birch & Lane")
    assert names() == {"Birch & Lane"}
    screen.edit("Delete")
    assert names() == {None}


def test_a_footers_copy_is_one_mention_among_others(screen, page):
    screen.open_page(JOINERY, "contact.html")
    in_main, in_footer = (
        screen.frame.locator(f"{it} mark", has_text="496 0123") for it in ("main", "footer")
    )
    in_main.click()
    expect(page.locator(".inspector")).to_contain_text("Found in the page's text.")
    in_footer.click()
    screen.press("Delete")
    expect(in_footer).to_have_count(0)
    assert screen.row(JOINERY)["phone"] == PHONE
    in_main.click()
    screen.edit("f")
    office = screen.records(JOINERY)[0]
    assert (office["phones"], PHONE in office["faxes"]) == ([], True)

    screen.drag_over("Saturday: 9am - 1pm")
    screen.edit("h")
    assert screen.row(JOINERY)["opening_hours"] == "Mo-Fr 08:30-17:00; Sa 09:00-13:00"


def test_added_records_and_own_types_are_exported(screen, page):
    screen.client.post("add_type", name="Größe")
    screen.open_page(JOINERY, "contact.html")
    page.reload()
    for kind, text in (("GRÖSSE", "XL"), ("ORG", "Lane Timber")):
        page.get_by_role("button", name="New record").click()
        page.get_by_label("Type", exact=True).select_option(kind)
        if kind == "ORG":
            page.get_by_label("Only this record").check()
        page.get_by_label("New value").focus()
        screen.enter(text)
        expect(screen.record(text)).to_be_visible()
    screen.record("XL").get_by_role("button", name="Add a value").click()
    screen.enter("£32.99")
    expect(screen.record("XL").get_by_role("alert")).to_contain_text("is not a phone number")
    screen.press("Escape")
    screen.frame.locator("footer [data-type=TEL]").click()
    screen.edit(screen.record("XL").locator("kbd").text_content())
    rows = [row for row in read_csv(screen.download("contacts.csv")) if row["site"] == JOINERY]
    shown = [(row["organization"], row["phones"], row["entities"]) for row in rows[-3:]]
    assert shown == [(NAME, PHONE, ""), ("", "", "GRÖSSE: XL"), ("Lane Timber", "", "")]
    assert screen.row(JOINERY)["phone"] == PHONE


def test_the_table_is_the_list(screen, page):
    def clients():
        return screen.rows.locator("[data-column='own:0']")

    expect(clients()).to_have_text([name for name, _ in ROWS])
    counts = {
        it.locator(".status").get_attribute("data-status"): int(it.locator("b").text_content())
        for it in page.locator(".legend button:has(.status)").all()
    }
    assert counts == Counter(row["status"] for row in screen.table())
    for street in screen.rows.locator("[data-column=street] div").all():
        expect(street).to_be_in_viewport(ratio=1)
        assert street.evaluate(
            "it => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight"
        )
    page.get_by_role("button", name="Client").click()
    expect(clients().nth(1)).to_have_text("Ärger & Co")
    page.get_by_role("button", name="All that failed").click()
    expect(clients()).to_have_text(["Blank", "Gone", "Shut", "Unknown"])
    assert [
        row["Client"] for row in read_csv(screen.download("table.csv"))
    ] == clients().all_text_contents()
    page.get_by_role("button", name="All that failed").click()
    for search, found in (
        ("zander", ["Zander"]),
        ("(0113) 496-0123", ["Ärger & Co", "Joinery again"]),
    ):
        page.get_by_label("Search").fill(search)
        expect(clients()).to_have_text(found)
    assert {row["Website"].split("/")[2] for row in read_csv(screen.download("people.csv"))} == {
        JOINERY
    }
    page.get_by_role("button", name="Export").click()
    page.get_by_label("All rows").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="hubspot-companies.csv").click()
    assert CLINIC in download.value.path().read_text("utf-8")


def test_back_keeps_the_scroll_position_and_an_arrow_key_opens_no_page(screen, page):
    page.set_viewport_size({"width": 1280, "height": 520})
    page.get_by_role("link", name="Contacts").click()
    expect(page.locator("[data-table=contacts] tbody tr").nth(7)).to_be_attached()
    link = screen.rows.filter(has_text="Priya").get_by_role("link").first
    link.scroll_into_view_if_needed()
    position = page.locator(".rows").evaluate("it => it.scrollTop")
    link.click()
    opener = page.get_by_role("button", name="Page", exact=True)
    shown = opener.text_content()
    opener.click()
    screen.press("ArrowDown", "Escape")
    expect(opener).to_have_text(shown)
    opener.click()
    screen.press("ArrowDown", "Enter")
    expect(opener).not_to_have_text(shown)
    page.go_back()
    expect(page.locator(".rows")).to_have_js_property("scrollTop", position)
    assert position > 0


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
            for view in ("pages", "queue", "contacts", "sites"):
                page.goto(f"{client.url}#{view}")
                expect(page.locator(f"[data-table={view}] tbody")).to_contain_text("<img src=")
            page.get_by_role("link", name=name).click()
            expect(page.locator(".cell.chosen")).to_contain_text(name)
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
        page.goto(f"{client.url}#contacts")
        screen = Screen(page, client)
        page.get_by_role("link", name="+441134960123").click()
        expect(screen.chosen).to_be_in_viewport()
        page.keyboard.press("f")
        expect(screen.chosen).to_have_attribute("data-type", "FAX")
        screen.find("vorn")
        page.keyboard.press("d")
        expect(screen.chosen).to_have_text("vorn")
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


def test_a_row_without_an_address_can_be_filled_in(screen, page):
    screen.rows.get_by_role("link", name="n/a").click()
    expect(page.get_by_role("heading", name="n/a")).to_be_visible()
    screen.press("e", "Enter")
    screen.enter("post@unknown.test")
    assert [row["Client"] for row in screen.table() if "unknown" in row["email"]] == ["Unknown"]


def test_other_phones_are_added_changed_and_deleted_from_the_row(screen, page):
    screen.go(f"site?site={BAKERY}")
    expect(screen.value("phone")).to_be_visible()
    screen.press("t", "t")
    expect(screen.cell("other_phones")).to_contain_text("Pankow")
    screen.press("Enter")
    screen.enter("030 23125 999")
    page.get_by_role("button", name="Delete +493023125210").click()
    expect(screen.value("other_phones")).not_to_contain_text("210")
    screen.press(
        screen.cell("other_phones").locator(".pick", has_text="999").locator("kbd").text_content()
    )
    expect(page.get_by_label("Chosen value")).to_contain_text("999")
    screen.press("Enter")
    screen.enter("030 23125 998")
    row = screen.row(BAKERY)
    assert row["phone"] == "+493023125100"
    assert [it in row["other_phones"] for it in ("998", "999", "210")] == [True, False, False]
