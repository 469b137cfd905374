"""Made-up test sets of any shape, in every upload format. Files are kept between runs."""

import json
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from hedgemeter.ingest import media_type_of

FOLDER = Path(__file__).parents[2] / "build/service"
FORMATS = {
    "NDJSON": ".jsonl",
    "JSON rows": ".rows.json",
    "JSON arrays": ".arrays.json",
    "CSV": ".csv",
    "TSV": ".tsv",
    "Parquet": ".parquet",
    "xlsx": ".xlsx",
}
LIKELIEST = 6


@dataclass(frozen=True)
class Shape:
    rows: int
    classes: int = 10
    models: int = 3
    probabilities: bool = False

    def file(self, format="NDJSON"):
        """The path and the media type."""
        path = FOLDER / ("-".join(map(str, astuple(self))) + FORMATS[format])
        if not path.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            _write(self._frame(), format, draft := path.with_name(f"draft-{path.name}"))
            draft.rename(path)
        return path, media_type_of("", path.name)

    def _frame(self):
        """Nested models of growing caution, over each row's few likeliest classes."""
        random = np.random.default_rng(self.rows)
        chances = -np.sort(-random.dirichlet(np.full(LIKELIEST, 0.2), self.rows))
        first = random.integers(self.classes, size=(self.rows, 1))
        names = np.array([f"class_{index}" for index in range(self.classes)], dtype=object)
        likeliest = (first + np.arange(LIKELIEST)) % self.classes
        ranked = names[likeliest].tolist()
        ranks = (chances.cumsum(axis=1)[:, :-1] < random.random((self.rows, 1))).sum(axis=1)
        columns = {
            "id": [f"row-{number}" for number in range(self.rows)],
            "label": [row[rank] for row, rank in zip(ranked, ranks.tolist(), strict=True)],
        }
        for model, cutoff in enumerate(np.geomspace(0.5, 0.02, self.models)):
            sizes = np.maximum((chances > cutoff).sum(axis=1), 1).tolist()
            columns[f"model_{model}"] = [row[:k] for row, k in zip(ranked, sizes, strict=True)]
        if self.probabilities:
            table = random.uniform(0, 0.002 / self.classes, (self.rows, self.classes))
            np.put_along_axis(table, likeliest, chances, axis=1)
            table = (table / table.sum(axis=1, keepdims=True)).round(8)
            columns |= {f"p_{name}": column for name, column in zip(names, table.T, strict=True)}
        return pd.DataFrame(columns | {"length": random.uniform(2, 12, self.rows).round(2)})


def _write(frame, format, path):
    models, chances = frame.filter(like="model_"), frame.filter(like="p_class")
    if format == "NDJSON":
        with path.open("w") as file:
            for row in frame.to_dict("records"):
                instance = {"id": row["id"], "label": row["label"]}
                instance["predictions"] = {name: row[name] for name in models}
                instance["display"] = {"fields": {"length": row["length"]}}
                if not chances.empty:
                    instance["probabilities"] = {name[2:]: row[name] for name in chances}
                file.write(json.dumps(instance) + "\n")
    elif format == "JSON arrays":
        arrays = {"ids": frame["id"].tolist(), "labels": frame["label"].tolist()}
        path.write_text(json.dumps(arrays | {"predictions": models.to_dict("list")}))
    elif format == "JSON rows":
        frame.to_json(path, orient="records")
    elif format == "Parquet":
        frame.to_parquet(path)
    elif format == "xlsx":
        frame.to_excel(path, index=False)
    else:
        frame.to_csv(path, index=False, sep="," if format == "CSV" else "\t")
