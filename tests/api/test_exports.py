import csv
import io

import pytest

from tests.support.api import answer, body, finish, problem, start


def export(client, table, **query):
    return client.get(f"/v1/export/{table}", query_string=query, buffered=True)


def read_csv(response, delimiter=","):
    text = io.StringIO(response.data.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=delimiter))


@pytest.mark.parametrize("table", ["sessions", "answers"])
def test_json_and_csv_hold_the_same_rows_and_no_token(client, dataset, table):
    session = finish(client, start(client, dataset_id=dataset["id"], respondent="médecin"), 2.1)
    finish(client, start(client, builder="scenario", mode="exact"), 1.2)
    as_json, as_csv = export(client, table), export(client, table, format="csv")
    rows, (header, *lines) = body(as_json)[table], read_csv(as_csv)
    assert header == list(rows[0])
    assert [float(line[header.index("beta")]) for line in lines] == [row["beta"] for row in rows]
    assert lines[0][header.index("respondent")] == "médecin"
    assert session["respondent_url"].partition("#")[2] not in as_json.text + as_csv.text


def test_answers_have_what_was_shown(client, dataset):
    session = start(client, dataset_id=dataset["id"])
    body(answer(client, session, "b"))
    body(answer(client, start(client, builder="scenario"), "a"))
    for query in ({"session_id": session["id"]}, {"dataset_id": dataset["id"]}):
        (row,) = body(export(client, "answers", **query))["answers"]
        assert (row["choice"], row["threshold"]) == ("b", session["question"]["threshold"])
        shown = [each["id"] for each in row["shown"]["instances"]]
        assert shown == [each["id"] for each in session["question"]["instances"]]
    assert problem(export(client, "answers", dataset_id="missing"), 404)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "x;=1", 'x\n"=1'])
def test_no_cell_is_a_formula_whatever_the_separator(client, name):
    start(client, builder="scenario", respondent=name)
    response = export(client, "sessions", format="csv")
    for delimiter in ",;\t":
        cells = [cell for line in read_csv(response, delimiter) for cell in line]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]
    assert body(export(client, "sessions"))["sessions"][0]["respondent"] == name
