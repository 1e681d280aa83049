"""Measure how far the toolkit agrees with Webstruct 0.6 on WebAnnotator pages.

    python benchmarks/webstruct_agreement.py CORPUS PYTHON [--differences]

PYTHON is an interpreter that has ``webstruct==0.6`` and ``lxml_html_clean``. It runs this same
file, so both sides make the same calls. The exit status is 1 if tokens, tags or entities agree
for less than 98%.
"""

import argparse
import importlib
import json
import subprocess
import sys
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

TARGET = 0.98
REQUIRED = ("tokens", "tags", "entities")


def describe(package, path):
    """What a package makes of a page; each measure is a list of strings."""
    webstruct = importlib.import_module(package)
    features = importlib.import_module(f"{package}.features")
    tree = webstruct.WebAnnotatorLoader().load(str(path))
    tokens, tags = webstruct.HtmlTokenizer().tokenize_single(tree)
    functions = [
        *features.EXAMPLE_TOKEN_FEATURES,
        features.looks_like_time,
        features.looks_like_weekday,
        features.looks_like_range,
    ]
    pattern = features.Pattern((-1, "lower"), (1, "shape"))
    dicts = webstruct.HtmlFeatureExtractor(functions, [pattern]).transform_single(tokens)
    spans = webstruct.IobEncoder.group(
        (token.token, tag) for token, tag in zip(tokens, tags, strict=True)
    )
    return {
        "tokens": [f"{t.token} {t.parent.tag} {t.index} {t.position}" for t in tokens],
        "tags": [f"{token.token} {tag}" for token, tag in zip(tokens, tags, strict=True)],
        "entities": [f"{webstruct.smart_join(s)} {kind}" for s, kind in spans if kind != "O"],
        "features": [json.dumps(found, sort_keys=True) for found in dicts],
        "groups": [repr(group) for group in webstruct.model.extract_entitiy_groups(tokens, tags)],
    }


def differences(theirs, ours):
    """The stretches in which two sequences differ."""
    if theirs == ours:
        return []
    edits = SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes()
    return [(theirs[a:b], ours[c:d]) for kind, a, b, c, d in edits if kind != "equal"]


def compare(corpus, python, show):
    paths = sorted(corpus.glob("*.html"))
    if not paths:
        sys.exit(f"{corpus} has no .html files")
    total, different, equal_pages = Counter(), Counter(), Counter()
    command = [python, "-W", "ignore", __file__, str(corpus), python, "--as-peer"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as peer:
        for path, line in zip(paths, peer.stdout, strict=True):
            ours = describe("scrapy_webstruct.toolkit", path)
            for measure, theirs in json.loads(line).items():
                found = differences(theirs, ours[measure])
                total[measure] += len(theirs) + sum(max(len(b) - len(a), 0) for a, b in found)
                different[measure] += sum(max(len(a), len(b)) for a, b in found)
                equal_pages[measure] += not found
                if show and found:
                    print(path.name, measure, found[0][0][:3], found[0][1][:3], file=sys.stderr)
    shares = {measure: 1 - different[measure] / max(total[measure], 1) for measure in total}
    for measure, share in shares.items():
        pages = f"{equal_pages[measure]} of {len(paths)} pages identical"
        print(f"{measure:9} {share:8.2%} of {total[measure]:7,}   {pages}")
    return all(shares[measure] >= TARGET for measure in REQUIRED)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("python")
    parser.add_argument("--differences", action="store_true", help="show each page's first")
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_peer:
        for path in sorted(arguments.corpus.glob("*.html")):
            print(json.dumps(describe("webstruct", path)))
    elif not compare(arguments.corpus, arguments.python, arguments.differences):
        sys.exit(1)


if __name__ == "__main__":
    main()
