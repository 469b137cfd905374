"""Reports, each one self-contained HTML file."""

from flask import Response

from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import HTML_PAGE, Blueprint
from hedgemeter.api.context import service
from hedgemeter.api.large_replies import slow
from hedgemeter.api.requests.decisions import CandidatesQuery
from hedgemeter.elicitation.decisions.contenders import Terms
from hedgemeter.services import evidence
from hedgemeter.web import policy
from hedgemeter.web.pages import report

blueprint = Blueprint("reports", "Results to read and send on.")


@blueprint.route("/sessions/<session_id>/report")
@allow(Role.KEY)
@blueprint.doc(responses=HTML_PAGE)
@blueprint.replies(200, problems=(404,))
@slow()
def get_session_report(session_id: str) -> Response:
    """Report on a session

    The model to deploy with its evidence, the person's costs, and each answer. It holds no token
    and no instance, and names no other respondent.
    """
    return _file(
        report("session", evidence.of_session(service(), session_id)), f"session-{session_id}"
    )


@blueprint.route("/datasets/<dataset_id>/report")
@allow(Role.KEY)
@blueprint.doc(responses=HTML_PAGE)
@blueprint.arguments(CandidatesQuery, location="query", as_kwargs=True)
@blueprint.replies(200, problems=(404,))
@slow()
def get_dataset_report(dataset_id: str, terms: Terms) -> Response:
    """Report on a data set

    The model that serves all its respondents best, and their intervals side by side.
    """
    facts = evidence.of_group(service(), dataset_id, terms)
    return _file(report("dataset", facts), f"dataset-{dataset_id}")


@blueprint.route("/studies/<study_id>/report")
@allow(Role.KEY, Role.RESULTS)
@blueprint.doc(responses=HTML_PAGE)
@blueprint.replies(200, problems=(404,))
@slow()
def get_study_report(study_id: str) -> Response:
    """Report on a study

    What the panel should deploy, the evidence, and who counts. It holds no token and no instance.
    """
    return _file(report("study", evidence.of_study(service(), study_id)), f"study-{study_id}")


@blueprint.route("/studies/<study_id>/decisions/<decision_id>/report")
@allow(Role.KEY, Role.RESULTS)
@blueprint.doc(responses=HTML_PAGE)
@blueprint.replies(200, problems=(404,))
@slow()
def get_decision_report(study_id: str, decision_id: str) -> Response:
    """Report on an adopted decision

    It is made from the decision's record alone, so it reads the same whatever has happened since.
    """
    facts = evidence.of_decision(service(), study_id, decision_id)
    return _file(report("study", facts), f"decision-{decision_id}")


def _file(html: str, name: str) -> Response:
    response = Response(html, headers=policy.REPORT, mimetype="text/html")
    response.headers.set("Content-Disposition", "inline", filename=f"{name}.html")
    return response
