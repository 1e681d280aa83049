from datetime import datetime, timedelta

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from opening_hours import OpeningHours, validate

from scrapy_webstruct.values.hours import Specification, from_specifications, to_opening_hours

WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]


@pytest.mark.parametrize(
    "text",
    [
        "Monday to Friday, 9am–12:30pm and 2–6pm",
        "Weekdays 9-12:30, 2-6",
        "M-F 9 a.m. - 6 p.m. (closed for lunch 12:30 - 2)",
        "09:00-12:30, 14:00-18:00 Mon-Fri",
        "Öffnungszeiten: Mo. bis Fr. von 9.00 bis 12.30 Uhr und 14 bis 18 Uhr",
        "Montag - Freitag 9 - 18 Uhr\nMittagspause 12:30 - 14:00",
        "Du lundi au vendredi : 9h – 12 h 30 et 14h – 18h00",
        "De lunes a viernes de 9:00 a 12:30 y de 14:00 a 18:00 h",
        "L-V 9-12:30 / 14-18",
        "Dal lunedì al venerdì dalle 9,00 alle 12,30 e dalle 14 alle 18",
        "ma t/m vr tussen 9.00 en 12.30 uur en van 14u tot 18u00",
        "De segunda-feira a sexta-feira, das 9h às 12h30 e das 14h às 18h",
        "2ª a 6ª: 9h-12h30 | 14h-18h",
        "od poniedziałku do piątku w godz. 9.00-12.30 oraz 14.00-18.00",
    ],
)
def test_eight_languages_with_a_break(text):
    assert to_opening_hours(text) == "Mo-Fr 09:00-12:30,14:00-18:00"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Lundi : fermé\nDu mardi au vendredi : 9h30 – 12h30 et 14h – 19h\nSamedi : 9h – 18h",
            "Tu-Fr 09:30-12:30,14:00-19:00; Sa 09:00-18:00",
        ),
        (
            "Monday – Thursday: 7:30 am – 4:30 pm\nClosed for lunch 12:00 pm – 1:00 pm\n"
            "Friday: 7:30 am – 11:30 am",
            "Mo-Th 07:30-12:00,13:00-16:30; Fr 07:30-11:30",
        ),
        (
            "Mon–Wed noon–10pm\nThu–Sat noon–midnight\nSun closed",
            "Mo-We 12:00-22:00; Th-Sa 12:00-24:00",
        ),
        ("Mon\n9:00\n-\n17:00\nTue\n9-17\nWed\nClosed", "Mo-Tu 09:00-17:00"),
        ("Mon-Fri\nSat\n9am-5pm\n10am-2pm", "Mo-Fr 09:00-17:00; Sa 10:00-14:00"),
        ("Mo\n8-12\ngeschlossen\nDi\ngeschlossen\n14-18 Uhr", "Mo 08:00-12:00; Tu 14:00-18:00"),
        ("Fri & Sat 6pm - 2am", "Fr-Sa 18:00-02:00"),
        ("Fr-Mo 20:00 - 03:00 Uhr", "Mo,Fr-Su 20:00-03:00"),
        ("Lunes a sábado de 9 a 24 horas", "Mo-Sa 09:00-24:00"),
        ("Mon-Wed-Fri 8am-1pm", "Mo,We,Fr 08:00-13:00"),
        ("Mo-Fr 8-12 Uhr, Do 14-18 Uhr", "Mo-We,Fr 08:00-12:00; Th 08:00-12:00,14:00-18:00"),
        ("Mon-Fri 9am-5pm, Thursday 9am-8pm", "Mo-We,Fr 09:00-17:00; Th 09:00-20:00"),
        ("täglich außer Montag 10-18 Uhr", "Tu-Su 10:00-18:00"),
        ("Daily 10am-6pm except Mondays", "Tu-Su 10:00-18:00"),
        ("Closed Monday\nTue-Sun 10am-6pm", "Tu-Su 10:00-18:00"),
        ("Mon-Fri 9am-5pm daily", "Mo-Fr 09:00-17:00"),
        ("Mon-Fri 9am-5pm or by appointment\nSat by appointment", "Mo-Fr 09:00-17:00"),
        ("Sa 9-13 Uhr, Sonn- und Feiertage 10-12 Uhr", "Sa 09:00-13:00; Su,PH 10:00-12:00"),
        ("Mo-Fr 09:00-17:00; Sa 00:00-00:00; Su off", "Mo-Fr 09:00-17:00"),
        ("Mon-Fri: open 24 hours", "Mo-Fr 00:00-24:00"),
        ("Open 24/7", "24/7"),
        ("7j/7, 24h/24", "24/7"),
    ],
)
def test_layouts(text, expected):
    assert to_opening_hours(text) == expected
    assert validate(expected)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "9:00 - 17:00",
        "Monday to Friday",
        "Sunday closed",
        "Sunday 9:00 and 11:00",
        "Monday from 9am",
        "Summer: Mon-Fri 9am-5pm",
        "First Monday of the month 6pm-7pm",
        "Mon-Fri 9am-5pm\nMon-Fri 10am-4pm",
        "Mon-Fri 9am-10pm\nLunch 12pm-2pm",
        "Mon-Fri 9am-5pm\nPickup 6pm-7pm",
        "Monday\nTuesday\n9am-5pm",
        "Monday\n-\nTuesday\n9am-5pm",
        "Ma-Di 9:00-17:00",
        "M-S 9am-5pm",
        "T-F 9am-5pm",
        "Sat 6-10",
        "Mon 10:00-06:00",
        "Mon-Thu 11:00-23:00, Fri 11:00-1:00",
        "Sat 9-12am",
        "Mon 9am-5am",
        "Lunes de 9 a 2",
        "Mon 25:00-26:00",
        "werktags 9-17 Uhr",
    ],
)
def test_none_rather_than_a_guess(text):
    assert to_opening_hours(text) is None


