import re
import signal
import sys

import pytest
from typer.testing import CliRunner

from scrapy_webstruct.cli import build_app
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.errors import InputError, MissingExtraError
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.review.web.server import listen
from scrapy_webstruct.site.reports import SiteReport
from tests.review.jobs import (
    HOME,
    PAGES,
    SITE,
    TEAM,
    Client,
    make_job,
    oak_records,
    report,
    serving,
)
from tests.support.server import Background


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    reports = [report(SITE, oak_records(), PAGES), SiteReport("down.test", "unreachable", "no way")]
    for number in range(60):
        emails = [f"info@cafe{number}.test"]
        contact = Contact(f"Café {number:02}", emails=emails, confidence=0.4 + number / 100)
        reports.append(report(f"cafe{number}.test", [contact], {}))
    folder = make_job(tmp_path_factory.mktemp("job"), reports, ["n/a", "later.test"])
    with serving(folder) as opened:
        yield opened


def test_the_token_host_and_origin_are_all_needed(client):
    path, origin = f"{client.prefix}api/overview", f"http://{client.host}"
    assert client.send(path)[0] == client.send(path, Origin=origin)[0] == 200
    for wrong in (
        "/",
        "/api/overview",
        "/main.js",
        f"{client.prefix[:-2]}/api/overview",
        "/%C3%A9/",
    ):
        assert client.send(wrong)[0] == 403
    assert client.send(path, Host=client.host.replace("127.0.0.1", "rebound.test"))[0] == 403
    edit = f"{client.prefix}api/undo"
    assert client.send(edit, "{}")[0] == 403
    for stranger in ("http://other.test", "null", f"{origin}0"):
        assert client.send(path, Origin=stranger)[0] == 403
        assert client.send(edit, "{}", Origin=stranger)[0] == 403
    assert client.send(edit)[0] == 404


def test_no_file_but_the_interface_is_served(client):
    status, headers, _ = client.send(client.prefix)
    assert (status, "default-src 'none'" in headers["Content-Security-Policy"]) == (200, True)
    for path in ("../server.py", "%2e%2e/server.py", "..%2fserver.py", "job.sqlite"):
        assert client.send(client.prefix + path)[0] == 404
    client.get("export", 400, name="../table.csv")
    client.get("frame", 400, site=SITE, url=__file__)


def test_the_server_listens_on_loopback_and_names_a_taken_port():
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match=f"port {port} .*in use"):
            listen(port)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"site": "other.test"},
        {"site": "\ud800"},
        {"url": "https://oak.test/other", "action": "accept_page"},
        {"action": "label", "type": "NOPE", "start": 0, "end": 3},
        {"action": "label", "type": "ORG", "start": 9, "end": 2},
        {"action": "label", "type": "ORG", "start": 9000, "end": 9001},
        {"action": "label", "type": "ORG", "start": [], "end": 1e99},
        {"action": "delete", "mark": "gone"},
        {"action": "drop", "record": -1},
        {"action": "remove", "record": 0, "field": "phones", "value": "1"},
        {"action": "pick", "column": "phone", "candidate": "gone"},
    ],
)
def test_bad_edits_get_a_message(client, values):
    assert client.post("edit", 400, **{"site": SITE, "url": TEAM, "action": "?"} | values)["error"]
    assert client.get("site", site=SITE, url=TEAM)["state"] == ""


