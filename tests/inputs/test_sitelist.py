import csv
import datetime as dt
import io
import json
import zipfile

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs import grids, listfiles, workbooks
from scrapy_webstruct.inputs.sitelist import SiteList, read_site_list

HEADER = ["Name", "Website", "E-mail"]
ROWS = [
    ["Müller, Söhne; Co", "müller.test", "post@mueller.test"],
    ["No site yet", "", "hi@nosite.test"],
    ['The "Crown"', "HTTPS://Crown.test/a?b=1,2", ""],
]
ADDRESSES = [ROWS[0][1], "nosite.test", ROWS[2][1]]
CLEAN = SiteList(HEADER, ROWS, ADDRESSES)


@pytest.fixture
def read(tmp_path):
    def read(content, name="list.csv", column=None, sheet=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_site_list(path, column, sheet)

    return read


def delimited(rows, delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_separators_encodings_and_line_ends(read, delimiter, encoding, end):
    assert read(delimited([HEADER, *ROWS], delimiter, end).encode(encoding)) == CLEAN


@pytest.mark.parametrize(
    "above",
    [
        [["Members, spring 2026"], []],
        [["Website list", "", ""], ["", "", ""]],
        [["Exported", "2026-03-01"], ["Filter", "all"]],
        [["Source", "https://register.test/export"], []],
        [["", "Online", "Online"]],
        [["# a comment"]],
    ],
)
def test_what_stands_above_the_header_is_dropped(read, above):
    assert read(delimited([*above, HEADER, *ROWS])) == CLEAN
    assert read(workbook([*above, HEADER, *ROWS]), "list.xlsx") == CLEAN


def test_empty_rows_empty_columns_and_repeated_headers_are_dropped(read):
    rows = [HEADER, ROWS[0], [], [" ", "", ""], HEADER, *ROWS[1:], []]
    assert read(delimited([["", *row, ""] for row in rows])) == CLEAN


def test_excels_separator_line(read):
    assert read("sep=;\n" + delimited([HEADER, *ROWS], ";")) == CLEAN


def test_a_code_fence_and_a_stray_nul(read):
    text = delimited([HEADER, *ROWS]).replace("yet", "yet\x00")
    assert read(f"```csv\n{text}```\n") == CLEAN


def test_stray_spaces_and_unseen_characters(read):
    site_list = read(' Name , Website\xa0\nBirch, "\u200bbirch.test " \nAsh ,\xa0ash.test\n')
    assert site_list.header == ["Name", "Website"]
    assert site_list.addresses == ["birch.test", "ash.test"]


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("a.test\n\n# note\n b.test  # old\n", ["a.test", "b.test"]),
        ("My sites\n\nURL\na.test\n", ["a.test"]),
        ("oops\na.test\nno website\n", ["oops", "a.test", "no website"]),
        ("https://a.test/x,y\nb.test\nc.test/;z\n", ["https://a.test/x,y", "b.test", "c.test/;z"]),
        ('"a.test"\n127.0.0.1:8080\n[::1]:80/x', ["a.test", "127.0.0.1:8080", "[::1]:80/x"]),
        ("a.test,\nb.test,\n", ["a.test", "b.test"]),
        ("a.test, b.test, c.test\n", ["a.test", "b.test", "c.test"]),
        ("Ash a.test\nElm b.test\n", ["a.test", "b.test"]),
        ("Ash Row Ltd    a.test\nElm            b.test\n", ["a.test", "b.test"]),
        ("пример.рф\nxn--e1afmkfd.xn--p1ai\n", ["пример.рф", "xn--e1afmkfd.xn--p1ai"]),
    ],
)
def test_text_lists(read, text, addresses):
    assert read(text, "list.txt").addresses == addresses


def test_a_list_without_a_header_loses_no_row(read):
    site_list = read("Ash,\nElm,n/a\nOak,oak.test\n")
    assert site_list.header == ["column_1", "url"]
    assert site_list.addresses == ["", "n/a", "oak.test"]


