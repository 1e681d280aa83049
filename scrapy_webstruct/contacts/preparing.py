"""Read and compile with the model what a crawl's first pages would otherwise wait for."""

from functools import cache

from scrapy_webstruct.contacts.candidates.tagged import trimmed_mention
from scrapy_webstruct.contacts.layout import Layout
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.ids import find_ids, load_usual_checkers
from scrapy_webstruct.values.phones.plans import load_usual_plans
from scrapy_webstruct.values.sites import is_public_suffix
from scrapy_webstruct.values.states import countries_of_state


@cache
def prepare_values() -> None:
    load_usual_plans()
    load_usual_checkers()
    # Each of these builds its tables on its first call.
    page = Page("<h1>Dr Ann Lee, company no. 1234567</h1>")
    trimmed_mention(page, "PER", 0, len("Dr Ann Lee"))
    find_ids(page.text)
    countries_of_state("")
    is_public_suffix("png")
    _ = Layout(page).page_kinds