def test_the_table_counts_searches_filters_sorts_and_turns_pages(client):
    def sites(**query):
        return [row["title"] or row["site"] for row in client.rows("sites", **query)["rows"]]

    found = client.rows("sites")
    assert found["statuses"] == {"found": 61, "unreachable": 1, "invalid_url": 1, "not_crawled": 1}
    assert (found["total"], found["filled"]["email"], found["filled"]["phone"]) == (64, 61, 1)
    assert len(set(sites() + sites(offset=50))) == 64
    assert sites(search="REED ann") == sites(search="0113 496 0123") == [SITE]
    for number in ("(0113) 496-0123", "+44 (0)113 4960123", "0044113.496.0123", "oak 496/0123"):
        assert sites(search=number) == [SITE]
    assert sites(search="cafe 07") == ["cafe7.test"]
    assert sites(search="' OR 1 --") == sites(search="%") == []
    assert sites(status="unreachable") == ["down.test"]
    assert sites(status="failed") == ["down.test", "n/a"]
    rows = [row for offset in (0, 50) for row in client.rows("sites", offset=offset)["rows"]]
    middling = [row["site"] for row in rows if 0.7 <= float(row["confidence"] or 0) < 0.8]
    assert 0 < len(middling) < 50
    assert sites(least=0.7, most=0.8) == middling
    assert sites(sort="confidence", search="cafe")[0] == "cafe0.test"
    assert sites(sort="organization", descending=1)[:2] == [SITE, "cafe59.test"]
    assert client.rows("contacts", search="oak")["total"] == 2
    client.get("rows", 400, table="sites", sort="1; DROP TABLE sites")


def test_the_queues_start_with_the_least_sure_cell_and_page(client):
    rows = client.rows("pages", status="open", sort="confidence")["rows"]
    assert [row["url"] for row in rows] == [TEAM, HOME]
    rows = client.rows("queue", status="open", sort="confidence")["rows"]
    for row in rows[0], rows[-1]:
        view = client.get("site", site=row["site"])
        least = min(cell.get("confidence") or 1 for cell in view["cells"])
        assert (row["confidence"], row["cell"]) == (least, view["column"])
    assert rows[0]["confidence"] < rows[-1]["confidence"]


def test_a_contacts_cell_leads_to_the_page_that_shows_it(client):
    view = client.get("site", site=SITE, contact=1, column="email")
    assert (view["url"], view["value"]) == (TEAM, [1, "emails", "ann@oak.test"])
    assert not client.get("site", site="down.test")["is_kept"]


def test_every_export_has_all_rows_or_those_shown(client):
    for name, _, formats in client.get("overview")["exports"]:
        assert client.get("export", name=f"{name}.xlsx").startswith(b"PK")
        for suffix in set(formats) - {"xlsx"} if name != "changes" else ():
            everything, of_cafes = (
                client.send(f"{client.prefix}api/export?name={name}.{suffix}{rows}")[2]
                for rows in ("", "&table=sites&search=cafe")
            )
            assert (
                b"Oak Yard" in everything or b"Reed" in everything,
                b"oak.test" in of_cafes,
            ) == (True, False)
    shown = client.get("export", name="contacts.csv", table="contacts", search="reed")
    assert (b"Ann Reed" in shown, b"Mill Row" in shown) == (True, False)


def test_retraining_without_corrections_says_what_to_do(client):
    state = client.post("learn", step="train")
    while state["task"]["running"]:
        state = client.get("learning")
    assert "accept" in client.get("learning")["task"]["error"]
    client.post("learn", 400, step="keep")


def test_the_command_prints_its_url_and_an_edit_survives_a_kill(tmp_path):
    command = [sys.executable, "-m", "scrapy_webstruct", "review", "job", "--no-browser"]
    make_job(tmp_path / "job")
    with Background(command, tmp_path, {"COLUMNS": "20"}) as review:
        review.wait_for(lambda: re.search(r"http.*\n", review.output))
        [url] = re.findall(r"(?m)^http://127\.0\.0\.1:\d+/\S+/$", review.output)
        Client(url).post("edit", site=SITE, url=TEAM, action="drop", record=1)
        review.signal(signal.SIGKILL)
    with Job(tmp_path / "job") as job:
        assert job.report(SITE).records == oak_records()[:1]
    with Background(command, tmp_path) as review:
        review.wait_for(lambda: re.search(r"http.*\n", review.output))
        assert len(Client(review.output.split()[-1]).post("undo", site=SITE)["records"]) == 2
        assert (review.signal(signal.SIGINT), "Traceback" in review.output) == (0, False)


def test_without_the_extra_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "nh3", None)
    error = CliRunner().invoke(build_app(), ["review", str(tmp_path)]).exception
    assert isinstance(error, MissingExtraError)
    assert "pip install 'scrapy-webstruct[review]'" in str(error)
