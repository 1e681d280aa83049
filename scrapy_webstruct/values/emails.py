"""E-mail addresses in text and links, plain or disguised."""

import re
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from scrapy_webstruct.languages import role_mailboxes, words
from scrapy_webstruct.values.characters import INVISIBLE, visible
from scrapy_webstruct.values.phrases import any_of
from scrapy_webstruct.values.sites import is_public_suffix, registered_domain

_MAX_LENGTH = 254
_REACH = 100  # how far a mailbox can begin before its "@"
_LETTERS = f"a-zA-Z0-9À-ÖØ-öø-ž{INVISIBLE}"
_ADDRESS = re.compile(r"\w[\w%+'-]*(?:\.[\w%+'-]+)*@(?:[^\W_][\w-]*\.)+[^\W_][\w-]+")
_MACHINE_KEY = re.compile(r"[0-9a-f]{24,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MACHINE_DOMAIN = re.compile(
    r"[\d.]+x\.\w+$|v?\d+\.\d|(?:.*\.)?sentry[.-]|.*\.calendar\.google\.com$"
    r"|.*\.(?:zip|mov|map)$|(?:users\.)?noreply\.|[sc]\.whatsapp\.net$"
)
_GLUED_PHONE = re.compile(r"[\d ().+-]*\d{2}[ .)-]{1,2}\d{2,}(?=[A-Za-z]{3})")
_GLUED_WORD = re.compile(r"(?<=[a-z]{2})(?:\.?[A-Z]|\d|\.?www\.|-+[^.]*$)")
_RESERVED_SUFFIXES = ("test", "example")
# Real providers, though "name@" and "you@" before them are a form's hint.
_GENERIC_DOMAINS = ("email", "mail", "gmail")
# Makers of site builders and themes, whose own addresses stay behind in their customers' pages.
_BUILDERS = frozenset(
    {
        "wix", "wixpress", "squarespace", "weebly", "jimdo", "webflow", "shopify", "godaddy",
        "wordpress", "webnode", "site123", "strikingly", "mobirise", "nicepage", "duda", "tilda",
        "framer", "elementor", "elegantthemes", "envato", "themeforest", "colorlib", "templatemo",
        "bootstrapmade", "htmlcodex", "themewagon", "templatemonster", "w3layouts", "themerex",
        "qodeinteractive", "untree", "gettemplates",
    }
)  # fmt: skip


class FoundEmail(NamedTuple):
    start: int
    end: int
    address: str


class _Patterns(NamedTuple):
    at: re.Pattern[str]
    dot: re.Pattern[str]
    reversed_mailbox: re.Pattern[str]
    domain: re.Pattern[str]
    cue: re.Pattern[str]
    filler: re.Pattern[str]


def find_emails(text: str, own_host: str | None = None) -> list[FoundEmail]:
    """The addresses in a text, in order. ``own_host`` is the page's host."""
    patterns = _patterns()
    found: list[FoundEmail] = []
    for at in patterns.at.finditer(text):
        floor = max(found[-1].end if found else 0, at.start() - _REACH)
        if email := _email_around(text, at, floor, own_host):
            found.append(email)
    return found


def clean_email(text: str, own_host: str | None = None) -> str | None:
    """The first address in a short text or a ``mailto:`` link, plain and in lower case."""
    text = text.strip()
    if text[:7].lower() == "mailto:":
        return next(iter(emails_in_mailto(text, own_host)), None)
    # A value given as an address needs no other sign that "at" is meant as "@".
    found = find_emails(f"email: {text}", own_host)
    return found[0].address if found else None


def emails_in_mailto(href: str, own_host: str | None = None) -> list[str]:
    """The recipients of a ``mailto:`` link, without those in copy."""
    scheme, _, rest = href.strip().partition(":")
    if scheme.lower() != "mailto":
        return []
    recipients, _, query = rest.partition("?")
    lists = [recipients.lstrip("/"), *(p[3:] for p in query.split("&") if p[:3].lower() == "to=")]
    addresses = (
        found.address
        for recipient in re.split("[,;]", unquote(",".join(lists)))
        for found in find_emails(f"email: {recipient.strip()}", own_host)
    )
    return list(dict.fromkeys(addresses))


