"""The known table in the shapes that other tools, and people, give it."""

import json

import numpy as np
import pandas as pd

from tests.ingest.known_table import BINARY, FROM_0, FROM_1, HAM, SIGNS, SPACED, TREES, File
from tests.ingest.support import written

SHAPES = {}
"""By name: the classes, and a function from the known table to a `File`."""
LONG = "long table"
UNNAMED = "which is which"
FLAGS = "flag for each class"


def shape(name, write, *classes):
    for each in classes or [TREES]:
        SHAPES[f"{name} ({each[0]} to {each[-1]})"] = each, write


def beside(name, extra, *classes, **more):
    """Both models, and columns that must be neither a model nor shown."""

    def write(k):
        table = {"girth": k.girth, "label": k.labels, "pred": k.top, "xgb_90": k.sets}
        table |= (others := extra(k))
        return File(table, [k.top, k.sets], shown=("girth",), not_models=(*others,), **more)

    shape(name, write, *classes)


def only(name, columns, *classes, **more):
    """The sets, in any form."""
    shape(name, lambda k: File({"label": k.labels, **columns(k)}, [k.sets], **more), *classes)


def scores(name, columns, *classes, **more):
    shape(name, lambda k: File({"y_true": k.labels, **columns(k)}, [], True, **more), *classes)


# The wrong truth


def pycaret_2(truth, extra, *, probabilities):
    def write(k):
        table = {"girth": k.girth, truth: k.labels, "Label": k.top, **extra(k)}
        return File(table, [k.top], probabilities, shown=("girth",), refused=f"label={truth}")

    return write


for truth in ("species", "target", "Purchase", "class", "gold"):
    every = pycaret_2(truth, lambda k: k.spread("Score_{}", k.chances), probabilities=True)
    shape(f"Label beside {truth} and every score", every, TREES, BINARY, FROM_0)
    one = pycaret_2(truth, lambda k: {"Score": k.chances.max(1)}, probabilities=False)
    shape(f"Label beside {truth} and its score", one, TREES, BINARY)
shape(
    "label is in every set, and the truth is not",
    lambda k: File(
        {"species": k.labels, "label": k.top, "set": k.sets},
        [k.top, k.sets],
        refused="label=species",
    ),
)
for copy in ("label_text", "label_name", "true_class_name", "target", "y"):
    beside(f"a copy called {copy}", lambda k, copy=copy: {copy: k.labels}, TREES, FROM_0)
beside(
    "a copy of any name", lambda k: {"kind": k.labels}, TREES, BINARY, refused="equals the label"
)
beside("the label one-hot", lambda k: k.spread("y_{}", np.eye(4)[k.truth]), TREES, FROM_0)
shape(
    "the label as an index and as a name",
    lambda k: File(
        {"label": k.truth, "label_text": k.labels, "pred": k.top}, [k.top], shown=("label",)
    ),
)

# Shifted indices


def indices(column, start, sets):
    def write(k):
        cells = [(np.flatnonzero(row) + start).tolist() for row in k.mask]
        cells = cells if sets else k.chances.argmax(axis=1) + start
        return File({"y_true": k.labels, column: cells}, [], refused="ind(ex|ices)", final=True)

    return write


for column in ("pred", "mine"):
    shape(f"{column}: sets from 0", indices(column, 0, True), FROM_1, SIGNS, (3, 5, 8), TREES)
    shape(f"{column}: sets from 1", indices(column, 1, True), FROM_0, BINARY)
shape("a class from 0", indices("y_pred", 0, False), FROM_1, SIGNS, (1, 2), (2, 4), TREES)
shape("a class from 1", indices("y_pred", 1, False), FROM_0, BINARY)
only("flags from 0", lambda k: k.spread("set_{i}", k.mask), FROM_1, TREES, refused=UNNAMED)
only("flags from 1", lambda k: k.spread("in{j}", k.mask), FROM_0, refused=f"{UNNAMED}|{FLAGS}")
scores("columns from 0", lambda k: k.spread("p{i}", k.chances), FROM_1, SIGNS, HAM, refused=UNNAMED)
scores("R's columns from 1", lambda k: k.spread("V{j}", k.chances), FROM_0, TREES, refused=UNNAMED)
shape(
    "a pipeline's own names for the classes",
    lambda k: File(
        {"label": k.labels, "pred": [f"LABEL_{at}" for at in k.chances.argmax(axis=1)]},
        [],
        refused="shares no class|column indices",
        final=True,
    ),
    TREES,
    FROM_0,
)

# A set that could pass for a new class

