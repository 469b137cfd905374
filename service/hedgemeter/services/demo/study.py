"""The demo: two data sets, and a study of an app that tells walkers whether a mushroom is edible.

The mushrooms have probabilities, so a rule tailored to the panel competes with six fixed models.
`benchmarks/make_demo.py` made the files.
"""

from importlib.resources import as_file, files
from typing import NamedTuple

from hedgemeter.elicitation.questions import Choice
from hedgemeter.ingest import Hints
from hedgemeter.schemas.options import SessionOptions
from hedgemeter.schemas.questions import Instance
from hedgemeter.schemas.studies import NewStudy
from hedgemeter.services.files import dataset_entries
from hedgemeter.services.records import create
from hedgemeter.services.service import Service
from hedgemeter.services.studies import lifecycle, members
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.services.views.questions import open_question
from hedgemeter.store.collections import DATASETS, STUDIES

DIGITS, MUSHROOMS = "demo", "demo-mushrooms"
SOURCE = "UCI Machine Learning Repository, CC BY 4.0"
FILES_AND_NAMES = {
    DIGITS: ("digits.jsonl.gz", f"Handwritten digits (E. Alpaydin and C. Kaynak, {SOURCE})"),
    MUSHROOMS: ("mushrooms.jsonl.gz", f"Mushrooms (J. Schlimmer, from an Audubon guide, {SOURCE})"),
}
STUDY_ID = "demo"
STUDY = NewStudy(
    dataset_id=MUSHROOMS,
    name="Demo: is this mushroom edible?",
    instructions=(
        "Imagine an app that tells walkers whether a mushroom is edible or poisonous. When it "
        "names both, it is unsure, and the walker has to ask an expert. Which version "
        "of the app would you rather they used? This is a demo: never eat a mushroom on its word."
    ),
    options=SessionOptions(seed=0, allow_empty=False),
    invitation_limit=20,
)


class Simulated(NamedTuple):
    """A simulated member, for whom throwing away an edible mushroom costs 1."""

    name: str
    poisoning: float
    asking_an_expert: float

    def choose(self, rows: list[Instance]) -> Choice:
        lead = sum(self._cost(row.label, row.b) - self._cost(row.label, row.a) for row in rows)
        return "tie" if abs(lead) < 1e-9 else "a" if lead > 0 else "b"

    def _cost(self, label: str, shown: list[str]) -> float:
        if label in shown:
            return self.asking_an_expert * (len(shown) > 1)
        return self.poisoning if label == "poisonous" else 1


PANEL = (
    Simulated("Simulated parent", poisoning=40, asking_an_expert=0.2),
    Simulated("Simulated park ranger", poisoning=15, asking_an_expert=0.3),
    Simulated("Simulated forager", poisoning=3, asking_an_expert=0.5),
)


def load_demo(service: Service) -> StudyLog:
    """Store what is missing of the demo. A study that is there stays as its owner left it."""
    load_datasets(service)
    if service.store.revision(STUDIES, STUDY_ID) is None:
        entries = lifecycle.first_entries(service, STUDY)
        if create(service.store, STUDIES, STUDY_ID, entries, MUSHROOMS):
            for person in PANEL:
                _take_part(service, person)
    return service.studies.get(STUDY_ID)


def load_datasets(service: Service) -> None:
    """Store each one that is missing."""
    for id, (file, name) in FILES_AND_NAMES.items():
        if service.store.revision(DATASETS, id) is None:
            # Not offloaded: workers are yet to be forked, and each must start its own fork server.
            with as_file(files(__package__) / file) as path:
                entries = dataset_entries(path, "application/x-ndjson", Hints(), name)
            create(service.store, DATASETS, id, entries)


def _take_part(service: Service, person: Simulated) -> None:
    study = service.studies.get(STUDY_ID)
    session = members.join(service, study, person.name, invited=False, simulated=True)
    while question := open_question(service, session.snapshot, blind=True):
        choice = person.choose(question.instances or [])
        session = service.sessions.answer(session, question.id, choice)