def decode_cloudflare(hex: str) -> str | None:
    """The address in a ``data-cfemail`` value or after ``/cdn-cgi/l/email-protection#``."""
    try:
        key, *data = bytes.fromhex(hex.strip())
        text = bytes(byte ^ key for byte in data).decode("utf-8")
    except ValueError:
        return None
    return clean_email(f"mailto:{text}")


def is_of_host(address: str, host: str | None) -> bool:
    """Whether an address is at a host's own domain, or one above or below it."""
    domain, host = address.partition("@")[2].lower(), _bare_host(host or "")
    return bool(domain and host) and (
        f".{domain}".endswith(f".{host}") or host.endswith(f".{domain}")
    )


def _email_around(
    text: str, at: re.Match[str], floor: int, own_host: str | None
) -> FoundEmail | None:
    patterns = _patterns()
    right = patterns.domain.match(text, at.end(), at.end() + _MAX_LENGTH)
    # Matching backwards from the "@" keeps the time linear.
    left = right and patterns.reversed_mailbox.match(text[floor : at.start()][::-1])
    if not left or not right:
        return None
    start, end = at.start() - left.end(), right.end()
    mailbox, domain = left[1][::-1], right[1]
    lead_in = text[max(0, start - 20) : start]
    if lead_in.endswith("//") or (":" in lead_in and re.search(r"//\S*:$", lead_in)):
        return None  # a URL's user name or password
    if lead_in.endswith("@") or text.startswith("@", end):
        return None  # @name@server is a handle; in "ann at ann.lee@..." the address comes later
    if re.match(r":[\w-]+/\w", text[end : end + 50]):
        return None  # git@host:owner/repository
    glued = _GLUED_PHONE.search(lead_in[-8:] + mailbox) if mailbox[0].isdigit() else None
    if glued and (cut := glued.end() - len(lead_in[-8:])) > 0:
        start, mailbox = start + cut, mailbox[cut:]

    plain_mailbox = visible(patterns.dot.sub(".", mailbox)).lower()
    is_loose = at[0][0] == " " and at[0][1].isalpha()
    is_spaced = at[0] in "@＠" and (left.start(1) > 0 or right.start(1) > at.end())
    for candidate in _domain_readings(domain):
        plain_domain = visible(patterns.dot.sub(".", candidate)).lower()
        address = _checked(plain_mailbox, plain_domain, own_host)
        if not address:
            continue
        if is_loose or is_spaced:
            is_meant = (
                patterns.cue.search(lead_in)
                # "At some point in" has the words for a dot, too.
                or (plain_domain != visible(candidate).lower() and not _has_prose_dot(candidate))
                or (is_loose and not _is_prose_at(at[0].strip()))
                or (is_spaced and plain_mailbox in role_mailboxes())
                or (is_spaced and right.start(1) > at.end() and candidate.islower())
            )
            if not is_meant or plain_mailbox in words("prose_words"):
                return None
        return FoundEmail(start, end - len(domain) + len(candidate), address)
    return None


def _has_prose_dot(domain: str) -> bool:
    return not words("prose_dot_words").isdisjoint(domain.split())


def _is_prose_at(word: str) -> bool:
    return word.lower() in words("prose_at_words") and not word.isupper()


def _domain_readings(domain: str) -> list[str]:
    """The domain as written and without text that may be glued to it, likeliest first."""
    cuts = [domain[: glued.start()] for glued in _GLUED_WORD.finditer(domain)][:-4:-1]
    cuts = [cut for cut in cuts if "." in cut]
    # "firm.com.Call us": a capital after the last dot starts a sentence, even if it is a suffix.
    head, _, last = domain.rpartition(".")
    is_sentence = last.istitle() and head.islower() and "." in head
    return [*cuts, domain] if is_sentence or "www." in domain[1:] else [domain, *cuts]


