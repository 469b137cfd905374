import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from hedgemeter.server.turns import Turns


def test_quick_turns_do_not_overlap():
    turns, events = Turns(seconds=60), []

    def work(number):
        with turns.take():
            events.append(number)
            time.sleep(0.001)
            events.append(number)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(40)))
    assert events[::2] == events[1::2]
    assert sorted(events[::2]) == list(range(40))


def test_a_slow_turn_lets_the_next_start():
    turns, all_inside = Turns(seconds=0.001), Barrier(8, timeout=30)

    def work(_):
        with turns.take():
            return all_inside.wait()

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(work, range(8))) == list(range(8))
