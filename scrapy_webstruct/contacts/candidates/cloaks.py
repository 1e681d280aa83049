"""Mailboxes that a page hides from robots in attributes, scripts and reversed text."""

import re
from collections.abc import Iterator
from itertools import islice

from scrapy_webstruct.contacts.candidates.script_strings import UNKNOWN, strings_of
from scrapy_webstruct.contacts.mentions import Mention, element_mention
from scrapy_webstruct.languages import role_mailboxes
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.parsing.references import unescape
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.ciphers import from_base64, from_cryptx, from_rot13, from_shifted_link
from scrapy_webstruct.values.emails import (
    clean_email,
    decode_cloudflare,
    emails_in_mailto,
    find_emails,
    is_of_host,
)

HIDDEN = re.compile(
    r"display\s*:\s*none|(?<![\w-])hidden(?![\w-])|displaynone|eeb-nodis", re.IGNORECASE
)
# Each starts with a literal, which makes the search of all attributes quick.
_CLOAKED_ELEMENTS = (
    re.compile(r"data-(?:cfemail|mailto-token|enc-email|domain|e?mail)\b"),
    re.compile(r"mail(?:(?<=/email)-protection#|(?<=is-email)|to:?['\"] ?\+)"),
    re.compile(r"Crypt(?:Mailto|X)"),
    re.compile(r"znvygb:"),
)
_RIGHT_TO_LEFT = re.compile("rtl")
_REVERSING = re.compile(r"-(?:(?<=bidi-)override|(?<=eeb-)rtl)")
_DECRYPTING = re.compile(r"Crypt(Mailto|X)\((?:['\"]|%27)(.{6,400}?)(?:['\"]|%27)\s?[,)]")
_USER_ATTRIBUTES = ("data-user", "data-username", "data-name", "data-local", "data-account")
_AT_SIGN = re.compile(r"@|&#0*64|&#x0*40|%40|\\x40|\\u0040|atob\(|fromCharCode\(")
_WRITING = re.compile(
    r"document\.write|\.inner(?:HTML|Text)|\.textContent|\.(?:html|text)\(|mailto"
)
_TARGET = re.compile(r"""(?:getElementById\(['"]|\(['"]#)([\w-]{1,80})['"]""")
_ID = re.compile(r"""id=(?<=\sid=)["']?([\w-]{1,80})""")
_REVERSED_MAILBOX = re.compile(r"@[\w.+-]{1,64}(?<!\.)")
_DOMAIN = re.compile(r"[\w-]++(?:\.[\w-]++)++")
_LONGEST_SCRIPT = 5000
_LONGEST_CODE = 600
_MOST_SCRIPTS = 1000


def cloaked_links(page: Page) -> Iterator[Mention]:
    """The mailboxes in attributes and scripts; each stands where its element does."""
    elements = {e for pattern in _CLOAKED_ELEMENTS for e in page.tree.with_source(pattern)}
    for element in sorted(elements):
        for address in _in_attributes(page, page.tree.attributes(element)):
            yield element_mention(page, "EMAIL", address, element, "link")
    yield from _in_scripts(page)


def reversed_emails(page: Page) -> Iterator[Span]:
    """Addresses written backwards for a style to turn round, in order; a span's type is one."""
    end = 0
    for span in sorted([*_reversed_by_tag(page), *_reversed_by_sheet(page)], key=lambda s: s.start):
        if span.start >= end:
            end = span.end
            yield span


def is_cloaked(page: Page, mention: Mention) -> bool:
    """Whether a mention is of a mailbox that its source does not spell out."""
    if mention.type != "EMAIL":
        return False
    start, end = mention.source or page.source_range(mention.start, mention.end)
    is_plain = mention.value in page.html[start : min(end, start + _LONGEST_SCRIPT)].lower()
    return not is_plain and all(is_cloaked(page, link) for link in mention.links)


def _reversed_by_tag(page: Page) -> Iterator[Span]:
    tree = page.tree
    for element in tree.with_source(_RIGHT_TO_LEFT) if "@" in page.text else ():
        if tree.tags[element] != "bdo" and not _REVERSING.search(tree.sources[element]):
            continue
        start, end = page.range_of(element)
        if end - start < _LONGEST_CODE and page.text.find("@", start, end) >= 0:
            text = _shown_text(page, element)
            for email in find_emails(text[::-1], page.host)[:1]:
                yield Span(email.address, start, end)


