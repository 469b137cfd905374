import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest

from hedgemeter.errors import TooLarge, Unavailable
from hedgemeter.services import budget
from hedgemeter.services.budget import MB, Budget, Claim, Queue, Resource, default_memory_mb
from hedgemeter.services.offload import SMALL_BYTES, offload

MEMORY, SPOOL = Resource


@pytest.fixture
def shared(monkeypatch):
    monkeypatch.setattr(budget, "SPACE_SECONDS", 0.1)
    return Budget(400 * MB, 100 * MB, accounts=2)


@pytest.fixture
def claim(shared):
    with Claim(shared) as claim:
        yield claim


def test_what_can_never_fit_is_too_large_and_what_cannot_now_may_be_retried(shared):
    first, second = Claim(shared), Claim(shared)
    with pytest.raises(TooLarge, match=r"50 MB of temporary space.*HEDGEMETER_SPOOL_MB"):
        first.take(SPOOL, 51 * MB, 0.5)
    first.take(SPOOL, 60 * MB, 1)
    assert not shared.is_short
    with pytest.raises(Unavailable):
        second.take(SPOOL, 60 * MB, 1)
    assert (shared.used(SPOOL), shared.is_short) == (60 * MB, True)
    first.hold(SPOOL, 0)
    second.take(SPOOL, 60 * MB, 1)


def test_a_small_question_is_never_refused(shared):
    Claim(shared).hold(MEMORY, 500 * MB)
    assert Claim(shared).try_to_take(MEMORY, MB, 1)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_workers_share_it_and_a_dead_one_is_written_off(shared):
    if not (pid := os.fork()):
        shared.spend_as(1)
        Claim(shared).hold(MEMORY, 300 * MB)
        os._exit(0)
    os.waitpid(pid, 0)
    assert not Claim(shared).try_to_take(MEMORY, 200 * MB, 1)
    shared.write_off(1)
    assert Claim(shared).try_to_take(MEMORY, 200 * MB, 1)


def test_claims_that_race_never_overdraw_and_leave_nothing(shared):
    claims = [Claim(shared) for _ in range(8)]

    def spend(seed):
        random, claim = Random(seed), claims[seed]
        for _ in range(300):
            with suppress(TooLarge):
                claim.try_to_take(SPOOL, random.randrange(2, 60) * MB, 1)
            assert claim.held[SPOOL] <= 100 * MB
            if random.random() < 0.3:
                claim.hold(SPOOL, 0)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(spend, range(8)))
    assert shared.used(SPOOL) == sum(each.held[SPOOL] for each in claims) <= 100 * MB


def test_a_turn_that_does_not_come_is_refused(monkeypatch):
    monkeypatch.setattr(budget, "TURN_SECONDS", 0.01)
    with (queue := Queue()).turn(), pytest.raises(Unavailable), queue.turn():
        pass


def test_a_full_queue_refuses_at_once(monkeypatch):
    monkeypatch.setattr(budget, "MOST_IN_QUEUE", 1)
    monkeypatch.setattr(budget, "TURN_SECONDS", 10**6)
    with (queue := Queue()).turn(), pytest.raises(Unavailable), queue.turn():
        pass


@pytest.mark.parametrize(
    ("groups", "limits", "expected"),
    [
        (None, {}, 2048),
        ("0::/", {"memory.max": "max"}, 2048),
        ("0::/", {"memory.max": 3072 * MB}, 2048),
        ("0::/", {"memory.max": 2048 * MB}, 1024),
        ("0::/", {"memory.max": 1024 * MB}, 341),
        ("0::/", {"memory.max": 512 * MB}, 256),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 1536 * MB}, 512),
        ("1:cpu:/\n4:memory:/docker/a", {"memory/memory.limit_in_bytes": 2048 * MB}, 1024),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096}, 2048),
    ],
)
def test_the_budget_fits_the_containers_memory(tmp_path, groups, limits, expected):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert default_memory_mb(2, tmp_path) == expected


def priority(_, after_seconds=0):
    time.sleep(after_seconds)
    return os.getpriority(os.PRIO_PROCESS, 0), os.sched_getscheduler(0)


def test_a_reader_keeps_its_share_of_a_busy_core(tmp_path):
    """At the lowest priority, it got no time beside a notebook that was training."""
    (path := tmp_path / "large").write_bytes(bytes(SMALL_BYTES + 1))
    assert offload(priority, path, 0.2) == priority(path)


def swell(_, megabytes):
    blocks = [b"x" * MB for _ in range(megabytes)]
    return len(blocks)


def test_a_reader_is_charged_for_what_it_really_takes(shared, claim, tmp_path):
    (path := tmp_path / "tiny").touch()
    assert offload(swell, path, 100) == 100
    assert shared.used(MEMORY) < MB
    with pytest.raises(TooLarge, match="300 MB of memory"):
        offload(swell, path, 2000)
    Claim(shared).hold(MEMORY, 200 * MB)
    with pytest.raises(Unavailable):
        offload(swell, path, 2000)
    assert shared.used(MEMORY) < 201 * MB
