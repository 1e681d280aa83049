"""Turn a page's bytes into text as a browser does."""

import codecs
import re
from contextlib import suppress

from w3lib.encoding import resolve_encoding

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DECLARATION = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*+=[\s\"']*+([\w:.-]+)",
    re.IGNORECASE | re.DOTALL,
)
_DECLARATION_WINDOW = 65536
# Python knows codecs that no browser does, and some of them are not even text encodings.
_WEB_CODECS = re.compile(
    r"utf-8|utf-16.*|cp\d+|iso8859-\d+|koi8-.|mac-.*|big5.*|gb.*|euc_.*|shift_jis.*|iso2022_jp|tis.*"
)
# Python's cp1252 refuses five bytes that browsers pass through.
_WINDOWS_1252 = "".join(bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(256))


def decode_html(data: bytes | str, encoding: str | None = None) -> str:
    """Decode by BOM, clear UTF-8, the header's ``encoding``, the page's own, or windows-1252."""
    if isinstance(data, str):
        return data
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return data[len(bom) :].decode(codec, "replace")
    from_header = _codec(encoding)
    if from_header and from_header.startswith("utf-16"):
        return data.decode("utf-16-le" if from_header == "utf-16" else from_header, "replace")
    if wide := _utf16_without_bom(data):
        return data.decode(wide, "replace")
    with suppress(UnicodeDecodeError):
        if not data.isascii():
            return data.decode()
    as_utf8 = data.decode("utf-8", "replace")
    if _is_clearly_utf8(as_utf8):
        return as_utf8
    codec = from_header or _declared_codec(data) or "cp1252"
    # A page that says UTF-8 without one valid sequence was saved again by an older editor.
    if codec == "cp1252" or (codec == "utf-8" and as_utf8.replace("\ufffd", "").isascii()):
        return codecs.charmap_decode(data, "strict", _WINDOWS_1252)[0]
    return data.decode(codec, "replace")


def _codec(label: str | None) -> str | None:
    try:
        codec = resolve_encoding(label) if label else None
    except ValueError:
        return None
    return codec if codec and _WEB_CODECS.fullmatch(codec) else None


def _declared_codec(data: bytes) -> str | None:
    for match in _DECLARATION.finditer(data, 0, _DECLARATION_WINDOW):
        if match[1] and (codec := _codec(match[1].decode("ascii"))):
            # A declaration that could be read as ASCII is not in UTF-16.
            return "utf-8" if codec.startswith("utf-16") else codec
    return None


def _utf16_without_bom(data: bytes) -> str | None:
    if re.match(rb"(?:\s\0)*+<\0[!?a-zA-Z]\0", data):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(?:\0\s)*+\0<\0[!?a-zA-Z]", data) else None


def _is_clearly_utf8(text: str) -> bool:
    """A stray byte among many valid sequences does not make a page a legacy one."""
    if text.isascii():
        return False
    broken = text.count("\ufffd")
    return not broken or len(text) - len(text.encode("ascii", "ignore")) > 5 * broken