def test_ragged_rows_keep_every_cell(read):
    site_list = read("url,name\na.test\nb.test\nc.test,Cedar,extra\n")
    assert site_list.header == ["url", "name", "column_3"]
    assert site_list.rows == [["a.test", "", ""], ["b.test", "", ""], ["c.test", "Cedar", "extra"]]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Firma,Netzauftritt", "Ash,a.test"),
        ("Name,Homepage", "Booking.test,a.test"),
        (
            "LinkedIn URL,Logo URL,Site",
            "https://linkedin.com/company/a,https://c.test/a.png,a.test",
        ),
        ("Mail,Price,Date,Where", "x@b.test,12.50,01.02.2026,a.test"),
        ("Phone,Adresse du site", "01.23.45.67.89,a.test"),
    ],
)
def test_the_url_column_is_found(read, header, row):
    assert read(f"{header}\n{row}\n").addresses == ["a.test"]


def test_a_doubt_names_the_candidates_and_a_named_column_settles_it(read):
    text = "Name,Old site,New site\nAsh,old.test,new.test\n"
    with pytest.raises(InputError, match=r"'Old site' \(column 2\), 'New site' .*--column"):
        read(text)
    for column in ("New site", " new  SITE", "3", "C"):
        assert read(text, column=column).addresses == ["new.test"]
    with pytest.raises(InputError, match=r"no column 'Link'; there are 'Name'"):
        read(text, column="Link")


def test_json_lines(read):
    records = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    records[1]["Website"] = None
    lines = "\ufeff" + "\r\n\r\n".join(map(json.dumps, records))
    assert read(lines, "list.jsonl") == read(json.dumps(records, indent=2), "list.txt") == CLEAN
    assert read('"a.test"\n"b.test"\n', "list.jsonl").addresses == ["a.test", "b.test"]
    site_list = read('{"url": "a.test", "n": 1}\n{"tags": ["é"], "url": "b.test"}', "list.jsonl")
    assert site_list.rows == [["a.test", 1, ""], ["b.test", "", '["é"]']]


def test_workbook_cells_keep_their_types(read):
    row = ["a.test", 7, 2.5, True, dt.date(2026, 3, 1), "007", 1067]

    def pad(book):
        book.active["G2"].number_format = "00000"

    rows = read(workbook([["url", *"abcdef"], row], change=pad), "list.xlsx").rows
    assert rows == [[*row[:-1], "01067"]]
    assert [type(cell) for cell in rows[0][1:4]] == [int, float, bool]


def test_hyperlink_cells(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["Name", "Website"])
        sheet.write_url("B3", "mailto:ash@ash.test", string="Ash")
        sheet.write_url("C3", "https://ash.test/", string="Website")
        sheet.write_formula("C4", '=HYPERLINK("https://elm.test/","visit")', value="visit")
        sheet.write_url("C5", "https://oak.test/", string="Oak.com")
    site_list = read(file.getvalue(), "list.xlsx")
    assert site_list.addresses == ["https://ash.test/", "https://elm.test/", "https://oak.test/"]
    assert site_list.rows[0] == ["Ash", "Website"]


def test_the_first_visible_sheet_with_addresses_is_read(read, caplog):
    def hide(book):
        book.worksheets[1].sheet_state = "hidden"

    sheets = [["Read me"]], [["hidden.test"]], [HEADER, *ROWS], [["later.test"]]
    assert read(workbook(*sheets, change=hide), "misnamed.csv") == CLEAN
    assert "read the sheet 'Sheet2' only, not 'Sheet3'" in caplog.text


def test_a_named_sheet_is_read_even_if_hidden(read):
    def hide(book):
        book.worksheets[1].sheet_state = "hidden"

    content = workbook([["first.test"]], [HEADER, *ROWS], change=hide)
    assert read(content, "list.xlsx", sheet="sheet1") == CLEAN
    with pytest.raises(InputError, match="no sheet 'Leads'; there are 'Sheet', 'Sheet1'"):
        read(content, "list.xlsx", sheet="Leads")


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        (
            "url\nAnn <Ann@Ash.test>\noak.test\nx@gmail.com\n",
            ["ash.test", "oak.test", "x@gmail.com"],
        ),
        ("ann@ash.test\noak.test\n", ["ash.test", "oak.test"]),
        (
            "Web,E-Mail\nn/a,a@ash.test\noak.test,b@elm.test\n,c@web.de\n",
            ["ash.test", "oak.test", ""],
        ),
        ("Web,Account owner\n,me@ours.test\noak.test,me@ours.test\n", ["", "oak.test"]),
        ("Name,E-mail\nAsh,a@ash.test\nElm,elm@yahoo.co.uk\n", ["ash.test", "elm@yahoo.co.uk"]),
        ("a@ash.test\nb@elm.test\n", ["ash.test", "elm.test"]),
        ("url\nhttps://ann@ash.test/a@b.test\n", ["https://ann@ash.test/a@b.test"]),
    ],
)
def test_a_firms_mailbox_stands_for_its_site(read, text, addresses):
    assert read(text).addresses == addresses


