import pytest

from scrapy_webstruct.contacts.hours import hours_of_record, readable_blocks, with_whole_hours
from scrapy_webstruct.contacts.mentions import text_mention
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import extract, json_ld, page, rows, values

URL = "https://www.tarnwick.com/contact"
HEADINGS = {
    "en": "Opening hours", "de": "Öffnungszeiten", "fr": "Horaires d'ouverture", "es": "Horario",
    "it": "Orari di apertura", "nl": "Openingstijden", "pt": "Horário", "pl": "Godziny otwarcia",
}  # fmt: skip


def read(hours, lang="en"):
    body = f"<h1>Tarnwick</h1><p>E-mail: info@tarnwick.com</p><h2>{HEADINGS[lang]}</h2>{hours}"
    [contact] = extract(page(body, "Tarnwick", lang), URL)
    return contact


@pytest.mark.parametrize(
    ("lang", "written", "hours"),
    [
        ("en", "Monday to Friday 9am - 5:30pm", "Mo-Fr 09:00-17:30"),
        ("de", "Mo–Fr 8:00–12:00 und 14:00–18:00 Uhr", "Mo-Fr 08:00-12:00,14:00-18:00"),
        ("fr", "Du mardi au samedi de 9h30 à 19h", "Tu-Sa 09:30-19:00"),
        (
            "es",
            "Lunes a viernes de 9:00 a 14:00 y de 16:00 a 20:00",
            "Mo-Fr 09:00-14:00,16:00-20:00",
        ),
        ("it", "Dal lunedì al venerdì dalle 8.30 alle 17.30", "Mo-Fr 08:30-17:30"),
        ("nl", "Maandag t/m vrijdag van 9.00 tot 17.00 uur", "Mo-Fr 09:00-17:00"),
        ("pt", "Segunda a sexta, das 9h às 18h", "Mo-Fr 09:00-18:00"),
        ("pl", "pon. - pt. 8:00 - 16:00", "Mo-Fr 08:00-16:00"),
        ("en", "Mon-Fri 9-5, closed for lunch 12-1", "Mo-Fr 09:00-12:00,13:00-17:00"),
        ("en", "Friday &amp; Saturday 6pm - 2am", "Fr-Sa 18:00-02:00"),
    ],
)
def test_free_text_is_kept_as_shown_and_translated(lang, written, hours):
    contact = read(f"<p>{written}</p>", lang)
    assert (contact.hours, contact.opening_hours) == (written.replace("&amp;", "&"), hours)


@pytest.mark.parametrize(
    ("around", "each"),
    [
        ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
        ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
        ("<ul>{}</ul>", "<li><span>{}</span><span>{}</span></li>"),
        ("<p>{}</p>", "{}: {}<br>"),
    ],
    ids=["table", "definitions", "glued spans", "lines"],
)
@pytest.mark.parametrize(
    ("lang", "days", "closed"),
    [
        ("en", "Monday Tuesday Wednesday Thursday Friday Saturday Sunday", "Closed"),
        ("de", "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag", "Ruhetag"),
    ],
    ids=["en", "de"],
)
def test_a_week_is_one_value_without_its_closed_days(around, each, lang, days, closed):
    times = [closed, *["09:00 - 18:00"] * 4, "10:00 - 14:00", closed]
    week = "".join(each.format(*row) for row in zip(days.split(), times, strict=True))
    assert read(around.format(week), lang).opening_hours == "Tu-Fr 09:00-18:00; Sa 10:00-14:00"


def test_a_table_may_have_the_days_as_its_columns():
    table = """<table><tr><th>Mon<th>Tue<th>Wed</tr>
    <tr><td>9:00-17:00<td>9:00-17:00<td>9:00-13:00</tr></table>"""
    assert read(table).opening_hours == "Mo-Tu 09:00-17:00; We 09:00-13:00"


@pytest.mark.parametrize(
    "declared",
    [
        {"openingHours": ["Mo-Tu 11:00-22:00", "Sa 18:00-02:00"]},
        {
            "openingHoursSpecification": [
                {"dayOfWeek": ["Monday", "Tuesday"], "opens": "11:00", "closes": "22:00"},
                {
                    "dayOfWeek": "https://schema.org/Saturday",
                    "opens": "18:00:00",
                    "closes": "02:00:00",
                },
                {"dayOfWeek": "Sunday", "opens": "00:00", "closes": "00:00"},
            ]
        },
    ],
    ids=["text", "specification"],
)
def test_schema_org_gives_hours(declared):
    bar = {"@type": "BarOrPub", "name": "Tarnwick", "telephone": "+1 503 555 0100"} | declared
    contacts = extract(page("<h1>Welcome</h1>", "Tarnwick", head=json_ld(bar)), URL)
    assert values(contacts, "opening_hours") == ["Mo-Tu 11:00-22:00; Sa 18:00-02:00"]


@pytest.mark.parametrize(
    ("lang", "written"),
    [
        ("en", "9am - 5pm"),
        ("en", "By appointment only"),
        ("en", "April to September: Mon-Fri 9am-6pm<br>October to March: Mon-Fri 10am-4pm"),
        ("en", "First Saturday of the month 10am - 2pm"),
        ("de", "Werktags 9 bis 17 Uhr"),
    ],
)
def test_unsure_hours_are_not_guessed(lang, written):
    assert read(f"<p>{written}</p>", lang).opening_hours is None


