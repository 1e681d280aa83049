import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml.html import fragment_fromstring, tostring

from scrapy_webstruct.toolkit import infer_domain, utils


def test_longest_match():
    match = utils.LongestMatch({"Upper Wool", "Upper Wool End", "Wool End", "End UK", "UK", "Ely"})
    assert match.max_length == 3
    assert match.find_ranges(["Ely", "to", "Upper", "Wool", "End", "UK"]) == [
        (0, 1, "Ely"),
        (2, 5, "Upper Wool End"),
        (5, 6, "UK"),
    ]
    assert utils.LongestMatch({"a": 1, "a b": 2}).find_ranges(["a", "b"]) == [(0, 2, "a b")]


def test_best_match_may_prefer_otherwise():
    class LastMatch(utils.BestMatch):
        def get_sorted_ranges(self, ranges, tokens):
            return ranges[::-1]

    assert LastMatch({"a b", "b c"}).find_ranges(["a", "b", "c"]) == [(1, 3, "b c")]


def test_collections():
    assert utils.flatten([[[1], (None, "ab")], 2]) == [1, None, "ab", 2]
    assert utils.get_combined_keys([{"a": 1}, {"b": 2}]) == {"a", "b"}
    assert utils.merge_dicts({"a": 1, "b": 1}, {"b": 2}) == {"a": 1, "b": 2}
    assert utils.human_sorted(["p10", "p9", "1"]) == ["1", "p9", "p10"]
    assert utils.alphanum_key("p10b") == ["p", 10, "b"]


def test_get_domain():
    assert utils.get_domain("https://shop.example.org/a") == "example.org"
    assert utils.get_domain("http://a.example.co.nz/?b=1") == "example.co.nz"
    assert utils.get_domain("/relative") == ""


@pytest.mark.parametrize(("keep", "html"), [(True, b"<p>a b c</p>"), (False, b"<p>a  c</p>")])
def test_kill_html_tags(keep, html):
    root = fragment_fromstring("<p>a <b>b</b> c</p>")
    utils.kill_html_tags(root, ["b"], keep)
    assert tostring(root) == html


def test_replace_html_tags():
    root = utils.html_document_fromstring(b"<h3>a</h3> <H4>b</H4>")
    utils.replace_html_tags(root, {"h3": "b", "h4": "b", "html": "div"})
    assert tostring(root) == b"<div><body><b>a</b> <b>b</b></body></div>"


def test_run_command(capsys):
    utils.run_command([sys.executable, "-c", "print(6 * 7)"])
    with pytest.raises(subprocess.CalledProcessError):
        utils.run_command([sys.executable, "-c", "print(1); exit(3)"], verbose=False)
    assert capsys.readouterr().out == "42\n"


def test_smart_join():
    assert utils.smart_join(["Hi", ",", "Ada", "!"]) == "Hi, Ada!"
    assert utils.smart_join(["(", "0113", ")", "496-0000"]) == "(0113) 496-0000"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((1, 9), "x xy xyz y yz z"),
        ((2, 9), "xy xyz yz"),
        ((1, 2), "x xy y yz z"),
        ((2, 3, "^"), "^xy xy ^xyz xyz xyz^ yz yz^"),
    ],
)
def test_substrings(arguments, expected):
    assert utils.substrings("xyz", *arguments) == expected.split()


@pytest.mark.parametrize(("size", "cut"), [(1, 3), (0.5, 2), (None, 3), (0, 4)])
def test_split_without_shuffling(size, cut):
    parts = utils.train_test_split_noshuffle("abcd", "wxyz", test_size=size)
    assert parts == ["abcd"[:cut], "abcd"[cut:], "wxyz"[:cut], "wxyz"[cut:]]


@pytest.mark.parametrize(
    ("head", "base", "domain"),
    [
        ('<base href="http://www.loom.org/a">', "http://www.loom.org/a", "loom.org"),
        ('<!-- base href="http://loom.org/" -->', "http://loom.org/", "loom.org"),
        ("", None, "reed.org"),
    ],
)
def test_infer_domain(head, base, domain):
    hosts = ["other.org", *["reed.org"] * 2, *["facebook.com"] * 3]
    links = "".join(f'<a href="http://{host}/">a</a>' for host in hosts)
    tree = utils.html_document_fromstring(f"<html><head>{head}</head><body>{links}")
    assert infer_domain.get_base_href(tree) == base
    assert infer_domain.get_tree_domain(tree) == domain
    assert infer_domain.guess_domain(tree, blacklist=()) == "facebook.com"


@given(
    st.lists(st.sampled_from(["<b>", "</b>", "<i>", "</i>", "<!--c-->", "x", "y"])), st.booleans()
)
def test_killing_tags_agrees_with_lxml(pieces, keep):
    ours, theirs = (fragment_fromstring(f"<div>{''.join(pieces)}</div>") for _ in range(2))
    utils.kill_html_tags(ours, {"b"}, keep)
    for element in theirs.findall(".//b"):
        element.drop_tag() if keep else element.drop_tree()
    assert tostring(ours) == tostring(theirs)
