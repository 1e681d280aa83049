import pytest
from scrapy.settings import Settings

from scrapy_webstruct.spider.download.robots import Robots

OURS = "scrapy-webstruct/0.1.0"


class Crawler:
    spider = None

    def __init__(self, agent):
        self.settings = Settings({"USER_AGENT": agent})


@pytest.mark.parametrize(
    ("agent", "group", "applies"),
    [
        (OURS, "Scrapy-Webstruct", True),
        (OURS, "scrapy-webstruct/2.0 # ours", True),
        (OURS, "*", True),
        (OURS, "scrapy", False),
        (OURS, "s", False),
        (OURS, "webstruct", False),
        (OURS, "scrapy-webstruct-news", False),
        (f"{OURS} (+https://oak.test/bots/)", "oak", False),
        ("Mozilla/5.0 (compatible; OakBot/1.0)", "oakbot", True),
        ("Mozilla/5.0 (compatible; OakBot/1.0)", "oak", False),
    ],
)
def test_a_group_must_name_our_whole_token(agent, group, applies):
    body = f"\ufeffUser-agent: {group}\r\nDisallow: /\r\n".encode()
    assert Robots(Crawler(agent), body).allows("http://a.test/") is not applies


def test_thousands_of_other_robots_cost_no_more_than_one():
    agents = "".join(f"User-agent: .bot{n}\n" for n in range(10_000))
    rules = "".join(f"Disallow: /{n}\n" for n in range(10_000))
    robots = Robots(Crawler(OURS), f"{agents}{rules}User-agent: *# all\nDisallow: /x".encode())
    assert (robots.allows("http://a.test/1"), robots.allows("http://a.test/x")) == (True, False)


def test_a_rule_that_the_size_limit_cuts_does_not_count():
    start = b"Sitemap: http://a.test/map.xml\nUser-agent: *\nDisallow: /shop\n"
    body = start.ljust(500 * 1024 - 12, b"#") + b"\nDisallow: /private\n"
    robots = Robots(Crawler(OURS), body)
    assert robots.allows("http://a.test/")
    assert not robots.allows("http://a.test/shop")
    assert robots.sitemaps == ["http://a.test/map.xml"]
