import pytest

from scrapy_webstruct.page.decoding import decode_html

TEXT = "<p>Große Mühle – 5 €</p>"


@pytest.mark.parametrize(
    ("head", "codec", "header"),
    [
        ("<meta charset=windows-1252>", "utf-8-sig", "iso-8859-1"),
        ("", "utf-16", "utf-8"),
        ("", "cp1252", None),
        ("", "cp1252", "iso-8859-1"),
        ("<meta charset='latin1'>", "cp1252", None),
        ("<meta charset=iso-8859-1>", "utf-8", "utf-8"),
        ("", "utf-8", None),
        ("", "utf-16-be", "utf-16-be"),
        ("<meta charset=utf-16>", "utf-8", None),
        ("<meta charset=koi8-r>", "cp1250", "windows-1250"),
        ("<!-- <meta charset=koi8-r> -->", "cp1252", None),
        ("<meta charset=rot13>", "cp1252", "no such\0"),
    ],
)
def test_same_text_however_it_is_saved(head, codec, header):
    assert decode_html((head + TEXT).encode(codec), header) == head + TEXT


def test_the_page_declares_its_encoding():
    html = '<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-2">Łódź'
    assert decode_html(html.encode("iso-8859-2")) == html


def test_a_stray_byte_does_not_spoil_utf8():
    assert decode_html((TEXT * 3).encode() + b"\xff", "utf-8") == TEXT * 3 + "\ufffd"


def test_every_byte_has_a_character_in_windows_1252():
    assert decode_html(b"\x81\x80", "cp1252") == "\x81€"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("Zakład stolarski, ul. Świętokrzyska 5, Łódź. Proszę dzwonić również w święta.", "cp1250"),
        ("Столярная мастерская, улица Садовая, дом 5. Звоните нам каждый день.", "cp1251"),
    ],
)
def test_an_undeclared_encoding_is_guessed(text, codec):
    assert decode_html(f"<p>{text}".encode(codec)) == f"<p>{text}"


def test_a_bytearray_is_read_too():
    assert decode_html(bytearray(TEXT.encode())) == TEXT
