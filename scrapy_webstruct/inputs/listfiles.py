"""Read the text of a list that a person saved, whatever program and encoding they used."""

import codecs
import re
from pathlib import Path

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.values.characters import visible

MAX_LIST_BYTES = 100_000_000

# UTF-32's mark begins with UTF-16's, so it comes first.
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
# It comes along when a list is copied from a chat or a wiki.
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)


def read_list_bytes(path: Path) -> bytes:
    too_large = InputError(f"{path}: over the limit of {MAX_LIST_BYTES // 10**6} MB for a list")
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise too_large
        with path.open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)  # A pipe has no size to check beforehand.
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_LIST_BYTES:
        raise too_large
    return data


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOK_SIGNATURES)


def decode_list(data: bytes, path: Path) -> str:
    """The text with ``\\n`` for each line end. What is not Unicode is taken as windows-1252."""
    if encoding := _wide_encoding(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            raise InputError(f"{path}: damaged {encoding.upper()} text") from None
    else:
        try:
            text = data.decode()
        except UnicodeDecodeError:
            # Line by line, since a list may have been added to with another program.
            text = "".join(map(_decode_line, data.splitlines(keepends=True)))
    text = text.rstrip("\x00\x1a").replace("\ufeff", "")
    sample = text[:10_000]
    if len(_CONTROL.findall(sample)) > 1 + len(sample) // 100:
        raise InputError(f"{path}: not a text file (it holds NUL or other control characters)")
    text = re.sub(r"\r\r\n|\r\n?", "\n", text.replace("\x00", ""))
    return _CODE_FENCE.sub("", text)


def trim(text: str) -> str:
    """Without outer white space and the unseen characters that come with pasting."""
    return visible(text).strip()


def _wide_encoding(data: bytes) -> str | None:
    for bom, encoding in _BOMS.items():
        if data.startswith(bom):
            return encoding
    sample = data[:1000]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) // 4 and min(even, odd) <= len(sample) // 50:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.removeprefix(codecs.BOM_UTF8).decode("windows-1252", errors="replace")
