import pytest

from scrapy_webstruct.languages import languages, link_words, role_mailboxes, words
from scrapy_webstruct.values.countries import country_code


@pytest.mark.parametrize("code", ["en", "de", "fr", "es", "it", "nl", "pt", "pl"])
def test_a_file_is_complete_and_has_no_stray_key(code):
    language, english = languages()[code], languages()["en"]
    assert set(language) <= set(english)
    assert set(language["hours"]) <= set(english["hours"])
    assert set(language["links"]) == set(link_words())
    assert len(language["hours"]["days"]) == 7
    others = [other for other in languages().values() if other is not language]
    assert all(set(language["function_words"]).isdisjoint(o["function_words"]) for o in others)
    assert all(country_code(region) == region for region in language["regions"])
    for key in ("generic_titles", "rights_phrases", "third_party_cues", "legal_forms", "at_words"):
        assert language[key]
        assert all(word == word.lower().strip() for word in language[key])


def test_a_towns_or_societys_mailboxes_are_no_persons():
    assert {"townhall", "buergerbuero", "secretaire", "donaciones", "direccao"} <= role_mailboxes()
    assert all(word == word.lower() and " " not in word for word in role_mailboxes())


def test_lists_are_unions_over_the_languages():
    assert {"info", "kontakt", "biuro", "geral"} <= role_mailboxes()
    assert {"impressum", "mentions légales"} <= set(link_words()["imprint"])
    assert {"hosted by", "hébergeur"} <= words("third_party_cues")
    with pytest.raises(KeyError):
        words("no_such_list")
