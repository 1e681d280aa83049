import codecs

import pytest

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.exclusions import read_exclusions
from scrapy_webstruct.inputs.sitelist import read_site_list

POLISH = [
    ["Nazwa", "Miasto", "Strona"],
    ["Piekarnia Żuraw", "Łódź", "zuraw.test"],
    ["Zakład Ślusarski Wąs", "Gdańsk", "was.test"],
]
RUSSIAN = [
    ["Название", "Город", "Сайт"],
    ["Пекарня Журавль", "Самара", "zhuravl.test"],
    ["Столярная мастерская", "Пермь", "stol.test"],
]
WESTERN = [
    ["Name", "Ort", "Website"],
    ["Bäckerei Müller & Söhne", "Gießen", "müller.test"],
    ["Crêperie de l’Église", "Besançon", "eglise.test"],
]
LEGACY = {"cp1250": POLISH, "cp1251": RUSSIAN, "cp1252": WESTERN}
MIXED = [*POLISH, *RUSSIAN[1:], *WESTERN[1:]]


def text_of(rows):
    return "".join(";".join(row) + "\r\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "list.csv").write_bytes(data)
        site_list = read_site_list(tmp_path / "list.csv")
        return [site_list.header, *site_list.rows]

    return read


@pytest.mark.parametrize("encoding", LEGACY)
def test_windows_code_pages(read, encoding):
    assert read(text_of(LEGACY[encoding]).encode(encoding)) == LEGACY[encoding]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_unicode(read, mark, encoding):
    assert read(mark + text_of(MIXED).encode(encoding)) == MIXED


def test_the_first_accent_may_come_late(read):
    rows = [POLISH[0], *([f"Firma {n}", "Radom", f"f{n}.test"] for n in range(5000)), *POLISH[1:]]
    assert read(text_of(rows).encode("cp1250")) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1250"])
@pytest.mark.parametrize("tag", ["<meta charset=koi8-r>", "<META content='a,charset=big5'>" * 9])
def test_a_charset_in_a_cell_is_only_text(read, encoding, tag):
    rows = [POLISH[0], [tag, "Radom", "tag.test"], *POLISH[1:]]
    assert read(text_of(rows).encode(encoding)) == rows


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_unmarked_utf_16_and_utf_32_are_refused_with_advice(read, encoding):
    with pytest.raises(InputError, match="save the list as UTF-8"):
        read(text_of(POLISH).encode(encoding))


def test_exclusions_in_a_code_page(tmp_path):
    text = "Пекарня Журавль;журавль.рф\nСтолярная мастерская;stol.test\n"
    (tmp_path / "old.csv").write_bytes(text.encode("cp1251"))
    (tmp_path / "new.csv").write_bytes(text.encode())
    assert read_exclusions(tmp_path / "old.csv") == read_exclusions(tmp_path / "new.csv")
