"""A blueprint whose routes take and return the structs in `schemas`."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import flask_smorest
import msgspec
from flask import Response
from marshmallow import Schema

from hedgemeter.api.auth import Route
from hedgemeter.api.problems import component, phrase
from hedgemeter.api.requests.parsing import Parser, json_body


def text_reply(media_type: str, example: str) -> dict[int, Any]:
    """How OpenAPI describes a reply that is not JSON."""
    return {200: {"content": {media_type: {"schema": {"type": "string"}, "example": example}}}}


HTML_PAGE = text_reply("text/html", "<!doctype html>…")


class Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    """flask-smorest's blueprint, with decorators for bodies and replies that are structs."""

    ARGUMENTS_PARSER = Parser()

    def __init__(self, name: str, description: str, url_prefix: str = "/v1") -> None:
        super().__init__(name, __name__, url_prefix=url_prefix, description=description)
        self.structs: list[type] = []

    def arguments(self, schema: type[Schema], **options: Any) -> Any:
        # Given a class, webargs would build the schema anew for every request.
        parse = super().arguments(schema(), **options)
        # The library's own name for the status depends on the version of Python.
        return lambda route: self.doc(responses={422: component(422)})(parse(route))

    def body(
        self, struct: type, examples: Mapping[str, Any] | None = None
    ) -> Callable[[Route], Route]:
        """Check the request's JSON against a struct, which is the route's first argument."""
        self.structs.append(struct)
        content: dict[str, Any] = {"schema": struct.__name__}
        if examples:
            content["examples"] = {name: {"value": value} for name, value in examples.items()}

        def decorate(route: Route) -> Route:
            @wraps(route)
            def receive(*args: Any, **kwargs: Any) -> Any:
                return route(*args, json_body(struct), **kwargs)

            documented: Route = self.doc(
                requestBody={"required": True, "content": {"application/json": content}},
                responses={code: component(code) for code in (400, 413, 415, 422)},
            )(receive)
            return documented

        return decorate

    def replies(
        self, status: int, struct: type | None = None, problems: tuple[int, ...] = ()
    ) -> Callable[[Route], Route]:
        """Send the route's result as JSON, and document it with the problems that it may give."""
        responses: dict[int, Any] = {code: component(code) for code in problems}
        responses[status] = {"description": phrase(status)}
        if struct:
            self.structs.append(struct)
            responses[status]["content"] = {"application/json": {"schema": struct.__name__}}

        def decorate(route: Route) -> Route:
            @wraps(route)
            def respond(*args: Any, **kwargs: Any) -> Response:
                result = route(*args, **kwargs)
                if isinstance(result, Response):
                    return result
                body = msgspec.json.encode(result) if struct else b""
                return Response(body, status, content_type="application/json")

            documented: Route = self.doc(operationId=route.__name__, responses=responses)(respond)
            return documented

        return decorate
