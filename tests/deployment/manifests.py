"""The manifests as kustomize renders them."""

from pathlib import Path

import yaml

from tests.support.programs import run

ROOT = Path(__file__).parents[2]
K8S = ROOT / "k8s"
OVERLAYS = sorted(folder.name for folder in (K8S / "overlays").iterdir())


def render(overlay):
    """An overlay's objects. `overlay` is the name of one in `k8s`, or any absolute path."""
    return list(yaml.safe_load_all(run("kubectl", "kustomize", K8S / "overlays" / overlay)))


def of_kind(objects, *kinds):
    return [each for each in objects if each["kind"] in kinds]


def pod_of(objects, kind="Deployment"):
    [workload] = of_kind(objects, kind)
    return workload["spec"]["template"]


def container_of(objects, kind="Deployment"):
    [container] = pod_of(objects, kind)["spec"]["containers"]
    return container
