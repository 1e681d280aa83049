"""Extraction leaves the settings of its host's process alone."""

import gc

from threadpoolctl import threadpool_info

from scrapy_webstruct import ContactExtractor


def settings():
    return gc.isenabled(), [library["num_threads"] for library in threadpool_info()]


def test_the_collector_and_blas_run_on_while_a_page_is_read():
    seen = []

    class Watcher:
        def find_spans(self, page):
            seen.append(settings())
            return []

    extractor = ContactExtractor(Watcher())
    extractor.extract("<p>Birch Ltd</p>")
    assert seen == [settings()]
