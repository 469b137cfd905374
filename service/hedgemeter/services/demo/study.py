"""The demo's study: an app that tells walkers whether a mushroom is edible.

Its data set has probabilities, so a rule tailored to the panel competes with six fixed models.
"""

from typing import NamedTuple

from hedgemeter.elicitation.questions import Choice
from hedgemeter.schemas.options import SessionOptions
from hedgemeter.schemas.questions import Instance
from hedgemeter.schemas.studies import NewStudy
from hedgemeter.services.creation import create
from hedgemeter.services.demo.datasets import MUSHROOMS, load_datasets
from hedgemeter.services.service import Service
from hedgemeter.services.studies import lifecycle, members
from hedgemeter.services.studies.study import Study
from hedgemeter.services.views.questions import open_question
from hedgemeter.store.collections import STUDIES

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


def load_demo(service: Service) -> Study:
    """Store what is missing of the demo. A study that is there stays as its owner left it."""
    load_datasets(service)
    if service.store.revision(STUDIES, STUDY_ID) is None:
        entries = lifecycle.first_entries(service, STUDY)
        if create(service.store, STUDIES, STUDY_ID, entries, MUSHROOMS):
            for person in PANEL:
                _take_part(service, person)
    return service.studies.get(STUDY_ID)


def _take_part(service: Service, person: Simulated) -> None:
    study = service.studies.get(STUDY_ID)
    session = members.join(service, study, person.name, invited=False, simulated=True)
    while question := open_question(service, session.snapshot, blind=True):
        choice = person.choose(question.instances or [])
        session = service.sessions.answer(session, question.id, choice)
