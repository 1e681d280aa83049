import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.site.person_names import split_name


@pytest.mark.parametrize(
    ("text", "country", "first", "last"),
    [
        ("Anna van der Berg", None, "Anna", "van der Berg"),
        ("Jan ten Brink", "NL", "Jan", "ten Brink"),
        ("Jane Smith, PhD", "US", "Jane", "Smith"),
        ("Jane Smith MBA", "US", "Jane", "Smith"),
        ("Smith, Jane", "GB", "Jane", "Smith"),
        ("John F. Doe Jr.", "US", "John", "Doe"),
        ("Mary Ann Lee", "US", "Mary Ann", "Lee"),
        ("JP Lee", "US", "JP", "Lee"),
        ("JANE SMITH", "US", "JANE", "SMITH"),
        ("Dr. med. Hans Müller", "DE", "Hans", "Müller"),
        ("Mr Smith", "GB", "", "Smith"),
        ("Anna Berg", "DE", "Anna", "Berg"),
        ("Pastor Brown", "US", "", "Brown"),
        ("Anna", "GB", "Anna", ""),
        ("DUPONT Jean", None, "Jean", "Dupont"),
        ("Jean-Luc DUPONT", "FR", "Jean-Luc", "Dupont"),
        ("LE GALL Anne Marie", "FR", "Anne Marie", "Le Gall"),
        ("DE LA TOUR Jean", "FR", "Jean", "De La Tour"),
        ("María García López", "ES", "María", "García López"),
        ("José Luis García", "MX", "José Luis", "García"),
        ("Dr. Kovács János", "HU", "János", "Kovács"),
        ("Nagy Anna Mária", "HU", "Anna Mária", "Nagy"),
        ("Kovácsné Szabó Éva", "HU", "Éva", "Kovácsné Szabó"),
        ("László Péter", "HU", "Péter", "László"),
        ("János Kovács", "HU", "János", "Kovács"),
        ("Kovács János", None, "János", "Kovács"),
    ],
)
def test_names(text, country, first, last):
    name = split_name(text, country)
    assert (name.first_names, name.family) == (first, last)


@settings(max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["DUPONT", "Jean", "de", "LE", "Dr.", ",", "J.", "PhD", "(", "李"])),
    st.sampled_from([None, "HU", "ES"]),
)
def test_no_word_is_invented(words, country):
    name = split_name(" ".join(words), country)
    assert set(f"{name.given} {name.family}".lower().split()) <= {word.lower() for word in words}
