"""An annotation tool in memory, so that a test can stop a sync between any two of its steps."""

from itertools import count

from hedgemeter.integrations.tool import Annotation, Task
from hedgemeter.services.links import ToolProject

RESPONDENT = "respondent"


class Board:
    """It holds one project."""

    def __init__(self):
        self._ids = count(1)
        self.project = None
        self.by_id = {}
        self.prompts = {}
        self.deleted = []

    def find_or_create(self, title):
        self.project = self.project or ToolProject(str(next(self._ids)), "today")
        return self.project

    def delete_twins(self, title, kept):
        assert kept == self.project

    def exists(self, project):
        return project == self.project

    def delete(self, project):
        self.project, self.by_id = None, {}

    def url(self, project):
        return f"https://board.example/{project.id}"

    def subscribe(self, project, url, headers):
        self.webhook = {"path": url, "headers": headers}
        return True

    def tasks(self, project):
        return list(self.by_id.values())

    def add_task(self, project, question_id, prompt):
        id = str(next(self._ids))
        self.by_id[id], self.prompts[id] = Task(id, question_id, []), prompt

    def delete_task(self, task):
        if task.id in self.by_id:
            self.deleted.append(self.by_id.pop(task.id))

    def waiting(self):
        return [task for task in self.by_id.values() if not task.annotations]

    def annotate(self, task, *choices, by=RESPONDENT):
        """Replace a person's annotations of a task. With no choices, that deletes them."""
        others = [each for each in self.by_id[task.id].annotations if each.annotator != by]
        annotations = [*others, *(Annotation(by, choice) for choice in choices)]
        self.by_id[task.id] = task._replace(annotations=annotations)