def _reversed_by_sheet(page: Page) -> Iterator[Span]:
    """Where the style is not at hand, only the address itself can tell."""
    forwards = {email.end for email in page.emails}
    at = -1
    while (at := page.text.find("@", at + 1)) >= 0:
        mailbox = _REVERSED_MAILBOX.match(page.text, at)
        if mailbox and mailbox.end() not in forwards:
            domain = _DOMAIN.match(page.text[max(at - 100, 0) : at][::-1])
            address = domain and clean_email(mailbox[0][::-1] + domain[0], page.host)
            is_role = mailbox[0][:0:-1] in role_mailboxes()
            if domain and address and (is_role or is_of_host(address, page.host)):
                yield Span(address, at - domain.end(), mailbox.end())


def _shown_text(page: Page, element: Element) -> str:
    tree = page.tree
    return "".join(
        page.text[page.run_starts[run] : page.run_ends[run]]
        for run in range(tree.first_runs[element], tree.end_runs[element])[:100]
        if not HIDDEN.search(tree.sources[page.runs.elements[run]], 0, _LONGEST_CODE)
    )


def _in_attributes(page: Page, attributes: dict[str, str]) -> list[str]:
    short = {name: code.strip() for name, code in attributes.items() if len(code) < _LONGEST_CODE}
    for text in _readings(short, page.host):
        link = text if text.startswith("mailto:") else f"mailto:{text}"
        if UNKNOWN not in text and (addresses := emails_in_mailto(link, page.host)):
            return addresses
    return []


def _readings(attributes: dict[str, str], host: str | None) -> Iterator[str]:
    href = attributes.get("href", "")
    code: str | None
    if code := attributes.get("data-cfemail") or href.partition("/email-protection#")[2]:
        yield decode_cloudflare(code) or ""
    if "is-email" in attributes:  # Joomla
        yield "@".join(from_base64(attributes.get(part, "")) for part in ("first", "last"))
    if code := attributes.get("data-mailto-token"):  # TYPO3
        yield from_shifted_link(code)
    if code := attributes.get("data-enc-email"):  # WordPress's Email Encoder
        yield from_rot13(code.replace("[at]", "@"))
    if href.startswith("znvygb:"):
        yield from_rot13(href)
    user = next(filter(None, map(attributes.get, _USER_ATTRIBUTES)), "")
    if user and " " not in user and (domain := attributes.get("data-domain")):
        yield ".".join(filter(None, [f"{user}@{domain}", attributes.get("data-tld")]))
    if code := attributes.get("data-email") or attributes.get("data-mail"):
        yield from_base64(code) if "@" not in code else ""
        # These may be valid both ways, and a plain one may be any visitor's.
        yield from (text for text in (from_rot13(code), code[::-1]) if is_of_host(text, host))
    for script in (href.partition("javascript:")[2], attributes.get("onclick", "")):
        if call := _DECRYPTING.search(script):
            yield (from_cryptx if call[1] == "X" else from_shifted_link)(call[2])
        elif script:
            yield from (text for text in strings_of(script) if text.startswith("mailto:"))


def _in_scripts(page: Page) -> Iterator[Mention]:
    by_id: dict[str, Element] | None = None
    for element, start, end in islice(_writing_scripts(page), _MOST_SCRIPTS):
        script = page.html[start:end]
        addresses = _put_together(script, page.host)
        # A script at the foot of the page may fill in an element far above it.
        if len(addresses) == 1 and len(targets := set(_TARGET.findall(script))) == 1:
            by_id = _elements_by_id(page) if by_id is None else by_id
            element = by_id.get(targets.pop(), element)
        for address in addresses:
            mention = element_mention(page, "EMAIL", address, element, "link")
            mention.source = start, end
            yield mention


def _writing_scripts(page: Page) -> Iterator[tuple[Element, int, int]]:
    for element in page.tree.with_tag("script"):
        start, end = page.raw_range(element)
        if (
            0 < end - start < _LONGEST_SCRIPT
            and "json" not in page.tree.sources[element]
            and _AT_SIGN.search(page.html, start, end)
            and _WRITING.search(page.html, start, end)
        ):
            yield element, start, end


def _put_together(script: str, host: str | None) -> list[str]:
    """An address that a script spells out is no cloak, but a setting, an example or a credit."""
    plain, addresses = script.lower(), []
    for text in dict.fromkeys(map(unescape, strings_of(script))):
        for start, end, address in find_emails(text, host):
            is_whole = UNKNOWN not in (text[:start].rstrip(".+-")[-1:], text[end:].lstrip(".")[:1])
            if is_whole and address not in plain:
                addresses.append(address)
    return list(dict.fromkeys(addresses))


def _elements_by_id(page: Page) -> dict[str, Element]:
    named = ((_ID.search(page.tree.sources[e]), e) for e in page.tree.with_source(_ID))
    return {found[1]: element for found, element in named if found}
