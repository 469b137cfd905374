"""Probes for a load balancer."""

from typing import Literal

from msgspec import Struct

from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import service

blueprint = Blueprint("operations", "Probes and metrics.", url_prefix="")


class Health(Struct):
    status: Literal["ok"]


@blueprint.route("/healthz")
@blueprint.doc(security=[])
@blueprint.replies(200, Health)
def check_health() -> Health:
    """Check that the process is alive"""
    return Health("ok")


@blueprint.route("/readyz")
@blueprint.doc(security=[])
@blueprint.replies(200, Health, problems=(503,))
def check_readiness() -> Health:
    """Check that the store would take an answer"""
    service().store.check()
    return Health("ok")