def test_the_time_of_an_event_is_not_hours():
    body = """<h1>Tarnwick</h1><p>Email: info@tarnwick.com</p><h2>News</h2>
    <p>Join our spring ride on Saturday 12 April, 10am - 2pm. Bring a helmet.</p>"""
    assert rows(extract(page(body, "Tarnwick"), URL), "hours", "opening_hours") == [(None, None)]


def test_each_branch_has_its_own_hours():
    body = """<h1>Our shops</h1>
    <div><h2>Portland</h2><p>410 Alder Street<br>Portland, OR 97204</p><p>Mon-Fri 9am-6pm</p></div>
    <div><h2>Boise</h2><p>88 Canyon Road<br>Boise, ID 83702</p><p>Tue-Sat 10am-4pm</p></div>"""
    assert rows(extract(page(body, "Tarnwick"), URL), "city", "opening_hours") == [
        ("Portland", "Mo-Fr 09:00-18:00"),
        ("Boise", "Tu-Sa 10:00-16:00"),
    ]


WEEK = "<p>Monday: 9am - 5pm</p><p>Tuesday: 9am - 5pm</p><p>Wed-Fri: 9am - 1pm</p><p>Sun closed</p>"


@pytest.mark.parametrize("tagged", ["Monday: 9am - 5pm", "9am - 1pm", "Tuesday", "Sun closed"])
def test_any_part_of_a_week_grows_to_the_whole(tagged):
    parsed = Page(f"<h2>Opening hours</h2>{WEEK}<p>We mend bikes.</p><p>Sat 9am-1pm</p>")
    start = parsed.text.index(tagged)
    [span] = with_whole_hours(parsed, [Span("HOURS", start, start + len(tagged))])
    assert parsed.text[span.start : span.end].split("\n")[::3] == [
        "Monday: 9am - 5pm",
        "Sun closed",
    ]


def test_blocks_are_proposed_without_labels_events_and_dated_lines():
    parsed = Page(
        "<p>Tel. 0113 496 0123 | Workshop: Mon-Fri 9:00-17:00 | Sat 9:00-12:00</p>"
        "<p>Tuesday 24 December 9:00-12:00</p><p>Join our ride on Sunday 10am-2pm</p>"
    )
    blocks = [parsed.text[start:end] for start, end in readable_blocks(parsed, [])]
    assert blocks == ["Mon-Fri 9:00-17:00 | Sat 9:00-12:00"]


def test_only_blocks_that_are_not_tagged_are_proposed():
    parsed = Page("<p>Mon-Fri 9:00-17:00</p><p>Our tea room is next door</p><p>Sat 9:00-12:00</p>")
    blocks = readable_blocks(parsed, [(0, len(parsed.lines[0]))])
    assert [parsed.text[start:end] for start, end in blocks] == ["Sat 9:00-12:00"]


@pytest.mark.parametrize(
    ("lines", "tagged", "expected"),
    [
        (["Mon-Fri 9am-5pm", "Saturday 9am-1pm in summer"], [0], None),
        (["Monday 9am-5pm", "Vaccinations", "Tuesday 9am-1pm"], [0], None),
        (["Mon 9am-5pm", "Vaccinations", "Tue 9am-1pm"], [0, 2], "Mo 09:00-17:00; Tu 09:00-13:00"),
        (["Mon-Fri 9am-5pm", "Emergency line", "Sat-Sun 9am-1pm"], [0, 2], "Mo-Fr 09:00-17:00"),
        (["Mon-Fri 9am-5pm", "Office hours", "Mon-Fri 10am-4pm"], [0], "Mo-Fr 09:00-17:00"),
        (
            ["Christmas hours", "Mon-Sat 10am-1pm", "Usually", "Tue 9am-5pm"],
            [1, 3],
            "Tu 09:00-17:00",
        ),
        (["Sommeröffnungszeiten", "Mo-Fr 8-12 Uhr"], [1], None),
        (["12 Spring Street", "Mon-Fri 9am-5pm"], [1], "Mo-Fr 09:00-17:00"),
        (
            ["Mo-Fr 9-17", "Kontakt", "Mo-Fr 9-17, Sa 9-12"],
            [0, 2],
            "Mo-Fr 09:00-17:00; Sa 09:00-12:00",
        ),
    ],
)
def test_a_record_has_its_whole_usual_week_or_none(lines, tagged, expected):
    parsed = Page("<br>".join(lines))
    places = [(parsed.line_starts[line], len(lines[line])) for line in tagged]
    blocks = [text_mention(parsed, "HOURS", start, start + size, 0.9) for start, size in places]
    assert hours_of_record(parsed, blocks)[1] == expected


@pytest.mark.parametrize("heading", ["Out of hours:", "Emergency line"])
def test_the_hours_of_an_emergency_line_are_not_the_offices(heading):
    nights = "<p>Monday-Friday: 17:01 - 08:59</p><p>Saturday and Sunday: 24 hours</p>"
    contact = read(f"<p>Monday-Friday: 09:00 - 17:00</p><p>{heading}</p>{nights}")
    assert contact.opening_hours == "Mo-Fr 09:00-17:00"


def test_the_times_of_a_phone_line_are_no_opening_hours_of_a_place():
    body = "<p>Havnegata 9<br>8009 Bodø</p><p>Telefontid: mandag-fredag kl. 09:00-11:00</p>"
    [contact] = extract(page(f"<h1>Kontakt</h1>{body}", "Tarnwick", "no"), URL)
    assert (contact.hours, contact.opening_hours) == ("mandag-fredag kl. 09:00-11:00", None)
