"""What speaks for a value in each cell of the row."""

import re
from collections.abc import Iterable
from math import log

from scrapy_webstruct.contacts.candidates.firms import domain_label, domain_likeness, has_legal_form
from scrapy_webstruct.contacts.grouping.groups import is_po_box
from scrapy_webstruct.contacts.judges.features import Features
from scrapy_webstruct.contacts.layout import keys_of
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.site.cells.candidates import Candidate, is_general_mailbox
from scrapy_webstruct.values.mail_providers import is_free_mail
from scrapy_webstruct.values.phones import normalize_phone

_PAGE_KINDS = ("contact", "imprint", "front")
_SIDE_KINDS = {"privacy", "aside"}
_FRAME = re.compile(r"/(?:footer|header|address)\b")

of_any = Features[Candidate]()
of_detail = Features[Candidate]()
of_name = Features[Candidate]()
of_place = Features[Candidate]()
of_channel = Features[Candidate]()
of_phone = Features[Candidate]()
of_email = Features[Candidate]()

FEATURES = {
    "organization": (of_any, of_name),
    "place": (of_any, of_detail, of_place),
    "phone": (of_any, of_detail, of_channel, of_phone),
    "email": (of_any, of_detail, of_channel, of_email),
}


@of_any
def bias(it: Candidate) -> int:
    return 1


@of_any
def log_odds_on_its_page(it: Candidate) -> float:
    confidence = min(max(it.confidence, 0.02), 0.98)
    return log(confidence / (1 - confidence))


@of_any
def share_of_pages(it: Candidate) -> float:
    """Against the rival that most pages repeat."""
    return len(it.pages) / it.rivals.most_pages


@of_any
def is_repeated(it: Candidate) -> bool:
    return len(it.pages) > 1


@of_any
def has_no_rival(it: Candidate) -> bool:
    return len(it.rivals.candidates) == 1


@of_any.each(_PAGE_KINDS)
def is_on_page(it: Candidate) -> Iterable[bool]:
    return [kind in it.kinds for kind in _PAGE_KINDS]


@of_any
def is_only_in_small_print_or_news(it: Candidate) -> bool:
    return it.kinds <= _SIDE_KINDS


@of_any
def is_only_in_markup(it: Candidate) -> bool:
    return all(proof["origin"] == "markup" for proof in it.proofs)


@of_any
def comes_first(it: Candidate) -> float:
    """On which share of its pages."""
    return sum(it.rivals.first_on_page[url][1] is it for url in it.pages) / len(it.pages)


@of_name
def explains_the_domain(it: Candidate) -> float:
    return max(domain_likeness(it.value, it.site.label).of_domain, 0)


@of_name
def is_explained_by_the_domain(it: Candidate) -> float:
    return max(domain_likeness(it.value, it.site.label).of_name, 0)


@of_name
def is_legal_name(it: Candidate) -> bool:
    return has_legal_form(it.value)


@of_name
def is_long(it: Candidate) -> bool:
    return it.value.count(" ") > 4


@of_name
def looks_like_a_domain(it: Candidate) -> bool:
    return "." in it.value[:-1] and " " not in it.value


@of_name
def ends_in_its_town(it: Candidate) -> bool:
    return bool(it.record.city) and key_of(it.value).endswith(key_of(it.record.city or ""))


@of_detail
def is_in_footer_or_header(it: Candidate) -> bool:
    return any(_FRAME.search(proof["xpath"] or "") for proof in it.proofs)


@of_detail
def is_a_persons_beside_the_firms(it: Candidate) -> bool:
    return bool(it.record.person) and it.rivals.has_impersonal


@of_detail.each(("head office", "other"))
def has_heading(it: Candidate) -> Iterable[bool]:
    heading = key_of(it.record.department or "")
    is_head_office = bool(heading) and any(
        heading == word or (len(word) > 4 and word in heading)
        for word in keys_of("head_office_words")
    )
    return is_head_office, bool(heading) and not is_head_office


@of_detail
def is_another_firms(it: Candidate) -> bool:
    return it.site.is_other_firm(it.record)


@of_detail
def stands_with_foreign_mailbox(it: Candidate) -> bool:
    return it.site.has_only_foreign_mailboxes(it.record)


@of_place.each(("street", "city", "postcode", "phones"))
def record_has(it: Candidate) -> Iterable[bool]:
    return map(bool, (it.record.street, it.record.city, it.record.postcode, it.record.phones))


@of_place
def has_a_mailbox_of_the_site(it: Candidate) -> bool:
    return any(map(it.site.is_own_mailbox, it.record.emails))


@of_place
def is_a_po_box(it: Candidate) -> bool:
    return is_po_box(it.value)


@of_channel.each(("the row's place", "another place"))
def belongs_to(it: Candidate) -> Iterable[bool]:
    is_here = it.record is it.place
    return is_here, not is_here and bool(it.place and it.record.street)


@of_channel
def is_first_of_its_record(it: Candidate) -> bool:
    return not it.rank


@of_phone
def is_valid(it: Candidate) -> bool:
    phone = normalize_phone(it.value, ())
    return bool(phone and phone.valid)


@of_phone
def looks_made_up(it: Candidate) -> bool:
    return len(set(it.value[-6:])) == 1


@of_phone
def is_abroad(it: Candidate) -> bool:
    phone, home = normalize_phone(it.value, ()), it.place and it.place.country
    return bool(phone and phone.region and home and phone.region != home)


@of_email.each(("the site's", "free mail"))
def domain_is(it: Candidate) -> Iterable[bool]:
    return it.site.is_own_mailbox(it.value), is_free_mail(it.value)


@of_email
def swaps_letters_of_the_domain(it: Candidate) -> bool:
    label = domain_label(it.value.rpartition("@")[2])
    return label != it.site.label and sorted(label) == sorted(it.site.label)


@of_email
def has_general_rival(it: Candidate) -> bool:
    return it.rivals.has_general_mailbox and not is_general_mailbox(it)


@of_email.each(("general", "a role's", "beside the point"))
def purpose_is(it: Candidate) -> Iterable[bool]:
    local = key_of(it.value.partition("@")[0])
    is_general = is_general_mailbox(it)
    is_side = local in keys_of("side_mailboxes")
    return is_general, local in keys_of("role_mailboxes") and not (is_general or is_side), is_side
