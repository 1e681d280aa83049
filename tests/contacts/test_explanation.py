import sys

import lxml.html

from scrapy_webstruct import load_model
from scrapy_webstruct.contacts.explanation import Explanation
from scrapy_webstruct.contacts.judges.panel import bundled_judges
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import page
from tests.support.server import run

HTML = page(
    "<h1>Contact</h1><div><h3>Harriet Birch</h3><p>Director</p><p>Tel. 0113 496 0121</p></div>"
    "<div><h3>Owen Lane</h3><p>Treasurer</p><p>Tel. 0113 496 0122</p></div>"
    "<p>Birch &amp; Lane Ltd &lt;script&gt;, 14 Mill Row, Leeds LS1 4AB</p>"
    "<p>You may complain to the Information Commissioner on 0303 496 1113.</p>",
    title="Contact | Birch &amp; Lane Ltd",
)


def explained():
    model, parsed = load_model(), Page(HTML, "https://birchlane.test/")
    return Explanation(Reading(parsed, model.tag(parsed), model.lexicon), bundled_judges())


def by_texts(verdicts):
    return {tuple(m.text for m in verdict.mentions): verdict for verdict in reversed([*verdicts])}


def test_it_tells_why_a_value_was_kept_or_dropped():
    verdicts = by_texts(explained().values())
    assert verdicts["0113 496 0122",].outcome == "kept, in record 2"
    dropped = verdicts["0303 496 1113",]
    assert dropped.outcome.startswith("dropped")
    assert sum(gain for name, gain in dropped.reasons.items() if "third_party" in name) < 0


def test_it_tells_why_two_values_were_grouped():
    verdicts = by_texts(explained().groups())
    together, apart = verdicts["Harriet Birch", "Director"], verdicts["0113 496 0121", "Owen Lane"]
    assert (together.outcome, apart.outcome) == ("together in record 1", "apart")
    assert sum(together.reasons.values()) > 0 > sum(apart.reasons.values())


def test_the_command_shows_the_verdicts_as_text(tmp_path):
    (tmp_path / "page.html").write_text(HTML)
    command = [sys.executable, "-m", "scrapy_webstruct", "explain", "page.html"]
    shown = lxml.html.fromstring(run(command, cwd=tmp_path).stdout)
    summaries = [summary.text_content() for summary in shown.xpath("//section//summary")]
    assert any("Birch & Lane Ltd" in text and "the page’s owner" in text for text in summaries)
    assert any("Owen Lane" in text and "kept, in record 2" in text for text in summaries)
    assert not shown.xpath("//script")
