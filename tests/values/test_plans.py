import random

import phonenumbers
import pytest

from scrapy_webstruct.values.phones.plans import _any_number, _ordinary


def spellings(region, seed):
    """Example numbers of every kind, with other last digits, lengths and prefixes."""
    chance = random.Random(f"{region}{seed}")
    for kind in phonenumbers.supported_types_for_region(region):
        example = phonenumbers.example_number_for_type(region, kind)
        code, national = example.country_code, phonenumbers.national_significant_number(example)
        for prefix in ("", "0", "00", "1", "8", f"{code}", f"+{code}", f"+{code}0", f"00{code}"):
            cut = chance.choice([0, 2, 2, 5])
            size = cut + chance.choice([0, 0, 0, -1, 1])
            yield (
                prefix
                + national[: len(national) - cut]
                + "".join(chance.choices("0123456789", k=size))
            )


@pytest.mark.parametrize("seed", range(2))
def test_the_quick_check_agrees_with_the_general_parser(seed):
    checked = 0
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for digits in spellings(region, seed):
            if phone := _ordinary(digits, region):
                assert phone == _any_number(digits, region, None), (digits, region)
                checked += 1
    assert checked > 500
