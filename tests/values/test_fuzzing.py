from hypothesis import given, settings
from hypothesis import strategies as st
from opening_hours import validate

from scrapy_webstruct.languages import languages
from scrapy_webstruct.values.addresses import split_address
from scrapy_webstruct.values.countries import countries_of_address, country_code, region_of_host
from scrapy_webstruct.values.emails import clean_email, emails_in_mailto, find_emails
from scrapy_webstruct.values.hours import Specification, from_specifications, to_opening_hours
from scrapy_webstruct.values.ids import find_ids
from scrapy_webstruct.values.phones import find_numbers, normalize_phone, phone_in_link
from scrapy_webstruct.values.sites import site_of
from scrapy_webstruct.values.social import social_profile

RUNS = settings(max_examples=200)
DAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")


def texts_of(pieces):
    piece = st.sampled_from([*pieces.split("|"), " ", "\n"]) | st.characters()
    return st.lists(piece, max_size=25).map("".join)


def assert_in_order(found, text):
    ends = [0, *(item.end for item in found)]
    assert all(end <= item.start < item.end for end, item in zip(ends, found, strict=False))
    assert ends[-1] <= len(text)


@RUNS
@given(texts_of("@|.|ann|firm|.com|.de|ann@firm.com|[at]|(dot)| at | dot |\u200b|-|'|12|Call|%40"))
def test_emails(text):
    found = find_emails(text)
    assert_in_order(found, text)
    for address in [email.address for email in found] + emails_in_mailto(f"mailto:{text}"):
        assert clean_email(address) == address


@RUNS
@given(
    texts_of("+|(|)|-|/|.|0|1|49|208|555|0172|0421 555012|(0)|Fax|Tel:|x|ROSE|\u200b|٢|²|NIP|DE")
)
def test_phones_and_ids(text):
    found = find_numbers(text)
    assert_in_order(found, text)
    assert all(0 <= number.start < number.end <= len(text) for number in find_ids(text))
    phone_in_link(f"tel:{text}")
    for written in [text, *(text[number.start : number.end] for number in found)]:
        phone = normalize_phone(written, ["US", "DE"])
        if phone and phone.valid:
            assert normalize_phone(phone.e164, []) == phone


@RUNS
@given(
    texts_of(
        "Mon |Fri |Mon-Fri |Sa |daily |holidays |-|,|9|12|17:30|0:00|24|am |pm |noon |9-17 |22-02 "
        "|closed |lunch |break |except |24/7 |between |and |by appointment "
    )
)
def test_hours_are_valid_or_none(text):
    for hours in (
        to_opening_hours(text),
        from_specifications([Specification([text], "9:00", text)]),
    ):
        assert hours is None or validate(hours)


@RUNS
@given(
    st.sampled_from(sorted(languages())),
    st.integers(0, 6),
    st.lists(st.integers(6 * 4, 23 * 4), min_size=4, max_size=4, unique=True).map(sorted),
)
def test_written_hours_are_read_back(code, day, quarters):
    table = languages()[code]["hours"]
    a, b, c, d = (f"{quarter // 4:02}:{quarter % 4 * 15:02}" for quarter in quarters)
    to = table.get("to", "-")[0]
    text = f"{table['days'][day][0]}: {a} {to} {b} {table['also'][0]} {c} - {d}"
    assert to_opening_hours(text) == f"{DAYS[day]} {a}-{b},{c}-{d}"


@RUNS
@given(texts_of("https://|facebook.com/|xn--|.|.de|:|[|80|%|?id=|, |28217|MN |Elm Row|USA"))
def test_any_text_is_a_safe_argument(text):
    assert site_of(text) != ""
    assert all(len(code) == 2 for code in countries_of_address(text, text))
    assert len(country_code(text) or region_of_host(text) or "--") == 2
    assert all(
        part in " ".join(text.split()) or part in text
        for part in (split_address(text) or {}).values()
    )
    profile = social_profile(text)
    assert profile is None or profile[1].startswith("https://")
