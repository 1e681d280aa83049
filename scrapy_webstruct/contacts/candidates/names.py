"""Find the names that might be the page's owner."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise

from scrapy_webstruct.contacts.candidates.firms import domain_label
from scrapy_webstruct.contacts.layout import Layout, keys_of
from scrapy_webstruct.contacts.mentions import Mention, element_mention, key_of, text_mention
from scrapy_webstruct.languages import words
from scrapy_webstruct.page.parsing.tag_numbers import table_of_names
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.characters import lower_evenly
from scrapy_webstruct.values.phrases import any_of

_TITLE_PART = re.compile(r"(?:(?! [-–—/~] |[|｜·•»«›>–—]|: | ::).)+")
_TITLE_WORD = re.compile(r"[^\s,]+")
_NOTICE = re.compile(r"(?:©|\(c\)|copyright|(?<!\d)(?:19|20)\d\d|\bby\b|[\s,.:|–-])++", re.I)
_NAME_END = re.compile(
    r"\s[-–—/]\s|[|·•©(]|,?\s(?:19|20)\d\d\b|(?<=\w{4})\.\s|,\s(?!\S{2,5}(?:\s|$))"
)
_MAILBOX_OR_URL = re.compile(r"@\S+\.\w|://")
BEFORE_BRANCH = re.compile(r" [-–—|] ")  # parts a firm's name from its branch's
_NAMING_META = re.compile("site_name|application-name|author")
_IS_NAMING = table_of_names({"meta", "img", "h1", "a"})
_TOP_ELEMENTS = 600
_MOST_NAMES = 24
_SIGNS = " \n-–—|:,·•/"


class Name:
    """The mentions of one name, with where they come from."""

    def __init__(self, first: Mention) -> None:
        self.mentions: list[Mention] = []
        self.sources: list[str] = []
        self.title_place = -1.0
        self.best = first

    def add(self, source: str, mention: Mention) -> None:
        self.mentions.append(mention)
        self.sources.append(source)
        if mention is not self.best and _merit(mention) > _merit(self.best):
            self.best = mention


def _merit(mention: Mention) -> tuple[bool, bool, float]:
    return mention.origin == "text", not mention.text.isupper(), mention.tagged


def find_names(layout: Layout, mentions: list[Mention], declared: list[Mention]) -> list[Name]:
    """``declared`` are the names that the page's markup gives its owner."""
    names: dict[str, Name] = {}
    found = [("site name", mention) for mention in declared]
    found += _in_title(layout.page)
    found += _in_title_words(layout.page, mentions)
    found += _in_copyright_lines(layout)
    found += _in_elements(layout.page)
    found += _above_streets(layout, [mention for mention in mentions if mention.tagged])
    tagged = [m for m in mentions if m.type == "ORG" and not m.guess and not _claims_rights(m)]
    if len(tagged) > 1:
        counts = Counter([mention.key for mention in tagged])
        tagged.sort(key=lambda m: -counts[m.key] * m.tagged)
    found += [("tagged", mention) for mention in tagged]
    found += [("guessed", m) for m in mentions if m.type == "ORG" and m.guess]
    for source, mention in found:
        if (
            _is_name(mention)
            and _may_be_owner(layout, mention)
            and (mention.key in names or len(names) < _MOST_NAMES)
        ):
            name = names.get(mention.key) or names.setdefault(mention.key, Name(mention))
            name.add(source, mention)
            if source == "title":
                name.title_place = mention.start / len(layout.page.title)
    return list(names.values())


def without_town(name: Name, names: list[Name], page: Page) -> Name:
    """A title may add the town for search engines; a name would have it in its domain or ©."""
    if "title" not in name.sources or "copyright" in name.sources:
        return name
    for shorter in names:
        if "before town" in shorter.sources and name.best.key.startswith(shorter.best.key):
            town = name.best.key.removeprefix(shorter.best.key)
            if town and town[-4:] not in domain_label(page.host or ""):
                return shorter
    return name


def _is_name(mention: Mention) -> bool:
    is_generic = mention.key in keys_of("generic_titles") or mention.key in keys_of("legal_forms")
    return 1 < len(mention.key) < 120 and not (is_generic or _MAILBOX_OR_URL.search(mention.text))


def _claims_rights(mention: Mention) -> bool:
    """Then the name in it comes from the copyright line."""
    return bool(_rights_phrase().search(mention.text.lower()))


@cache
def _rights_phrase() -> re.Pattern[str]:
    return re.compile(any_of(words("rights_phrases")))


def _may_be_owner(layout: Layout, mention: Mention) -> bool:
    """Not a name in a credit, nor a piece of a title such as "Untitled Document"."""
    if mention.origin != "text":
        return True
    if not mention.line and key_of(layout.page.title[:40]) in keys_of("generic_titles"):
        return False
    return not layout.is_credited(mention)


def _stripped(page: Page, start: int, end: int) -> Iterator[Mention]:
    text = page.text[start:end]
    start += len(text) - len(text.lstrip(_SIGNS))
    if text := text.strip(_SIGNS):
        yield text_mention(page, "ORG", start, start + len(text))


