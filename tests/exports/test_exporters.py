import csv
import datetime as dt
import io
import json
from dataclasses import replace

import openpyxl
import pytest
import vobject
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, XmlItemExporter
from scrapy.utils.misc import build_from_crawler, load_object

from scrapy_webstruct.contacts.items import Contact, EntityGroup
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports import sheets
from scrapy_webstruct.exports.exporters import FEED_EXPORTERS, CsvExporter
from tests.exports.outcomes import CLERK, OWNER
from tests.stored.expected import FORMAT_1

CONTACT = Contact(
    organization="Müller; Söhne, KG",
    phones=["+493023125000"],
    emails=["info@mueller.test", "post@mueller.test"],
    street="Lindenweg 4",
    city="Dresden",
    postcode="01067",
    country="DE",
    social={"facebook": ["https://www.facebook.com/mueller"]},
    ids={"vat": ["DE999999995"]},
    url="https://mueller.test/",
    confidence=0.9,
    evidence=[{"field": "city", "value": "Dresden", "xpath": None, "start": 0}],
)
GROUP = EntityGroup({"PRODUCT": ["Oak table", "Stool"], "1st price": ["€5"]})
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "{=1+1}", "<r><t>x</t></r>"]


def export(format, items, file=None, **options):
    file = file or io.BytesIO()
    exporter = load_object(FEED_EXPORTERS.get(format, format))(file, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue() if isinstance(file, io.BytesIO) else None


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def xlsx_rows(data, sheet=0):
    header, *rows = openpyxl.load_workbook(io.BytesIO(data)).worksheets[sheet].values
    return [{k: v for k, v in zip(header, row, strict=True) if v is not None} for row in rows]


def test_a_contact_in_csv_and_xlsx():
    shown = {
        "organization": "Müller; Söhne, KG",
        "phones": "+493023125000",
        "emails": "info@mueller.test; post@mueller.test",
        "street": "Lindenweg 4",
        "city": "Dresden",
        "postcode": "01067",
        "country": "DE",
        "social": "https://www.facebook.com/mueller",
        "ids": "vat: DE999999995",
        "url": "https://mueller.test/",
    }
    data = export("csv", [CONTACT], encoding="utf-8")
    assert data.startswith(b"\xef\xbb\xbforganization,")
    assert {k: v for k, v in csv_rows(data)[0].items() if v} == shown | {"confidence": "0.9"}
    assert xlsx_rows(export("xlsx", [CONTACT])) == [shown | {"confidence": 0.9}]


@pytest.mark.parametrize(("format", "read"), [("csv", csv_rows), ("xlsx", xlsx_rows)])
def test_chosen_fields_groups_and_contacts_within_items(format, read):
    fields = {"city": "Town", "evidence": "Proof"}
    [row] = read(export(format, [CONTACT], fields_to_export=fields))
    assert row["Town"] == json.loads(row["Proof"])[0]["value"] == "Dresden"
    [row] = read(export(format, [GROUP]))
    assert row["entities"] == "PRODUCT: Oak table; PRODUCT: Stool; 1st price: €5"
    assert read(export(format, [GROUP], fields_to_export=["PRODUCT"])) == [
        {"PRODUCT": "Oak table; Stool"}
    ]
    [row] = read(export(format, [{"contacts": [Contact(city="Łódź")]}]))
    assert json.loads(row["contacts"]) == [{"city": "Łódź", "confidence": 0.0}]


@pytest.mark.parametrize(("format", "plain"), [("csv", CsvItemExporter), ("xml", XmlItemExporter)])
def test_other_items_are_written_as_scrapy_writes_them(format, plain):
    items = [{"é": ["a", "b"], "n": -5, "t": "-1.5", "none": None, "d": {"k": 1}, "b": b"x"}]
    assert export(format, items) == export(plain, items)


@pytest.mark.parametrize("text", FORMULAS[:6])
def test_csv_guards_formulas_in_our_items_only(text):
    assert csv_rows(export("csv", [Contact(city=text)]))[0]["city"] == f"'{text}"
    assert csv_rows(export("csv", [{text: [text]}])) == [{text: text}]


def test_csv_guards_a_call_that_a_semicolon_would_set_free():
    [row] = csv_rows(export("csv", [Contact(city="x;=SUM(A1)", hours="Mo 9-12;-closed")]))
    assert (row["city"], row["hours"]) == ("x;'=SUM(A1)", "Mo 9-12;-closed")
    assert b";'=SUM" in export("csv", [{"contacts": [Contact(city="x;=SUM(A1)")]}])


def test_a_projects_own_csv_is_as_scrapy_writes_it():
    items = [{"=low": "-5 °C", "tags": ["@home", "x;=SUM(A1)"], "raw": b"+1 day", "none": None}]
    assert export("csv", items) == export("scrapy.exporters.CsvItemExporter", items)


def test_xlsx_holds_text_as_text():
    texts = [*FORMULAS, "007", "https://a.test/", "1e5", "_x0041_"]
    book = openpyxl.load_workbook(io.BytesIO(export("xlsx", [{"=A": text} for text in texts])))
    cells = [cell for (cell,) in book.active.rows]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells][:-1] == ["=A", *texts[:-1]]


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig"])
def test_adding_to_a_csv_file_repeats_neither_bom_nor_header(tmp_path, encoding):
    path = tmp_path / "contacts.csv"
    for city in ("Köln", "Łódź"):
        with path.open("ab") as file:
            export("csv", [Contact(city=city)], file, encoding=encoding)
    assert [row["city"] for row in csv_rows(path.read_bytes())] == ["Köln", "Łódź"]
    assert path.read_bytes().count(b"\xef\xbb\xbf") == 1


