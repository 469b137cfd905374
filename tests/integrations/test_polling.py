import pytest
from click.testing import CliRunner

from hedgemeter.cli.main import main
from hedgemeter.errors import Unavailable
from tests.integrations.linked import Linked


@pytest.fixture
def poll_once(tmp_path):
    environment = {"HEDGEMETER_DATA_DIR": str(tmp_path), "HEDGEMETER_REDIS_URL": None}
    return lambda: CliRunner().invoke(main, ["label-studio", "poll", "--once"], env=environment)


def test_the_command_applies_answers(board, client, poll_once):
    linked = Linked(client, board)
    board.annotate(board.waiting()[0], "b")
    assert poll_once().exit_code == 0
    assert [answer.choice for answer in linked.session().answers] == ["b"]


def test_the_command_names_each_session_that_fails(board, client, poll_once, monkeypatch):
    def fail(project):
        raise Unavailable("It is down.")

    ids = [Linked(client, board).id for _ in range(2)]
    monkeypatch.setattr(board, "tasks", fail)
    result = poll_once()
    assert result.exit_code == 1
    assert result.stderr.splitlines() == [f"Session {id}: It is down." for id in ids]


def test_a_deleted_project_is_no_failure_and_stays_deleted(board, client, poll_once):
    Linked(client, board)
    board.delete(board.project)
    assert poll_once().exit_code == 0
    assert board.project is None


def test_an_ended_session_is_read_only_on_request(board, client):
    linked = Linked(client, board, max_questions=1)
    board.annotate(*linked.answer("a"), "b")
    for ended_too, expected in [(False, "a"), (True, "b")]:
        assert list(linked.bridge.poll(ended_too)) == []
        assert linked.session().answers[0].choice == expected
