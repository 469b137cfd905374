"""Two checks on arrays with a column for each class. Uploads and the client both make them."""

from collections.abc import Collection, Set

import numpy as np

FLAGS = frozenset({"0", "1", "true", "false"})
STANDARD_ERRORS = 3


def is_mask(rows: Collection[tuple[str, ...]], labels: Set[str]) -> bool | None:
    """Whether some distinct rows are those of a mask, and not sets. None if they could be either.

    The rows' items and the labels are class names.
    """
    widths = set(map(len, rows))
    if len(widths) != 1 or widths <= {0, 1} or not all(map(FLAGS.issuperset, rows)):
        return False
    if any(len(labels & set(row)) < len(row) for row in rows):
        return True
    # `[0, 1]` in every row is a model that always hedges between two classes.
    return None if len(rows) > 1 else False


def is_out_of_order(values: np.ndarray, own_columns: np.ndarray) -> bool:
    """Whether some column is clearly higher on the rows of another class than on its own.

    `values` is an (n, K) mask or table of scores. `own_columns` has, for each row, the column that
    its true class is presumed to have.
    """
    values = np.nan_to_num(values.astype(float)).clip(-1e6, 1e6)
    present, counts = np.unique(own_columns, return_counts=True)
    means = np.array([values[own_columns == column].mean(axis=0)[present] for column in present])
    noise = values.std(axis=0)[present] * np.sqrt(1 / counts + 1 / counts[:, None])
    return bool((means - means.diagonal() > STANDARD_ERRORS * noise + 1e-9).any())
