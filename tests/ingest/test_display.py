import datetime

import pandas as pd
import pytest

from tests.ingest.support import read, refusal

ROW = {"label": "a", "predictions": {"m": ["a"]}}


def test_a_display_object_is_kept_as_it_is():
    display = {"text": "<b>=1+1</b>", "image": "data:image/png;base64,AA", "fields": {"x": [4.2]}}
    assert read([ROW | {"display": display}, ROW], "jsonl").displays == [display, {}]


def test_flat_columns_become_text_image_and_fields():
    data = "label,pred,text,image_url,zip,size,note\na,a,Hello,https://example.org/1.png,007,4.5,\n"
    assert read(data).displays == [
        {
            "text": "Hello",
            "image": "https://example.org/1.png",
            "fields": {"zip": "007", "size": 4.5},
        }
    ]


@pytest.mark.parametrize(
    "url", ["http://example.org/1.png", "javascript:alert(1)", "data:text/html,hi", "file:///1.png"]
)
def test_an_image_is_an_https_or_data_url(url):
    rows = [ROW, ROW | {"display": {"image": url}}]
    assert refusal(rows, "jsonl", saying="not an `https:` or `data:image/` URL").row == 2
    refusal(f'label,pred,image\na,a,"{url}"\n', saying="not an `https:`")


def test_a_file_name_is_a_field_and_no_image():
    assert read("label,pred,image\na,a,1.png\n").displays == [{"fields": {"image": "1.png"}}]


@pytest.mark.parametrize("display", [{"txt": "a"}, {"text": 3}, {"fields": [1]}, [1]])
def test_a_malformed_display_is_refused(display):
    assert refusal([ROW, ROW | {"display": display}], "jsonl", saying="is not valid").row == 2


def test_parquet_shows_dates_and_leaves_out_raw_bytes():
    row = {"label": "a", "pred": "a", "day": datetime.date(2025, 1, 2), "file": b"\x89PNG"}
    content = read(pd.DataFrame([row]).to_parquet(), "parquet")
    assert content.displays == [{"fields": {"day": "2025-01-02"}}]
    assert content.columns["file"] == "ignored"
