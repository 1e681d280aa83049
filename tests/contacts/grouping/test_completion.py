"""Which doubtful candidate a group is given."""

from scrapy_webstruct.contacts.grouping.completion import Doubts
from scrapy_webstruct.contacts.mentions import text_mention
from scrapy_webstruct.page.tokens import Page


def test_the_likeliest_free_doubt_of_a_type_on_the_lines_is_taken_once():
    page = Page("<p>Otley<p>Ilkley Leeds Ripon Selby<p>York")

    def mention(kind, word, confidence):
        start = page.text.index(word)
        return text_mention(page, kind, start, start + len(word), confidence)

    towns = {"Otley": 0.9, "Ilkley": 0.2, "Leeds": 0.3, "Ripon": 0.8, "Selby": 0.1, "York": 0.9}
    mentions = [mention("CITY", town, confidence) for town, confidence in towns.items()]
    doubts = Doubts(page, mentions, values=[mention("PER", "Ripon", 1)])
    assert doubts.take("STREET", range(3)) == []
    taken = [[town.text for town in doubts.take("CITY", range(1, 2), 0.15)] for _ in range(3)]
    assert taken == [["Leeds"], ["Ilkley"], []]
