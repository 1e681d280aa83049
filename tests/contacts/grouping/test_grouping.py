"""Which values make one record."""

import pytest

from scrapy_webstruct.contacts.grouping.departments import find_headings
from scrapy_webstruct.contacts.grouping.groups import Group, house_keys
from scrapy_webstruct.contacts.layout import Layout
from scrapy_webstruct.contacts.mentions import element_mention
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import extract, page, rows, values

URL = "https://www.marlowfinch.com/contact"
TITLE = "Contact | Marlow Finch Engineering"
PEOPLE = [
    ("Helen Okafor", "Managing Director", "(503) 555-0111", "helen@marlowfinch.com"),
    ("Daniel Reyes", "Project Manager", "(503) 555-0122", "daniel@marlowfinch.com"),
    ("Susan Whitlock", "Office Manager", "(503) 555-0133", "susan@marlowfinch.com"),
]
THEIR_ROWS = [
    ("Helen Okafor", "Managing Director", "+15035550111", "helen@marlowfinch.com"),
    ("Daniel Reyes", "Project Manager", "+15035550122", "daniel@marlowfinch.com"),
    ("Susan Whitlock", "Office Manager", "+15035550133", "susan@marlowfinch.com"),
]
CARD = '<div class="member"><h3>{0}</h3><p>{1}</p><p>{2}</p><a href="mailto:{3}">{3}</a></div>'
OFFICES = """<h1>Our offices</h1>
<div class="office"><h2>Portland</h2><p>410 Alder Street<br>Portland, OR 97204</p>{}</div>
<div class="office"><h2>Boise</h2><p>88 Canyon Road<br>Boise, ID 83702</p>{}</div>"""


def team(members, after=""):
    html = page(f"<main><h1>Our team</h1>{members}</main>{after}", TITLE)
    return extract(html, URL)


def people(contacts):
    return rows([c for c in contacts if c.person], "person", "job_title", "phones", "emails")


@pytest.mark.parametrize(
    ("around", "each"),
    [
        ("<section>{}</section>", CARD),
        ("<ul>{}</ul>", "<li>{0}, {1}: {2}, {3}</li>"),
        ("<div>{}</div>", "<b>{0}</b><br>{1}<br>Phone: {2}<br>Email: {3}<br><br>"),
        ("<div>{}</div>", "<div><h4>{1}</h4><p>{0}<br>{2}<br>{3}</p></div>"),
        (
            "<div>{}</div>",
            '<div><a href="mailto:{3}"><img src="m.svg"></a><h3>{0}</h3>{1}<br>{2}</div>',
        ),
        (
            "<table><tr><th>Name<th>Position<th>Phone<th>Email</tr>{}</table>",
            "<tr><td>{0}<td>{1}<td>{2}<td>{3}</tr>",
        ),
    ],
    ids=["cards", "list", "line breaks", "role first", "icon first", "rows"],
)
def test_each_person_is_a_record(around, each):
    contacts = team(around.format("".join(each.format(*person) for person in PEOPLE)))
    assert rows(contacts, "person", "job_title", "phones", "emails") == THEIR_ROWS
    assert {contact.organization for contact in contacts} == {"Marlow Finch Engineering"}


def test_each_column_of_a_table_is_a_record():
    lines = ("<tr><td>" + "<td>".join(cells) for cells in zip(*PEOPLE, strict=True))
    assert people(team(f"<table>{''.join(lines)}</table>")) == THEIR_ROWS


@pytest.mark.parametrize("without", [0, 1, 2])
def test_a_person_without_a_phone_does_not_get_a_neighbours(without):
    cards = [CARD.replace("<p>{2}</p>", "") if n == without else CARD for n in range(3)]
    contacts = team("".join(card.format(*p) for card, p in zip(cards, PEOPLE, strict=True)))
    assert rows(contacts, "person", "phones") == [
        (name, "" if n == without else phone) for n, (name, _, phone, _) in enumerate(THEIR_ROWS)
    ]


def test_the_footers_phone_is_not_the_last_persons():
    footer = "<footer><p>Call us: (503) 555-0100</p><p>© Marlow Finch Engineering</p></footer>"
    contacts = team("".join(CARD.format(*person) for person in PEOPLE), footer)
    assert people(contacts) == THEIR_ROWS
    assert values([c for c in contacts if not c.person], "phones") == ["+15035550100"]


def test_on_a_team_page_a_name_and_a_role_are_enough():
    cards = (f"<div><h3>Dr. {name}</h3><p>{role}</p></div>" for name, role, *_ in PEOPLE)
    assert rows(team("".join(cards)), "person", "job_title") == [row[:2] for row in THEIR_ROWS]


