import pytest

from scrapy_webstruct import toolkit as webstruct
from tests.toolkit.pages import shop_trees


@pytest.fixture(scope="session")
def shops():
    return webstruct.HtmlTokenizer().tokenize(shop_trees())


@pytest.fixture(scope="session")
def pipeline(shops):
    features = webstruct.features.EXAMPLE_TOKEN_FEATURES
    return webstruct.create_crfsuite_pipeline(token_features=features).fit(*shops)
