"""Leave out people, and the domains and addresses that a user has excluded."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from html import unescape
from urllib.parse import unquote, urlsplit

from phonenumbers import NumberParseException, PhoneNumberType, number_type, parse
from w3lib.url import safe_url_string

from scrapy_webstruct.contacts.items import Contact, Evidence
from scrapy_webstruct.languages import role_mailboxes
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.site.field_words import plain_words
from scrapy_webstruct.values.characters import lower_evenly

_FREE_TEXTS = ("organization", "person", "job_title", "department", "hours")
_PERSONAL_PROFILE = re.compile(r"linkedin\.com/(?:in|pub)/|xing\.com/profile/", re.IGNORECASE)
_HOST = re.compile(r"(?:[\w-]+\.)+[a-z][\w-]+|[\d.]{7,15}|localhost|[0-9a-f]*:[0-9a-f:]+")
_MAILBOX = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@[\w.-]{1,255}")
# Python refuses to read a number of thousands of digits.
_LONG_NUMBER = re.compile(r"(?<=&#)\d{100,}")
_MAYBE_MOBILE = (
    PhoneNumberType.MOBILE,
    PhoneNumberType.FIXED_LINE_OR_MOBILE,
    PhoneNumberType.PERSONAL_NUMBER,
    PhoneNumberType.UNKNOWN,
)
# A mailbox or profile spells such a letter out, or takes the nearest plain one.
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "æ": "ae", "å": "aa"})
_STRIPPED = str.maketrans("æ", "a")
_THINGS = BIT["common"] | BIT["country"] | BIT["department"] | BIT["role"]
_PEOPLE = BIT["given_name"] | BIT["surname"]
_LETTERS_OF_A_SURE_NAME = 6


def without_people(contact: Contact) -> Contact | None:
    """The organisation's part of a record; None if it was only about a person.

    A mailbox stays only if it is plainly no person's, since a page need not name its owner.
    """
    name = _name_words(contact.person or "")
    emails = [email for email in contact.emails if _is_shared_mailbox(email, contact, name)]
    if contact.person and not (contact.street or emails):
        return None
    removed = set(contact.emails) - set(emails)
    # Beside a person and their own mailbox, a number is likely to be their own too.
    has_direct_lines = bool(contact.person and removed and not emails)
    phones = [] if has_direct_lines else contact.phones
    if contact.person:
        phones = [phone for phone in phones if _kind_of(phone) not in _MAYBE_MOBILE]
    parts = min(len(plain_words(contact.person or "")), 2) or 1
    runs = {first + last for first in name for last in name if len(first + last) > 5}

    def reveals(text: str) -> bool:
        words = plain_words(text)
        names_person = len(name.intersection(words)) >= parts or any(
            run in word for run in runs for word in words
        )
        is_profile = _PERSONAL_PROFILE.search(text) is not None
        return names_person or is_profile or any(email in text.lower() for email in removed)

    impersonal = replace(contact, person=None, job_title=None, emails=emails, phones=phones)
    return _scrubbed(impersonal, contact, reveals)


def personal_mobiles(contacts: Iterable[Contact]) -> set[str]:
    """They are their owners' also where another page shows them without the name."""
    phones = (phone for contact in contacts if contact.person for phone in contact.phones)
    return {phone for phone in phones if _kind_of(phone) == PhoneNumberType.MOBILE}


def without_phones(contact: Contact, phones: Collection[str]) -> Contact | None:
    kept = [phone for phone in contact.phones if phone not in phones]
    if kept == contact.phones:
        return contact
    return _scrubbed(replace(contact, phones=kept), contact, lambda text: False)


def _kind_of(phone: str) -> int:
    try:
        return number_type(parse(phone))
    except NumberParseException:
        return PhoneNumberType.UNKNOWN


def _name_words(name: str) -> set[str]:
    lower = lower_evenly(name)
    spellings = (lower, lower.translate(_SPELT_OUT), lower.translate(_STRIPPED))
    return {word for spelling in spellings for word in plain_words(spelling)}


def _is_shared_mailbox(email: str, contact: Contact, name: set[str]) -> bool:
    local, _, domain = email.partition("@")
    roles = role_mailboxes()
    if local in roles:
        return True
    words = plain_words(re.sub(r"\d+", " ", local))
    joined = "".join(words)
    if (
        not words
        or name.intersection(words)
        or any(len(word) > 3 and word in joined for word in name)
    ):
        return False
    firm = plain_words(contact.organization or "")
    labels = f"{domain}.{contact.site or ''}".split(".")
    own_names = {
        *("".join(plain_words(label)) for label in labels),
        *("".join(firm[:length]) for length in range(min(2, len(firm)), len(firm) + 1)),
        *_name_words(f"{contact.city or ''} {contact.department or ''}"),
    }
    if joined in roles or joined in own_names:
        return True
    # What is left beside the firm's name, as in thecrownleeds@, must be no name either.
    for own in sorted(own_names, key=lambda own: (-len(own), own)):
        if len(own) >= _LETTERS_OF_A_SURE_NAME:
            words = [part for word in words for part in word.split(own) if part]
    return all(word in roles or word in own_names or _is_impersonal(word) for word in words)


def _is_impersonal(word: str) -> bool:
    """A known word that nobody is called. Short ones may be initials."""
    classes = load_model().lexicon.get(word, 0)
    return len(word) > 3 and bool(classes & _THINGS) and not classes & _PEOPLE


