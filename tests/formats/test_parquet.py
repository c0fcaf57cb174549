import datetime
import decimal

import pandas
import pyarrow
import pyarrow.parquet
import pytest

from twinarc import InputError
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import DocumentStart, read_files
from twinarc.formats.records import Fields
from twinarc.integrations.ray.locations import StorePath
from twinarc.integrations.ray.sources import find_sources, locate


def documents(path, kind=None, **fields):
    items = read_files([TextFile(path)], kind, None, Fields(others=True, **fields))
    return [(item.id, item.fields) for item in items if isinstance(item, DocumentStart)]


def write(path, columns, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.table(columns), path, **options)
    return path


NANOSECONDS = pyarrow.timestamp("ns")
MOMENT = 1_700_000_000


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (float("nan"), None, None),
        (decimal.Decimal("1.50"), None, "1.50"),
        (b"\0", None, "AA=="),
        (datetime.date(2024, 3, 1), None, "2024-03-01"),
        (3_000_000, pyarrow.date32(), "10183-09-21"),
        (MOMENT * 10**9 + 1, NANOSECONDS, "2023-11-14T22:13:20.000000001"),
        (-1, pyarrow.timestamp("ms", "UTC"), "1969-12-31T23:59:59.999000Z"),
        (MOMENT, pyarrow.timestamp("s", "Asia/Kolkata"), "2023-11-15T03:43:20+05:30"),
        (MOMENT * 1000, pyarrow.timestamp("s", "Europe/Paris"), "55840-11-08T22:13:20Z"),
        (61 * 10**9 + 5, pyarrow.time64("ns"), "00:01:01.000000005"),
        (-(86_403 * 10**9 + 5), pyarrow.duration("ns"), "-P1DT3.000000005S"),
        (
            [{"at": 1, "n": 2}, {"at": None, "n": 3}, None],
            pyarrow.list_(pyarrow.struct({"at": NANOSECONDS, "n": pyarrow.int8()})),
            [{"at": "1970-01-01T00:00:00.000000001", "n": 2}, {"at": None, "n": 3}, None],
        ),
        ([("a", 0)], pyarrow.map_(pyarrow.string(), pyarrow.date32()), [["a", "1970-01-01"]]),
    ],
)
def test_other_types_become_json_data(tmp_path, value, kind, expected):
    columns = {"text": ["A", "B"], "other": pyarrow.array([value, None], kind)}
    found = documents(write(tmp_path / "a.parquet", columns))
    assert [fields["other"] for _, fields in found] == [expected, None]


def test_spark_s_timestamps_keep_both_far_dates_and_nanoseconds(tmp_path):
    far = pyarrow.array([datetime.datetime(9999, 12, 31), None, datetime.datetime(1, 1, 1)] * 100)
    columns = {"text": ["A"] * 300, "far": far, "fine": pyarrow.array(range(300), NANOSECONDS)}
    path = write(tmp_path / "a.parquet", columns, use_deprecated_int96_timestamps=True)
    assert [(fields["far"], fields["fine"]) for _, fields in documents(path)[-3:]] == [
        ("9999-12-31T00:00:00", "1970-01-01T00:00:00.000000297"),
        (None, "1970-01-01T00:00:00.000000298"),
        ("0001-01-01T00:00:00", "1970-01-01T00:00:00.000000299"),
    ]


@pytest.mark.parametrize("index", [range(101, 105, 2), [101, 103], [101.0, 103.0]])
@pytest.mark.parametrize(("name", "chosen"), [("id", None), ("ID", None), ("order", "order")])
def test_a_pandas_index_is_a_column(tmp_path, index, name, chosen):
    frame = pandas.DataFrame({"text": ["A", "B"]}, pandas.Index(index, name=name))
    frame.to_parquet(tmp_path / "a.parquet")
    assert documents(tmp_path / "a.parquet", id=chosen) == [
        ("101", {name: 101, "text": "A"}),
        ("103", {name: 103, "text": "B"}),
    ]


@pytest.fixture
def dataset(tmp_path):
    folder = tmp_path / "run=1" / "_table"
    for name, id in {
        "year=2020/zip=01234/city=New%20York/part-0.parquet": "a",
        "year=__HIVE_DEFAULT_PARTITION__/zip=2/city=Rome/part-0.parquet": "b",
        "_temporary/0/part-0.parquet": "unfinished",
        "_old/part-0.parquet": "set aside",
    }.items():
        write(folder / name, {"id": [id], "text": ["Go."]})
    for name in ("_SUCCESS", "_metadata", "year=2020/_committed_1", ".part-0.parquet.crc"):
        (folder / name).write_text("no")
    return folder


PARTITIONS = [
    {"year": 2020, "zip": "01234", "city": "New York"},
    {"year": None, "zip": "2", "city": "Rome"},
]


def test_a_dataset_has_its_partitions_columns_and_no_bookkeeping(dataset):
    assert documents(dataset) == [
        (id, {"id": id, "text": "Go.", **columns})
        for id, columns in zip("ab", PARTITIONS, strict=True)
    ]
    assert [id for id, _ in documents(dataset, id="city")] == ["New York", "Rome"]


@pytest.mark.parametrize("in_store", [False, True])
def test_ray_reads_a_dataset_alike(dataset, tmp_path, monkeypatch, in_store):
    if in_store:
        place = StorePath("file://", str(dataset).lstrip("/"))
        monkeypatch.setattr("twinarc.integrations.ray.sources.locate", lambda _: place)
    sources = find_sources([str(dataset)], locate(str(tmp_path / "out")), None, "utf-8")
    assert [source.file.partition for source in sources] == PARTITIONS


def test_hive_s_files_need_no_extension(tmp_path):
    write(tmp_path / "id=7" / "000000_0", {"text": ["Go."]})
    assert documents(tmp_path, "parquet") == [("7", {"text": "Go.", "id": 7})]


def test_a_folder_of_prose_keeps_its_names_with_underscores(tmp_path):
    for name in ("_index.md", "_SUCCESS", "a.md"):
        (tmp_path / name).write_text("Go.")
    assert [id for id, _ in documents(tmp_path)] == [f"{tmp_path}/_index.md", f"{tmp_path}/a.md"]


@pytest.mark.parametrize(
    ("name", "cause"), [("_delta_log/0.json", "Delta Lake"), ("_temporary/a.parquet", "no data")]
)
def test_a_folder_that_would_give_wrong_rows_is_refused(tmp_path, name, cause):
    write(tmp_path / name, {"text": ["Go."]})
    with pytest.raises(InputError, match=cause):
        documents(tmp_path)
