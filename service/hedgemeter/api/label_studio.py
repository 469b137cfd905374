"""Answering a session in Label Studio."""

from hedgemeter.api.blueprint import Blueprint

blueprint = Blueprint("label-studio", "Answering a session in Label Studio.", url_prefix="")
