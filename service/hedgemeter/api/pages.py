"""The respondent's page, and the open question ready to show."""

from hedgemeter.api.blueprint import Blueprint

blueprint = Blueprint("pages", "What people see.", url_prefix="")
