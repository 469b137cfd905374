"""How answers in a tool and answers given elsewhere come together."""

import pytest

from hedgemeter.elicitation import session
from hedgemeter.errors import NotFound
from hedgemeter.services.links import ToolProject
from tests.integrations.linked import Linked


@pytest.fixture
def linked(client, board):
    return Linked(client, board)


def test_an_answer_that_is_undone_elsewhere_is_asked_again(linked):
    linked.answer("a", "b")
    linked.undo_elsewhere()
    assert linked.sync() == ["a"]
    linked.answer("a")
    assert linked.sync() == ["a", "a"]


def test_an_answer_that_is_changed_elsewhere_stays_changed(linked, board):
    (task,) = linked.answer("a")
    linked.undo_elsewhere()
    linked.answer_elsewhere("b")
    assert linked.sync() == ["b"]
    board.annotate(task)
    assert linked.sync() == ["b"]


def test_an_answer_that_came_too_late_does_not_return_after_an_undo(linked, board):
    linked.answer_elsewhere("a")
    board.annotate(board.waiting()[0], "b")
    assert linked.sync() == ["a"]
    linked.undo_elsewhere()
    assert linked.sync() == []


def test_a_task_that_a_change_left_behind_has_no_say(linked, board):
    first, second = linked.answer("a", "a")
    board.annotate(first, "b")
    assert linked.sync() == ["b"]
    board.annotate(second, "b")
    assert linked.sync() == ["b"]
    assert board.by_id[second.id].annotations


def test_of_repeated_annotations_the_latest_counts(linked, board):
    board.annotate(board.waiting()[0], "skip", "b")
    assert linked.sync() == ["b"]


def test_a_colleague_does_not_inherit_the_session(linked, board):
    (task,) = linked.answer("a")
    board.annotate(task, "b", by="colleague")
    board.annotate(task)
    linked.bridge.sync(linked.id)
    assert linked.session().steps == []


def test_a_change_that_needs_too_many_undos_takes_no_answer_away(linked, board, monkeypatch):
    monkeypatch.setattr(session, "MAX_UNDOS", 2)
    first, *_ = linked.answer("a", "b", "a")
    board.annotate(first, "b")
    assert linked.sync() == ["a", "b", "a"]


def test_a_change_reopens_a_session_that_has_ended(client, board):
    linked = Linked(client, board, max_questions=2)
    first, _ = linked.answer("a", "b")
    assert board.prompts[board.waiting()[0].id].heading.startswith("Thank you")
    board.annotate(first, "b")
    assert linked.sync() == ["b"]
    assert linked.session().state.status == "active"


def test_another_project_with_the_same_id_is_left_alone(linked, board):
    board.project, board.by_id = ToolProject(board.project.id, "after a reinstall"), {}
    with pytest.raises(NotFound):
        linked.sync()
    assert board.by_id == {}


def test_a_link_does_not_outlive_its_session(linked):
    linked.service.store.delete("sessions", linked.id)
    with pytest.raises(NotFound):
        linked.sync()
    assert list(linked.bridge.links.session_ids()) == []


def test_tasks_are_in_the_sessions_language(board, client):
    linked = Linked(client, board, language="es", max_questions=1)
    linked.answer("a")
    asked, ended = board.prompts.values()
    assert (asked.buttons["a"], ended.buttons) == ("A es mejor", {"done": "Listo"})
    assert "falla" in asked.html
    assert "Para usted" in ended.html


def test_concerns_that_are_stated_elsewhere_replace_the_task(board, client, dataset):
    options = {"builder": "compact", "mode": "tolerant", "dataset_id": dataset["id"]}
    linked = Linked(client, board, **options)
    assert client.post(f"{linked.path}/concerns", json={"grave": ["tram"]}).status_code == 200
    assert linked.sync() == []
    linked.answer("b")
    assert linked.sync() == ["b"]
