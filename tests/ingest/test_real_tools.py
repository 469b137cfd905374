"""Files written by the real pandas, MAPIE and crepes, with awkward labels and with numbers."""

import gzip
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from crepes import WrapClassifier
from mapie.classification import SplitConformalClassifier
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import GaussianNB

from tests.ingest.support import AWKWARD, Content, read, refusal, written

LEVELS = [0.5, 0.95]


@pytest.fixture(scope="module", params=[AWKWARD, [0, 1, 2, 3, 64]], ids=["text", "numbers"])
def run(request):
    x, y = make_blobs(460, centers=5, cluster_std=3, random_state=0)
    y = np.array(request.param)[y]
    model = GaussianNB().fit(x[:200], y[:200])
    mapie = SplitConformalClassifier(model, confidence_level=LEVELS)
    precise, masks = mapie.conformalize(x[200:400], y[200:400]).predict_set(x[400:])
    crepes = WrapClassifier(model)
    crepes.calibrate(x[200:400], y[200:400], seed=0)
    sets = {f"lac_{100 * level:g}": masks[:, :, at] for at, level in enumerate(LEVELS)}
    sets = {name: [model.classes_[row] for row in mask] for name, mask in sets.items()}
    assert {0, 1, 2} <= {len(cell) for cells in sets.values() for cell in cells}
    return SimpleNamespace(
        x=x[400:],
        labels=y[400:],
        classes=model.classes_,
        precise=precise,
        masks=masks,
        sets=sets,
        crepes=crepes,
        probabilities=model.predict_proba(x[400:]).round(4),
    )


def frame(run, cell=np.ndarray.tolist):
    sets = {name: [cell(one) for one in cells] for name, cells in run.sets.items()}
    return pd.DataFrame({"y_true": run.labels, "precise": run.precise, **sets, "x": run.x[:, 0]})


def expected(run, **models):
    models = models or {"precise": run.precise[:, None], **run.sets}
    sets = {name: [set(map(str, cell)) for cell in cells] for name, cells in models.items()}
    return Content(list(map(str, run.labels)), sets)


CELLS = {
    "list": np.ndarray.tolist,
    "set": lambda cell: set(cell.tolist()),
    "frozenset": lambda cell: frozenset(cell.tolist()),
    "tuple": lambda cell: tuple(cell.tolist()),
    "array": np.array,
    "array repr": repr,
    "list of numpy scalars": list,
    "set of numpy scalars": set,
    "bars": lambda cell: "|".join(map(str, cell)),
}


@pytest.mark.parametrize("cell", CELLS)
def test_each_kind_of_cell_in_csv(run, cell):
    assert read(frame(run, CELLS[cell]).to_csv()) == expected(run)


