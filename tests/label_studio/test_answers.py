"""What people can do to annotations, and what Label Studio then tells the service."""

from tests.label_studio.server import result
from tests.label_studio.study import Study


def test_changing_or_deleting_an_answer_goes_back_to_its_question(study):
    first, second, _ = (study.answer(choice) for choice in "aba")
    study.owner.call("PATCH", f"annotations/{second['id']}/", result("tie"))
    study.assert_in_step(["a", "tie"])
    study.owner.call("DELETE", f"annotations/{first['id']}/")
    study.assert_in_step([])
    assert study.owner.next_task(study.project)["id"] == first["task"]


def test_changing_the_last_answer_works_after_the_end(hedgemeter, studio):
    study = Study(hedgemeter, studio, max_questions=1)
    annotation = study.answer("a")
    study.answer("done")
    assert study.owner.next_task(study.project) is None
    study.owner.call("PATCH", f"annotations/{annotation['id']}/", result("b"))
    study.assert_in_step(["b"])


def test_an_annotation_without_a_known_choice_is_asked_again(study):
    study.answer("neither")
    study.assert_in_step([])
    study.answer("b")
    study.assert_in_step(["b"])


def test_a_colleague_neither_answers_nor_blocks(study, studio):
    study.answer("a")
    colleague = studio.newcomer()
    for _ in range(2):
        task = colleague.next_task(study.project)
        assert study.owner.next_task(study.project)
        colleague.annotate(task, "b")
    assert study.choices() == ["a"]
    assert study.answer("tie")["task"] == task["id"]
    study.assert_in_step(["a", "tie"])


def test_an_answer_given_elsewhere_meanwhile_stands(study):
    given = {"question_id": study.session()["question"]["id"], "choice": "a"}
    assert study.call("POST", f"{study.path}/answers", json=given).ok
    study.answer("b")
    study.assert_in_step(["a"])


def test_deleting_tasks_keeps_their_answers(study):
    study.answer("a")
    study.owner.call("DELETE", f"projects/{study.project}/tasks/")
    study.open()
    study.assert_in_step(["a"])