def test_a_night_reaches_into_the_next_day():
    hours = OpeningHours(to_opening_hours("Saturday 9pm-3am"))
    assert hours.is_open(datetime(2026, 1, 4, 2))
    assert not hours.is_open(datetime(2026, 1, 3, 2))


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (
            [
                (WEEKDAYS, "08:30", "18:00"),
                (["https://schema.org/Saturday"], "09:00:00", "13:00:00+01:00"),
                (["Sunday"], "00:00", "00:00"),
            ],
            "Mo-Fr 08:30-18:00; Sa 09:00-13:00",
        ),
        (
            [(["Monday"], "09:00", "12:00"), (["Monday"], "18:00", "01:00"), (["Friday"], "", "")],
            "Mo 09:00-12:00,18:00-01:00",
        ),
        ([([*WEEKDAYS, "Saturday", "Sunday"], "00:00", "23:59")], "24/7"),
        ([(["Montag", "Dienstag"], "9:00", "17:00")], "Mo-Tu 09:00-17:00"),
        ([(["Mon-Fri"], "9am", "5pm")], "Mo-Fr 09:00-17:00"),
        ([(["Monday"], "09:00", "05:00")], None),
        ([([], "09:00", "17:00")], None),
        ([], None),
    ],
)
def test_specifications(entries, expected):
    assert from_specifications(Specification(*entry) for entry in entries) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fri 6pm-2am\nSat noon-11pm", "Fr 18:00-02:00, Sa 12:00-23:00"),
        ("Thu 6pm-2am\nSat noon-11pm", "Th 18:00-02:00; Sa 12:00-23:00"),
        ("Mo-Fr 09:00-17:00; PH off", "Mo-Fr 09:00-17:00; PH off"),
        ("Mo-Sa 9-18 Uhr\nSonn- und Feiertage geschlossen", "Mo-Sa 09:00-18:00; PH off"),
        ("Du lundi au vendredi (hors jours fériés) de 9h à 17h", "Mo-Fr 09:00-17:00; PH off"),
        ("Mon-Fri 9am-5pm, Thursday until 8pm", "Mo-We,Fr 09:00-17:00; Th 09:00-20:00"),
        ("Monday - 9 to 5\nTuesday - 10am - 2pm", "Mo 09:00-17:00; Tu 10:00-14:00"),
        ("Mon 9am-5pm (walk-ins)\nTue 9am-1pm", "Mo 09:00-17:00; Tu 09:00-13:00"),
        ("Täglich 11-23 Uhr\nWarme Küche 12-21 Uhr\nMontag Ruhetag", "Tu-Su 11:00-23:00"),
        ("Sabato 12:00-14:3019:00-23:00", "Sa 12:00-14:30,19:00-23:00"),
        ("Thursday until 8pm", None),
        ("Kitchen Mon-Fri 12pm-9pm", None),
    ],
)
def test_nights_holidays_and_remarks(text, expected):
    assert to_opening_hours(text) == expected
    assert expected is None or validate(expected)


def test_a_specification_may_close_on_holidays():
    entries = [(WEEKDAYS, "09:00", "17:00"), (["PublicHolidays"], "00:00", "00:00")]
    hours = OpeningHours(from_specifications(Specification(*e) for e in entries), country="GB")
    assert hours.is_open(datetime(2025, 12, 18, 10))
    assert not hours.is_open(datetime(2025, 12, 25, 10))


TIMES = [None, None, (9, 17), (12, 23), (18, 24), (18, 26), (20, 27), (11, 25)]


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(TIMES), min_size=7, max_size=7).filter(any), st.booleans())
def test_a_week_is_open_at_just_the_hours_that_its_text_gives(week, closes_on_holidays):
    names = [*WEEKDAYS, "Saturday", "Sunday"]
    lines = [
        f"{name} {times[0]:02}:00-{times[1] % 24:02}:00" if times else f"{name} closed"
        for name, times in zip(names, week, strict=True)
    ]
    written = to_opening_hours("\n".join(lines + ["Holidays closed"] * closes_on_holidays))
    hours, monday = OpeningHours(written), datetime(2026, 3, 2, 0, 30)
    meant = {(24 * day + h) % 168 for day, times in enumerate(week) if times for h in range(*times)}
    assert {h for h in range(168) if hours.is_open(monday + timedelta(hours=h))} == meant, written
    assert written.endswith("PH off") == closes_on_holidays
