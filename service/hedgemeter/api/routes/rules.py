"""The tailored rule, for known costs or for a session."""

from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import service
from hedgemeter.api.requests.decisions import KNOWN_COSTS_EXAMPLES
from hedgemeter.errors import Conflict
from hedgemeter.schemas.datasets import KnownCosts
from hedgemeter.schemas.rules import Rule
from hedgemeter.services.views import decisions

blueprint = Blueprint("rules", "The rule that gives each case its cheapest set, as a file.")


@blueprint.route("/datasets/<dataset_id>/rule", methods=["POST"])
@allow(Role.KEY, Role.READ_ONLY_KEY)
@blueprint.body(KnownCosts, KNOWN_COSTS_EXAMPLES)
@blueprint.replies(200, Rule, problems=(404, 409))
def tailor_rule(known: KnownCosts, dataset_id: str) -> Rule:
    """Tailor a rule to known costs

    The data set must have probabilities. Nothing is stored. The same body, sent to `…/ranking`,
    sets the rule against the uploaded models.
    """
    return decisions.rule_of(decisions.typed_decision(service().datasets.get(dataset_id), known))


@blueprint.route("/sessions/<session_id>/rule")
@allow(Role.KEY)
@blueprint.replies(200, Rule, problems=(404, 409))
def get_session_rule(session_id: str) -> Rule:
    """Get the rule for a session's costs

    It follows the answers so far, and is given even if an uploaded model is recommended.
    """
    sessions = service().sessions
    log = sessions.get(session_id)
    options = log.started.options
    if not (dataset := sessions.dataset(options)):
        raise Conflict(
            "This session has no data set, so there is no rule. Upload class probabilities, and "
            "start a session on them."
        )
    decision = decisions.session_decision(dataset, options, log.state)
    if not decision:
        raise Conflict(
            "The answers look random, so no rule rests on them. Undo some, or start a new session."
        )
    if dataset.sample and not decision.answered and log.state.status == "active":
        raise Conflict(
            "Nobody has answered yet, so there is no rule. Answer the questions first, or send "
            f"known costs to POST /v1/datasets/{options.dataset_id}/rule."
        )
    return decisions.rule_of(decision)
