"""The client: where it connects, and how it opens or finds a study."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import httpx
import msgspec

from hedgemeter.client.connection import without_none
from hedgemeter.client.operations import Limits, StudySetup
from hedgemeter.client.study import USUAL_IN_A_SWEEP, Study, SweepOptions, Workspace
from hedgemeter.client.uploads import DataOptions
from hedgemeter.errors import Conflict, Misconfigured, NotFound
from hedgemeter.settings import Settings

if TYPE_CHECKING:
    from hedgemeter.client.local import LocalService

URL_VARIABLE = "HEDGEMETER_URL"
KEY_VARIABLE = "HEDGEMETER_KEY"


class StudyArguments(StudySetup, Limits, DataOptions, total=False):
    pass


class SweepArguments(StudySetup, Limits, SweepOptions, total=False):
    pass


class Client(Workspace):
    """A Hedgemeter service, from Python.

    `study`, `sweep` and `resume` give a `Study`. Every other method is one operation of the API.
    Failures are raised as the classes in `hedgemeter.errors`, with the service's own advice.

    Args:
        url: The service's address; by default `HEDGEMETER_URL`. With neither, a service runs on
            this machine until the last process that uses it ends.
        key: An API key, or a link's token; by default `HEDGEMETER_KEY`.
        share: For the local service: True, or one of this machine's IP addresses, makes its links
            reachable from the network.
        data_dir: Where the local service keeps studies, and `sweep` its predictors; by default
            `HEDGEMETER_DATA_DIR`, or else the user's data folder.
        timeout: The seconds of silence after which an attempt has failed.
        retries: How often a call is sent again if the service is down or busy.
        progress: Whether long calls show a bar; by default, in a terminal or a notebook.
        transport: httpx's, for a private certificate authority, or an application in process.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        share: bool | str = False,
        data_dir: str | os.PathLike[str] | None = None,
        timeout: float = 300,
        retries: int = 5,
        progress: bool | None = None,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        folder = data_dir or os.environ.get("HEDGEMETER_DATA_DIR") or Settings().data_dir
        self.data_dir = Path(folder).expanduser().absolute()
        self._local: LocalService | None = None
        if url := url or os.environ.get(URL_VARIABLE):
            if share:
                raise Misconfigured(f"With `share`, give no address and no {URL_VARIABLE}.")
            key = key or os.environ.get(KEY_VARIABLE)
        elif key or transport:
            raise Misconfigured(f"Give the service's address too, or set {URL_VARIABLE}.")
        else:
            self._local = _local_service(self.data_dir, share)
            url, key, transport = self._local.url, self._local.key, self._local.transport
        self.is_local = self._local is not None
        super().__init__(url, key, timeout, retries, progress, transport)

    def study(
        self, labels: Any, predictions: Any = None, **arguments: Unpack[StudyArguments]
    ) -> Study:
        """Upload a test set, and open a study of its models.

        Args:
            labels: The n true classes. Without `predictions`: a data frame or the path of a file,
                which has the labels and the predictions as columns.
            predictions: A mapping or a data frame that has, for each model, n classes, n lists of
                classes, an (n, K) mask, or MAPIE's (n, K, L) mask or `(y_pred, y_set)`.
            arguments: Those of `DataOptions`, `StudySetup` and `Limits`.
        """
        setup, reading = _split_off_setup({**arguments})
        with self.uploaded(labels, predictions, name=setup.get("name"), **reading) as dataset_id:
            return Study(self, self.open_study(dataset_id, **setup))

    def sweep(
        self,
        classifier: Any,
        features: Any = None,
        labels: Any = None,
        **arguments: Unpack[SweepArguments],
    ) -> Study:
        """Open a study that tailors a rule to a classifier, and sets conformal methods beside it.

        A copy of the classifier is kept in `data_dir`, from which `Study.predictor` gives the
        winner, also in a later process.

        Args:
            classifier: A fitted one, with `predict_proba` and `classes_`. Or else its scores for
                the rows: (n, K) probabilities, or logits with `logits=True`.
            features: Rows that it was not trained on, in any form that it takes. Half of them
                calibrate the conformal methods, and the others are uploaded.
            labels: Their true classes.
            arguments: Those of `SweepOptions`, `StudySetup` and `Limits`.
        """
        from hedgemeter.client.sweep.run import Sweep

        setup, options = _split_off_setup({**arguments})
        swept = Sweep(classifier, features, labels, self.progress, **options)
        details = swept.details | {"name": setup.get("name"), "quiet": USUAL_IN_A_SWEEP}
        with self.uploaded(swept.labels, swept.predictions, **details) as dataset_id:
            swept.candidates.save(self.sweep_path(dataset_id))
            study = Study(self, self.open_study(dataset_id, **setup))
        study.left_out = swept.left_out
        return study

    def resume(self, study: str) -> Study:
        """A study that was opened earlier: by its id, or by a name that no other study has."""
        try:
            return Study(self, self.get_study_summary(study))
        except NotFound:
            named = list(self.list_studies(name=study))
        if not named:
            raise NotFound(f"No study at {self.url} has the id or the name {study!r}.")
        if len(named) > 1:
            listed = "; ".join(
                f"{each.id} (opened {each.created_at:%Y-%m-%d %H:%M} UTC, {each.counted} counted)"
                for each in named
            )
            raise Conflict(f"{len(named)} studies are named {study!r}. Give one's id: {listed}.")
        return Study(self, named[0])

    def close(self) -> None:
        """Close the connections, and stop using the local service. That happens at exit, too."""
        super().close()
        if self._local:
            self._local.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"


def _local_service(data_dir: Path, share: bool | str) -> "LocalService":
    if find_spec("fcntl") is None:
        raise Misconfigured(
            "The service does not run on Windows. Start it in WSL, in a container or on a server, "
            "and pass its address and key."
        )
    from hedgemeter.client.local import LocalService

    return LocalService(data_dir, share)


def _split_off_setup(arguments: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Split arguments into those that open the study, and the rest. `Limits` join its options."""
    setup, limits = (
        without_none({name: arguments.pop(name, None) for name in kind.__annotations__})
        for kind in (StudySetup, Limits)
    )
    for name in limits.keys() & {"prevalence", "min_class_coverage"}:
        if hasattr(limits[name], "to_dict"):  # As from pandas' `value_counts`.
            limits[name] = limits[name].to_dict()
    if limits:
        given = setup.get("options", {})
        given = msgspec.to_builtins(given) if isinstance(given, msgspec.Struct) else given
        setup["options"] = {**given, **limits}
    return setup, arguments
