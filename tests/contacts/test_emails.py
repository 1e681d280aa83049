import pytest

from tests.contacts.pages import extract, page, values

URL = "https://www.tarnwick.com/contact"


def emails(snippet, lang="en", url=URL):
    html = page(f"<h1>Tarnwick Cycles</h1><div>{snippet}</div>", "Tarnwick Cycles", lang)
    return values(extract(html, url), "emails")


def cloudflare(address, key=0x5A):
    return bytes([key, *(byte ^ key for byte in address.encode())]).hex()


HIDDEN = cloudflare("info@tarnwick.com")
FORMS = {
    "capitals": "Email: Info@Tarnwick.COM",
    "end of a sentence": "Please write to info@tarnwick.com.",
    "link and text": '<a href="mailto:info@tarnwick.com">info@tarnwick.com</a>',
    "link with a subject": '<a href="MAILTO:info@tarnwick.com?subject=Hi%20there">Write to us</a>',
    "link on an icon": '<a href="mailto:info@tarnwick.com"><i class="fa fa-envelope"></i></a>',
    "cloudflare text": f'Email: <a href="/cdn-cgi/l/email-protection" class="__cf_email__" '
    f'data-cfemail="{HIDDEN}">[email&#160;protected]</a>',
    "cloudflare link": f'<a href="/cdn-cgi/l/email-protection#{HIDDEN}">Write to us</a>',
    "entities": "Email: &#105;&#110;&#x66;&#x6f;&commat;tarnwick&period;com",
    "entities in a link": '<a href="&#109;ailto:&#105;nfo&#64;tarnwick.com">Write to us</a>',
    "percent-encoding": '<a href="mailto:%69%6e%66%6f%40tarnwick.com">Write to us</a>',
    "filler hidden by style": 'Email: info@<span style="display:none">nospam.</span>tarnwick.com',
    "filler hidden by attribute": "Email: info<span hidden>REMOVE</span>@tarnwick.com",
    "comment": "Email: info<!-- no robots -->@<!-- -->tarnwick.com",
    "split by tags": "Email: <span>info</span><span>@</span><span>tarnwick.com</span>",
    "invisible characters": "Email: info&#8203;@tarn&shy;wick.com",
    "glued to links": '<a href="/">Home</a><a href="/c">info@tarnwick.com</a><a href="/m">Map</a>',
    "glued to its label": "<b>Email</b>info@tarnwick.com<b>Phone</b>",
}


@pytest.mark.parametrize("form", FORMS)
def test_an_address_is_read_however_it_is_written(form):
    assert emails(FORMS[form]) == ["info@tarnwick.com"]


@pytest.mark.parametrize(
    ("lang", "written", "address"),
    [
        ("en", "Email: sales [at] tarnwick (dot) com", "sales@tarnwick.com"),
        ("de", "E-Mail: kontakt(at)tarnwick(punkt)de", "kontakt@tarnwick.de"),
        ("fr", "Courriel : accueil [arobase] tarnwick [point] fr", "accueil@tarnwick.fr"),
        ("es", "Correo: ventas (arroba) tarnwick (punto) es", "ventas@tarnwick.es"),
        ("it", "Email: ordini [chiocciola] tarnwick [punto] it", "ordini@tarnwick.it"),
        ("nl", "E-mail: winkel [apenstaartje] tarnwick [punt] nl", "winkel@tarnwick.nl"),
        ("pt", "E-mail: geral (arroba) tarnwick (ponto) pt", "geral@tarnwick.pt"),
        ("pl", "E-mail: biuro [małpa] tarnwick [kropka] pl", "biuro@tarnwick.pl"),
    ],
)
def test_a_disguise_is_undone_in_each_language(lang, written, address):
    assert emails(written, lang, f"https://{address.partition('@')[2]}/") == [address]


@pytest.mark.parametrize("between", [",", ";", "%2C%20"])
def test_a_link_may_have_several_recipients(between):
    link = f'<a href="mailto:info@tarnwick.com{between}sales@tarnwick.com">Write to us</a>'
    assert emails(link) == ["info@tarnwick.com", "sales@tarnwick.com"]


def test_a_mailbox_at_a_free_provider_counts():
    assert emails("Email: tarnwickcycles@gmail.com") == ["tarnwickcycles@gmail.com"]


def test_an_unknown_suffix_counts_only_at_the_pages_own_domain():
    both = "Email: info@tarnwick.test<br>Email: info@other.intranet"
    assert emails(both, url="http://www.tarnwick.test/") == ["info@tarnwick.test"]


@pytest.mark.parametrize(
    "noise",
    [
        "Download logo@2x.png",
        "Built with bootstrap@5.3.2 and alpinejs@3.x.min.js",
        "Reports go to 7be41c09d5a2468f9e03b6c81fa4d752@o4417.ingest.sentry.io",
        "For instance name@example.com",
        "Zum Beispiel max.mustermann@beispiel.de",
        '<input type="email" placeholder="jane@tarnwick.com">',
        '<a href="mailto:?subject=Look&amp;body=https://tarnwick.com">Share</a>',
        "Follow @tarnwick.cycles, or find more at tarnwick.com",
        '<script>const owner = "dev@tarnwick.com"</script><!-- old@tarnwick.com -->',
    ],
)
def test_what_only_looks_like_an_address_is_left_out(noise):
    assert emails(f"<p>Email: info@tarnwick.com</p><p>{noise}</p>") == ["info@tarnwick.com"]
