import pytest

from tests.flexible.support import written


@pytest.fixture(scope="session")
def paths(tmp_path_factory):
    """Made-up probabilities: three ordered classes, six plain ones, and thirty in groups."""
    folder = tmp_path_factory.mktemp("contests")
    groups = {f"g{n}": [f"c{label}" for label in range(n, 30, 5)] for n in range(5)}
    return [
        written(folder / "triage.npz", 3, 2.2, ordered=True),
        written(folder / "ordinary.npz", 6, 2.6),
        written(folder / "routing.npz", 30, 5, groups=groups),
    ]
