"""Links to profiles on social networks."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit


class _Network(NamedTuple):
    name: str
    host: str
    path: str  # its first group is the profile's own path


_NAME = r"[\w.%-]{2,100}"
_FACEBOOK = _Network(
    "facebook",
    "www.facebook.com",
    rf"(?:pg/|pages/category/{_NAME}/)?((?:pages|people)/[^/]+/\d+|(?:groups|p)/{_NAME}|{_NAME})"
    r"(?:/(?:about|timeline|info|reviews|photos|videos|posts|events))?",
)
_X = _Network("twitter", "x.com", r"@?(\w{1,15})")
_THREADS = _Network("threads", "www.threads.com", rf"(@{_NAME})")
_PINTEREST = _Network("pinterest", "www.pinterest.com", r"(\w{3,30})(?:/_created|/_saved|/pins)?")
_NETWORKS = {
    "facebook.com": _FACEBOOK,
    "fb.com": _FACEBOOK,
    "twitter.com": _X._replace(host="twitter.com"),
    "x.com": _X,
    "instagram.com": _Network(
        "instagram", "www.instagram.com", r"@?([\w.]{2,30})(?:/reels|/profilecard)?"
    ),
    "linkedin.com": _Network(
        "linkedin",
        "www.linkedin.com",
        r"((?:company|in|school|showcase|groups)/[^/]+)"
        r"(?:/(?:about|posts|jobs|people|mycompany|admin|[a-z]{2}))?",
    ),
    "youtube.com": _Network(
        "youtube",
        "www.youtube.com",
        rf"((?:channel|user|c)/{_NAME}|@?{_NAME})(?:/(?:featured|videos|about|playlists|feed))?",
    ),
    "tiktok.com": _Network("tiktok", "www.tiktok.com", rf"(@{_NAME})"),
    "pinterest.com": _PINTEREST,
    "xing.com": _Network(
        "xing", "www.xing.com", r"(?:news/)?((?:profile|pages|companies|company)/[^/]+)"
    ),
    "threads.net": _THREADS,
    "threads.com": _THREADS,
    "bsky.app": _Network("bluesky", "bsky.app", r"(profile/[\w.:-]+)"),
    "github.com": _Network("github", "github.com", r"(?:orgs/)?([\w-]{1,39})"),
    "vimeo.com": _Network("vimeo", "vimeo.com", r"([a-z][\w-]+)"),
    "t.me": _Network("telegram", "t.me", r"(?:s/)?([a-z]\w{3,31})"),
}
_PATHS = {network.name: re.compile(network.path, re.IGNORECASE) for network in _NETWORKS.values()}
_NOT_IN_A_NAME = re.compile(r"""[\s<>"{}$]""")
_OWN_SUBDOMAIN = re.compile(r"^(?:www|m|mobile|web|business|[a-z]{2}(?:-[a-z]{2})?)\.")
_NATIONAL_PINTEREST = re.compile(r"pinterest\.(?:com?\.)?[a-z]{2}")
# The networks' own pages and accounts, site builders' accounts, and templates' blanks.
_NO_PROFILE = re.compile(
    r"""share|sharer|sharing|intent|dialog|plugins|tr|home|login|signup|join|about|help|legal|terms
    |tos|privacy|policy|policies|settings|search|explore|hashtag|accounts|watch|embed|playlist
    |results|feed|shorts|redirect|channel|user|pages|groups|events|photo|photos|reel|reels|stories
    |pin|business|ads|marketplace|sponsors|features|pricing|contact|subscribe_widget|iframe_api
    |facebook|meta|instagram|twitter|x|i|linkedin|youtube|tiktok|pinterest|github|vimeo|telegram
    |wix|wixstudio|wixcom|squarespace|shopify|wordpress|wordpressdotcom|wordpresscom|weebly|webflow
    |jimdo|godaddy|envato|themeforest|elementor|elegantthemes|templatemo
    |username|example|profile|company|(?:your|my)[._-]?(?:name|username|page|profile|handle|company
    |business|account|channel)|.*\.(?:php|html?|js|png|jpg|svg)""",
    re.VERBOSE | re.IGNORECASE,
)

# A quick test for links that may be profiles. It starts at a dot, which is quick to find.
_AFTER_A_NAME = "|".join(rf"(?<=\b{domain.partition('.')[0]}\.)" for domain in _NETWORKS)
SOCIAL_LINK = re.compile(rf"\.(?i:(?=(?:com|net|app|me)/)(?:{_AFTER_A_NAME})|(?<=pinterest\.))")


def social_profile(url: str) -> tuple[str, str] | None:
    """The network's name and the profile's plain URL; None for share buttons and posts."""
    url = url.strip().replace("/#!/", "/")
    if len(url) > 1000:
        return None
    try:
        parts = urlsplit(url if "//" in url[:8] else f"//{url}")
    except ValueError:
        return None
    network = _network_of(parts.hostname or "")
    if not network or parts.scheme not in ("", "http", "https"):
        return None
    path = parts.path.removesuffix("%20").strip("/")
    if network is _FACEBOOK and path == "profile.php":
        number = parse_qs(parts.query).get("id", [""])[0]
        is_number = number.isascii() and number.isdigit()
        return ("facebook", f"https://{network.host}/{path}?id={number}") if is_number else None
    match = _PATHS[network.name].fullmatch(path)
    if not match or _NOT_IN_A_NAME.search(unquote(match[1])):
        return None
    if _NO_PROFILE.fullmatch(match[1].rpartition("/")[2].lstrip("@")):
        return None
    # Only YouTube's channel ids tell capitals from small letters.
    keeps_case = match[1].startswith("channel/")
    return network.name, f"https://{network.host}/{match[1] if keeps_case else match[1].lower()}"


def _network_of(host: str) -> _Network | None:
    if host in _NETWORKS:
        return _NETWORKS[host]
    domain = _OWN_SUBDOMAIN.sub("", host, count=1)
    return _PINTEREST if _NATIONAL_PINTEREST.fullmatch(domain) else _NETWORKS.get(domain)
