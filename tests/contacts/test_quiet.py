import gc

from threadpoolctl import threadpool_info

from scrapy_webstruct.contacts.quiet import quiet_process


def state():
    return gc.isenabled(), [library["num_threads"] for library in threadpool_info()]


def test_the_last_reader_to_leave_restores_the_process():
    before = state()
    first, second = quiet_process, quiet_process
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert not gc.isenabled()
    assert state() == before
