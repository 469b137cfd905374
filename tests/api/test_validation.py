"""The one check of bodies and of the Python functions' arguments."""

import json
from typing import Annotated, Literal

import numpy as np
import pytest
from msgspec import UNSET, Meta, Struct, UnsetType

from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.common import ClassName
from hedgemeter.validation import checked
from tests.support.api import as_respondent, body, problem, start


class Span(Struct):
    low: float
    high: float


class Order(Struct, kw_only=True):
    count: Annotated[int, Meta(ge=1)] = 1
    miss: dict[str, Annotated[float, Meta(ge=0)]] | UnsetType = UNSET
    classes: tuple[ClassName, ...] | None = None
    span: Annotated[Span, Meta(extra={"positional": True})] | None = None
    mode: Literal["quick", "slow"] = "quick"
    is_open: bool = True


def test_a_document_becomes_its_struct():
    document = {"count": 74.0, "miss": {"saab": 5}, "classes": ["saab"], "span": [1, 2]}
    expected = Order(count=74, miss={"saab": 5.0}, classes=("saab",), span=Span(1, 2))
    assert checked(Order, document) == expected
    assert checked(Order, {}).miss is UNSET


def test_classes_are_named_as_in_an_upload():
    document = {"miss": {True: np.float32(2), np.int64(3): 1}, "classes": np.array([1.0, 2.0])}
    assert checked(Order, document) == Order(miss={"true": 2, "3": 1}, classes=("1", "2"))


@pytest.mark.parametrize(
    ("document", "field", "words"),
    [
        ({"count": 74.5}, "order.count", "integer"),
        ({"count": True}, "order.count", "integer"),
        ({"miss": {"saab": "5"}}, "order.miss.saab", "number"),
        ({"miss": {"saab": float("nan")}}, "order.miss.saab", "nan"),
        ({"miss": {"saab": -1}}, "order.miss.saab", "greater than"),
        ({"miss": {"1": 1, "1.0": 2}}, "order.miss", "twice"),
        ({"classes": [["saab"]]}, "order.classes.0", "not a class"),
        ({"span": [1]}, "order.span", "low, high"),
        ({"mode": ["quick"]}, "order.mode", "quick, slow"),
        ({"is_open": 1}, "order.is_open", "boolean"),
        ({"cuont": 1}, "order.cuont", "count, miss"),
        ([], "order", "count, miss"),
    ],
)
def test_a_fault_is_named(document, field, words):
    with pytest.raises(InvalidInput, match=words) as caught:
        checked(Order, document, "order")
    assert caught.value.field == field


def test_only_an_api_key_may_send_a_large_body(client):
    session = start(client, builder="scenario")
    answer = json.dumps({"question_id": session["question"]["id"], "choice": "a"}) + " " * 70_000
    path = f"/v1/sessions/{session['id']}/answers"
    sent = {"data": answer, "content_type": "application/json"}
    refusal = client.post(path, headers=as_respondent(session), **sent)
    assert "64 KB" in problem(refusal, 413)["detail"]
    assert body(client.post(path, **sent))["answered"] == 1
