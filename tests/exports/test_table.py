import csv
import datetime as dt
import tracemalloc

import openpyxl
import pytest

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.files import check_table_path
from scrapy_webstruct.exports.table import write_table
from scrapy_webstruct.inputs.sitelist import SiteList, read_site_list
from scrapy_webstruct.site.row import SiteOutcome, summarize

MAIN = Contact(
    organization="=Birch()",
    phones=["+441134960123", "+441134960124"],
    emails=["ada@birch.test", "info@birch.test"],
    street="14 Mill Row",
    city="Leeds",
    postcode="01067",
    country="GB",
    hours="Mon-Fri 9-5",
    opening_hours="Mo-Fr 09:00-17:00",
    social={"facebook": ["https://www.facebook.com/birch"]},
    url="https://birch.test/contact",
    confidence=0.9349,
)
BRANCH = Contact(street="3 Canal Street", state="Kent", phones=["+441614960456"], hours="Sat 9-1")
FOUND = SiteOutcome(
    "found", "", "https://birch.test/", 3, "https://birch.test/form", [MAIN, BRANCH]
)
DEAD = SiteOutcome("unreachable", "connection refused")


def site_list(header, *rows):
    return SiteList(header, list(rows), [row[0] for row in rows])


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_our_columns_in_order():
    row = summarize(FOUND)
    assert list(row.items()) == [
        ("status", "found"),
        ("reason", ""),
        ("final_url", "https://birch.test/"),
        ("pages", 3),
        ("organization", "=Birch()"),
        ("email", "info@birch.test"),
        ("phone", "+441134960123"),
        ("street", "14 Mill Row"),
        ("city", "Leeds"),
        ("state", ""),
        ("postcode", "01067"),
        ("country", "GB"),
        ("opening_hours", "Mo-Fr 09:00-17:00"),
        ("other_emails", "ada@birch.test"),
        ("other_phones", "+441134960124; +441614960456"),
        ("social", "https://www.facebook.com/birch"),
        ("contact_form_url", "https://birch.test/form"),
        ("confidence", pytest.approx(0.65, abs=0.3)),
        ("source_url", "https://birch.test/contact"),
        ("site", "birch.test"),
        ("hours", "Mon-Fri 9-5"),
        *((name, "") for name in ("person", "job_title", "person_email", "vat_id")),
        ("crawled_at", ""),
        ("linkedin", ""),
        ("facebook", "https://www.facebook.com/birch"),
        *((name, "") for name in ("instagram", "twitter", "youtube")),
        ("cell_confidence", row["cell_confidence"]),
        ("cell_sources", row["cell_sources"]),
    ]
    assert {k for k, v in summarize(DEAD).items() if v != ""} == {"status", "reason", "pages"}


def test_gaps_are_filled_from_other_records_but_places_are_not_mixed():
    person = Contact(person="Ada Quill", phones=["+447700900123"])
    row = summarize(SiteOutcome("found", contacts=[Contact(emails=["a@b.test"]), person, BRANCH]))
    assert (row["phone"], row["street"]) == ("+441614960456", "3 Canal Street")
    assert row["hours"] == "Sat 9-1"
    head_office = Contact(department="Head office", street="14 Mill Row")
    row = summarize(SiteOutcome("found", contacts=[head_office, BRANCH]))
    assert row["state"] == row["hours"] == ""


def test_a_directory_says_how_many_values_it_leaves_out():
    contacts = [Contact(emails=[f"unit{number}@birch.test"]) for number in range(5000)]
    cell = summarize(SiteOutcome("found", contacts=[MAIN, *contacts]))["other_emails"]
    assert cell.endswith("unit48@birch.test; and 4951 more")


def test_csv(tmp_path):
    header = ["url", "Email", "found_email", "Opening hours", "@note"]
    rows = ["birch.test", "é", -3, "", "=1+1"], ["dead.test", "", "-4.5", "", "a\nb"]
    path = tmp_path / "out.CSV"
    write_table(path, site_list(header, *rows), iter([FOUND, DEAD]))
    assert path.read_bytes().startswith(b"\xef\xbb\xbfurl,Email,found_email,Opening hours,@note,s")
    found, dead = csv_rows(path)
    assert list(found.values())[:6] == ["birch.test", "é", "-3", "", "'=1+1", "found"]
    assert list(dead.values())[:6] == ["dead.test", "", "-4.5", "", "a\nb", "unreachable"]
    assert (found["organization"], found["phone"]) == ("'=Birch()", "+441134960123")
    assert found["found_found_email"] == "info@birch.test"
    assert found["found_opening_hours"] == "Mo-Fr 09:00-17:00"


