"""The manual's backups, taken while the service runs, and restored."""

import sqlite3
from contextlib import closing

from tests.support.api import body, finish, start, upload
from tests.support.programs import run, wait_until
from tests.support.redis_servers import redis_server


def answered_session(client, rows):
    session = finish(client, start(client, dataset_id=upload(client, rows)["id"]), theta=2.1)
    path = f"/v1/sessions/{session['id']}/answers"
    return path, body(client.get(path))


def test_sqlite(tmp_path, client, make_client, rows):
    path, answers = answered_session(client, rows)
    (tmp_path / "restored").mkdir()
    with closing(sqlite3.connect(tmp_path / "hedgemeter.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(tmp_path / "restored" / "hedgemeter.sqlite3")])
    assert body(make_client(data_dir=str(tmp_path / "restored")).get(path)) == answers


def test_redis(tmp_path, make_client, rows):
    with redis_server(tmp_path) as old, redis_server(tmp_path, "--appendonly", "no") as new:
        path, answers = answered_session(make_client(redis_url=old.url), rows)
        new.kill()
        run("redis-cli", "-u", old.url, "--rdb", new.folder / "dump.rdb")
        new.start()
        new.client.config_set("appendonly", "yes")

        def is_rewritten():
            state = new.client.info("persistence")
            return not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"])

        wait_until(is_rewritten)
        assert body(make_client(redis_url=new.url).get(path)) == answers