for joint in ("/", " / ", "+", " + ", " or ", " & ", " and ", ";", "; ", ", ", ","):
    only(f"joined by {joint!r}", lambda k, j=joint: {"mine": k.joined(j)}, TREES, SPACED, FROM_1)
for joint in ("_", "-", ":", " "):
    only(f"joined by {joint!r}", lambda k, j=joint: {"mine": k.joined(j)})
only("joined signs", lambda k: {"mine": k.joined("/")}, SIGNS)
only("joined in braces", lambda k: {"mine": [f"{{{cell}}}" for cell in k.joined(";")]})
only("a list as said", lambda k: {"x": [" or ".join(c.rsplit(", ", 1)) for c in k.joined(", ")]})
for joint in (" ", "", " vs "):
    cells = lambda k, j=joint: {"mine": k.joined(j)}  # noqa: E731
    only(f"names run together by {joint!r}", cells, SPACED, refused="like a set", final=True)

only(
    "digits run together",
    lambda k: {"set": k.joined("")},
    FROM_1,
    refused="never a label",
    final=True,
)


def as_r_prints(members):
    ends = sorted(members)
    if len(ends) > 1 and ends == list(range(ends[0], ends[-1] + 1)):
        return f"{ends[0]}:{ends[-1]}"
    return str(ends[0]) if len(ends) == 1 else f"c({', '.join(map(str, ends))})"


shape(
    "R's ranges",
    lambda k: File({"truth": k.labels, "set": list(map(as_r_prints, k.wide))}, [k.wide]),
    FROM_1,
)
for word in ("both", "Both", "uncertain", "abstain", "?", "NA", "beide"):
    only(
        f"{word} for a hedge",
        lambda k, word=word: {"outcome_95": [word if len(s) > 1 else s[0] for s in k.wide]},
        HAM,
        BINARY,
        refused="several classes",
        final=True,
    )
only(
    "a number for a hedge",
    lambda k: {"pred": [-1 if len(s) > 1 else s[0] for s in k.sets]},
    FROM_0,
    refused="several classes",
    final=True,
)

# Bookkeeping

BOOKKEEPING = {
    "prediction_score": lambda k: k.chances.max(axis=1).round(1),
    "y_pred_proba": lambda k: k.chances[:, 1].round(1),
    "pred_conf": lambda k: k.chances.max(axis=1).round(),
    "confidence": lambda k: k.chances.max(axis=1),
    "true_in_set": lambda k: k.held.astype(int),
    "label_in_set": lambda k: k.held,
    "ok": lambda k: k.held.astype(int),
    "set_cardinality": lambda k: k.sizes,
    "k": lambda k: k.sizes,
    "n_pred": lambda k: k.sizes,
    "xgb_90_size": lambda k: k.sizes,
    "correct": lambda k: (np.array(k.top) == k.labels).astype(int),
    "right": lambda k: (np.array(k.top) == k.labels).astype(int),
    "is_singleton": lambda k: (k.sizes == 1).astype(int),
    "verdict": lambda k: np.where(np.array(k.top) == k.labels, "good", "bad"),
    "miscovered": lambda k: 1 - k.held,
    "p_true": lambda k: k.chances[np.arange(k.size), k.truth],
    "pred_ok": lambda k: (np.array(k.top) == k.labels).astype(int),
    "set_scores": lambda k: [list(cell.values()) for cell in k.scored(k.sets)],
    "raw_scores": lambda k: k.logits.tolist(),
}
for name, cells in BOOKKEEPING.items():
    beside(name, lambda k, n=name, c=cells: {n: c(k)}, TREES, FROM_0, BINARY)
beside("the prediction as an index", lambda k: {"pred_idx": k.chances.argmax(1)}, TREES, FROM_1)
beside("the rest", lambda k: {"out": [r[n:] for r, n in zip(k.ranking, k.sizes, strict=True)]})
beside("the ends", lambda k: {"set_min": list(map(min, k.sets))}, FROM_1)
beside("votes", lambda k: k.spread("votes_{}", (100 * k.chances).astype(int)), FROM_0)
beside("the label one-hot, by class", lambda k: k.spread("{}", np.eye(4)[k.truth]))
beside("p-values", lambda k: k.spread("pval_{}", k.chances / 2), TREES, BINARY)
beside("logits by class", lambda k: k.spread("z_{}", k.logits), TREES, FROM_0)
shape(
    "features that are named like models",
    lambda k: File(
        {"label": k.labels, "pred": k.top}
        | {"model_year": 1990 + k.random.integers(30, size=k.size), "top_speed": 90 + k.girth}
        | {"model": k.random.choice(["Golf", "Polo"], k.size), "size": 10 + k.girth}
        | {"tags": [["old", "red"][: n % 3] for n in range(k.size)], "credit_score": 700 + k.girth},
        [k.top],
        shown=("model_year", "top_speed", "model", "size", "tags", "credit_score"),
    ),
    TREES,
    FROM_0,
)

