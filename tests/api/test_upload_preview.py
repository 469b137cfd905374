"""The dry run of an upload."""

import pandas as pd
import pytest

from tests.ingest.known_table import FROM_0, TREES, Known
from tests.support.api import body, problem
from tests.support.servers import KEY


def send(client, path, table, query=""):
    data = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
    return client.post(f"{path}?{query}", data=data, content_type="text/csv")


def preview(client, table, query=""):
    return body(send(client, "/v1/uploads/preview", table, query))


def roles(previewed):
    return {column["name"]: column["role"] for column in previewed["columns"]}


def choices(previewed, name):
    (column,) = (column for column in previewed["columns"] if column["name"] == name)
    return {choice["role"]: choice["query"] for choice in column["choices"]}


@pytest.fixture
def table():
    k = Known(TREES, 40)
    plain = {"id": k.ids, "label": k.labels, "pred": k.top, "lac": k.sets, "girth": k.girth}
    return plain | k.spread("in_{}", k.wide_mask) | k.spread("p_{}", k.chances) | {"k": k.sizes}


def test_it_tells_what_the_upload_gives_and_stores_nothing(client, table):
    previewed = preview(client, table, "name=Trees")
    assert body(client.get("/v1/datasets"))["datasets"] == []
    dataset = body(send(client, "/v1/datasets", table, "name=Trees"), 201)
    assert previewed["refusal"] is None
    assert roles(previewed) == dataset["columns"]
    assert previewed["models"] == list(dataset["models"]) == ["pred", "lac", "in"]
    for key in ("name", "size", "classes", "warnings"):
        assert previewed[key] == dataset[key]


def test_a_read_only_key_may_preview_but_not_upload(make_client, table):
    reader = make_client(read_only_keys=(KEY,))
    assert preview(reader, table)["size"] == 40
    problem(send(reader, "/v1/datasets", table), 403)


def test_a_column_has_samples_and_the_roles_that_its_values_allow(client, table):
    previewed = preview(client, table)
    columns = {column["name"]: column for column in previewed["columns"]}
    assert columns["label"]["samples"] == ["ash", "elm", "fir"]
    assert (columns["p_elm"]["group"], columns["pred"]["group"]) == ("p_*", None)
    assert {name: set(choices(previewed, name)) for name in ("label", "pred", "lac", "girth")} == {
        "label": set(),
        "pred": {"label", "display", "ignored"},
        "lac": {"display", "ignored"},
        "girth": {"ignored"},
    }


@pytest.mark.parametrize("query", ["", "models=pred,in_*&probabilities=p_&ignore=girth,id"])
def test_every_choice_gives_its_role_and_keeps_the_others(client, table, query):
    before = preview(client, table, query)
    groups = {column["name"]: column["group"] or column["name"] for column in before["columns"]}
    for name in dict(zip(groups.values(), groups, strict=True)).values():
        for role, corrected in choices(before, name).items():
            after = roles(preview(client, table, corrected))
            expected = roles(before) | {
                each: role for each in groups if groups[each] == groups[name]
            }
            # Another label changes everything, and bookkeeping goes with its model.
            for each in [name] if role == "label" else {*expected, name} - {"k"}:
                assert after[each] == expected[each], corrected


def test_a_doubt_leaves_one_role_open_and_a_choice_settles_it(client):
    k = Known(FROM_0, 60)
    table = {
        "label": k.labels,
        "pred": k.top,
        "earlier": k.labels[:40] + k.labels[:20],
        "girth": k.girth,
    }
    previewed = preview(client, table)
    refused = problem(send(client, "/v1/datasets", table), 422)
    assert previewed["refusal"] == {
        "detail": refused["detail"],
        "plain": "'earlier' holds classes, and may be a model or a feature. Make it a model or "
        "show it.",
        "field": "models",
        "row": None,
    }
    assert roles(previewed) == {
        "label": "label",
        "pred": "model",
        "earlier": None,
        "girth": "display",
    }
    for role in ("model", "display"):
        dataset = body(
            send(client, "/v1/datasets", table, choices(previewed, "earlier")[role]), 201
        )
        assert (dataset["columns"]["earlier"], dataset["columns"]["pred"]) == (role, "model")


def test_a_label_can_be_picked_when_none_is_found(client):
    k = Known(TREES, 40)
    table = {"species": k.labels, "pred": k.top, "girth": k.girth}
    previewed = preview(client, table, "separator=,")
    assert previewed["refusal"]["field"] == "label"
    assert "label" not in choices(previewed, "girth")
    query = choices(previewed, "species")["label"]
    assert query == "label=species&separator=,"
    assert preview(client, table, query)["models"] == ["pred"]


def test_logits_are_offered_as_such(client):
    k = Known(TREES, 40)
    table = {"label": k.labels, **k.spread("z, {}", k.logits)}
    previewed = preview(client, table)
    assert "logits" in previewed["refusal"]["detail"]
    assert "top_1" in preview(client, table, choices(previewed, "z, ash")["logit"])["models"]


RISKS = ("high risk", "low risk", "mid risk")


def test_flags_that_shorten_the_classes_are_a_model(client):
    k = Known(RISKS, 60)
    flags = dict(zip(["in_high", "in_low", "in_mid"], k.mask.T, strict=True))
    assert preview(client, {"label": k.labels, "pred": k.top, **flags})["models"] == ["pred", "in"]


def test_flags_that_name_no_class_can_be_made_a_model(client):
    k = Known(RISKS, 60)
    table = {"label": k.labels, **dict(zip(["in_H", "in_L", "in_M"], k.mask.T, strict=True))}
    query = choices(preview(client, table), "in_L")["model"]
    assert preview(client, table, query)["refusal"]["field"] == "classes"
    dataset = body(send(client, "/v1/datasets", table, f"{query}&classes={','.join(RISKS)}"), 201)
    assert dataset["models"]["in"]["coverage"] == pytest.approx(k.held.mean())


def test_warnings_come_in_plain_words_too(client, table):
    previewed = preview(client, table)
    assert "`display=k`" in previewed["warnings"][0]["message"]
    assert previewed["plain_warnings"][0].endswith("If it is a feature, have it shown.")


def test_a_faulty_row_is_named_beside_the_roles(client):
    previewed = preview(client, "label,pred\na,a\n,b\n")
    assert (previewed["refusal"]["row"], roles(previewed)) == (
        2,
        {"label": "label", "pred": "model"},
    )


def test_what_is_no_table_has_no_columns(client):
    previewed = preview(client, 'label,pred\na,"a')
    assert (previewed["columns"], "not closed" in previewed["refusal"]["detail"]) == ([], True)
    problem(client.post("/v1/uploads/preview", data="a", content_type="image/png"), 415)