def _checked(mailbox: str, domain: str, own_host: str | None) -> str | None:
    address = f"{mailbox}@{domain}"
    unfilled = _patterns().filler.sub("", address)
    if unfilled != address and _ADDRESS.fullmatch(unfilled):
        address = unfilled
        mailbox, _, domain = address.partition("@")
    if len(mailbox) > 64 or len(address) > _MAX_LENGTH or not _ADDRESS.fullmatch(address):
        return None
    if _MACHINE_KEY.fullmatch(mailbox):
        return None
    host = _bare_host(own_host) if own_host else ""
    is_invented_person = mailbox in words("placeholder_people")
    is_hint = is_invented_person or mailbox in words("placeholder_mailboxes")
    if _is_builders(mailbox, domain, host):
        return None
    if is_of_host(address, host):
        # "firstname.lastname@" explains a scheme, but a bare "name@" or "user@" may be real.
        return None if is_hint and "." in mailbox and not is_invented_person else address
    suffix = domain.rpartition(".")[2]
    if suffix in _RESERVED_SUFFIXES:
        return None if registered_domain(host) else address
    if not is_public_suffix(suffix) or _MACHINE_DOMAIN.match(domain):
        return None
    name = (registered_domain(domain) or domain).partition(".")[0]
    is_generic = name in _GENERIC_DOMAINS and mailbox in (*_GENERIC_DOMAINS, "test", "abc")
    return None if is_hint or is_generic or name in words("placeholder_domains") else address


def _is_builders(mailbox: str, domain: str, host: str) -> bool:
    is_general = mailbox in role_mailboxes() or mailbox == "filler"
    return domain.partition(".")[0] in _BUILDERS and is_general and host != domain


@lru_cache(maxsize=256)
def _bare_host(host: str) -> str:
    return host.lower().partition(":")[0].rstrip(".").removeprefix("www.")


@cache
def _patterns() -> _Patterns:
    def forms(key: str) -> list[str]:
        return sorted({form for word in words(key) for form in (word, word.upper(), word.title())})

    def spellings(key: str, step: int = 1) -> str:
        return "|".join(re.escape(form[::step]) for form in forms(key))

    def dot(step: int) -> str:
        word, bracket = spellings("dot_words", step), r"[][(){}<>]"
        return rf" ?{bracket} ?(?:{word}|\.) ?{bracket} ?| (?:{word}) |_(?:{word})_"

    at = spellings("at_words")
    first, second = ("".join(sorted({word[i] for word in at.split("|")})) for i in (0, 1))
    label = rf"[{_LETTERS}][{_LETTERS}-]{{0,62}}+"
    part = rf"[{_LETTERS}_%+-]+(?:'[a-zA-Z]{{1,20}}+)?"
    bracketed = any_of(words("bracketed_at_words"))
    filler = "|".join(
        re.escape(word).replace(r"\ ", "[_-]?") for word in sorted(words("spam_fillers"))
    )
    cues = "|".join(map(re.escape, sorted(words("email_cues"))))
    return _Patterns(
        # One leading set of characters lets the search skip ahead quickly.
        at=re.compile(
            rf"[@＠\[({{< _](?:(?<! )|(?=[{first}][{second}]))(?:(?<=[@＠])"
            rf"|(?<= )(?:{at}) (?=[\w-]{{1,63}}+(?:\.\w| ?[\[({{<]| (?:{spellings('dot_words')}) ))"
            rf"|(?<=[\[({{<]) ?(?:{at}|@|{bracketed}) ?[\])}}>]|(?<=_)AT_)"
        ),
        dot=re.compile(rf"{dot(1)}| \. "),
        reversed_mailbox=re.compile(rf" ?({part}(?:(?:\.|{dot(-1)}){part})*)(?<![%+-])"),
        domain=re.compile(rf" ?({label}(?:(?:\.|{dot(1)}| \. ){label})+)"),
        cue=re.compile(rf"\b(?:{cues}) ?:\s*$", re.IGNORECASE),
        filler=re.compile(rf"(?<=@)(?:{filler})\.(?=.*\.)|[._-]?(?:{filler})"),
    )