def test_adding_to_a_workbook_keeps_its_rows_and_spares_a_strangers(tmp_path):
    path = tmp_path / "items.xlsx"
    items = [{"a": "007", "n": 1}, {"day": dt.datetime(2026, 3, 1, 9), "a": "x"}]
    for item in items:
        with path.open("ab") as file:
            export("xlsx", [item], file)
    assert xlsx_rows(path.read_bytes()) == items
    openpyxl.Workbook().save(path)
    before = path.read_bytes()
    with path.open("ab") as file, pytest.raises(InputError, match="overwrite"):
        export("xlsx", items, file)
    assert path.read_bytes() == before


def test_a_full_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(sheets, "_XLSX_ROWS", 3)
    data = export("xlsx", [{"n": number} for number in range(5)])
    assert [[row["n"] for row in xlsx_rows(data, n)] for n in range(3)] == [[0, 1], [2, 3], [4]]


def test_xlsx_takes_values_that_excel_has_no_cell_for():
    item = {"big": 10**17 + 1, "nan": float("nan"), "old": dt.date(1850, 1, 2), "s": "x" * 40_000}
    assert xlsx_rows(export("xlsx", [item])) == [
        {"big": "100000000000000001", "nan": "nan", "old": "1850-01-02", "s": "x" * 32_767}
    ]


def test_xml():
    data = export("xml", [CONTACT, GROUP, {"contacts": [CONTACT]}])
    contact, group, holder = etree.fromstring(data)
    assert contact.xpath("emails/value/text()") == CONTACT.emails
    assert contact.findtext("ids/vat/value") == "DE999999995"
    assert contact.findtext("evidence/value/start") == "0"
    assert [child.tag for child in group.find("entities")] == ["PRODUCT", "_1st_price"]
    assert holder.findtext("contacts/value/city") == "Dresden"
    assert b"None" not in data
    assert b"<person" not in data


def test_vcard():
    person = replace(CONTACT, person="Ada Marie Quill", job_title="Chefin " + "ö" * 90, hours="9-5")
    data = export("vcf", [CONTACT, {"other": 1}, GROUP, person])
    firm, ada = vobject.readComponents(data.decode())
    assert (firm.fn.value, firm.org.value) == (CONTACT.organization, [CONTACT.organization])
    assert [email.value for email in firm.email_list] == CONTACT.emails
    assert (firm.tel.value, firm.adr.value.code) == ("+493023125000", "01067")
    assert (ada.n.value.family, ada.title.value) == ("Quill", person.job_title)
    assert ada.note.value == "Opening hours: 9-5\nvat: DE999999995"
    assert max(map(len, data.split(b"\r\n"))) <= 75


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*'\0\x0b\ud800\uffff\r\n<&";,\\=é', "END:VCARD", "]]>"])))
def test_no_text_breaks_out_of_its_field(pieces):
    text = "".join(pieces)
    contact = Contact(organization=text, phones=[text], ids={text: [text]}, url=text, city="Ulm")
    assert etree.fromstring(export("xml", [contact])).xpath("item/city/text()") == ["Ulm"]
    [row] = csv_rows(export("csv", [contact]))
    assert row["city"] == "Ulm"
    assert not any(cell.lstrip().startswith("=") for cell in row.values())
    assert xlsx_rows(export("xlsx", [contact]))[0]["city"] == "Ulm"
    [card] = vobject.readComponents(export("vcf", [contact]).decode())
    assert card.adr.value.city == "Ulm"


def test_a_vcard_has_the_parts_of_the_name_and_the_extension():
    doctor = Contact(person="Dr. Kovács János", site="kovacs.hu")
    anna, jane, janos = vobject.readComponents(export("vcf", [OWNER, CLERK, doctor]).decode())
    assert (anna.n.value.family, anna.tel.value) == ("van der Berg", "+441134960123 ext. 12")
    assert (jane.n.value.family, jane.n.value.suffix) == ("Smith", "PhD")
    assert (janos.n.value.given, janos.n.value.prefix) == ("János", "Dr.")


@pytest.mark.parametrize("items", [[CONTACT, GROUP], [GROUP, CONTACT]])
def test_the_feed_of_a_model_with_own_types_has_no_blank_rows(tmp_path, items):
    own_model = FORMAT_1 / "taught-job/review/model.crf"
    path = tmp_path / "feed.csv"
    for model in (own_model, None):
        with path.open("ab") as file:
            crawler = Crawler(Spider, {"WEBSTRUCT_MODEL": model})
            exporter = build_from_crawler(CsvExporter, crawler, file)
            for item in items:
                exporter.export_item(item)
            exporter.finish_exporting()
    rows = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))
    shown = sorted(row["city"] or row["entities"][:18] for row in rows)
    assert shown == ["Dresden"] * 2 + ["PRODUCT: Oak table"] * 2
