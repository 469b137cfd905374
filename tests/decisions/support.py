"""Test sets and costs of any shape, a plain loop that scores them, and people who have them."""

from random import Random
from statistics import fmean

import numpy as np
from hypothesis import strategies as st

from benchmarks.people import Person
from hedgemeter.elicitation.data.predictions import Sets
from hedgemeter.elicitation.data.summary import of_sets
from hedgemeter.elicitation.decisions.members import KnownPerson
from hedgemeter.elicitation.stated import as_arrays
from hedgemeter.schemas.costs import Costs
from hedgemeter.validation import checked
from tests.support.api import answer, body

CLASSES = list("abcde")
MODELS = ("one", "two")

sets = st.lists(st.sampled_from(CLASSES), unique=True)
any_rows = st.lists(
    st.fixed_dictionaries(
        {
            "label": st.sampled_from(CLASSES),
            "predictions": st.fixed_dictionaries(dict.fromkeys(MODELS, sets)),
        }
    ),
    max_size=30,
).map(lambda rows: [row(c, one=c, two=c) for c in CLASSES] + rows)

amounts = st.integers(0, 20).map(lambda n: n / 10)
any_costs = st.fixed_dictionaries(
    {
        "miss": st.dictionaries(st.sampled_from(CLASSES), st.integers(0, 30)),
        "sizes": st.lists(
            st.fixed_dictionaries(
                {"size": st.sampled_from([0, 2, 3, 5, 8]), "handling": amounts, "harm": amounts}
            ),
            unique_by=lambda point: point["size"],
        ),
    }
)


def row(label, **predictions):
    """Each set is a string of one-letter classes."""
    return {"label": label, "predictions": {name: list(each) for name, each in predictions.items()}}


def cost(costs, label, predicted):
    """What a set costs, straight from the rules in the manual."""
    size = len(predicted)
    points = {0: (0, 1), 1: (0, 1)}
    points |= {each["size"]: (each["handling"], each["harm"]) for each in costs.get("sizes", ())}
    below = max(each for each in points if each <= size)
    above = min((each for each in points if each >= size), default=below)
    share = (size - below) / (above - below) if above > below else 0
    handling, harm = (
        low + share * (high - low) for low, high in zip(points[below], points[above], strict=True)
    )
    return handling + (label not in predicted) * costs.get("miss", {}).get(label, 1) * harm


def row_costs(costs, rows, model):
    return [cost(costs, each["label"], each["predictions"][model]) for each in rows]


def mean_cost(costs, rows, model):
    return fmean(row_costs(costs, rows, model))


def triage():
    """`careful` refers 30 cases in 100, and so catches the 4 sick that `quick` misses."""
    return [
        *[row("w", quick="w", careful="w")] * 60,
        *[row("w", quick="w", careful="sw")] * 26,
        *[row("w", quick="s", careful="")] * 1,
        *[row("s", quick="s", careful="s")] * 9,
        *[row("s", quick="w", careful="sw")] * 4,
    ]


def dataset_of(rows, classes=("s", "w")):
    """A data set for deciding, straight from rows."""
    sets = {
        name: Sets.from_mask(
            np.array([[c in r["predictions"][name] for c in classes] for r in rows])
        )
        for name in rows[0]["predictions"]
    }
    return of_sets(classes, np.array([classes.index(each["label"]) for each in rows]), sets)


def person(dataset, costs):
    """Somebody whose costs are known."""
    return KnownPerson(as_arrays(checked(Costs, costs), dataset.classes))


def group(client, dataset, **query):
    return body(client.get(f"/v1/datasets/{dataset['id']}/group", query_string=query))


def reasons(client, dataset):
    return [member["not_counted_because"] for member in group(client, dataset)["members"]]


def press(client, session, *choices):
    """Give these answers, and then the last of them until the session ends."""
    while session["question"]:
        session = body(answer(client, session, choices[min(session["answered"], len(choices) - 1)]))
    return session


def answer_by(client, session, costs):
    """Answer as a simulated person with these costs, who makes no mistake."""
    person = Person(lambda label, predicted: cost(costs, label, predicted), 0, 0)
    while question := session["question"]:
        columns = ([row[key] for row in question["instances"]] for key in ("label", "a", "b"))
        session = body(answer(client, session, person.choose(*columns, Random(0))))
    return session
