"""Which site a URL belongs to, by the Public Suffix List that tldextract ships."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

_HOST = re.compile(r"[^\s/\\@<>\"',;|]{1,253}")
_HAS_SCHEME = re.compile(r"//|[a-z][a-z0-9+.-]*://|[a-z]+:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_DEFAULT_PORTS = {"http": 80, "https": 443}
# These give each customer a host of their own, and the suffix list lacks them or some of them.
_SITE_BUILDERS = """
000webhostapp.com 123website.co.uk 123website.nl altervista.org angelfire.com
beepworld.de bigcartel.com blog.hu blogfree.net blogg.se blogs.sapo.pt bplaced.net brizy.site
business.site canalblog.com cargo.site cba.pl chez.com company.site comunidades.net de.tl
e-monsite.com eklablog.com es.tl estranky.cz ewk.hu fr.gd free.fr godaddysites.com gportal.hu
hemsida24.se home.blog homepage.t-online.de homestead.com hostingersite.com hpage.com hupont.hu
jigsy.com jimdo.com jimdofree.com jimdosite.com jouwweb.be jouwweb.nl kotisivukone.com
lojaintegrada.com.br manifo.com mijnwebwinkel.nl monsite-orange.fr mozello.com mozellosite.com
my.canva.site mypagecloud.com myportfolio.com mystrikingly.com n.nu narod.ru
negocio.site neocities.org no.sapo.pt odoo.com over-blog.com over-blog.fr pagesperso-orange.fr
pl.tl sitew.com sitew.fr simdif.com simplesite.com site123.me
site-solocal.com sitey.me squarespace.com strefa.pl strikingly.com substack.com sumupstore.com
tilda.ws tr.gg tripod.com tumblr.com typepad.com ucoz.com ucoz.net ucoz.ru ueniweb.com
vpweb.com wbs.cz webador.com webador.co.uk webador.de webador.fr webgarden.cz weblium.site
webnode.at webnode.be webnode.com webnode.com.br webnode.com.tr webnode.cz webnode.dk webnode.es
webnode.fi webnode.fr webnode.hu webnode.it webnode.nl webnode.page webnode.pt webnode.ro
webnode.se webs.com webself.net websites.co.in websitehome.co.uk webstarts.com weebly.com
weeblysite.com wix.com wordpress.com wpcomstaging.com wz.cz xoom.it yolasite.com zohosites.com
zohosites.eu zohosites.in zyrosite.com
"""
_BUILDER_SUFFIXES = frozenset(_SITE_BUILDERS.split())


def site_of(url: str) -> str | None:
    """The registered domain; without one, the host less ``www.``, with its port.

    The scheme may be left out. International names are given in their ASCII form.
    """
    url = url.strip()
    try:
        parts = urlsplit(url if _HAS_SCHEME.match(url) else f"//{url}")
        host, port = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        return None
    if parts.scheme == "file" or not _HOST.fullmatch(host):
        return None
    if domain := registered_domain(host):
        return _ascii(domain)
    host = f"[{host}]" if ":" in host else _ascii(host.removeprefix("www."))
    return host if port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f"{host}:{port}"


@lru_cache(maxsize=4096)
def registered_domain(host: str) -> str | None:
    """``firm.co.uk`` for ``shop.firm.co.uk``; None for a suffix, or a host under none.

    A site builder's tenant counts as registered: ``firm.weebly.com``.
    """
    labels = host.lower().split(".")
    names = [_unicode(label) for label in labels]
    rules = _suffix_rules()
    for index in range(len(labels)):
        suffix = ".".join(names[index:])
        if index and suffix in _BUILDER_SUFFIXES and labels[index - 1] not in ("www", ""):
            return ".".join(labels[index - 1 :])
        if f"!{suffix}" in rules:
            return ".".join(labels[index:])
        if suffix in rules or f"*.{suffix.partition('.')[2]}" in rules:
            return ".".join(labels[index - 1 :]) if index and labels[index - 1] else None
    return None


def is_tenant(host: str) -> bool:
    """Whether a site builder that the suffix list may lack gave out this name."""
    return (registered_domain(host) or "").partition(".")[2] in _BUILDER_SUFFIXES


def is_public_suffix(name: str) -> bool:
    """Whether names are registered directly under this one: ``com``, ``co.uk``, ``za``."""
    name = ".".join(map(_unicode, name.lower().split(".")))
    return name in _suffix_rules() or name in _top_level_domains()


@cache
def _suffix_rules() -> frozenset[str]:
    # Importing tldextract brings in an HTTP client and takes ten times as long as reading its list.
    spec = find_spec("tldextract")
    snapshot = Path(spec.origin).with_name(".tld_set_snapshot") if spec and spec.origin else None
    if snapshot and snapshot.is_file():
        lines = snapshot.read_text("utf-8").split("\n")
        return frozenset(line.strip() for line in lines if line and line[0] != "/")
    import tldextract

    offline = tldextract.TLDExtract(
        cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True
    )
    return frozenset(offline.tlds)


@cache
def _top_level_domains() -> frozenset[str]:
    return frozenset(rule.rpartition(".")[2] for rule in _suffix_rules())


def _unicode(label: str) -> str:
    if not label.startswith("xn--"):
        return label
    try:
        return label[4:].encode("ascii").decode("punycode")
    except UnicodeError:
        return label


def _ascii(host: str) -> str:
    return ".".join(
        label if label.isascii() else "xn--" + label.encode("punycode").decode("ascii")
        for label in host.split(".")
    )