# Long tables


def long(key, by, values, *, interleaved=False, **hints):
    def write(k):
        parts = [
            pd.DataFrame({key: k.ids, "label": k.labels, by: value, "set": sets})
            for value, sets in zip(values, [k.sets, k.wide], strict=True)
        ]
        table = pd.concat(parts).drop(columns="nothing", errors="ignore")
        table = table.sort_index(kind="stable") if interleaved else table
        return File(table, [k.sets, k.wide], hints=hints, refused=LONG, any_order=key == "nothing")

    return write


for key in ("id", "sample_id", "smiles", "nothing"):
    shape(f"a row for each method, by {key}", long(key, "method", ["lac", "aps"]), TREES, BINARY)
    shape(f"a row for each alpha, by {key}", long(key, "alpha", [0.2, 0.1], interleaved=True))
shape("a row for each run, by id", long("id", "run", ["a", "b"]))
shape("a row for each method, without ids", long("id", "method", ["lac", "aps"], id=""))
shape("a row for each method, ignored", long("row", "method", ["lac", "aps"], ignore=("method",)))


def by_member(k):
    table = pd.DataFrame({"obs_id": k.ids, "label": k.labels, "member": k.wide})
    return File(table.explode("member"), [k.wide], refused=LONG)


def by_class(k):
    table = pd.DataFrame({"row": k.ids, "truth": k.labels, **k.spread("{}", k.mask)})
    table = table.melt(["row", "truth"], var_name="candidate", value_name="in_set")
    hints = {"models": ("candidate",)} if k.classes == [*FROM_0] else {}
    return File(table, [k.sets], hints=hints, refused=LONG)


def visits(k):
    patients = [f"{label}{n // 12}" for n, label in enumerate(k.labels)]
    table = pd.DataFrame({"patient": patients, "label": k.labels, "pred": k.top, "girth": k.girth})
    table["visit"] = table.groupby("patient").cumcount() + 10
    return File(table, [k.top], shown=("patient", "girth", "visit"))


shape("a row for each member", by_member, TREES, FROM_0)
shape("a row for each class", by_class, TREES, FROM_0)
shape("several visits of one patient", visits)

# One set in many columns

for pattern in ("{}", "in_{}", "{}_90", "set.red.{}", "{}_in_set", "lac_0.1_{}", "in set ({})"):
    write = lambda k, p=pattern: k.spread(p, k.mask)  # noqa: E731
    only(f"flags {pattern}", write, TREES, SPACED, HAM)
    only(f"numbered flags {pattern}", write, FROM_0, FROM_1, BINARY, refused=FLAGS)
for pattern in ("c{}", "class_{}"):
    write = lambda k, p=pattern: k.spread(p, k.mask.astype(int))  # noqa: E731
    only(f"flags {pattern}", write, FROM_0, BINARY, refused=FLAGS)
    only(f"chosen flags {pattern}", write, FROM_0, BINARY, hints={"models": ("c*",)})
only("ticks", lambda k: k.spread("{}", np.where(k.mask, "x", "")), TREES, HAM)
only("yes and no", lambda k: k.spread("{}?", np.where(k.mask, "Yes", "No")))
only(
    "flags under R's names",
    lambda k: {n.replace(" ", "."): c for n, c in k.spread("set.{}", k.mask).items()},
    SPACED,
)
only(
    "flags and their sum", lambda k: k.spread("m_{}", k.mask) | {"m_covered": k.held, "k": k.sizes}
)
for pattern in ("{}_", "lac_{}_"):
    shape(
        f"two masks {pattern}",
        lambda k, p=pattern: File(
            {"label": k.labels} | k.spread(p + "80", k.mask) | k.spread(p + "95", k.wide_mask),
            [k.sets, k.wide],
        ),
    )
shape(
    "two models of two classes",
    lambda k: File({"label": k.labels, "pred_0": k.top, "pred_1": k.top}, [k.top, k.top]),
    BINARY,
)
for pattern in ("set_{i}", "top{j}", "Choice {j}", "{i}"):
    only(f"ranks {pattern}", lambda k, p=pattern: k.ranked(p), TREES, FROM_0)
