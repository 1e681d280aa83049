import pytest

from tests.contacts.pages import extract, page, rows, values

URL = "https://tarnwick.test/team"
NAMES = ["Miriam Okafor", "Daniel Reyes", "Helen Strand"]
STORY = (
    "<p>{} joined the practice in 2014, and has looked after our younger patients ever since.</p>"
)


def people(body, title="Our team | Tarnwick", lang="en", url=URL):
    return values(extract(page(body, title, lang), url), "person")


@pytest.mark.parametrize(
    "card",
    [
        "<div><h3>{0}</h3><p>Chief Happiness Officer</p></div>",
        "<div><img src='a.jpg'><h3>{0}</h3></div>",
        "<h3>{0}, D.O., FACS</h3>" + STORY.format("{1}"),
        STORY.format("{0}"),
    ],
    ids=["odd title", "no title", "degrees", "biography"],
)
def test_staff_are_found_without_a_usual_title(card):
    cards = "".join(card.format(name, name.split()[0]) for name in NAMES)
    assert people(f"<h1>Meet the team</h1>{cards}") == sorted(NAMES)


def test_a_board_in_one_line_shares_its_role():
    line = "<p>Trustees: Miriam Okafor, Dr Daniel Reyes and Helen Strand</p>"
    contacts = extract(page(f"<h1>About us</h1>{line}", "About | Tarnwick"), URL)
    assert rows(contacts, "person", "job_title") == [(name, "Trustees") for name in NAMES]


@pytest.mark.parametrize(
    ("lang", "written", "role", "name"),
    [
        ("en", "Shri Rameshwar Tiwari", "Chairman", "Rameshwar Tiwari"),
        ("en", "Adv. Thandeka Mokoena", "Partner", "Thandeka Mokoena"),
        ("en", "Engr. Chidi Okonkwo", "Managing Director", "Chidi Okonkwo"),
        ("fr", "Maître Solène Berthault", "Avocate associée", "Solène Berthault"),
    ],
)
def test_an_honorific_announces_a_name_and_is_no_part_of_it(lang, written, role, name):
    assert people(f"<div><h3>{written}</h3><p>{role}</p></div>", lang=lang) == [name]


def test_a_profile_page_gives_its_person_and_leaves_the_firms_profiles_alone():
    body = (
        f"<div><h1>Miriam Okafor</h1><p>Senior Associate</p>{STORY.format('Miriam')}"
        '<a href="https://www.linkedin.com/in/miriam-okafor"></a>'
        '<a href="https://www.linkedin.com/company/tarnwick"></a>'
        '<a href="https://www.facebook.com/tarnwick"></a></div>'
    )
    [contact] = extract(page(body, "Miriam Okafor | Tarnwick"), f"{URL}/miriam-okafor")
    assert (contact.person, contact.job_title) == ("Miriam Okafor", "Senior Associate")
    assert contact.social == {"linkedin": ["https://www.linkedin.com/in/miriam-okafor"]}


@pytest.mark.parametrize(
    "card",
    [
        "<div><p>“Clear advice, on time.”</p><h4>{}</h4><p>Finance Director</p></div>",
        '<div><b>{}</b><p>"They were a delight to work with."</p></div>',
    ],
)
def test_quoted_customers_are_no_staff(card):
    body = "<h2>What our clients say</h2>" + "".join(map(card.format, NAMES))
    assert people(body, "Tarnwick", url="https://tarnwick.test/") == []


def test_a_name_inside_a_biography_is_no_member_of_staff():
    story = "<p>She began in 1981 in the evening surgery of Dr. Herbert Lindqvist in York.</p>"
    cards = "".join(f"<div><h3>{name}</h3><p>Dentist</p>{story}</div>" for name in NAMES)
    assert people(cards) == sorted(NAMES)


def test_a_name_that_its_heading_breaks_over_two_lines_is_whole():
    cards = "".join(
        f"<div><img src='a.jpg'><h2>{name.replace(' ', ' <br>')}</h2><h3>Developer</h3></div>"
        for name in NAMES
    )
    contacts = extract(page(f"<h1>Our team</h1>{cards}", "Our team | Tarnwick"), URL)
    assert rows(contacts, "person", "job_title") == [(name, "Developer") for name in NAMES]


def test_a_role_before_a_name_is_no_part_of_it():
    cards = "<h3>Aplikantka Radcowska Zofia Wrzosek</h3><h3>Radca Prawny Marek Olszyna</h3>"
    found = people(f"<h1>Zespół</h1>{cards}", "Zespół | Tarnwick", "pl")
    assert found == ["Marek Olszyna", "Zofia Wrzosek"]


@pytest.mark.parametrize("heading", ["Testimonials", "About the author"])
def test_customers_without_quotation_marks_and_authors_are_no_staff(heading):
    text = "We have worked with them for twelve years, and they have not once let us down. " * 2
    card = f"<p>{text}</p><p>Miriam Okafor</p><p>Managing Director</p>"
    assert people(f"<h2>Our team</h2>{card}") == ["Miriam Okafor"]
    assert people(f"<h2>{heading}</h2>{card}", "Tarnwick", url="https://tarnwick.test/") == []


def test_a_role_that_follows_a_name_without_a_space_is_no_part_of_it():
    cards = "".join(f"<div><b>{name}</b><i>Architect</i></div>" for name in [*NAMES, "Ian MacLeod"])
    assert people(f"<h1>Our team</h1>{cards}") == sorted([*NAMES, "Ian MacLeod"])
