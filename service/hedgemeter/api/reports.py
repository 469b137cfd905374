"""Reports, each one self-contained HTML file."""

from hedgemeter.api.blueprint import Blueprint

blueprint = Blueprint("reports", "Results to read and send on.")
