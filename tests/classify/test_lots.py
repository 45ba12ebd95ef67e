import signal
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from physalia_etl.classify import lots
from physalia_etl.classify.features import MemoryCache
from physalia_etl.classify.threads import in_calling_thread
from physalia_etl.errors import OutageError
from physalia_etl.pictures import UnreadablePictureError


class CountingCache(MemoryCache):
    calls = 0

    def get(self, encoder, keys):
        self.calls += 1
        return super().get(encoder, keys)


def encode(number, lot):
    if number < 0:
        raise UnreadablePictureError("unreadable")
    return float(lot.fetch("encoder", str(number), lambda: np.float32([number]))[0])


def encode_all(numbers, cache, work=encode):
    return lots.in_lots(numbers, work, lambda number: [str(number)], cache)


@given(st.lists(st.integers(0, 50), max_size=40))
def test_results_come_in_order_whatever_is_cached_or_repeated(numbers):
    cache = MemoryCache()
    encode_all(numbers[::3], cache)
    assert encode_all(numbers, cache) == encode_all(numbers, None) == numbers


def test_the_cache_is_asked_once_a_lot():
    cache = CountingCache()
    encode_all(range(2 * lots.LOT_SIZE), cache)
    assert cache.calls == 2
    assert len(cache.features["encoder"]) == 2 * lots.LOT_SIZE


def slowly(number, lot):
    time.sleep(0.01)
    if number == 13:
        raise OutageError("no network")
    return encode(number, lot)


def test_an_unreadable_picture_leaves_the_retry_nothing_to_compute():
    cache = MemoryCache()
    with pytest.raises(UnreadablePictureError):
        encode_all([-1, *range(20, 60)], cache, slowly)
    assert len(cache.features["encoder"]) == 40


def test_an_outage_keeps_the_features_before_it_and_drops_the_rest():
    cache = MemoryCache()
    with pytest.raises(OutageError):
        encode_all(range(lots.LOT_SIZE), cache, slowly)
    assert set(map(str, range(13))) <= set(cache.features["encoder"])
    assert len(cache.features["encoder"]) < lots.LOT_SIZE - 1


def test_an_errand_runs_in_the_calling_thread_and_its_error_reaches_whoever_asked():
    def work(number, lot):
        with pytest.raises(ZeroDivisionError):
            in_calling_thread(lambda: 1 / 0)
        return threading.get_ident(), in_calling_thread(threading.get_ident)

    workers, runners = zip(*encode_all(range(50), None, work), strict=True)
    assert set(runners) == {in_calling_thread(threading.get_ident)}
    assert not set(runners) & set(workers)


def test_ctrl_c_ends_a_download_and_frees_the_threads_that_wait_for_it():
    begun = []

    def download():
        begun.append(True)
        signal.default_int_handler(signal.SIGINT, None)

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        encode_all(range(50), None, lambda number, lot: in_calling_thread(download))
    assert begun == [True]
    assert set(threading.enumerate()) <= before
