import pytest

from scrapy_webstruct.toolkit import InputTokenProcessor, IobEncoder


def encode(encoder, text):
    tokens = text.split()
    return list(IobEncoder.from_indices(encoder.encode(tokens), tokens))


def test_classify():
    classify = InputTokenProcessor().classify
    assert classify("loom") == ("token", "loom")
    assert classify("__START_JOB_TITLE__") == ("start", "JOB_TITLE")
    assert classify("__END_ORG__") == ("end", "ORG")
    assert InputTokenProcessor(["PER"]).classify("__END_ORG__") == ("token", "__END_ORG__")


def test_encode_split_and_group():
    encoder = IobEncoder()
    pairs = encode(encoder, "hi __START_PER__ Ada Quill __END_PER__ __START_PER__ Bo __END_PER__ x")
    assert encoder.split(pairs) == (
        ["hi", "Ada", "Quill", "Bo", "x"],
        ["O", "B-PER", "I-PER", "B-PER", "O"],
    )
    assert encoder.group(pairs) == [
        (["hi"], "O"),
        (["Ada", "Quill"], "PER"),
        (["Bo"], "PER"),
        (["x"], "O"),
    ]


def test_an_entity_stays_open_until_reset():
    encoder = IobEncoder()
    assert encode(encoder, "__START_PER__ Ada") == [("Ada", "B-PER")]
    assert encode(encoder, "Quill") == [("Quill", "I-PER")]
    encoder.reset()
    assert encode(encoder, "wove") == [("wove", "O")]


def test_an_end_must_match_its_start():
    with pytest.raises(ValueError, match="ORG ends where PER is open"):
        encode(IobEncoder(), "__START_PER__ Ada __END_ORG__")


def test_invalid_sequences_are_mended_unless_strict():
    data = [("hi", "O"), ("!", "O"), ("Ada", "I-PER"), ("Quill", "I-PER")]
    assert list(IobEncoder.iter_group(data)) == [(["hi", "!"], "O"), (["Ada", "Quill"], "PER")]
    with pytest.raises(ValueError, match="Invalid sequence: I-PER tag can't start sequence"):
        list(IobEncoder.iter_group(data, strict=True))
