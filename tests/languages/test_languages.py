import pytest

from scrapy_webstruct.languages import (
    by_code,
    languages,
    link_words,
    phrasebook,
    role_mailboxes,
    words,
)
from scrapy_webstruct.site.page_kinds import rate_label, rate_path
from scrapy_webstruct.values.countries import country_code, regions_of_language
from scrapy_webstruct.values.phones.cues import cue_before

# A language may have no words for the other keys.
NEEDED = """
    regions function_words role_mailboxes general_mailboxes side_mailboxes at_words dot_words
    placeholder_mailboxes placeholder_domains phone_cues not_phone_cues number_words generic_titles
    rights_phrases third_party_cues review_headings officer_words honorifics street_words
    head_office_words legal_forms vat_cues url_headings usual_paths our_words
    privacy_links aside_links for_sale_notices suspension_notices placeholder_notices soon_notices
    hosting_words listing_notices listing_cues po_box_words totals_words column_headings seniority
    departments author_headings side_hours_headings
""".split()  # noqa: SIM905
NEEDED_FOR_HOURS = ("weekend", "daily", "also", "closed", "no_times", "holidays", "dated", "filler")


@pytest.mark.parametrize("code", languages())
def test_a_file_is_complete_and_has_no_stray_key(code):
    language, english = languages()[code], languages()["en"]
    assert [key for key in NEEDED if not language.get(key)] == []
    assert [key for key in NEEDED_FOR_HOURS if not language["hours"].get(key)] == []
    assert set(language) <= set(english)
    for table in ("hours", "word_features", "element_names", "column_headings", "seniority"):
        assert set(language.get(table, ())) <= set(english[table])
    assert all(language["links"][kind] for kind in link_words())
    assert len(language["hours"]["days"]) == 7
    named = [{entry[:2] for entry in it["countries"]["names"]} for it in (language, english)]
    assert named[0] == named[1]
    others = [other for other in languages().values() if other is not language]
    assert all(set(language["function_words"]).isdisjoint(o["function_words"]) for o in others)


@pytest.mark.parametrize("code", by_code())
def test_words_are_in_lower_case_and_regions_are_countries(code):
    language = by_code()[code]
    assert all(country_code(region) == region for region in language.get("regions", ()))
    lists = [it for key, it in language.items() if isinstance(it, list) and key != "regions"]
    for entries in [*lists, *language["links"].values()]:
        assert entries == [word.lower().strip() for word in entries]


@pytest.mark.parametrize("code", phrasebook())
def test_the_phrasebooks_words_are_understood(code):
    entry = phrasebook()[code]
    assert set(entry) <= set(languages()["en"])
    assert entry["rights_phrases"]
    for kind in ("contact", "about", "imprint"):
        assert {rate_label(name.upper())[1] for name in entry["links"][kind]} == {kind}
    for kind in ("phone", "fax"):
        for label in (f"{word.title()}: " for word in entry[f"{kind}_cues"]):
            assert cue_before(label, 0, len(label)) == kind, label


def test_the_phrasebook_has_forty_languages_without_a_file():
    assert len(phrasebook()) >= 40
    assert phrasebook().keys().isdisjoint(languages())


@pytest.mark.parametrize(
    "path",
    [
        *("/kontakty/", "/lianxi.html", "/otoiawase", "/lien-he", "/yhteystiedot", "/kapcsolat"),
        *("/iletisim", "/%C4%B0LET%C4%B0%C5%9E%C4%B0M", "/bize-ulasin", "/ota-yhteytta"),
        "/%D0%BA%D0%BE%D0%BD%D1%82%D0%B0%D0%BA%D1%82%D1%8B",
    ],
)
def test_paths_of_contact_pages(path):
    assert rate_path(path)[1] == "contact"


@pytest.mark.parametrize(
    "label", ["お問い合わせはこちら", "欢迎联系我们", "온라인문의", "ติดต่อเราวันนี้"]
)
def test_a_links_word_is_found_where_a_script_has_no_spaces(label):
    assert rate_label(label)[1] == "contact"


@pytest.mark.parametrize(("tag", "regions"), [("nb", ["NO"]), ("ja", ["JP"]), ("ar", [])])
def test_usual_regions(tag, regions):
    assert regions_of_language(tag) == regions


def test_a_towns_or_societys_mailboxes_are_no_persons():
    assert {"townhall", "buergerbuero", "secretaire", "donaciones", "direccao"} <= role_mailboxes()
    assert all(word == word.lower() and " " not in word for word in role_mailboxes())


def test_lists_are_unions_over_the_languages():
    assert {"info", "kontakt", "biuro", "geral"} <= role_mailboxes()
    assert {"impressum", "mentions légales"} <= set(link_words()["imprint"])
    assert {"hosted by", "hébergeur"} <= words("third_party_cues")
    with pytest.raises(KeyError):
        words("no_such_list")
