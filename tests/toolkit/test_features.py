import pytest

from scrapy_webstruct.toolkit import HtmlFeatureExtractor, HtmlToken, features
from tests.toolkit.pages import tokenize


def extract(html, token_features=(), global_features=None):
    return HtmlFeatureExtractor(token_features, global_features).transform_single(tokenize(html)[0])


def token(text, count=1):
    return HtmlToken(0, [text] * count, None, False, 0, len(text))


def test_own_and_ready_made_features_are_merged():
    def current_token(html_token):
        return {"tok": html_token.token}

    assert extract(b"<p>hi, <PER><b>Ada</b></PER><br>x", [current_token, features.parent_tag]) == [
        {"tok": "hi", "parent_tag": "p"},
        {"tok": "Ada", "parent_tag": "b"},
        {"tok": "x", "parent_tag": "p"},
    ]


def test_example_features():
    assert extract(b"<a><i>Suite 9</i></a>", features.EXAMPLE_TOKEN_FEATURES)[0] == {
        "bias": 1, "parent_tag": "i", "border_at_left": True, "border_at_right": False,
        "block_length": "short", "inside_tag_a": True, "inside_tag_strong": False,
        "token": "Suite", "lower": "suite", "shape": "upcase", "first_upper": True,
        "endswith_colon": False, "endswith_dot": False, "has_copyright": False,
        "prefix2": "su", "prefix3": "sui", "prefix4": "suit",
        "suffix2": "te", "suffix3": "ite", "suffix4": "uite",
        "looks_like_year": False, "looks_like_month": False, "looks_like_email": False,
        "common_street_part": False, "common_address_part": True, "direction": False,
    }  # fmt: skip


@pytest.mark.parametrize(
    ("function", "yes", "no"),
    [
        (features.token_endswith_dot, "Co. ...", ". Co"),
        (features.token_endswith_colon, "Tel:", ": 1:2"),
        (features.token_has_copyright, "© ©2031", "(c)"),
        (features.looks_like_year, "1900 2099", "1899 20190"),
        (features.looks_like_month, "JAN Feb. maart", "Janet"),
        (features.looks_like_time, "9:30 12.30pm", "9am 123:30"),
        (features.looks_like_weekday, "Mon zondag", "Monty"),
        (features.looks_like_email, "a@b.com mail:a.b@c.co.uk", "a@b @b.com"),
        (features.looks_like_street_part, "Blvd. floor NW", "Leeds"),
        (features.looks_like_range, "- To t/m", "and"),
    ],
)
def test_yes_or_no_features(function, yes, no):
    texts = f"{yes} {no}".split()
    assert [text for text in texts if any(function(token(text)).values())] == yes.split()


def test_shapes():
    shapes = {"ab": "downcase", "Ab": "upcase", "AB": "caps", "aB": "mixedcase", "+1a": "number"}
    shapes |= {".5": "number", "--": "punct", "Ab.": "other"}
    assert {text: features.token_shape(token(text))["shape"] for text in shapes} == shapes


def test_number_pattern():
    assert features.number_pattern(token("1st")) == {"num_pattern": "Xst", "num_pattern2": "XCC"}
    assert features.number_pattern(token("1abc")) == {}


def test_affixes():
    assert features.PrefixFeatures(lenghts=[1])(token("Loom")) == {"prefix1": "l"}
    assert features.SuffixFeatures((1, 9), "s", False)(token("Loom")) == {"s1": "m", "s9": "Loom"}


def test_block_length():
    lengths = [features.block_length(token("a", n))["block_length"] for n in (1, 10, 11, 20, 21)]
    assert lengths == ["1", "short", "medium", "medium", "large"]


def test_pattern():
    patterns = [features.Pattern((-1, "token")), features.Pattern((0, "token"), (1, "none"))]
    assert extract(b"a b", [features.token_identity], patterns) == [
        {"token": "a", "token/none[+1]": "a/_NA_"},
        {"token": "b", "token[-1]": "a", "token/none[+1]": "b/?"},
    ]


def test_a_global_feature_sees_what_earlier_ones_set():
    towns = features.LongestMatchGlobalFeature({"Port Ellen", "Ellen"}, "town")
    assert extract(b"Port <b>Ellen</b> pier", [], [towns, features.Pattern((-1, "I-town"))]) == [
        {"town": True, "B-town": True},
        {"town": True, "I-town": True, "I-town[-1]": "_NA_"},
        {"I-town[-1]": "True"},
    ]


@pytest.mark.parametrize(
    ("min_df", "rare"), [(1, {"token": "B", "lower": "b"}), (2, {}), ({"token": 2}, {"lower": "b"})]
)
def test_min_df_counts_pages(min_df, rare):
    pages = [tokenize(b"A B B")[0], tokenize(b"A")[0]]
    extractor = HtmlFeatureExtractor([features.token_identity, features.token_lower], min_df=min_df)
    assert extractor.fit_transform(pages)[0] == [{"token": "A", "lower": "a"}, rare, rare]
    assert extractor.fit(pages).transform(pages)[0][1] == {"token": "B", "lower": "b"}
