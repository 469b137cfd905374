"""What an API server cannot know: whether the objects fit each other and the service."""

import pytest

from hedgemeter.ingest.limits import MAX_BYTES
from hedgemeter.server.application import FINISHING_SECONDS
from hedgemeter.services.budget import USUAL_MEMORY_MB, WORKER_MB
from hedgemeter.settings import PREFIX, Settings
from tests.deployment.manifests import OVERLAYS, container_of, of_kind, pod_of, render


@pytest.fixture(scope="module", params=OVERLAYS)
def objects(request):
    return render(request.param)


def variables_of(objects):
    return {each["name"]: each for each in container_of(objects)["env"]}


def selected(objects, labels):
    """The kinds of workload whose pods have these labels."""
    return [
        workload["kind"]
        for workload in of_kind(objects, "Deployment", "StatefulSet")
        if labels.items() <= workload["spec"]["template"]["metadata"]["labels"].items()
    ]


def test_each_service_leads_to_a_port_of_one_workload(objects):
    for service in of_kind(objects, "Service"):
        [kind] = selected(objects, service["spec"]["selector"])
        [port] = service["spec"]["ports"]
        assert port["targetPort"] in [each["name"] for each in container_of(objects, kind)["ports"]]


def test_the_disruption_budget_does_not_count_redis(objects):
    [budget] = of_kind(objects, "PodDisruptionBudget")
    assert selected(objects, budget["spec"]["selector"]["matchLabels"]) == ["Deployment"]


def test_every_pod_is_fenced_in_both_directions(objects):
    fenced = {
        (kind, direction)
        for policy in of_kind(objects, "NetworkPolicy")
        for kind in selected(objects, policy["spec"]["podSelector"]["matchLabels"])
        for direction in policy["spec"]["policyTypes"]
    }
    assert fenced == {
        (kind, way) for kind in selected(objects, {}) for way in ("Ingress", "Egress")
    }


def test_the_bundled_redis_and_the_service_are_open_to_each_other():
    objects = render("bundled-redis")
    policies = {
        each["metadata"]["name"]: each["spec"] for each in of_kind(objects, "NetworkPolicy")
    }
    [caller] = policies["hedgemeter-redis"]["ingress"][0]["from"]
    [callee] = policies["hedgemeter-to-redis"]["egress"][0]["to"]
    assert selected(objects, caller["podSelector"]["matchLabels"]) == ["Deployment"]
    assert selected(objects, callee["podSelector"]["matchLabels"]) == ["StatefulSet"]


def test_keys_come_from_a_secret_that_the_operator_must_make(objects):
    reference = variables_of(objects)["HEDGEMETER_API_KEYS"]["valueFrom"]["secretKeyRef"]
    assert not reference.get("optional")
    assert of_kind(objects, "Secret") == []


def test_every_variable_with_our_prefix_is_a_setting(objects):
    settings = {PREFIX + field.upper() for field in Settings.__struct_fields__}
    assert {name for name in variables_of(objects) if name.startswith(PREFIX)} <= settings


def test_a_pod_has_time_to_drain(objects):
    draining = int(variables_of(objects)["HEDGEMETER_DRAIN_SECONDS"]["value"])
    assert pod_of(objects)["spec"]["terminationGracePeriodSeconds"] > draining + FINISHING_SECONDS


def test_the_ingress_lets_the_largest_upload_through(objects):
    [ingress] = of_kind(objects, "Ingress")
    annotations = ingress["metadata"]["annotations"]
    limits = [size for name, size in annotations.items() if name.endswith("body-size")]
    assert min(int(size.removesuffix("m")) << 20 for size in limits) >= MAX_BYTES


def test_a_pods_limits_cover_its_budget(objects):
    def megabytes(quantity):
        return 1024 * int(quantity.removesuffix("Gi"))

    container, variables = container_of(objects), variables_of(objects)
    memory, spool = (
        int(variables[f"HEDGEMETER_{each}_MB"]["value"]) for each in ("MEMORY", "SPOOL")
    )
    assert (memory, spool) == (USUAL_MEMORY_MB, Settings().spool_mb)
    workers = int(container["args"][container["args"].index("--workers") + 1])
    assert megabytes(container["resources"]["limits"]["memory"]) >= memory + WORKER_MB * workers
    [volume] = pod_of(objects)["spec"]["volumes"]
    assert megabytes(volume["emptyDir"]["sizeLimit"]) >= spool + 1024
    assert "medium" not in volume["emptyDir"]