def _in_title(page: Page) -> Iterator[tuple[str, Mention]]:
    if page.title and page.text.startswith(page.title):
        for part in _TITLE_PART.finditer(page.title[:300]):
            yield from (("title", mention) for mention in _stripped(page, *part.span()))


def _in_title_words(page: Page, mentions: list[Mention]) -> Iterator[tuple[str, Mention]]:
    """The words of a title that spell the domain; and its parts without the town at their end."""
    if not (page.title and page.text.startswith(page.title)):
        return
    label, towns = domain_label(page.host or ""), {m.key for m in mentions if m.type == "CITY"}
    for part in _TITLE_PART.finditer(page.title[:300]):
        found = list(_TITLE_WORD.finditer(page.title, *part.span()))
        keys = [key_of(word[0]) for word in found]
        for first in range(len(found)):
            for last, spelt in enumerate(accumulate(keys[first:]), first):
                if spelt == label and keys[last]:
                    start, end = found[first].start(), found[last].end()
                    yield from (("domain", m) for m in _stripped(page, start, end))
                elif not label.startswith(spelt):
                    break
            if first > 1 and "".join(keys[first:]) in towns:
                last = first - 1 - (found[first - 1][0].islower() and len(keys[first - 1]) < 4)
                yield from (
                    ("before town", m) for m in _stripped(page, part.start(), found[last].end())
                )


def _in_copyright_lines(layout: Layout) -> Iterator[tuple[str, Mention]]:
    for line in layout.copyright_lines[-4:]:
        text, offset = layout.page.lines[line][:300], layout.page.line_starts[line]
        lower = lower_evenly(text)
        notices = (n for n in _NOTICE.finditer(lower) if re.search(r"©|\(c\)|copyright", n[0]))
        if not (notice := next(notices, None)):
            continue
        for start, end in ((notice.end(), len(text)), (0, notice.start())):
            if start == end:
                continue
            cuts = _rights_phrase().search(lower, start), _NAME_END.search(text, start)
            end = min([end, *(cut.start() for cut in cuts if cut)])
            # A sentence's full stop is no part of the name, but that of "Ltd." is.
            end = start + len(re.sub(r"(?<=\w{4})\.\s*$|(?<=\.)\.\s*$", "", text[start:end]))
            for mention in _stripped(layout.page, offset + start, offset + end):
                yield "copyright", mention


def _in_elements(page: Page) -> Iterator[tuple[str, Mention]]:
    tree, sources = page.tree, page.tree.sources
    headings = logos = 0
    is_naming = _IS_NAMING.take(tree.tag_numbers[:_TOP_ELEMENTS], mode="clip")
    for element in is_naming.nonzero()[0].tolist():
        tag, written = tree.tags[element], sources[element]
        if tag == "meta":
            attributes = tree.attributes(element) if _NAMING_META.search(written) else {}
            kind = attributes.get("property") or attributes.get("name") or ""
            if kind in ("og:site_name", "application-name", "author"):
                text = " ".join(attributes.get("content", "").split())
                source = "author" if kind == "author" else "site name"
                yield source, element_mention(page, "ORG", text, element, "markup")
        elif tag == "img":
            if logos == 2:
                continue
            parent = tree.parents[element]
            around = written[:300] + sources[parent][:300] + sources[tree.parents[parent]][:300]
            if "logo" in around.lower() or "brand" in around:
                logos += 1
                alt = " ".join(tree.attributes(element).get("alt", "")[:200].split())
                text = _logo_word().sub("", alt).strip(_SIGNS)
                yield "logo", element_mention(page, "ORG", text, element, "markup")
        else:
            is_brand = ("logo" in written or "brand" in written) and tree.depths[element] > 2
            if (is_brand or tag == "h1") and headings < 3 and 0 < tree.run_count(element) < 4:
                headings += 1
                source = "logo" if is_brand else "heading"
                yield from ((source, m) for m in _stripped(page, *page.range_of(element)))


@cache
def _logo_word() -> re.Pattern[str]:
    logo, of = any_of(words("logo_words") - words("front_pages")), any_of(words("of_words"))
    return re.compile(rf"(?i)^(?:{logo})\b(?: (?:{of})\b)?|\b(?:{any_of(words('logo_words'))})$")


def _above_streets(layout: Layout, mentions: list[Mention]) -> Iterator[tuple[str, Mention]]:
    for street in [mention for mention in mentions if mention.type == "STREET"][:3]:
        starts = layout.page.line_starts[max(street.line - 2, 0) : street.line + 1]
        places = [*pairwise(starts), (starts[-1], street.start)]
        for start, end in [place for place in places if place[1] - place[0] > 2][-2:]:
            if end - start < 100:
                if dash := BEFORE_BRANCH.search(layout.page.text, start, end):
                    end = dash.start()
                yield from (("above street", m) for m in _stripped(layout.page, start, end))
