"""Whose page it is."""

import pytest

from tests.contacts.pages import extract, json_ld, page, rows, values

URL = "https://www.harrowgatekilns.co.uk/contact"
DETAILS = """<main><h1>Contact us</h1><p>We are glad to hear from you.</p>
<p>27 Foundry Street<br>Sheffield<br>S3 8EN</p><p>Tel: 0114 496 0381</p></main>"""


@pytest.mark.parametrize(
    "title",
    ["Contact us | Harrowgate Kilns", "Harrowgate Kilns - Contact", "Contact » Harrowgate Kilns"],
)
def test_the_title_names_the_owner(title):
    assert values(extract(page(DETAILS, title), URL), "organization") == ["Harrowgate Kilns"]


@pytest.mark.parametrize("alt", ["Harrowgate Kilns", "Harrowgate Kilns logo"])
def test_the_logo_names_the_owner(alt):
    logo = f'<header><a href="/"><img class="logo" src="/logo.svg" alt="{alt}"></a></header>'
    assert values(extract(page(logo + DETAILS), URL), "organization") == ["Harrowgate Kilns"]


@pytest.mark.parametrize(
    ("lang", "line", "owner"),
    [
        ("en", "© 2019–2025 Harrowgate Kilns Ltd. All rights reserved.", "Harrowgate Kilns Ltd"),
        ("de", "© 2025 Ofenbau Trautwein GmbH – Alle Rechte vorbehalten", "Ofenbau Trautwein GmbH"),
        ("fr", "Copyright 2025 Fours Delorme - Tous droits réservés", "Fours Delorme"),
        ("es", "© Hornos Valcárcel 2025. Todos los derechos reservados.", "Hornos Valcárcel"),
        ("pl", "© 2025 Piece Kaflowe Wrona. Wszelkie prawa zastrzeżone.", "Piece Kaflowe Wrona"),
    ],
)
def test_the_copyright_line_names_the_owner(lang, line, owner):
    html = page(f"<p>E-mail: info@kilns.eu</p><footer><p>{line}</p></footer>", "Home", lang)
    [contact] = extract(html, "https://www.kilns.eu/")
    assert (contact.organization or "").rstrip(".") == owner


@pytest.mark.parametrize(
    "head",
    [
        '<meta property="og:site_name" content="Harrowgate Kilns">',
        json_ld({"@type": "Organization", "name": "Harrowgate Kilns", "url": URL}),
        json_ld({"@type": "WebSite", "name": "Harrowgate Kilns"}),
    ],
    ids=["open graph", "organisation", "web site"],
)
def test_markup_names_the_owner(head):
    assert values(extract(page(DETAILS, head=head), URL), "organization") == ["Harrowgate Kilns"]


@pytest.mark.parametrize(
    "title", ["Pottery Supplies | Harrowgate Kilns", "Harrowgate Kilns | Pottery Supplies"]
)
def test_the_domain_tells_the_name_from_the_slogan(title):
    assert values(extract(page(DETAILS, title), URL), "organization") == ["Harrowgate Kilns"]


def test_the_legal_name_wins_over_the_short_one():
    body = """<h1>Impressum</h1><h2>Angaben gemäß § 5 DDG</h2>
    <p>Trautwein Ofenbau GmbH &amp; Co. KG<br>Lindenallee 12<br>79098 Freiburg</p>
    <p>Telefon: 0761 4587120</p>"""
    contacts = extract(page(body, "Impressum – Trautwein", "de"), "https://trautwein.de/impressum")
    assert values(contacts, "organization") == ["Trautwein Ofenbau GmbH & Co. KG"]


@pytest.mark.parametrize("title", ["Contact us", "Home", "Kontakt", "Untitled Document"])
def test_a_page_that_names_nobody_has_no_owner(title):
    [contact] = extract(page(DETAILS, title), "https://www.hk27.co.uk/contact")
    assert contact.organization is None


def test_a_mailbox_is_never_the_owners_name():
    title = "info@harrowgatekilns.co.uk"
    assert title not in values(extract(page(DETAILS, title), URL), "organization")


@pytest.mark.parametrize(
    ("lang", "credit"),
    [
        ("en", "Website by <a href='https://pixelmoor.com'>Pixelmoor Digital Ltd</a>"),
        ("en", "Proudly powered by <a href='https://wordpress.org'>WordPress</a>"),
        ("de", "Webdesign: <a href='https://pixelmoor.de'>Pixelmoor Medien GmbH</a>"),
        ("it", "Sito realizzato da <a href='https://pixelmoor.it'>Pixelmoor S.r.l.</a>"),
        ("pt", "Desenvolvido por <a href='https://pixelmoor.pt'>Pixelmoor Lda</a>"),
    ],
)
def test_the_web_agency_is_not_the_owner(lang, credit):
    html = page(f"{DETAILS}<footer>© 2025 | {credit}</footer>", "Harrowgate Kilns", lang)
    assert values(extract(html, URL), "organization") == ["Harrowgate Kilns"]


def test_the_host_is_neither_the_owner_nor_a_record():
    body = """<h1>Mentions légales</h1><h2>Éditeur du site</h2>
    <p>Fours Delorme SARL<br>18 rue des Tanneurs<br>21000 Dijon<br>Tél. : 03 80 41 27 65</p>
    <h2>Hébergeur</h2>
    <p>Nuagerie SAS<br>4 avenue du Canal<br>59100 Roubaix<br>Tél. : 03 20 82 14 90</p>"""
    contacts = extract(page(body, "Mentions légales", "fr"), "https://fours-delorme.fr/mentions")
    assert rows(contacts, "organization", "street", "phones") == [
        ("Fours Delorme SARL", "18 rue des Tanneurs", "+33380412765")
    ]


@pytest.mark.parametrize(
    "third_party",
    [
        "<h2>Zuständige Aufsichtsbehörde</h2><p>Regierungspräsidium Freiburg",
        "<h2>Kammer</h2><p>Handwerkskammer Freiburg",
        "<h2>Berufshaftpflichtversicherung</h2><p>Breisgauer Versicherung AG",
    ],
    ids=["authority", "chamber", "insurer"],
)
def test_an_authority_is_neither_the_owner_nor_a_record(third_party):
    body = f"""<h1>Impressum</h1><p>Ofenbau Trautwein GmbH<br>Lindenallee 12<br>79098 Freiburg</p>
    <p>Telefon: 0761 4587120<br>E-Mail: info@trautwein.de</p>
    {third_party}<br>Amselweg 70<br>79114 Freiburg<br>Telefon: 0761 2093355</p>"""
    contacts = extract(page(body, "Impressum", "de"), "https://trautwein.de/impressum")
    assert rows(contacts, "organization", "street", "phones") == [
        ("Ofenbau Trautwein GmbH", "Lindenallee 12", "+497614587120")
    ]


def test_a_data_protection_authority_and_a_helpline_are_no_records():
    body = """<h1>Privacy</h1><p>Harrowgate Kilns Ltd is the controller of your data.
    Write to privacy@harrowgatekilns.co.uk with any question.</p>
    <p>You may also complain to the Information Commissioner's Office on 0161 496 0777.</p>
    <p>If you are struggling, you can call the Samaritans at any time on 0808 157 0192.</p>"""
    contacts = extract(page(body, "Privacy | Harrowgate Kilns"), URL)
    assert rows(contacts, "emails", "phones") == [("privacy@harrowgatekilns.co.uk", "")]
