import pytest

from scrapy_webstruct.values.hours import to_opening_hours

WEEK = "Mo-Fr 08:00-16:00"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Måndag–fredag kl. 8–16", WEEK),
        ("Helgfria vardagar 08.00 till 16.00", WEEK),
        ("Mån-tors 8-16\nFre 8-16\nLör enligt överenskommelse", WEEK),
        ("Mandag til fredag kl. 8.00 - 16.00", WEEK),
        ("Hverdage 8-16\nLørdag 10-13", f"{WEEK}; Sa 10:00-13:00"),
        ("Man-fre: 08:00-16:00\nLørdag: etter avtale", WEEK),
        ("Åpent alle hverdager fra kl. 08 til 16", WEEK),
        ("Ma–pe klo 8–16, la 10–13", f"{WEEK}; Sa 10:00-13:00"),
        ("Avoinna arkisin 8.00-16.00", WEEK),
        ("Maanantaista perjantaihin klo 8-16", WEEK),
        ("Po–Pá 8:00–16:00 hod.", WEEK),
        ("Od pondělí do pátku od 8 do 16 hodin", WEEK),
        ("Út, Čt 8:00–12:00 a 13:00–16:00", "Tu,Th 08:00-12:00,13:00-16:00"),
        ("Luni - Vineri: 08:00 - 16:00", WEEK),
        ("De luni până vineri, între orele 8:00 și 16:00", WEEK),
        ("De luni pana vineri, de la 08:00 la 16:00", WEEK),
        ("L-V: 8-16, S: 10-13", f"{WEEK}; Sa 10:00-13:00"),
        ("H–P: 8:00–16:00, Szo: 10:00–13:00", f"{WEEK}; Sa 10:00-13:00"),
        ("Hétfőtől péntekig 8-16 óráig", WEEK),
        ("Hétköznap 8:00-tól 16:00-ig", WEEK),
        ("Pazartesi - Cuma 08:00 - 16:00", WEEK),
        ("HAFTA İÇİ 08.00 - 16.00 arası", WEEK),
        ("SALI - ÇARŞAMBA 08:00 - 16:00", "Tu-We 08:00-16:00"),
        ("Sommaröppet mån-fre 8-16", None),
        ("Kesällä ma-pe 8-16", None),
        ("Každý sudý týden po 8-16", None),
        ("Ramazan ayında her gün 08:00 - 16:00", None),
    ],
)
def test_hours_are_read(text, expected):
    assert to_opening_hours(text) == expected
