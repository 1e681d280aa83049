"""A whole contact page in each language, and what is left in the others."""

import pytest

from tests.contacts.pages import extract, json_ld, page, rows, values

PAGE = """<header><nav><a href="/">Home</a> <a href="/contact">{heading}</a></nav></header>
<main><h1>{heading}</h1>
<section><p><strong>{firm}</strong><br>{street}<br>{town}</p>
<p>{numbers}<br>E-mail: info@{host}</p></section>
<section><h2>{team}</h2>{cards}</section></main><footer>© 2025 {firm}</footer>"""
SITES = {
    "en": {
        "host": "harrowgate.co.uk",
        "heading": "Contact us",
        "team": "Our team",
        "firm": "Harrowgate Kilns Ltd",
        "street": "27 Foundry Street",
        "town": "Sheffield S3 8EN",
        "numbers": "Phone: 0114 496 0381<br>Fax: 0114 496 0382",
        "place": ("Sheffield", "S3 8EN", "+441144960381", "+441144960382"),
        "people": [("Helen Okafor", "Managing Director"), ("Peter Lindley", "Sales Manager")],
    },
    "de": {
        "host": "trautwein.de",
        "heading": "Kontakt",
        "team": "Ihre Ansprechpartner",
        "firm": "Ofenbau Trautwein GmbH",
        "street": "Lindenallee 12",
        "town": "79098 Freiburg",
        "numbers": "Telefon: 0761 4587120<br>Telefax: 0761 4587129",
        "place": ("Freiburg", "79098", "+497614587120", "+497614587129"),
        "people": [("Jürgen Trautwein", "Geschäftsführer"), ("Sabine Keller", "Vertriebsleiterin")],
    },
    "fr": {
        "host": "fours-delorme.fr",
        "heading": "Nous contacter",
        "team": "Notre équipe",
        "firm": "Fours Delorme SARL",
        "street": "18 rue des Tanneurs",
        "town": "21000 Dijon",
        "numbers": "Téléphone : 03 80 41 27 65<br>Télécopie : 03 80 41 27 66",
        "place": ("Dijon", "21000", "+33380412765", "+33380412766"),
        "people": [("Hélène Delorme", "Gérante"), ("Jean-Luc Perrin", "Responsable commercial")],
    },
    "es": {
        "host": "valcarcel.es",
        "heading": "Contacto",
        "team": "Nuestro equipo",
        "firm": "Hornos Valcárcel S.L.",
        "street": "Calle Alfareros, 23",
        "town": "41010 Sevilla",
        "numbers": "Teléfono: 954 33 41 70<br>Fax: 954 33 41 71",
        "place": ("Sevilla", "41010", "+34954334170", "+34954334171"),
        "people": [
            ("María José Ruiz Ortega", "Directora general"),
            ("Andrés Molina", "Jefe de ventas"),
        ],
    },
    "it": {
        "host": "fornibellandi.it",
        "heading": "Contatti",
        "team": "Il nostro team",
        "firm": "Forni Bellandi S.r.l.",
        "street": "Via dei Fornaciai 9",
        "town": "40129 Bologna",
        "numbers": "Telefono: 051 324417<br>Fax: 051 324418",
        "place": ("Bologna", "40129", "+39051324417", "+39051324418"),
        "people": [
            ("Chiara Bellandi", "Amministratore delegato"),
            ("Marco De Santis", "Responsabile vendite"),
        ],
    },
    "nl": {
        "host": "dereiger.nl",
        "heading": "Contact",
        "team": "Ons team",
        "firm": "Ovenbouw De Reiger B.V.",
        "street": "Molenstraat 14",
        "town": "3511 KB Utrecht",
        "numbers": "Telefoon: 030 231 45 67<br>Fax: 030 231 45 68",
        "place": ("Utrecht", "3511 KB", "+31302314567", "+31302314568"),
        "people": [("Marieke van der Linden", "Directeur"), ("Joost Brouwer", "Projectleider")],
    },
    "pt": {
        "host": "fornosteixeira.pt",
        "heading": "Contactos",
        "team": "A nossa equipa",
        "firm": "Fornos Teixeira, Lda.",
        "street": "Rua das Oliveiras, 45",
        "town": "4050-449 Porto",
        "numbers": "Telefone: 222 084 417<br>Fax: 222 084 418",
        "place": ("Porto", "4050-449", "+351222084417", "+351222084418"),
        "people": [
            ("Inês Teixeira", "Diretora geral"),
            ("João Carlos da Silva", "Gestor comercial"),
        ],
    },
    "pl": {
        "host": "piecewrona.pl",
        "heading": "Kontakt",
        "team": "Nasz zespół",
        "firm": "Piece Wrona Sp. z o.o.",
        "street": "ul. Garbary 17",
        "town": "61-758 Poznań",
        "numbers": "tel. 61 852 41 70<br>faks 61 852 41 71",
        "place": ("Poznań", "61-758", "+48618524170", "+48618524171"),
        "people": [
            ("Małgorzata Wrona", "Prezes zarządu"),
            ("Paweł Zieliński", "Kierownik sprzedaży"),
        ],
    },
}


