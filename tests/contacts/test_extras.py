"""Social profiles, and VAT and register numbers."""

import pytest

from tests.contacts.pages import extract, json_ld, page


def read(more, lang="en", suffix="com", head=""):
    body = f"<main><h1>Tarnwick</h1><p>E-mail: info@tarnwick.{suffix}</p></main>{more}"
    [contact] = extract(page(body, "Tarnwick", lang, head), f"https://www.tarnwick.{suffix}/")
    return contact


def icons(*urls):
    return "".join(f'<a href="{url}"><i class="icon"></i></a>' for url in urls)


def test_profiles_are_listed_by_network_once_and_without_tracking():
    links = icons(
        "https://de-de.facebook.com/tarnwick/?ref=footer",
        "https://www.facebook.com/tarnwick",
        "https://instagram.com/tarnwick?utm_source=site&amp;igsh=abc",
        "https://www.linkedin.com/company/tarnwick/about/",
        "https://x.com/tarnwick",
    )
    assert read(f"<footer>{links}</footer>").social == {
        "facebook": ["https://www.facebook.com/tarnwick"],
        "instagram": ["https://www.instagram.com/tarnwick"],
        "linkedin": ["https://www.linkedin.com/company/tarnwick"],
        "twitter": ["https://x.com/tarnwick"],
    }


def test_share_buttons_posts_and_template_blanks_are_no_profiles():
    links = icons(
        "https://www.facebook.com/sharer/sharer.php?u=https://tarnwick.com",
        "https://twitter.com/intent/tweet?text=Tarnwick",
        "https://www.linkedin.com/shareArticle?mini=true&amp;url=https://tarnwick.com",
        "https://pinterest.com/pin/create/button/?url=https://tarnwick.com",
        "https://www.youtube.com/watch?v=a1B2c3D4e5F",
        "https://www.instagram.com/",
        "https://www.facebook.com/wix",
    )
    assert read(f"<footer>{links}</footer>").social == {}


def test_the_web_agencys_profile_is_not_the_owners():
    credit = '<footer>Website by <a href="https://instagram.com/pixelmoor">Pixelmoor</a></footer>'
    assert read(credit).social == {}


def test_markup_gives_profiles_and_the_vat_number():
    firm = {"@type": "Organization", "name": "Tarnwick", "vatID": "DE 246 813 573"}
    contact = read("", head=json_ld(firm | {"sameAs": ["https://github.com/tarnwick"]}))
    assert contact.social == {"github": ["https://github.com/tarnwick"]}
    assert contact.ids == {"vat": ["DE246813573"]}


def test_a_profile_in_a_persons_card_is_theirs():
    profile = "https://www.linkedin.com/in/{}".format
    cards = "".join(
        f'<div class="member"><h3>{name}</h3><p>{role}</p>'
        f"<p>{slug}@tarnwick.com</p>{icons(profile(slug))}</div>"
        for name, role, slug in [
            ("Helen Okafor", "Director", "okafor"),
            ("Daniel Reyes", "Sales Manager", "reyes"),
        ]
    )
    footer = f"<footer>{icons('https://x.com/tarnwick')}</footer>"
    html = page(f"<main><h1>Our team</h1>{cards}</main>{footer}", "Team | Tarnwick")
    assert {c.person: c.social for c in extract(html, "https://tarnwick.com/team") if c.person} == {
        "Helen Okafor": {"linkedin": [profile("okafor")]},
        "Daniel Reyes": {"linkedin": [profile("reyes")]},
    }


@pytest.mark.parametrize(
    ("lang", "suffix", "written", "ids"),
    [
        (
            "en",
            "co.uk",
            "Company No. 08246813. VAT No. GB 246 8135 09",
            {"company_number": ["08246813"], "vat": ["GB246813509"]},
        ),
        (
            "de",
            "de",
            "Amtsgericht Freiburg, HRB 702468<br>USt-IdNr.: DE 246 813 573",
            {"handelsregister": ["HRB 702468"], "vat": ["DE246813573"]},
        ),
        ("fr", "fr", "SIREN : 824 681 357", {"siren": ["824681357"]}),
        ("es", "es", "CIF: B-82468133", {"vat": ["ESB82468133"]}),
        ("it", "it", "P.IVA 02468130378", {"vat": ["IT02468130378"]}),
        ("nl", "nl", "KvK-nummer: 30246813", {"kvk": ["30246813"]}),
        ("pt", "pt", "NIPC: 502 468 130", {"vat": ["PT502468130"]}),
        (
            "pl",
            "pl",
            "NIP: 778-246-81-39, KRS 0000246813",
            {"vat": ["PL7782468139"], "krs": ["0000246813"]},
        ),
    ],
)
def test_vat_and_register_numbers_are_read_in_each_language(lang, suffix, written, ids):
    contact = read(f"<footer><p>{written}</p></footer>", lang, suffix)
    assert (contact.ids, contact.phones) == (ids, [])


def test_a_vat_number_with_a_wrong_check_digit_is_left_out():
    assert read("<p>USt-IdNr.: DE 246 831 573</p>", "de", "de").ids == {}


def test_the_hosts_number_is_not_the_owners():
    host = "<h2>Hébergeur</h2><p>Nuagerie SAS<br>SIREN : 824 681 357</p>"
    assert read(host, "fr", "fr").ids == {}


def test_an_agencys_credit_does_not_hide_the_owners_number():
    footer = """<footer><p>Webdesign: Pixelmoor</p>
    <p>© 2025 Tarnwick GmbH · USt-IdNr.: DE 246 813 573</p></footer>"""
    assert read(footer, "de", "de").ids == {"vat": ["DE246813573"]}
