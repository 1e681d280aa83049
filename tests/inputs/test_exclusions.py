import datetime as dt

import openpyxl
import pytest

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.exclusions import read_exclusions
from scrapy_webstruct.site.privacy import Exclusions


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "exclude.txt"
        path.write_bytes(text.encode(encoding))
        return read_exclusions(path)

    return read


EXCLUDED = """Domain;Why
# asked by letter
 WWW.Elm.test ;"opted out, twice"
https://müller.test/
*.oak.test, @ash.test
sites.host.test/view/Yew/  # only this one
Ada Quill <Ada@BirchLane.test>
127.0.0.1:8080
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_urls(read, encoding):
    exclusions = read(EXCLUDED.replace("\n", "\r\n"), encoding)
    blocked = [
        "http://elm.test",
        "https://shop.ELM.test.:8443/a",
        "https://user@elm.test/",
        "https://xn--mller-kva.test/impressum",
        "oak.test",
        "https://ash.test/",
        "https://sites.host.test/view/yew",
        "https://sites.host.test/view/%79ew/contact?a=1",
        "http://127.0.0.1:8080/",
    ]
    free = [
        "https://helm.test/",
        "https://elm.test.firm.test/elm.test",
        "https://sites.host.test/view/yewtree",
        "https://birchlane.test/",
        "http://127.0.0.1:8081/",
        "http://[broken",
    ]
    assert list(filter(exclusions.blocks_url, blocked + free)) == blocked


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("elm.test\noak test\n", "line 2: 'oak test' is no domain"),
        ("nothing here\n", "line 1"),
        ("elm.test\n441134960123\n", "line 2: '441134960123' is no domain"),
        ('elm.test,"asked,\ntwice"\noak test\n', "line 3: 'oak test'"),
        ("PK\x03\x04", "not a readable workbook"),
    ],
)
def test_an_entry_that_would_exclude_nothing_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("text", ["", "# nobody yet\n", "Opt-outs\nE-mail,Why\n"])
def test_an_empty_list_excludes_nothing(read, text):
    assert read(text) == Exclusions()


def test_notes_beside_an_entry_exclude_nothing(read):
    text = '```\nelm.test,"asked\nin 2024",14.03.2024,14/03/2024\x00\n10.0.0.7\n```\n'
    assert read(text) == Exclusions({"elm.test": {""}, "10.0.0.7": {""}})


def test_every_sheet_of_a_workbook_with_its_links(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "Website", "Since"], ["Elm", "elm.test", dt.date(2024, 3, 14)], ["Oak"]):
        book.active.append(row)
    book.active["A3"].hyperlink = "https://oak.test/"
    book.create_sheet("Read me").append(["Exported in March"])
    people = book.create_sheet("People")
    people.append(["Who"])
    people.append(["ada@birchlane.test"])
    book.save(path := tmp_path / "exclude.xlsx")
    domains = {"elm.test": {""}, "oak.test": {""}}
    assert read_exclusions(path) == Exclusions(domains, {"ada@birchlane.test"})
    people.append(["Tom Lane"])
    book.save(path)
    with pytest.raises(InputError, match="sheet 'People', row 3: 'Tom Lane'"):
        read_exclusions(path)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_entries_on_a_hidden_sheet_count(tmp_path, state):
    book = openpyxl.Workbook()
    book.active.append(["elm.test"])
    earlier = book.create_sheet("Last year")
    earlier.append(["oak.test"])
    earlier.sheet_state = state
    book.save(path := tmp_path / "exclude.xlsx")
    assert read_exclusions(path) == Exclusions({"elm.test": {""}, "oak.test": {""}})
