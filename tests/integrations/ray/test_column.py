"""``ParseColumn`` and ``start_local``, with no Ray running."""

import os
from unittest import mock

import numpy as np
import pytest

import twinarc
from twinarc.integrations.ray import ParseColumn, start_local

ray = pytest.importorskip("ray")
pd = pytest.importorskip("pandas")
pa = pytest.importorskip("pyarrow")


@pytest.fixture(scope="module")
def parse():
    return ParseColumn(output="json", input="tokens")


@pytest.mark.parametrize("null", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT])
def test_other_columns_and_nulls_are_kept(parse, english, null):
    batch = parse({"id": np.arange(2), "text": np.array(["a.b c", null], object)})
    assert list(batch) == ["id", "text", "json"]
    assert list(batch["json"]) == [english("a.b c", input="tokens").to_json(), None]


@pytest.mark.parametrize("texts", [[None, "Go !"], [None, None], []])
def test_pandas_and_arrow_batches_keep_their_format(parse, english, texts):
    expected = [text and english(text, input="tokens").to_json() for text in texts]
    table = parse(pa.table({"json": texts, "text": pa.array(texts, pa.string())}))
    assert table.to_pydict() == {"text": texts, "json": expected}
    assert table["json"].type == pa.large_string()  # also where all are null

    frame = pd.DataFrame({"text": pd.array(texts, "string")}, index=[7, 3][: len(texts)])
    assert [None if pd.isna(each) else each for each in parse(frame)["json"]] == expected
    assert list(frame) == ["text"]


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pa.table])
def test_a_missing_column_is_named(parse, kind):
    with pytest.raises(twinarc.UsageError, match=r"no column 'text'\. Choose from: body"):
        parse(kind({"body": np.array(["Go!"])}))


def test_a_number_is_not_taken_for_a_null(parse):
    with pytest.raises(twinarc.InputError, match="float"):
        parse({"text": np.array([1.5], object)})


def test_start_local_refuses_if_ray_has_lost_a_private_name(monkeypatch):
    from ray._private import node, ray_constants

    seen = []
    monkeypatch.setattr(ray, "init", lambda *_, **__: seen.append(ray_constants.ENABLE_RAY_CLUSTER))
    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    with mock.patch.dict(os.environ):
        start_local()
        monkeypatch.delattr(node.Node, "start_api_server")
        with pytest.raises(twinarc.TwinarcError, match="no start_api_server"):
            start_local()
    assert seen == [False]
    assert ray_constants.ENABLE_RAY_CLUSTER is True
    assert not hasattr(node.Node, "start_api_server")