def test_xlsx_to_xlsx_keeps_cell_types(tmp_path):
    own = ["birch.test", 7, 2.5, True, dt.datetime(2026, 3, 1), dt.time(9, 30), "007", None, "=A1"]
    book = openpyxl.Workbook()
    book.active.append(["url", *"abcdefgh"])
    book.active.append(own)
    book.active["I2"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    write_table(tmp_path / "out.xlsx", read_site_list(tmp_path / "in.xlsx"), [FOUND])
    header, cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in cells[: len(own)]] == own
    assert "f" not in {cell.data_type for cell in cells}
    row = {heading.value: cell.value for heading, cell in zip(header, cells, strict=True)}
    assert (row["phone"], row["postcode"], row["pages"]) == ("+441134960123", "01067", 3)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_failure_leaves_the_older_table_and_nothing_else(tmp_path, name):
    def outcomes():
        yield FOUND
        raise OSError("No space left on device")

    path = tmp_path / name
    path.write_text("older")
    with pytest.raises(OSError, match="No space"):
        write_table(path, site_list(["url"], ["a.test"], ["b.test"]), outcomes())
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "older")]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_memory_does_not_grow_with_the_rows(tmp_path, name):
    def peak(count):
        sites = site_list(["url"], *[["a.test"]] * count)
        outcomes = (SiteOutcome("blocked", f"{number:01000}") for number in range(count))
        tracemalloc.start()
        write_table(tmp_path / name, sites, outcomes)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(1100) - peak(100) < 500_000


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.ods", "must end in"), ("none/out.csv", "no folder"), ("dir.csv", "cannot be written")],
)
def test_a_bad_path_is_refused_beforehand(tmp_path, name, message):
    (tmp_path / "dir.csv").mkdir()
    with pytest.raises(InputError, match=message):
        check_table_path(tmp_path / name)


def test_a_csv_comes_back_with_its_separator_its_cells_and_its_totals(tmp_path):
    lines = [
        "Firma;Web;Tel;Umsatz",
        "Birch, Söhne;birch.test;+44 113 496 0000;1.200,50",
        "Summe;;;1.200,50",
    ]
    (tmp_path / "in.csv").write_text("\n".join(lines), encoding="utf-8")
    write_table(tmp_path / "out.csv", read_site_list(tmp_path / "in.csv"), [FOUND])
    header, row, totals = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert header.startswith(f"{lines[0]};status;")
    assert row.startswith(f"{lines[1]};found;")
    assert totals.rstrip(";") == lines[2]


@pytest.mark.parametrize(
    ("cell", "stays"),
    [
        *(
            (cell, True)
            for cell in ("+44 (0)113 496-0000", "+1 555 0100; +1 555 0101 x2", "@birch")
        ),
        *((cell, True) for cell in ("- call later", "-12,5", "+49 30/123 45")),
        *((cell, False) for cell in ("=A1", "+A1", "-2+3", "@SUM(A1)", "+ LOG10 (2)", " =1")),
        *((cell, False) for cell in ("+cmd|' /c calc'!A0", "-1;=f(1)", "\t=1")),
    ],
)
def test_an_own_cell_is_guarded_only_if_it_could_run(tmp_path, cell, stays):
    write_table(tmp_path / "out.csv", site_list(["url", "note"], ["a.test", cell]), [DEAD])
    written = csv_rows(tmp_path / "out.csv")[0]["note"]
    assert written == cell if stays else written.startswith("'")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("header", ["Website,Email,status", "site,email,found_email"])
def test_a_filled_table_can_be_fed_in_again(tmp_path, suffix, header):
    (tmp_path / "list.csv").write_text(f"{header}\nbirch.test,,new\n")
    own = read_site_list(tmp_path / "list.csv")
    write_table(tmp_path / f"filled.{suffix}", own, [FOUND])
    again = read_site_list(tmp_path / f"filled.{suffix}")
    assert again == own
    write_table(tmp_path / "first.csv", own, [DEAD])
    write_table(tmp_path / "second.csv", again, [DEAD])
    assert (tmp_path / "first.csv").read_bytes() == (tmp_path / "second.csv").read_bytes()
