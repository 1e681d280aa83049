import base64
import codecs
import pickle
from urllib.parse import quote

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from scrapy_webstruct import ContactExtractor
from scrapy_webstruct.contacts.candidates.channels import find_channels
from scrapy_webstruct.contacts.candidates.script_strings import strings_of
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import extract, page, values

URL = "https://www.tarn-wick.de/kontakt"
ADDRESS = "post@tarn-wick.de"
ROT13 = codecs.encode(ADDRESS, "rot13")
TURN = """.replace(/[a-zA-Z]/g, function(c){
    return String.fromCharCode((c<="Z"?90:122)>=(c=c.charCodeAt(0)+13)?c:c-26);})"""


def b64(text):
    return base64.b64encode(text.encode()).decode()


def cloudflare(text):
    return bytes([7, *(byte ^ 7 for byte in text.encode())]).hex()


def script(code):
    return f"<script>{code}</script>"


CLOAKS = {
    "joomla": f"""<joomla-hidden-mail is-link="1" is-email="1" first="{b64("post")}"
        last="{b64("tarn-wick.de")}">Geschützt</joomla-hidden-mail>""",
    "old joomla": "<span id='cloak7'>Geschützt</span>"
    + script("""//<!--
        document.getElementById('cloak7').innerHTML = '';
        var prefix = '&#109;a' + 'i&#108;' + '&#116;o';
        var addy7 = 'p&#111;st' + '&#64;';
        addy7 = addy7 + 't&#97;rn-w&#105;ck' + '&#46;' + 'd&#101;';
        document.getElementById('cloak7').innerHTML += '<a href=\\'' + prefix + ':' + addy7
            + '\\'>' + addy7 + '<\\/a>';"""),
    "typo3": '<a href="#" data-mailto-token="ocknvq,rquvBvctp/ykem0fg">Schreiben</a>',
    "typo3 4": "<a href=\"javascript:linkTo_UnCryptMailto('jxfiql7mlpqXqxok:tfzh+ab');\">Mail</a>",
    "quoted typo3": "<a href='javascript:linkTo_UnCryptMailto(%27ocknvq%2CrquvBvctp%2Fykem0fg%27)'>"
    "Mail</a>",
    "shifted": "<a href=\"javascript:linkTo_UnCryptMailto('nbjmup;qptuAubso.xjdl/ef')\">Mail</a>",
    "cryptx": f"""<a href="javascript:DeCryptX('{"".join(f"1{chr(ord(c) + 1)}" for c in ADDRESS)}')"
        >Mail</a>""",
    "email encoder": f'<a href="#" data-enc-email="{ROT13.replace("@", "[at]")}">Mail</a>',
    "rot13 link": f'<a href="znvygb:{ROT13}">Mail</a>',
    "rot13 script": script(f'document.write("<n uers=\\"znvygb:{ROT13}\\">Znvy</n>"{TURN});'),
    "percent": script(f"document.write(unescape('{quote(ADDRESS)}'))"),
    "base64 script": script(f"a.href = 'mailto:' + atob('{b64(ADDRESS)}')"),
    "base64 attribute": f'<a href="#" data-email="{b64(ADDRESS)}">Mail</a>',
    "attributes": '<span data-user="post" data-domain="tarn-wick" data-tld="de"></span>',
    "style": f'<span style="direction:rtl;unicode-bidi:bidi-override">{ADDRESS[::-1]}</span>',
    "style sheet": f'<span class="turned">{ADDRESS[::-1]}</span>',
    "style and filler": '<span class="eeb eeb-rtl"><span>ed.kciw-</span>'
    '<span class="eeb-nodis">17</span><span>nrat@tsop</span></span>',
    "reversed": script(f"document.write('{ADDRESS[::-1]}'.split('').reverse().join(''))"),
    "joined": script("var u='post', d='tarn-wick.de'; document.write(u + '@' + d)"),
    "appended": script("var m='post@tarn-wick'; m += '.de'; document.write(m)"),
    "template": script("const u='post', d='tarn-wick.de'; a.href = `mailto:${u}@${d}`"),
    "list": script("a.textContent = ['post', 'tarn-wick.de'].join(String.fromCharCode(64))"),
    "handler": "<a onclick=\"location.href='mailto:'+'post'+'@'+'tarn-wick.de'\">Mail</a>",
    "cloudflare": f'<span data-cfemail="{cloudflare(ADDRESS)}">[email protected]</span>',
    "words": "post [at] tarn-wick [dot] de",
    "references": "p&#111;st&#64;tarn-wick.de",
}


