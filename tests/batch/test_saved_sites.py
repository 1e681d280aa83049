import io
import json

import pytest
from warcio import StatusAndHeaders, WARCWriter

from scrapy_webstruct.cli import build_app
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.ages import age_of
from tests.support.firms import PROSE, card, firm, links, mailbox, read_table
from tests.support.server import Server, html, read_lines, run_cli

FORM = "<form><input type=email name=email><textarea name=message></textarea></form>"
MOBILE = "+447400123456"
BIRCH = {
    "/": html(PROSE + links(p7="Contact", team="Our team") + FORM, "Birch Joinery Ltd"),
    "/p7": html(f'{card("birch")}<p>Mobile: <a href="tel:{MOBILE}">07400 123456</a></p>{FORM}'),
    "/team": html(
        "<h1>Our team</h1><div><h3>Jane Smith</h3><p>Managing Director</p>"
        '<p><a href="mailto:jane.smith@birch-joinery.co.uk">jane.smith@birch-joinery.co.uk</a><br>'
        f'Mobile: <a href="tel:{MOBILE}">07400 123456</a></p></div><footer>{card("birch")}</footer>'
    ),
}
PARKED = {"/": html("<h1>This domain is for sale</h1><p>Call +44 20 7946 0999</p>")}


def write_archive(path, pages):
    with open(path, "wb") as file:
        writer = WARCWriter(file, gzip=True)
        for url, page in pages:
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            body = page.encode()
            writer.write_record(
                writer.create_warc_record(
                    url, "response", io.BytesIO(body), len(body), http_headers=headers
                )
            )


def extract(*arguments):
    return build_app()(["extract", *map(str, arguments)], standalone_mode=False)


def rows(path):
    return [row | {"crawled_at": ""} for row in read_table(path)]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("options", [[], ["--no-people", "--exclude", "out.txt"]])
def test_an_archive_gives_the_rows_people_and_records_of_a_crawl(options, tmp_path):
    def outputs(name):
        return ["-o", f"{name}.jsonl", "--table", f"{name}.csv", "--people", f"{name}-people.csv"]

    with (
        Server(BIRCH) as birch,
        Server(firm("oak")) as oak,
        Server(firm("ash")) as ash,
        Server(PARKED) as parked,
        Server({"/": html(PROSE)}) as bare,
    ):
        servers = [birch, oak, ash, parked, bare]
        (tmp_path / "out.txt").write_text(f"{mailbox('oak')}\n{ash.url}/\n")
        run_cli("crawl", *(f"{each.url}/" for each in servers), *outputs("crawl"), *options)
    pages = [
        (server.url + path, page)
        for server in servers
        for path, page in server.pages.items()
        if path in server.paths or server is ash
    ]
    # The sites' pages are mixed, as in a crawler's archive.
    write_archive("pages.warc.gz", sorted(pages, key=lambda page: not page[0].endswith("/")))

    assert extract("pages.warc.gz", "--merge", *outputs("warc"), *options) == 0

    table = rows("warc.csv")
    assert table == rows("crawl.csv")
    assert rows("warc-people.csv") == rows("crawl-people.csv")
    records = read_lines("warc.jsonl")
    assert records == read_lines("crawl.jsonl")
    statuses = ["found", "found", "blocked" if options else "found", "parked", "no_contacts"]
    assert [row["status"] for row in table] == statuses
    assert table[0]["contact_form_url"].endswith("/p7")
    assert len(rows("warc-people.csv")) == (not options)
    assert (mailbox("oak") in json.dumps(records)) == (not options)


def test_without_merge_the_records_are_each_pages(capsys):
    write_archive("a.warc.gz", [(f"https://birch.test{path}", it) for path, it in BIRCH.items()])
    extract("a.warc.gz")
    plain = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    extract("a.warc.gz", "-o", "all.jsonl", "--table", "table.csv")
    assert read_lines("all.jsonl") == plain
    assert [row["email"] for row in read_table("table.csv")] == [mailbox("birch")]
    extract("a.warc.gz", "--no-people")
    output = capsys.readouterr().out
    assert mailbox("birch") in output
    assert "Jane" not in output
    assert MOBILE not in output


def test_the_later_copy_of_a_page_counts():
    write_archive("a.warc.gz", [("https://a.test/", html(card(name))) for name in ("old", "new")])
    extract("a.warc.gz", "--table", "table.csv")
    [row] = read_table("table.csv")
    assert (row["pages"], row["email"], row["other_emails"]) == ("1", mailbox("new"), "")
    assert age_of(row["crawled_at"]).days == 0


def test_pages_without_an_address_are_not_taken_for_one_firm(tmp_path, capsys):
    for name in ("ash", "oak"):
        (tmp_path / f"{name}.html").write_text(html(card(name)))
    extract(".", "--table", "table.csv")
    assert [row["email"] for row in read_table("table.csv")] == [mailbox("ash"), mailbox("oak")]
    assert "--url" in capsys.readouterr().err


def test_unusable_input_leaves_an_older_output_alone(tmp_path):
    (tmp_path / "old.jsonl").write_text("{}")
    assert extract("missing.html", "-o", "old.jsonl") == 2
    assert read_lines("old.jsonl") == [{}]


@pytest.mark.parametrize("address", ["https://oak.test/a.html", "www.oak.test", "oak.test/contact"])
def test_an_address_points_to_crawl(address):
    with pytest.raises(InputError, match=f"scrapy-webstruct crawl {address}"):
        extract(address)
