import pytest

from scrapy_webstruct.values.social import SOCIAL_LINK, social_profile


@pytest.mark.parametrize(
    ("url", "network", "profile"),
    [
        ("http://de-de.facebook.com/BirchLane/?ref=a", "facebook", "www.facebook.com/birchlane"),
        ("//fb.com/profile.php?sk=a&id=15", "facebook", "www.facebook.com/profile.php?id=15"),
        ("facebook.com/pages/Birch/155", "facebook", "www.facebook.com/pages/birch/155"),
        ("https://twitter.com/#!/birchlane", "twitter", "twitter.com/birchlane"),
        ("https://x.com/@birchlane", "twitter", "x.com/birchlane"),
        ("https://instagram.com/birch.lane/?hl=en", "instagram", "www.instagram.com/birch.lane"),
        (
            "https://uk.linkedin.com/company/birch/about/",
            "linkedin",
            "www.linkedin.com/company/birch",
        ),
        ("https://youtube.com/channel/UCaB/videos", "youtube", "www.youtube.com/channel/UCaB"),
        ("https://www.tiktok.com/@birchlane", "tiktok", "www.tiktok.com/@birchlane"),
        ("https://www.pinterest.co.uk/birchlane/", "pinterest", "www.pinterest.com/birchlane"),
        ("https://t.me/birchlane", "telegram", "t.me/birchlane"),
    ],
)
def test_profiles(url, network, profile):
    assert SOCIAL_LINK.search(url)
    assert social_profile(url) == (network, f"https://{profile}")


@pytest.mark.parametrize(
    "url",
    [
        "https://www.facebook.com/sharer/sharer.php?u=https://birchlane.com",
        "https://www.facebook.com/sharer.php?u=a",
        "https://www.facebook.com/birchlane/posts/155",
        "https://www.facebook.com/",
        "https://www.facebook.com/wix",
        "https://www.facebook.com/yourpage",
        "https://twitter.com/intent/tweet?text=a",
        "https://twitter.com/share?url=a",
        "https://x.com/birchlane/status/155",
        "https://www.linkedin.com/shareArticle?url=a",
        "https://www.instagram.com/p/AbC/",
        "https://www.youtube.com/watch?v=AbC",
        "https://www.youtube.com/user/{name}",
        "https://pinterest.com/pin/create/button/",
        "https://t.me/share/url?url=a",
        "https://developers.facebook.com/docs",
        "https://facebook.com.birchlane.com/birchlane",
        "javascript://facebook.com/birchlane",
        "https://[broken",
    ],
)
def test_share_buttons_posts_and_the_platforms_own_pages(url):
    assert social_profile(url) is None
