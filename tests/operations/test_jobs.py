from threading import Event

from hedgemeter.errors import Unavailable
from hedgemeter.server import jobs


def test_a_job_outlasts_its_failures_and_ends_when_told(caplog):
    failures, stop = [Unavailable("The store is down."), KeyError()], Event()

    def run():
        if failures:
            raise failures.pop(0)
        stop.set()

    thread = jobs.start(jobs.Job("Tidying", 0.001, run), stop)
    thread.join(30)
    assert (thread.is_alive(), stop.is_set()) == (False, True)
    assert [record.levelname for record in caplog.records] == ["WARNING", "ERROR"]
