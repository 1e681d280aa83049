"""openpyxl and LibreOffice read what we wrote; neither shares code with the writer."""

import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from scrapy_webstruct.exports.people import write_people
from scrapy_webstruct.exports.sheets import UNSURE_COLOR, legal_text
from scrapy_webstruct.exports.table import write_table
from scrapy_webstruct.exports.workbook import copying, rows
from scrapy_webstruct.inputs.sitelist import read_site_list
from scrapy_webstruct.site.row import COLUMNS, SiteOutcome
from tests.exports.outcomes import BIRCH, DEAD, HOME

HEADER = ["Firm", "Website", "Phone", "Ort", "Value"]
LAST = openpyxl.utils.get_column_letter(len(HEADER) + len(COLUMNS))
SHEET = "xl/worksheets/sheet2.xml"


def make_leads(path, as_table=False):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write_formula("A1", "=Leads!E6*2", value=60)
        sheet = book.add_worksheet("Leads")
        heading = book.add_format({"bold": True, "bg_color": "#203864", "font_color": "white"})
        money = book.add_format({"num_format": "#,##0.00", "font_name": "Georgia", "bottom": 1})
        sheet.merge_range("A1:E1", "Spring leads", book.add_format({"font_size": 16}))
        if as_table:
            columns = [{"header": name, "header_format": heading} for name in HEADER]
            sheet.add_table("A3:E6", {"columns": columns, "total_row": True})
        else:
            sheet.write_row("A3", HEADER, heading)
            sheet.autofilter("A3:E5")
        sheet.write_row("A4", ["Birch", "", "0161 496 0999"])
        sheet.write_url("B4", HOME, string="Birch.com")
        sheet.write_row("A5", ["Dead", "dead.test"])
        sheet.write_column("E4", [10, 20], money)
        sheet.write_formula("E6", "=SUM(E4:E5)", money, 30)
        sheet.write_comment("A4", "Call in May")
        sheet.set_column("E:XFD", 12)
        sheet.freeze_panes(3, 0)
        sheet.data_validation("D4:D5", {"validate": "any", "input_message": "Town"})
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Leads!$E$4:$E$5"})
        sheet.insert_chart("A9", chart)
        sheet.insert_textbox("A30", "A shape")
    return path


def fill(source, outcomes=(BIRCH, DEAD), **options):
    target = source.with_stem(f"{source.stem}-filled")
    return target, write_table(target, read_site_list(source), outcomes, **options)


def cells_of(sheet, row, header_row=3):
    return {head.value: cell for head, cell in zip(sheet[header_row], sheet[row], strict=True)}


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


@pytest.fixture
def leads(tmp_path):
    return make_leads(tmp_path / "leads.xlsx")


def test_all_of_the_workbook_stays(leads):
    filled, notes = fill(leads)
    before, after = parts_of(leads), parts_of(filled)
    changed = {name.rpartition("/")[2] for name in before if before[name] != after[name]}
    assert changed <= {
        "[Content_Types].xml",
        "workbook.xml",
        "styles.xml",
        "sheet2.xml",
        "sheet2.xml.rels",
    }
    assert notes == []
    old, new = (openpyxl.load_workbook(path)["Leads"] for path in (leads, filled))
    for cell in (cell for row in old for cell in row):
        twin = new[cell.coordinate]
        for name in ("value", "number_format", "font", "fill", "border", "comment"):
            assert repr(getattr(twin, name)) == repr(getattr(cell, name))
    assert (new["B4"].hyperlink.target, new.freeze_panes) == (HOME, "A4")
    assert new.auto_filter.ref == f"A3:{LAST}5"
    assert f"$A$3:${LAST}$5".encode() in after["xl/workbook.xml"]
    assert openpyxl.load_workbook(filled, data_only=True)["Leads"]["E6"].value == 30
    assert [cell.value for cell in new[6][5:]] == [None] * len(COLUMNS)


def test_our_cells_are_in_its_style_with_links_and_tints(leads):
    sheet = openpyxl.load_workbook(fill(leads)[0])["Leads"]
    row = cells_of(sheet, 4)
    assert (sheet["F3"].value, sheet["F3"].fill.fgColor.rgb) == ("status", "FF203864")
    phone = row["found_phone"]
    assert (phone.value, phone.number_format, phone.font.name) == ("+441134960123", "@", "Georgia")
    assert (row["pages"].value, row["pages"].number_format) == (3, "General")
    assert (row["final_url"].hyperlink.target, row["final_url"].font.u) == (HOME, "single")
    assert row["facebook"].hyperlink.target == "https://www.facebook.com/birch"
    tinted = [name for name, cell in row.items() if cell.fill.fgColor.rgb == f"FF{UNSURE_COLOR}"]
    assert "city" in tinted
    assert "street" not in tinted
    assert row["Ort"].value is None


