"""The part of ``explain``'s page that tells of the judges."""

from collections.abc import Iterable
from html import escape

from scrapy_webstruct.contacts.explanation import Explanation, Verdict
from scrapy_webstruct.contacts.judges.panel import bundled_judges
from scrapy_webstruct.contacts.mentions import CONTACT_TYPES
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.model.explanation import chip, for_and_against
from scrapy_webstruct.model.skimming import tag_skimmed
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.tokens import Page

_BARS = "A bar is what a feature, at the value shown, adds to the judge’s log-odds."
_LONGEST_TEXT = 80


def verdict_sections(model: Model, page: Page, top: int, *, skims: bool) -> dict[str, str]:
    """HTML by the title of its link; none for a model that gives no contacts."""
    if CONTACT_TYPES.isdisjoint(model.types):
        return {}
    if skims:
        page = Page(page.html, page.url, abridged=True)
    tagging = tag_skimmed(model, page) if skims else model.tag(page)
    explanation = Explanation(
        Reading(page, tagging, model.lexicon), bundled_judges(), model.lessons
    )
    sections = {
        "Owner": ("Whose page it is", explanation.owner()),
        "Values": ("Why each value was kept or dropped", explanation.values()),
        "Groups": ("Why two values were grouped, or not", explanation.groups()),
    }
    return {
        link: f'<h2>{title}</h2><p class="muted">{_BARS}</p>{_listed(model, verdicts, top)}'
        for link, (title, verdicts) in sections.items()
    }


def _listed(model: Model, verdicts: Iterable[Verdict], top: int) -> str:
    items = []
    for mentions, outcome, probability, reasons in verdicts:
        texts = "".join(
            f"{chip(model, m.type, m.type)}<b>{escape(m.text[:_LONGEST_TEXT])}</b>"
            for m in mentions
        )
        items.append(
            f'<details><summary>{texts}<span class="muted">{escape(outcome)} · '
            f"judge: {probability:.0%}</span></summary>{for_and_against(reasons, top)}</details>"
        )
    return "".join(items) or "<p>There was nothing to decide.</p>"