def test_a_row_of_units_is_no_site(read):
    assert read("Name,Website,Deal\n-,,(EUR)\nAsh,ash.test,5\n").addresses == ["ash.test"]


def test_a_totals_row_is_no_site(read):
    rows = [["Total", "total.test", 1], ["Total Care Ltd", "", 2]]
    for last in (["Total:", "", 3], ["", "Summe (2 Firmen)", "3,00"], ["All", "", "=SUM(C2:C3)"]):
        site_list = read(workbook([["Name", "Website", "Staff"], *rows, last]), "list.xlsx")
        assert site_list.rows == rows


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "list.csv", "empty"),
        ("Name,Website\n", "list.csv", "no rows below the header"),
        ("Name,Town\nAsh,Leeds\n", "list.csv", "no column holds web addresses; there are 'Name'"),
        ('name,url\n"Ash,a.test\nElm,b.test\n', "list.csv", "line 2: a quotation mark"),
        ('name,url\n"Ash,a.test\n"Elm",b.test\n', "list.csv", "line 2: a quotation mark"),
        ('{"url": "a.test"}\n{"url": b}\n', "list.jsonl", "line 2: not valid JSON"),
        ("[" * 100_000, "list.jsonl", "nested too deeply"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x01", "list.csv", "not a text file"),
        (workbook([HEADER])[:-40], "list.xlsx", "not a readable workbook"),
        ("<!DOCTYPE html>\n<a>\na.test\n</a>", "list.xls", "HTML or XML"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_unusable_lists_are_refused(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(InputError, match=path.name):
            read_site_list(path)


@pytest.mark.parametrize(
    ("module", "limit", "name"),
    [
        (listfiles, "MAX_LIST_BYTES", "list.csv"),
        (grids, "MAX_ROWS", "list.csv"),
        (grids, "MAX_COLUMNS", "list.csv"),
        (workbooks, "MAX_UNPACKED_BYTES", "list.xlsx"),
    ],
)
def test_limits(read, monkeypatch, module, limit, name):
    monkeypatch.setattr(module, limit, 2)
    write = workbook if name.endswith("xlsx") else delimited
    with pytest.raises(InputError, match="over the limit"):
        read(write([HEADER, *ROWS]), name)


def test_a_cell_in_the_far_corner_is_refused_before_it_takes_the_memory(read):
    def stray(book):
        book.active["XFD1048576"] = "x"

    with pytest.raises(InputError, match="over the limit"):
        read(workbook([HEADER, *ROWS], change=stray), "list.xlsx")


def test_another_kind_of_zip_file_is_refused(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    with pytest.raises(InputError, match="not a readable workbook"):
        read(file.getvalue(), "list.docx")


@settings(max_examples=150)
@given(
    names=st.lists(st.text('ab é,;|\t"\n#', max_size=8).map(str.strip), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t|"),
)
def test_any_cell_comes_back_as_written(tmp_path_factory, names, delimiter):
    rows = [[name, f"https://firm{number}.test/"] for number, name in enumerate(names)]
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(delimited([["name", "url"], *rows], delimiter), encoding="utf-8")
    assert read_site_list(path).rows == rows


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*',;\t"\n[]{}:# \0', "url", "a.test", "1", "sep="]), max_size=20))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_text("".join(pieces))
    try:
        site_list = read_site_list(path)
    except InputError:
        return
    assert len(site_list.addresses) == len(site_list.rows)
    assert {len(row) for row in site_list.rows} == {len(site_list.header)}