def test_a_name_among_the_team_is_a_record_without_its_role():
    cards = [f"<div><h3>{name}</h3><p>{role}</p></div>" for name, role, *_ in PEOPLE]
    cards.insert(2, "<div><h3>Martin Ashgrove</h3></div>")
    assert rows(team("".join(cards)), "person", "job_title")[1:] == [
        THEIR_ROWS[1][:2],
        ("Martin Ashgrove", None),
        THEIR_ROWS[2][:2],
    ]


@pytest.mark.parametrize("order", [1, -1], ids=["name first", "role first"])
def test_names_and_roles_that_take_turns_keep_their_pairs(order):
    lines = "<br>".join("<br>".join(person[:2][::order]) for person in PEOPLE)
    assert rows(team(f"<p>{lines}</p>"), "person", "job_title") == [row[:2] for row in THEIR_ROWS]


def test_a_byline_is_no_record():
    body = """<article><h1>Why bridges hum</h1><p class="byline">By Helen Okafor, 4 March 2025</p>
    <p>Wind that passes a cable sheds small eddies, and the cable starts to sing.</p></article>"""
    assert extract(page(body, "Why bridges hum"), "https://www.marlowfinch.com/blog/hum") == []


@pytest.mark.parametrize(
    ("lang", "code", "names"),
    [
        ("en", "+44 113 496 012", ["Sales", "Customer Service", "Accounts"]),
        ("de", "+49 761 458712", ["Vertrieb", "Kundendienst", "Buchhaltung"]),
        ("fr", "+33 3 80 41 27 6", ["Service commercial", "Service après-vente", "Comptabilité"]),
        ("pl", "+48 61 852 41 7", ["Dział handlowy", "Serwis", "Księgowość"]),
    ],
)
def test_headings_are_departments(lang, code, names):
    body = "".join(f"<h3>{name}</h3><p>Tel. {code}{n}</p>" for n, name in enumerate(names))
    contacts = extract(page(f"<h1>Marlow Finch</h1>{body}", "Marlow Finch", lang), URL)
    assert rows(contacts, "department", "phones") == [
        (name, f"{code}{n}".replace(" ", "")) for n, name in enumerate(names)
    ]


def test_each_branch_is_a_record():
    body = OFFICES.format("<p>Phone: (503) 555-0100</p>", "<p>Phone: (208) 555-0172</p>")
    assert rows(extract(page(body, TITLE), URL), "department", "street", "city", "phones") == [
        ("Portland", "410 Alder Street", "Portland", "+15035550100"),
        ("Boise", "88 Canyon Road", "Boise", "+12085550172"),
    ]


def test_any_heading_that_tells_places_apart_is_their_department():
    body = OFFICES.format("<p>Phone: (503) 555-0100</p>", "<p>Phone: (208) 555-0172</p>")
    body = body.replace("<h2>Portland", "<h2>Riverside").replace("<h2>Boise", "<h2>Foothills")
    assert rows(extract(page(body, TITLE), URL), "department") == [("Riverside",), ("Foothills",)]


def test_one_house_in_two_spellings_is_one_record():
    body = """<main><h1>Contactos</h1><p>Avenida Conceição Lopes, 41<br>3810-164 Aveiro</p>
    <p>Telefone: 234 481 276</p></main>
    <footer>Av. Conceicao Lopes 41, 3810-164 Aveiro | 234 481 276</footer>"""
    contacts = extract(page(body, "Olaria Ria", "pt"), "https://olariaria.pt/contactos")
    assert rows(contacts, "city", "phones") == [("Aveiro", "+351234481276")]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("14 Mill Row", "14 Mill Rd., Suite 2", True),
        ("Avenida Conceição Lopes, 41", "Av. Conceicao Lopes 41", True),
        ("9 Oak Street", "9 Oak St.", True),
        ("100 Main Street", "100 Harbor Street", False),
        ("9 Oak Street", "9 Elm Street", False),
        ("Calle Olmos 5", "Calle Mayor 5", False),
    ],
)
def test_a_house_is_known_by_its_number_and_the_streets_own_name(one, other, is_same):
    assert set(house_keys(one)).isdisjoint(house_keys(other)) != is_same


def test_places_on_a_page_without_text_need_no_heading():
    whole = Page('<a href="mailto:a@marlowfinch.com"></a><a href="mailto:b@marlowfinch.com"></a>')
    links = [element_mention(whole, "EMAIL", "a@b.com", link, "link") for link in whole.links]
    assert find_headings(Layout(whole), [Group([link]) for link in links], links) == []


