import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from physalia_etl.classify import lots
from physalia_etl.classify.features import MemoryCache


class CountingCache(MemoryCache):
    calls = 0

    def get(self, encoder, keys):
        self.calls += 1
        return super().get(encoder, keys)


def encode(number, lot):
    if number < 0:
        raise ValueError("unreadable")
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


def test_a_failure_keeps_the_features_before_it():
    cache = MemoryCache()
    with pytest.raises(ValueError, match="unreadable"):
        encode_all([1, 2, -1], cache)
    assert set(cache.features["encoder"]) == {"1", "2"}