def contact_page(cloak):
    body = (
        f"<h1>Kontakt</h1><p>Tarnwick GmbH<br>Werkstraße 2<br>34117 Kassel<br>E-Mail: {cloak}</p>"
    )
    return page(body, "Tarnwick", "de")


def channels(html):
    return [mention.value for mention in find_channels(Page(html, URL), [])]


@pytest.mark.parametrize("cloak", CLOAKS.values(), ids=CLOAKS)
def test_a_cloak_is_lifted_with_evidence_in_its_source(cloak):
    html = contact_page(cloak)
    [contact] = extract(html, URL)
    assert contact.emails == [ADDRESS]
    [evidence] = [each for each in contact.evidence if each["field"] == "emails"]
    assert html[evidence["start"] : evidence["end"]] in cloak


@pytest.mark.parametrize("cloak", CLOAKS.values(), ids=CLOAKS)
def test_one_setting_leaves_every_cloak_alone(cloak):
    extractor = pickle.loads(pickle.dumps(ContactExtractor(cloaked_emails=False)))
    result = extractor.extract(contact_page(f"{cloak}<br>E-Mail: Info@tarn-wick.de"), url=URL)
    assert values(result.contacts, "emails") == ["info@tarn-wick.de"]
    assert [e.text for e in result.entities if e.type == "EMAIL"] == ["Info@tarn-wick.de"]


@pytest.mark.parametrize(
    "html",
    [
        script("form.innerHTML = 'Such as ann@quillmoor.de'"),
        script("document.write(user + '.lee' + '@' + 'quillmoor.de')"),
        script("document.write('ann' + '@' + 'quillmoor.co' + ending)"),
        script("document.write(('ann@' + 'quillmoor.de').replace('ann', 'bo'))"),
        script("track('ann' + '@' + 'quillmoor.de')"),
        script("document.write('you' + '@' + 'example.com')"),
        '<script data-domain="tarn-wick.de" src="/count.js"></script>',
        '<img data-email="ann@quillmoor.se">',
        '<a data-mailto-token="">Mail</a><joomla-hidden-mail is-email first="é">',
        "<p>ed.roomlliuq@nna</p>",
    ],
)
def test_what_is_no_cloak_or_cannot_be_known_gives_nothing(html):
    assert channels(html) == []


def test_an_address_that_is_valid_both_ways_is_read_as_its_style_says():
    assert channels('<bdo dir="rtl">ed.roomlliuq@eel.es</bdo>') == ["se.lee@quillmoor.de"]


def test_a_script_at_the_foot_fills_in_its_own_place():
    body = """<div><h2>Kassel</h2><p>Werkstraße 2<br>34117 Kassel<br>
    E-Mail: <a id="m">Mail</a></div>
    <div><h2>Bonn</h2><p>Am Anger 4<br>53111 Bonn<br>Telefon: 0228 7660118</div>"""
    code = "document.getElementById('m').href = 'mailto:' + 'post' + '@' + 'tarn-wick.de'"
    contacts = extract(page(body + script(code), "Tarnwick", "de"), URL)
    assert [(c.city, c.emails) for c in contacts] == [("Kassel", [ADDRESS]), ("Bonn", [])]


def test_a_cloaked_text_beats_its_cloaked_link():
    link = f"/cdn-cgi/l/email-protection#{cloudflare('info@some-theme.com')}"
    html = contact_page(f'<a href="{link}">{CLOAKS["cloudflare"]}</a>')
    assert values(extract(html, URL), "emails") == [ADDRESS]


PIECES = [*"'\"`\\()[]+=,.;@a1 ", "+=", "${a}", "atob(", ".join(", "String.fromCharCode(", "/*"]


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_script_gives_short_strings(code):
    assert all(len(text) <= 1000 for text in strings_of(code))


def test_doubling_and_nesting_are_bounded():
    assert max(map(len, strings_of("a='x@';" + "a=a+a;" * 200))) == 1000
    assert "x" in strings_of("(" * 4000 + "'x'")