only("ranks padded with -1", lambda k: k.ranked("pred_{j}", -1), FROM_0)
only("ranks padded with NA", lambda k: k.ranked("V{j}", "NA"))
only("ranks in reverse", lambda k: dict(reversed(k.ranked("set_{i}").items())))
only(
    "ranks without headings",
    lambda k: {n.replace("Unnamed: 1", "set"): c for n, c in k.ranked("Unnamed: {j}").items()},
)
only("chosen ranks", lambda k: k.ranked("set_{i}"), hints={"models": ("set_*",)})
shape(
    "the first two",
    lambda k: File(
        {"label": k.labels, "first_guess": k.top, "second_guess": [r[1] for r in k.ranking]},
        [[row[:2] for row in k.ranking]],
    ),
    TREES,
    FROM_0,
)


def two_headers(k):
    masks = {"lac": k.mask, "aps": k.wide_mask}
    parts = {name: pd.DataFrame(mask, columns=k.classes) for name, mask in masks.items()}
    table = pd.concat({"label": pd.DataFrame({"label": k.labels}), **parts}, axis=1)
    return File(table.to_csv(index=False), [k.sets, k.wide], refused="two header rows")


shape("two header rows", two_headers)
PARTS = {"refused": "parts of one set", "final": True}
only("a runner-up", lambda k: {"pred": k.top, "other_model": [r[1] for r in k.ranking]}, **PARTS)
only("a class or a blank", lambda k: k.spread("{}_in", np.where(k.mask, k.classes, "")), **PARTS)
only(
    "the ends of a range",
    lambda k: {"pred_lower": list(map(min, k.sets)), "pred_upper": list(map(max, k.sets))},
    FROM_1,
    **PARTS,
)
shape(
    "flags beside a feature",
    lambda k: File(
        {"label": k.labels, **k.spread("{}", k.mask), "tall": k.girth > 0},
        [k.sets],
        shown=("tall",),
        refused="a class or a feature",
    ),
)

# Sets and scores inside cells

for extension in ("csv", "jsonl", "parquet"):
    more = {"extension": extension}
    only(f"a set with scores, {extension}", lambda k: {"mine": k.scored(k.sets)}, **more)
    only(
        f"a dict of flags, {extension}",
        lambda k: {"mine": [dict(zip(k.classes, row, strict=True)) for row in k.mask.tolist()]},
        **more,
    )
    only(f"a set of records, {extension}", lambda k: {"mine": records(k, k.sets)}, **more)
    for column in ("predictions", "output"):
        scores(f"{column}, {extension}", lambda k, c=column: {c: records(k, k.ranking)}, **more)
        scores(
            f"{column} by class, {extension}", lambda k, c=column: {c: k.scored(k.ranking)}, **more
        )
    scores(
        f"zero-shot, {extension}",
        lambda k: {"labels": k.ranking, "scores": (-np.sort(-k.chances)).tolist()},
        TREES,
        HAM,
        refused="label=y_true",
        **more,
    )
for extension in ("jsonl", "parquet"):
    shape(
        f"models under another key, {extension}",
        lambda k, e=extension: File(
            {
                "label": k.labels,
                "sets": pd.DataFrame({"a": k.sets, "b": k.wide}).to_dict("records"),
            },
            [k.sets, k.wide],
            extension=e,
        ),
    )
    for column in ("prediction", "predictions", "output"):
        shape(
            f"a pipeline's top class under {column}, {extension}",
            lambda k, e=extension, c=column: File(
                {"gold": k.labels, c: [cell[0] for cell in records(k, k.ranking)]},
                [k.top],
                extension=e,
                likeliest=0 if c == "predictions" else 1,
            ),
        )
    shape(f"Spark, {extension}", lambda k, e=extension: spark(k, e), FROM_0, BINARY)


def records(k, sets):
    return [[{"label": c, "score": p} for c, p in cell.items()] for cell in k.scored(sets)]


def spark(k, extension):
    def vectors(table):
        dense = [{"type": 1, "size": None, "indices": None, "values": r} for r in table.tolist()]
        width = table.shape[1]
        return [dense[0] | {"type": 0, "size": width, "indices": [*range(width)]}, *dense[1:]]

    table = {"label": np.array(k.labels, float), "features": vectors(k.random.random((k.size, 3)))}
    table |= {"rawPrediction": vectors(k.logits), "probability": vectors(k.chances)}
    table |= {"prediction": np.array(k.top, float)}
    return File(table, [k.top], True, extension, shown=("features",))


def tensors(rows):
    return [f"tensor({row}, device='cuda:0')" for row in np.asarray(rows).tolist()]