WRITERS = {
    "tabs.tsv": lambda df: df.to_csv(sep="\t", index=False),
    "excel.csv": lambda df: df.to_csv(sep=";", decimal=",").encode("utf-8-sig"),
    "columns.json": lambda df: df.to_json(),
    "records.json": lambda df: df.to_json(orient="records"),
    "split.json": lambda df: df.to_json(orient="split"),
    "table.json": lambda df: df.to_json(orient="table"),
    "lists.json": lambda df: df.to_dict("list"),
    "lines.jsonl": lambda df: df.to_json(orient="records", lines=True),
    "plain.parquet": lambda df: df.to_parquet(),
    "indexed.parquet": lambda df: df.set_axis(df.index.to_numpy() ** 2).to_parquet(),
    "categories.parquet": lambda df: df.astype({"y_true": "category"}).to_parquet(),
    "book.xlsx": lambda df: written(df.to_excel),
    "packed.csv.gz": lambda df: gzip.compress(df.to_csv().encode()),
    "packed.parquet.gz": lambda df: gzip.compress(df.to_parquet()),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_way_to_save_a_frame(run, name):
    content = read(WRITERS[name](frame(run)), name)
    assert content == expected(run)
    assert float(str(content.displays[0]["fields"]["x"]).replace(",", ".")) == pytest.approx(
        run.x[0, 0]
    )


@pytest.mark.parametrize("name", ["excel.csv", "tabs.tsv", "records.json", "plain.parquet"])
@pytest.mark.parametrize("column", ["{}", "proba_{}", "P({})", "{}_prob"])
def test_predict_proba(run, name, column):
    table = pd.DataFrame(run.probabilities, columns=[column.format(c) for c in run.classes])
    content = read(WRITERS[name](table.assign(label=run.labels, x=run.x[:, 0])), name)
    assert content.classes == tuple(map(str, run.classes))
    assert content.probabilities == [
        {str(name): p for name, p in zip(run.classes, row, strict=True) if p}
        for row in run.probabilities
    ]


@pytest.mark.parametrize("run", [[0, 1, 2, 3, 64]], indirect=True, ids=["numbers"])
@pytest.mark.parametrize("column", ["y_true", "precise"])
@pytest.mark.parametrize("name", ["excel.csv", "tabs.tsv", "records.json", "plain.parquet"])
def test_classes_as_floats(run, name, column):
    assert read(WRITERS[name](frame(run).astype({column: float})), name) == expected(run)


def arrays(run, **more):
    return {"classes": run.classes.tolist(), "labels": run.labels.tolist(), **more}


def test_mapie_mask_with_levels(run):
    body = arrays(run, masks={"lac": run.masks.tolist()}, levels=LEVELS)
    assert read(body | {"predictions": {"precise": run.precise.tolist()}}, "json") == expected(run)


def test_mapie_mask_of_one_level(run):
    body = arrays(run, masks={"lac": run.masks[:, :, 1:].tolist()})
    assert read(body, "json") == expected(run, lac=run.sets["lac_95"])


def test_mapie_mask_needs_its_levels_and_classes(run):
    body = arrays(run, masks={"lac": run.masks.tolist()})
    assert refusal(body, "json", saying="2 levels").field == "levels"
    del body["classes"]
    assert refusal(body, "json", saying="rare class may be missing").field == "classes"


@pytest.mark.parametrize("name", ["tabs.tsv", "records.json"])
@pytest.mark.parametrize("level", [1, slice(1, 2)], ids=["flat", "with its axis of levels"])
@pytest.mark.parametrize("models", [None, ("lac",)])
def test_mapie_mask_in_a_column(run, name, level, models):
    data = WRITERS[name](pd.DataFrame({"label": run.labels, "lac": list(run.masks[:, :, level])}))
    assert refusal(data, name, saying="which is which", models=models).field == "classes"
    content = read(data, name, classes=tuple(map(str, run.classes)), models=models)
    assert content == expected(run, lac=run.sets["lac_95"])


def test_mapie_mask_as_a_column_for_each_class(run):
    table = pd.DataFrame(run.masks[:, :, 1], columns=run.classes).add_prefix("lac_")
    assert read(table.assign(label=run.labels).to_csv()) == expected(run, lac=run.sets["lac_95"])


def test_crepes_sets(run):
    sets = run.crepes.predict_set(run.x, labels=True, seed=0)
    flags = run.crepes.predict_set(run.x, labels=False, seed=0)
    clean = expected(run, crepes=[run.classes[row == 1] for row in flags])
    assert read(pd.DataFrame({"label": run.labels, "crepes": sets}).to_csv()) == clean
    assert read(arrays(run, masks={"crepes": flags.tolist()}), "json") == clean


def test_crepes_p_values_are_refused(run):
    table = pd.DataFrame(run.crepes.predict_p(run.x, seed=0), columns=run.classes)
    refusal(table.assign(label=run.labels).to_csv(), saying="p-values")


@pytest.mark.parametrize("run", [AWKWARD], indirect=True, ids=["text"])
@pytest.mark.parametrize("declared", [False, True])
def test_column_indices_for_names_are_refused(run, declared):
    indices = [np.flatnonzero(row).tolist() for row in run.masks[:, :, 1]]
    data = frame(run).assign(lac_95=indices).to_csv()
    error = refusal(data, saying="column ind", classes=tuple(AWKWARD) if declared else None)
    assert error.field == "lac_95"
