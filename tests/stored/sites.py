"""The invented sites behind the stored files. A proxy on loopback serves them by name."""

from tests.support.firms import PROSE
from tests.support.server import Page, html, text

TEAM = "http://oak.test/team"
FOOTER = (
    "<footer><p>Oak Yard Ltd<br>14 Mill Row<br>Leeds LS1 4AB</p><p>Phone: +44 113 496 0123<br>"
    'E-mail: <a href="mailto:info@oak-yard.co.uk">info@oak-yard.co.uk</a></p></footer>'
)
PEOPLE = (
    "<h1>Our team</h1>\r\n<p>🪚 Saws &amp; planes</p>"
    "<div><h3>Ann Reed</h3><p>Managing Director</p><p>Tel: +44 113 496 0701</p></div>"
    "<div><h3>Peter Lindley</h3><p>Sales Manager</p><p>Tel: +44 113 496 0702</p></div>"
    "<div><h3>Helen Okafor</h3><p>Office Manager</p><p>Tel: +44 113 496 0703</p></div>"
    "<div><h3>David Marsh</h3><p>Finance Director</p><p>Tel: +44 113 496 0704</p></div>"
    "<div><p>ask for zoë vorn</p><p>chief of the saws</p><p>from &pound;5 an hour</p></div>"
)
POLISH = html(
    "<h1>Kontakt</h1><p>Piece Wrona Sp. z o.o.<br>ul. Żurawia 17<br>90-001 Łódź</p>"
    "<p>tel. +48 42 852 41 70</p><p>Właściciel pieców: Jan Wrona</p><p>cena 40 PLN</p>",
    "Kontakt",
).encode("cp1250")


def _joinery(name, phone):
    card = (
        f"<h1>Contact</h1><p>{name.title()} Joinery Ltd<br>12 Mill Road<br>Cambridge CB1 2AD</p>"
        f'<p>Phone: {phone}<br><a href="mailto:info@{name}-joinery.co.uk">Write to us</a></p>'
        "<p>Opening hours: Monday to Friday 9:00-17:00</p><p>VAT no. GB 980 7806 84</p>"
        f'<a href="https://www.facebook.com/{name}joinery">Facebook</a>'
    )
    return {
        f"http://{name}.test/": html(f'{PROSE}<a href="/contact">Contact</a>'),
        f"http://{name}.test/contact": html(card, "Contact"),
    }


def _yard(name, number):
    boats = "".join(f"<p class=boat>at berth {letter}{number}</p>" for letter in "AB")
    card = f"<p>{name.title()} Boats Ltd</p><p>Tel: +44 113 496 080{number}</p>"
    return {f"http://{name}.test/": html(card + boats, name.title())}


# The first two were corrected, and the model that learnt from them read the third.
YARDS = _yard("fir", 1) | _yard("pine", 2) | _yard("larch", 3)

# The crawls were stopped while they waited for this page, before they came to yew.test.
SLOW = "http://elm.test/"
PAGES = {
    "http://oak.test/": html(f'{PROSE}<a href="/team">Our team</a>{FOOTER}', "Oak Yard"),
    TEAM: html(PEOPLE + FOOTER, "Oak Yard"),
    **_joinery("ash", "+44 1223 496 001"),
    "http://wrona.test/": Page(POLISH, headers={"Content-Type": "text/html; charset=cp1250"}),
    "http://quiet.test/": html(PROSE * 8),
    "http://shut.test/robots.txt": text("User-agent: *\nDisallow: /\n"),
    "http://app.test/": html('<div id="root"></div><script src="/app.js"></script>'),
    **_joinery("elm", "+44 1223 496 002"),
    **_joinery("yew", "+44 1223 496 003"),
}


def through(proxy):
    """The environment that sends all of a crawl's requests to this server."""
    return {"http_proxy": proxy.url, "https_proxy": proxy.url}