def test_blanks_are_filled_but_no_formula_or_full_cell_is_touched(leads):
    row = cells_of(openpyxl.load_workbook(fill(leads, fill_blanks=True)[0])["Leads"], 4)
    values = [row[name].value for name in ("Firm", "Phone", "Ort", "differs")]
    assert values == ["Birch", "0161 496 0999", "Leeds", "Phone"]
    assert row["Ort"].fill.fgColor.rgb == f"FF{UNSURE_COLOR}"
    book = openpyxl.load_workbook(leads)
    book["Leads"]["D4"] = '=""'
    book.save(leads)
    assert openpyxl.load_workbook(fill(leads, fill_blanks=True)[0])["Leads"]["D4"].value == '=""'


def test_an_excel_table_takes_in_the_new_columns(tmp_path):
    filled, _ = fill(make_leads(tmp_path / "leads.xlsx", as_table=True))
    sheet = openpyxl.load_workbook(filled)["Leads"]
    [table] = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref) == (f"A3:{LAST}6", f"A3:{LAST}5")
    assert table.column_names == [cell.value for cell in sheet[3]]


def test_a_filled_workbook_is_filled_again_in_place(leads):
    first, _ = fill(leads)
    book = openpyxl.load_workbook(first)
    book["Leads"].cell(3, book["Leads"].max_column + 1, "Called")
    book.save(first)
    second, _ = fill(first, [DEAD, BIRCH])
    old, new = (openpyxl.load_workbook(path)["Leads"] for path in (first, second))
    assert [cell.value for cell in new[3]] == [cell.value for cell in old[3]]
    gone, come = cells_of(new, 4)["final_url"], cells_of(new, 5)["final_url"]
    assert (gone.value, gone.hyperlink, come.hyperlink.target) == (None, None, HOME)
    assert parts_of(fill(second, [DEAD, BIRCH])[0]) == parts_of(second)


def test_another_writers_xml_with_prefixes_and_without_references(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["url", "note"])
    book.active.append(["birch.test", "x"])
    book.save(path := tmp_path / "list.xlsx")
    parts = parts_of(path)
    xml = re.sub(rb' r="\w+"', b"", parts["xl/worksheets/sheet1.xml"])
    xml = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")
    rewrite(path, parts | {"xl/worksheets/sheet1.xml": xml})
    filled, notes = fill(path, [BIRCH])
    row = cells_of(openpyxl.load_workbook(filled).active, 2, header_row=1)
    assert (notes, row["note"].value, row["city"].value) == ([], "x", "Leeds")


def test_what_is_not_carried_over_is_named(leads, tmp_path, monkeypatch):
    for module in (copying, rows):
        monkeypatch.setattr(module, "MOST_LINKS", 2)
    rewrite(leads, parts_of(leads) | {"xl/vbaProject.bin": b"macro"})
    filled, notes = fill(leads)
    assert notes == [
        "a sheet holds 2 links; the later URLs are plain text",
        "the workbook's macros could not be carried over",
    ]
    assert "xl/vbaProject.bin" not in parts_of(filled)
    assert parts_of(filled)[SHEET].count(b"<hyperlink ") == 2

    book = openpyxl.Workbook()
    book.active.append(["birch.test"])
    book.save(tmp_path / "bare.xlsx")
    filled, [note] = fill(tmp_path / "bare.xlsx", [BIRCH])
    assert "other sheets" in note
    assert openpyxl.load_workbook(filled).active["B2"].value == "found"


@settings(max_examples=25, deadline=None)
@given(st.lists(st.sampled_from([*'=\0\x0b\ud800<&">é', "</t>", "_x0041_", "]]>"]), max_size=8))
def test_text_from_pages_stays_text(tmp_path_factory, pieces):
    text = "=" + "".join(pieces)
    source = make_leads(tmp_path_factory.getbasetemp() / "hostile.xlsx")
    filled, _ = fill(source, [SiteOutcome("blocked", text, f"javascript:{text}"), DEAD])
    with CalamineWorkbook.from_path(filled) as book:
        sheet = book.get_sheet_by_name("Leads", load_merged_cells=False)
        assert sheet.to_python()[3][6] == legal_text(text)
    sheet = parts_of(filled)[SHEET]
    assert (sheet.count(b"<f>"), sheet.count(b"<hyperlink ")) == (1, 1)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_them_and_runs_nothing(leads, tmp_path):
    hostile = replace(BIRCH, reason="=1+1")
    books = [
        fill(leads, [hostile, DEAD], fill_blanks=True)[0],
        fill(make_leads(tmp_path / "table.xlsx", as_table=True), [hostile, DEAD])[0],
    ]
    write_people(people := tmp_path / "people.xlsx", read_site_list(leads), [BIRCH, DEAD])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"]
    subprocess.run([*command, *books, people], cwd=tmp_path, check=True, timeout=180)
    for path in books:
        book = openpyxl.load_workbook(tmp_path / "saved" / path.name, data_only=True)
        row = cells_of(book["Leads"], 4)
        assert (book["Notes"]["A1"].value, row["reason"].value) == (60, "=1+1")
        assert (row["found_phone"].value, row["final_url"].hyperlink.target) == (
            "+441134960123",
            HOME,
        )
    saved = openpyxl.load_workbook(tmp_path / "saved/people.xlsx", data_only=True).active
    assert cells_of(saved, 3, header_row=1)["job_title"].value == "=1+1"
