"""Tell which site a saved page is from, to keep a site on one side of a cross-validation."""

import re
from collections import Counter
from collections.abc import Callable, Collection

from scrapy_webstruct.model.training.datasets import COMMON_DOMAINS
from scrapy_webstruct.toolkit._trees import Tree
from scrapy_webstruct.toolkit.utils import get_domain

_COMMENTED_BASE = re.compile(r"""\s*+<?base\s[^<>]*?href=["']([^"']*+)""", re.IGNORECASE)


def get_base_href(tree: Tree) -> str | None:
    """The ``href`` of the ``<base>`` tag, also if the browser saved that as a comment."""
    for href in tree.xpath("//base/@href"):
        return str(href)
    for comment in tree.xpath("//head/comment()"):
        if base := _COMMENTED_BASE.match(comment.text or ""):
            return base[1]
    return None


def guess_domain(
    tree: Tree,
    blacklist: Collection[str] = COMMON_DOMAINS,
    get_domain: Callable[[str], str] = get_domain,
) -> str:
    """The domain that the page links to most, or ``""``."""
    domains = (get_domain(str(href)) for href in tree.xpath("//@href"))
    counts = Counter(domain for domain in domains if domain and domain not in blacklist)
    return counts.most_common(1)[0][0] if counts else ""


def get_tree_domain(
    tree: Tree,
    blacklist: Collection[str] = COMMON_DOMAINS,
    get_domain: Callable[[str], str] = get_domain,
) -> str:
    """The domain of the page's base, or else the guessed one."""
    href = get_base_href(tree)
    return (href and get_domain(href.strip())) or guess_domain(tree, blacklist, get_domain)