def _scrubbed(contact: Contact, before: Contact, reveals: Callable[[str], bool]) -> Contact | None:
    """Finish a removal: no other field, and no evidence, may still show what has gone."""
    social = {
        network: kept
        for network, urls in contact.social.items()
        if (kept := [url for url in urls if not reveals(unquote(url))])
    }
    contact = replace(contact, social=social)
    for name in _FREE_TEXTS:
        if reveals(getattr(contact, name) or ""):
            setattr(contact, name, None)
    if contact != before and not (
        contact.phones or contact.faxes or contact.emails or contact.street
    ):
        return None
    if reveals(unquote(contact.url or "")):
        contact.url = None
    contact.evidence = [
        _scrubbed_evidence(proof, reveals)
        for proof in contact.evidence
        if _supports(proof, contact, before, reveals)
    ]
    return contact


def _supports(
    proof: Evidence, contact: Contact, before: Contact, reveals: Callable[[str], bool]
) -> bool:
    now = getattr(contact, proof["field"], None)
    if isinstance(now, list):
        has_lost_none = now == getattr(before, proof["field"])
        return proof["value"] in now or (has_lost_none and not reveals(proof["value"]))
    return bool(now) and not reveals(unquote(proof["value"]))


def _scrubbed_evidence(proof: Evidence, reveals: Callable[[str], bool]) -> Evidence:
    proof = proof.copy()
    # A link's text may be anything, such as the name of whoever reads that mailbox.
    if proof["origin"] == "link" or reveals(proof["text"]):
        proof["text"] = proof["value"]
    if reveals(unquote(proof["url"] or "")):
        proof["url"] = None
    return proof


@dataclass
class Exclusions:
    """Domains with their subdomains and mailboxes, URLs with all below them, and mailboxes."""

    paths: dict[str, set[str]] = field(default_factory=dict)
    """By host, with its port if one was named; the empty path stands for the whole domain."""
    emails: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.paths or self.emails)

    def __or__(self, other: "Exclusions") -> "Exclusions":
        paths = {
            host: self.paths.get(host, set()) | other.paths.get(host, set())
            for host in self.paths | other.paths
        }
        return Exclusions(paths, self.emails | other.emails)

    def has_mailbox_in(self, source: str) -> bool:
        """Also one that is written in character references or percent signs."""
        found = _MAILBOX.findall(unquote(unescape(_LONG_NUMBER.sub("", source)))) if self else []
        return any(self._blocks_email(email.strip(".-")) for email in set(found))

    def blocks_url(self, url: str) -> bool:
        host, port, path = _parts(url)
        return self._blocks_host(host) or any(
            path.startswith(prefix) and path[len(prefix) : len(prefix) + 1] in ("", "/", "?", "&")
            for place in (host, host + port)
            for prefix in self.paths.get(place, ())
        )

    def apply(self, contact: Contact) -> Contact | None:
        """The record without what is excluded; None if its page is, or nothing is left."""
        if any(self.blocks_url(address) for address in (contact.url, contact.site) if address):
            return None

        def reveals(text: str) -> bool:
            return any(map(self._blocks_word, re.findall(r"[^\s,;<>()\"]+", text)))

        emails = [email for email in contact.emails if not self._blocks_email(email)]
        profiles = (url for urls in contact.social.values() for url in urls)
        texts = (getattr(contact, name) or "" for name in _FREE_TEXTS)
        if emails == contact.emails and not any(map(reveals, [*profiles, *texts])):
            return contact
        return _scrubbed(replace(contact, emails=emails), contact, reveals)

    def add(self, entry: str) -> bool:
        """Whether the entry was a domain, URL or mailbox."""
        entry = entry.lower().strip("'").removeprefix("mailto:").lstrip("*.")
        if "@" in entry.partition("/")[0][1:]:
            local, host = _mailbox(entry)
            if is_valid := _HOST.fullmatch(host) is not None:
                self.emails.add(f"{local}@{host}")
            return is_valid
        host, port, path = _parts(entry.removeprefix("@"))
        # URL parsers read any number, and so a date or a phone number, as an IP address.
        is_misread = host.replace(".", "").isdigit() and host not in entry
        if is_valid := _HOST.fullmatch(host) is not None and not is_misread:
            self.paths.setdefault(host + port, set()).add(path)
        return is_valid

    def _blocks_word(self, word: str) -> bool:
        if "://" in word:
            return self.blocks_url(word)
        return "@" in word and self._blocks_email(word.lower().removeprefix("mailto:"))

    def _blocks_email(self, email: str) -> bool:
        local, host = _mailbox(email)
        return f"{local}@{host}" in self.emails or self._blocks_host(host)

    def _blocks_host(self, host: str) -> bool:
        return any("" in self.paths.get(domain, ()) for domain in _domains_above(host))


def _domains_above(host: str) -> Iterable[str]:
    labels = host.split(".")
    return (".".join(labels[start:]) for start in range(len(labels)))


def _mailbox(email: str) -> tuple[str, str]:
    local, _, domain = email.lower().rpartition("@")
    return local, _parts(domain)[0]


def _parts(address: str) -> tuple[str, str, str]:
    """Host, unusual port and path in one spelling, whatever the scheme, ``www.`` and case."""
    has_scheme = re.match(r"[a-z][a-z0-9+.-]*://", address, re.IGNORECASE)
    try:
        parts = urlsplit(safe_url_string(address if has_scheme else f"http://{address}"))
        host = (parts.hostname or "").rstrip(".")
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return "", "", ""
    path = parts.path.rstrip("/*") + (f"?{parts.query}" if parts.query else "")
    return host.removeprefix("www.") if host.count(".") > 1 else host, port, unquote(path).lower()
