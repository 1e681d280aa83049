from scrapy_webstruct.site.reports import BLOCKED, FOUND, NEEDS_JAVASCRIPT
from scrapy_webstruct.spider.download.failures import Failure
from scrapy_webstruct.spider.frontier import Link
from scrapy_webstruct.spider.mishaps import Mishaps

TEAM = "https://birch.test/team"


def test_a_refused_team_page_is_lost_but_a_refused_page_of_no_kind_is_not():
    mishaps = Mishaps()
    for link in (Link(TEAM, "team", 0, {}), Link("https://birch.test/shop", "other", 0, {})):
        mishaps.note(link, Failure(BLOCKED, "403 Forbidden"))
    assert mishaps.verdict(has_records=True) == (FOUND, f"{TEAM}: 403 Forbidden")


def test_a_page_that_fails_to_render_is_named_in_a_found_row():
    mishaps = Mishaps()
    mishaps.note_unrendered(TEAM, Failure(NEEDS_JAVASCRIPT, "rendering failed"))
    assert mishaps.verdict(has_records=True) == (FOUND, f"{TEAM}: rendering failed")
    assert mishaps.verdict(has_records=False) == (NEEDS_JAVASCRIPT, "rendering failed")