def contact_page(lang):
    site = SITES[lang]
    cards = "".join(f"<div><h3>{name}</h3><p>{role}</p></div>" for name, role in site["people"])
    return page(PAGE.format(cards=cards, **site), f"{site['heading']} | {site['firm']}", lang)


@pytest.mark.parametrize("lang", SITES)
def test_a_contact_page_gives_the_firm_and_its_people(lang):
    site = SITES[lang]
    contacts = extract(contact_page(lang), f"https://www.{site['host']}/contact")
    assert rows(contacts[:1], "street", "city", "postcode", "phones", "faxes", "emails") == [
        (site["street"], *site["place"], f"info@{site['host']}")
    ]
    assert rows(contacts, "person", "job_title") == [(None, None), *site["people"]]
    assert {name.rstrip(".") for name in values(contacts, "organization")} == {
        site["firm"].rstrip(".")
    }


@pytest.mark.parametrize(
    ("lang", "codec"), [("de", "cp1252"), ("pl", "iso-8859-2"), ("fr", "utf-16")]
)
def test_an_older_encoding_gives_the_same_records(lang, codec):
    html, url = contact_page(lang).replace("©", "&copy;"), f"https://{SITES[lang]['host']}/"
    fields = ("organization", "person", "job_title", "street", "city", "phones")
    expected = rows(extract(html, url), *fields)
    assert expected
    assert rows(extract(html.replace("utf-8", codec).encode(codec), url), *fields) == expected


@pytest.mark.parametrize(
    ("lang", "suffix", "text", "phone"),
    [
        (
            "sv",
            "se",
            "<h1>Kontakta oss</h1><p>Ring 08-465 004 17</p><p>E-post: {}</p>",
            "+46846500417",
        ),
        (
            "tr",
            "com.tr",
            "<h1>İletişim</h1><p>Telefon: 0212 555 44 17</p><p>E-posta: {}</p>",
            "+902125554417",
        ),
        (
            "ru",
            "ru",
            "<h1>Контакты</h1><p>Телефон: 8 (495) 123-44-17</p><p>Почта: {}</p>",
            "+74951234417",
        ),
        (
            "el",
            "gr",
            "<h1>Επικοινωνία</h1><p>Τηλέφωνο: 210 3224417</p><p>Γράψτε μας: {}</p>",
            "+302103224417",
        ),
        (
            "ja",
            "jp",
            "<h1>お問い合わせ</h1><p>電話：03-3224-4417</p><p>メールは{}までお願いします。</p>",
            "+81332244417",
        ),
        (
            "ja",
            "jp",
            "<h1>お問い合わせ</h1><p>ＴＥＬ：０３－３２２４－４４１７</p><p>メール：{}</p>",
            "+81332244417",
        ),
        ("zh", "cn", "<h1>联系我们</h1><p>电话010-65524417邮箱{}</p>", "+861065524417"),
        (
            "ar",
            "ae",
            "<h1>اتصل بنا</h1><p>هاتف: \u200e+971 4 332 4417</p><p>البريد: {}</p>",
            "+97143324417",
        ),
    ],
    ids=["sv", "tr", "ru", "el", "ja", "ja in wide digits", "zh", "ar"],
)
def test_other_languages_still_give_emails_and_phones(lang, suffix, text, phone):
    email = f"info@tarnwick.{suffix}"
    contacts = extract(page(text.format(email), "Tarnwick", lang), f"https://tarnwick.{suffix}/")
    assert (values(contacts, "emails"), values(contacts, "phones")) == ([email], [phone])


def test_other_scripts_still_give_their_markup():
    address = {
        "streetAddress": "桜町2丁目4-17",
        "addressLocality": "京都市",
        "addressCountry": "JP",
    }
    shop = {"@type": "Store", "name": "青葉陶器店", "telephone": "075-221-4417", "address": address}
    html = page("<h1>ようこそ</h1>", "青葉陶器店", "ja", json_ld(shop))
    assert rows(
        extract(html, "https://aoba-toki.com/"), "organization", "street", "country", "phones"
    ) == [("青葉陶器店", "桜町2丁目4-17", "JP", "+81752214417")]
