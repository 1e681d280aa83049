import json

import pytest

from scrapy_webstruct.contacts.judges.panel import BUNDLED_JUDGES, FEATURE_NAMES, load_judges
from scrapy_webstruct.errors import ModelError


@pytest.mark.parametrize("judge", FEATURE_NAMES)
def test_no_two_features_share_a_name(judge):
    assert len(set(FEATURE_NAMES[judge])) == len(FEATURE_NAMES[judge])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda names: names.append("is_in_verse"), "is_in_verse"),
        (lambda names: names.remove("lines_between"), "lines_between"),
        (list.reverse, "their order"),
    ],
)
def test_judges_trained_on_other_features_are_refused(change, cause):
    stored = json.loads(BUNDLED_JUDGES.read_bytes())
    change(stored["link"]["names"])
    with pytest.raises(ModelError, match=f"the link judge .*{cause}.*--only judges"):
        load_judges(stored)