shape(
    "tensors",
    lambda k: File(
        {"label": tensors(k.labels), "pred": tensors(k.top), "set": tensors(k.mask.astype(int))}
        | {"probs": [cell[:-1] + ", grad_fn=<SoftmaxBackward0>)" for cell in tensors(k.chances)]},
        [k.top, k.sets],
        True,
    ),
    FROM_0,
)
only(
    "a ranking of every class",
    lambda k: {"ranking": k.ranking},
    refused="a ranking",
    final=True,
)
scores("joined probabilities", lambda k: {"p_prob": k.joined(",", k.chances.tolist())}, FROM_0)
for column in ("predictions.top_4", "top_4"):
    for kind, cells in {
        "dicts": lambda k: k.scored([k.classes] * k.size),
        "lists": lambda k: k.chances.tolist(),
    }.items():
        shape(
            f"{column}, which has every class, beside {kind} of probabilities",
            lambda k, column=column, cells=cells: File(
                {"label": k.labels, column: k.ranking, "probabilities": cells(k)},
                [k.ranking],
                True,
                "jsonl",
                refused=UNNAMED,
            ),
            TREES,
            FROM_0,
        )
scores("a list of the classes", lambda k: {"names": [k.classes] * k.size, "p": k.chances.tolist()})
scores("pairs", lambda k: {"out": [list(cell.items()) for cell in k.scored(k.ranking)]})
scores(
    "tensors by class",
    lambda k: {f"p{n}": tensors(c) for n, c in k.spread("{}", k.chances).items()},
    FROM_0,
)
scores(
    "all scores, nested", lambda k: {"out": [[c] for c in records(k, k.ranking)]}, extension="jsonl"
)
scores("tidymodels", lambda k: k.spread(".pred_{}", k.chances), TREES, BINARY)
scores(
    "R's X0",
    lambda k: {n.replace("-", "."): c for n, c in k.spread("X{}", k.chances).items()},
    BINARY,
    SIGNS,
)
scores("one probability", lambda k: {"y_score": k.chances[:, 1]}, BINARY, SIGNS, HAM)
scores("one named probability", lambda k: {f"p_{k.classes[0]}": k.chances[:, 0]}, BINARY, HAM)
scores(
    "the other probability",
    lambda k: {"prob": k.chances[:, 1]},
    ("sick", "healthy"),
    refused="classes=",
)
scores("logits in a cell", lambda k: {"predictions": k.logits.tolist()}, FROM_0, refused="logits=")
scores(
    "logits by class", lambda k: k.spread("logit_{}", k.logits), TREES, BINARY, refused="logits="
)
scores("log-probabilities", lambda k: k.spread("{}", np.log(k.chances)), refused="logits=")
scores("one logit", lambda k: {"logit": np.diff(k.logits)[:, 0]}, BINARY, refused="logits=")
for pattern in ("p-value [label={}]", "p_{}", "{}", "{}_pvalue"):
    write = lambda k, p=pattern: k.spread(p, k.chances / 2)  # noqa: E731
    scores(f"p-values {pattern}", write, TREES, SIGNS, refused="p-values", final=True)

# Other ways to save a file


def frame(k):
    return pd.DataFrame({"obs": k.labels, "pred": k.top, "set": k.joined("|")}, k.ids)


def write_table(k, separator):
    return frame(k).to_csv(sep=separator, index_label=False, quoting=2)


for separator in "\t ,;":
    shape(
        f"write.table {separator!r}",
        lambda k, s=separator: File(write_table(k, s), [k.top, k.sets]),
        SPACED,
        FROM_1,
    )
shape(
    "by index", lambda k: File(frame(k).to_json(orient="index"), [k.top, k.sets], extension="json")
)
shape(
    "a Trainer's output",
    lambda k: File(
        json.dumps({"predictions": k.logits.tolist(), "label_ids": k.labels}),
        [],
        True,
        "json",
        refused="logits=",
    ),
    FROM_0,
)
shape(
    "an archive of softmax",
    lambda k: File(written(np.savez, smx=k.chances, labels=k.labels), [], True, "npz"),
    FROM_0,
    BINARY,
)
shape(
    "an archive of MAPIE's output",
    lambda k: File(
        written(
            np.savez_compressed,
            y_test=k.labels,
            y_pred=k.top,
            y_set=np.asfortranarray(np.stack([k.mask, k.wide_mask], axis=2)),
            classes=k.classes,
            levels=[0.8, 0.95],
        ),
        [k.top, k.sets, k.wide],
        extension="npz",
    ),
    TREES,
    BINARY,
)
