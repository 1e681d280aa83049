"""Turn a page's bytes into text as a browser does."""

from w3lib.encoding import html_to_unicode


def decode_html(data: bytes | str, encoding: str | None = None) -> str:
    """``encoding`` is the charset of the HTTP header, if there was one."""
    if isinstance(data, str):
        return data
    return html_to_unicode(encoding and f"text/html; charset={encoding}", bytes(data))[1]
