import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_webstruct import Contact
from scrapy_webstruct.page.outline import Anchor, Outline
from scrapy_webstruct.site.scope import Scope
from scrapy_webstruct.spider.findings import Findings
from scrapy_webstruct.spider.frontier import Frontier, Source
from tests.support.firms import PROSE
from tests.support.server import html

HOME = "https://firm.test/"
KINDS = ["contact", "imprint", "location", "team", "about"]
COMPLETE = Contact(
    "Oak Ltd", phones=["+442079460123"], emails=["a@firm.test"], street="1 Mill Road", confidence=1
)


def visited(links, found=(), wants_people=True):
    findings = Findings(wants_people=wants_people)
    findings.add(found)
    frontier = Frontier(Scope("firm.test"), findings)
    frontier.offer([Anchor(*link) for link in links], Source(HOME))
    return list(iter(frontier.pop, None))


def paths(links):
    return [link.url.removeprefix(HOME) for link in links]


@pytest.mark.parametrize(
    "labels",
    [
        ["Contact us", "Legal notice", "Find us", "Our team", "About us"],
        ["KONTAKT", "Impressum", "Anfahrt", "Unser Team", "Über uns"],
        ["Contactez-nous", "Mentions légales", "Nous trouver", "Notre équipe", "Qui sommes-nous ?"],
        ["Contáctanos", "Aviso legal", "Dónde estamos", "Nuestro equipo", "Quiénes somos"],
        ["Contatti", "Note legali", "Dove siamo", "Il team", "Chi siamo"],
        ["Neem contact op", "Colofon", "Vestigingen", "Medewerkers", "Over ons"],
        ["Fale conosco", "Ficha técnica", "Onde estamos", "Nossa equipe", "Quem somos"],
        ["Skontaktuj się", "Dane firmy", "Dojazd", "Zespół", "O nas"],
    ],
)
def test_best_first_by_text_and_by_path(labels):
    by_text = [(f"/p/{number}", label) for number, label in enumerate(reversed(labels))]
    by_path = [(f"/{label.lower().strip(' ?').replace(' ', '-')}.html", "") for label in labels]
    for links in (by_text, by_path):
        kinds = [link.kind for link in visited([("/shop", "Shop"), *links])]
        assert sorted(kinds) == sorted(KINDS)
        assert set(kinds[:2]) == {"contact", "imprint"}


def test_what_the_row_lacks_comes_first():
    links = [("/a", "Find us", "menu"), ("/b", "Staff", "menu"), ("/c", "Contact", "menu")]
    people = [Contact(person=name, confidence=1) for name in ("Ann Lee", "Bo Ek", "Cy Orr")]
    assert paths(visited(links, people))[0] == "c"
    assert paths(visited(links, [COMPLETE]))[0] == "b"
    assert "b" not in paths(visited(links, [COMPLETE], wants_people=False))


@pytest.mark.parametrize(
    "label",
    ["Our podiatrists", "Audiologists", "Unsere Fachärzte", "Nos ostéopathes", "Corpo clínico"],
)
def test_people_under_their_trade_are_read_when_the_row_is_complete(label):
    menu = [(f"/{name}", name.title(), "menu") for name in ("oak", "ash", "elm", "fir", "yew")]
    menu.insert(1, ("/p", label, "menu"))
    assert paths(visited(menu, [COMPLETE]))[0] == "p"


def test_small_print_comes_last_and_only_for_a_row_that_lacks_something():
    links = [("/privacy", "Privacy policy"), ("/terms", "Terms"), ("/about", "About us")]
    assert paths(visited(links)) == ["about", "privacy"]
    assert paths(visited(links, [COMPLETE])) == ["about"]


def test_a_translation_is_not_read_for_a_complete_row():
    links = [("/en/team", "Team"), ("/equipa", "Equipa")]
    assert paths(visited(links, [COMPLETE])) == ["equipa"]


def test_what_is_not_followed():
    assert not visited(
        [
            ("https://other.test/contact", "Contact"),
            ("file:///tmp/contact.html", "Contact"),
            ("ftp://firm.test/contact", "Contact"),
            ("mailto:contact@firm.test", "Contact"),
            ("javascript:contact()", "Contact"),
            ("#contact", "Contact"),
            ("/contact.pdf", "Contact"),
            ("/contact/" + "a" * 3000, "Contact"),
            ("/testimonials", "Kind words"),
            ("/?action=logout", "Leave"),
            ("/blog/ten-things-about-oak", "Ten things about oak"),
        ]
    )


def test_many_branches_leave_room_for_other_kinds():
    branches = [(f"/locations/town-{number}", "Directions") for number in range(50)]
    first = visited([*branches, ("/team", "Team"), ("/about", "About")])[:4]
    assert {link.kind for link in first} == {"location", "team", "about"}


def test_a_page_is_queued_once():
    links = [("/contact", "Contact"), ("/contact/#form", "Write"), ("/contact?utm_source=x", "")]
    assert len(visited(links)) == 1


def test_links_of_an_untidy_page():
    outline = Outline(
        '<base href="/shop/"><a href="a"><img alt="Contact"></a><a href="b" title="Team"></a>'
        '<a href="c"><b>Über</b> uns</a></html><a href="d">Impressum</a>'
    )
    assert outline.base == "/shop/"
    labels = {anchor.href: anchor.label for anchor in outline.links}
    assert labels == {"a": "Contact", "b": "Team", "c": "Über uns", "d": "Impressum"}


def test_a_links_zone():
    outline = Outline(
        '<body class="has-menu"><ul class="navbar"><li><a href="a">A</a></ul><p><a href="b">B</a>'
        '<footer><nav><a href="c">C</a></nav></footer>'
    )
    assert [anchor.zone for anchor in outline.links] == ["menu", "body", "footer"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<div id="root"></div><script src="/app.js"></script>', True),
        (f"{PROSE}<app-root>Loading…</app-root><script></script>", True),
        (f"{PROSE}<noscript>Please enable JavaScript.</noscript><script></script>", True),
        (f'{PROSE}<script src="/analytics.js"></script>', False),
        (f'{PROSE * 10}<div id="chat"></div><script></script>', False),
        ('<p>Soon</p><script type="application/ld+json">{}</script>', False),
        ("", False),
    ],
)
def test_needs_javascript(body, expected):
    assert Outline(html(body)).needs_javascript() is expected


def test_a_captcha_in_a_form_is_no_bot_wall():
    form = Outline(html('<form><textarea></textarea><div class="g-recaptcha"></div></form>'))
    assert form.has_contact_form()
    assert not form.is_bot_wall()
    assert Outline(html("<p>One second</p>", title="Just a moment...")).is_bot_wall()
    assert not Outline(html(f"{PROSE * 10}<p>Are you a robot?</p>")).is_bot_wall()
    assert not Outline(
        html('<form id="commentform"><textarea></textarea></form>')
    ).has_contact_form()


PIECES = [
    "<a href=",
    "'",
    "/contact",
    ">",
    "</a>",
    "<script>",
    "<meta http-equiv=refresh ",
    "<?x?>",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=20).map("".join))
def test_any_page_gives_links_on_the_site_only(source):
    outline = Outline(source)
    assert not outline.is_bot_wall()
    assert not outline.needs_javascript() or "<script>" in source
    assert all(link.url.startswith(HOME) for link in visited(outline.links))