def test_details_shared_by_all_places_are_not_the_last_ones():
    body = OFFICES.format("<p>Phone: (503) 555-0100</p>", "<p>Phone: (208) 555-0172</p>")
    contacts = extract(
        page(f"<main>{body}</main><footer>info@marlowfinch.com</footer>", TITLE), URL
    )
    [holder] = [contact for contact in contacts if contact.emails]
    assert holder.city in ("Portland", None)


def test_two_places_keep_the_number_that_each_shows():
    body = OFFICES.format(*["<p>Phone: (503) 555-0100</p>"] * 2)
    assert rows(extract(page(body, TITLE), URL), "street", "phones") == [
        ("410 Alder Street", "+15035550100"),
        ("88 Canyon Road", "+15035550100"),
    ]


def test_the_same_place_in_body_and_footer_is_one_record():
    body = """<main><h1>Contact</h1><p>Brouwerij De Reiger<br>Molenstraat 14<br>3511 KB Utrecht</p>
    <p>Telefoon: 030 231 45 67</p></main>
    <footer>Molenstraat 14, 3511 KB Utrecht | +31 (0)30 2314567 | info@dereiger.nl</footer>"""
    contacts = extract(page(body, "Brouwerij De Reiger", "nl"), "https://dereiger.nl/contact")
    assert rows(contacts, "street", "phones", "emails") == [
        ("Molenstraat 14", "+31302314567", "info@dereiger.nl")
    ]


def test_an_imprints_details_are_the_firms_and_not_its_directors():
    body = """<h1>Impressum</h1><p>Ofenbau Trautwein GmbH<br>Lindenallee 12<br>79098 Freiburg</p>
    <h2>Vertreten durch</h2><p>Geschäftsführer: Martin Trautwein, Sabine Keller</p>
    <h2>Kontakt</h2><p>Telefon: 0761 4587120<br>E-Mail: info@trautwein.de</p>"""
    contacts = extract(page(body, "Impressum", "de"), "https://trautwein.de/impressum")
    assert rows(contacts, "person", "street", "phones", "emails") == [
        (None, "Lindenallee 12", "+497614587120", "info@trautwein.de"),
        ("Martin Trautwein", None, "", ""),
        ("Sabine Keller", None, "", ""),
    ]


def test_each_place_of_a_directory_has_its_own_organisation():
    listed = [
        ("Copper Kettle Bakery", "12 Main Street", "+15415550141"),
        ("Juniper Hardware Inc.", "230 Pine Avenue", "+15415550152"),
        ("Riverbend Dental Clinic", "75 Harbor Road", "+15415550163"),
    ]
    cards = "".join(
        f"<li><h3>{name}</h3><p>{street}<br>Bend, OR 97701<br>(541) 555-{phone[-4:]}</p></li>"
        for name, street, phone in listed
    )
    html = page(f"<h1>Member directory</h1><ul>{cards}</ul>", "Members | Old Mill Traders")
    contacts = extract(html, "https://oldmilltraders.org/members")
    assert rows(contacts, "organization", "street", "phones") == listed


def places_under(headings):
    cards = "".join(
        f"<div><h4>{heading}</h4><p>{n} Harbor Road<br>Bend, OR 97701<br>541-555-014{n}</p></div>"
        for n, heading in enumerate(headings, 1)
    )
    return extract(page(cards, "Breakfast Notes"), "https://breakfastnotes.com/")


def test_cafes_that_a_page_reviews_are_not_its_branches():
    names = ["Tilly's", "Quince", "Early Bird", "Marmalade", "Oat & Ember", "Crumb"]
    assert rows(places_under(names), "organization", "department") == [(n, None) for n in names]


def test_branches_that_share_a_word_stay_the_owners():
    names = [f"{side} Office" for side in ("North", "South", "East", "West", "Airport", "Harbor")]
    assert set(values(places_under(names), "organization")) == {"Breakfast Notes"}


def test_a_branchs_heading_does_not_repeat_the_firm():
    headings = ["Breakfast Notes – North Office", "Breakfast Notes – South Office"]
    assert values(places_under(headings), "department") == ["North Office", "South Office"]


def test_a_table_of_helplines_gives_no_number():
    helplines = "<tr><td>Giftnotruf Nord</td><td>0551 5550 192</td></tr>"
    body = f"<p>Praxis Olbrich<br>Telefon: 05932 555012</p><table>{helplines}</table>"
    contacts = extract(page(body, "Praxis Olbrich", "de"), "https://praxis-olbrich.de/")
    assert values(contacts, "phones") == ["+495932555012"]
