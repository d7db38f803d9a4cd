from itertools import count, islice
from threading import Barrier

import pytest

from mltc_tf.overlap import overlapped


@pytest.mark.parametrize("size", [0, 1, 2, 7])
def test_it_answers_as_map_does(size):
    assert list(overlapped(str, range(size))) == list(map(str, range(size)))


def test_two_items_run_at_once():
    meeting = Barrier(2, timeout=30)
    assert sorted(overlapped(lambda _: meeting.wait(), range(2))) == [0, 1]


def test_it_reads_only_a_little_ahead():
    source = count()
    assert list(islice(overlapped(abs, source), 5)) == [0, 1, 2, 3, 4]
    assert next(source) < 10
