"""Web addresses as people type them and as pages link them, made into URLs safe to fetch."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit, urlunsplit

import idna
from w3lib.url import safe_url_string

MAX_URL_LENGTH = 2000

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
# Also as mistyped or pasted twice: "http//", "http:/", "http://https://".
_WEB_SCHEME = re.compile(r"(?:(https?)\s*(?:[:;]\s*[/\\]+|//)\s*)+", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"[a-z][a-z0-9+-]*:(?!\d)", re.IGNORECASE)
_SECOND_PART = re.compile(r"[\r\n|]|[,;]\s|[\s,;](?=https?://|www\.)|\s[(\[]", re.IGNORECASE)


class BadAddress(ValueError):
    """The message is the ``reason`` of an ``invalid_url`` row."""


@lru_cache(maxsize=256)  # a page's links are read for several ends
def web_url(link: str, base: str = "") -> str | None:
    """The absolute http or https URL of a link, or None.

    The host is written anew from its parsed form, so all later readers agree on what it is.
    """
    if len(link) > MAX_URL_LENGTH:
        return None
    try:
        parts = urlsplit(urljoin(base, link.strip().replace("\\", "/")))
        host, port = _ascii_host(parts.hostname or ""), parts.port
        if parts.scheme not in _DEFAULT_PORTS or not host or port == 0:
            return None
        netloc = host if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{host}:{port}"
        rest = (parts.path or "/", parts.query, parts.fragment)
        return safe_url_string(urlunsplit((parts.scheme, netloc, *rest)))
    except ValueError:
        return None


def _ascii_host(host: str) -> str | None:
    if ":" in host:
        return f"[{ipaddress.IPv6Address(host)}]"
    if not host.isascii():
        host = idna.encode(host, uts46=True).decode()
    host = host.removesuffix(".")
    return host if len(host) < 254 and _HOST_NAME.fullmatch(host) else None


def read_address(typed: str) -> str:
    """A cell's address as a URL; it starts with ``//`` where no scheme was given."""
    text = _INVISIBLE.sub("", typed[: MAX_URL_LENGTH + 1]).strip().lstrip("\"'<([“„‘«")
    if not text:
        raise BadAddress("no address")
    if len(text) > MAX_URL_LENGTH:
        raise BadAddress(f"longer than {MAX_URL_LENGTH} characters")
    scheme = None
    if match := _WEB_SCHEME.match(text):
        scheme, text = match[1].lower(), text[match.end() :]
    elif _OTHER_SCHEME.match(text):
        raise BadAddress("not an http or https address")
    text = _SECOND_PART.split(text.removeprefix("//"), maxsplit=1)[0].rstrip("\"'>”“’».,; ")
    if text.endswith(")") and "(" not in text:
        text = text[:-1]
    host, *rest = re.split(r"([/\\?#])", text, maxsplit=1)
    host, *remarks = re.split(r"[\s,;]+", re.sub(r"\s?\.\s?", ".", " ".join(host.split())))
    if "@" in host and not scheme:
        raise BadAddress("an e-mail address, not a web address")
    scheme = scheme or ("http" if host.endswith(":80") else None)
    url = web_url(f"{scheme or 'https'}://{host}{'' if remarks else ''.join(rest)}")
    if url is None or not _is_plausible(url, host, is_bare=not scheme or bool(remarks)):
        raise BadAddress("not a web address")
    url = url.partition("#")[0]
    return url if scheme else url.removeprefix("https:")


def _is_plausible(url: str, typed_host: str, is_bare: bool) -> bool:
    parts = urlsplit(url)
    host = parts.hostname or ""
    if is_ip_address(host):
        # Any number can be read as an IP address, such as a phone number in the wrong column.
        return ":" in host or typed_host.rpartition("@")[2].partition(":")[0] == host
    ending = host.rpartition(".")[2]
    if "." not in host:
        return ending[0].isalpha() and (not is_bare or host == "localhost" or bool(parts.port))
    return len(ending) > 1 and (ending.isalpha() or ending.startswith("xn--"))


def is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def variants(address: str) -> list[str]:
    """The URLs to try for an address of ``read_address``, in order."""
    parts = urlsplit(address)
    host = parts.hostname or ""
    schemes = ["http", "https"] if parts.scheme == "http" else ["https", "http"]
    if parts.scheme and parts.port:
        del schemes[1]
    netlocs = [parts.netloc]
    if host.startswith("www.") and host.count(".") > 1:
        netlocs.append(parts.netloc.removeprefix("www."))
    elif "." in host and not is_ip_address(host):
        netlocs.append(f"www.{parts.netloc}")
    return [
        urlunsplit((scheme, netloc, parts.path, parts.query, ""))
        for netloc in netlocs
        for scheme in schemes
    ]


def host_of(url: str) -> str:
    """The host without ``www.``, with its port."""
    return urlsplit(url).netloc.removeprefix("www.")
