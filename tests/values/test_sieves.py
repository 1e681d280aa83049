"""A sifted search finds what the plain one does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.contacts import layout
from scrapy_webstruct.languages import words
from scrapy_webstruct.values import emails, ids
from scrapy_webstruct.values.phones import finding
from scrapy_webstruct.values.sieves import digit_runs

LONG_LEAD = "-" * 2000
SIGNS = [*" \n()[]{}<>_@＠.?中😀\ud800", "ann", "birch.test", " dot ", "AT"]
DIGITS = [*"0123456789５٣" * 2, *" ./()-–\xa0\u200b·•\n?axXé", " xx ", "AB", "      "]


def spans(matches):
    return [match.span() for match in matches]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("sieve", "phrases"),
    [(emails._patterns().at, "at_words"), (layout._third_party_cue(), "third_party_cues")],
)
def test_every_phrase_passes_its_sieve(sieve, phrases):
    for phrase in words(phrases):
        text = f"{LONG_LEAD}ann {phrase} birch.test"
        assert spans(sieve.finditer(text)) == spans(sieve.pattern.finditer(text)) != []


@settings(max_examples=300)
@given(texts([*SIGNS, " at ", "At ", " małpa ", "ät", "hosted by", "cnil", "créé par"]))
def test_a_sieve_drops_no_match(text):
    text = LONG_LEAD + text
    for sieve in (emails._patterns().at, layout._third_party_cue()):
        assert spans(sieve.finditer(text)) == spans(sieve.pattern.finditer(text))


@settings(max_examples=600)
@given(texts(DIGITS))
def test_no_run_of_digits_is_dropped_or_cut(text):
    text = LONG_LEAD + text
    for run in (finding._RUN, ids._RUN):
        assert spans(digit_runs(run, text)) == spans(run.finditer(text))


def test_details_are_found_in_a_long_text_of_another_script():
    text = "Мы работаем каждый день. " * 100 + "ann＠birch.test, +44 113 496 0123"
    assert [email.address for email in emails.find_emails(text)] == ["ann@birch.test"]
    assert [text[n.start : n.end] for n in finding.find_numbers(text)] == ["+44 113 496 0123"]
